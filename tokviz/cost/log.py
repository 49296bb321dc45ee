"""A log of requests: how far the counts are from the billed ones, and what the traffic costs elsewhere."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from tokviz.chat import Conversation, Message
from tokviz.chat.base import ChatFormat, Sizes, accepted
from tokviz.chat.bodies import Seen, read_record
from tokviz.chat.counting import call_tokens, totals
from tokviz.chat.formats import stand_in_format
from tokviz.chat.messages import Usage
from tokviz.chat.rules import MeasuredError, Rule
from tokviz.cost import prices, report
from tokviz.cost.prices import Model
from tokviz.cost.turns import Floats
from tokviz.errors import InputError, LimitError
from tokviz.languages.counts import Progress
from tokviz.text import counted, listed
from tokviz.tokenization import Basis

MAX_REQUESTS = 100_000
MAX_MODELS = 40
AS_BILLED = "As billed"
PARTS = ("input", "cached input", "output", "reasoning")

_CHUNK = 500

FormatOf = Callable[[Model], ChatFormat | Rule]


@dataclass(frozen=True, eq=False)
class Log:
    chats: Sequence[Conversation]
    skipped: Mapping[int, str]
    """Why, by line number."""

    @property
    def models(self) -> list[str]:
        return [name for name, _ in Counter(chat.model for chat in self.chats if chat.model).most_common()]


class Accuracy(NamedTuple):
    """Of the input, over the requests that name one model and have a `usage`."""

    model: str
    basis: Basis
    requests: int
    billed: int
    counted: int
    median: float
    p90: float

    def __str__(self) -> str:
        return (
            f"{self.basis.marked(self.model)}: {self.counted:,} input tokens counted and {self.billed:,} "
            f"billed. Over {counted(self.requests, 'request')}, the error is "
            f"{MeasuredError(self.median, self.p90, self.requests)}."
        )


@dataclass(frozen=True)
class LogCost:
    """Without `dollars`, `problem` says why. With them, it says why the model cannot take all the traffic."""

    label: str
    key: str
    basis: Basis
    input: float
    output: float
    dollars: Mapping[str, float] = field(default_factory=dict)
    problem: str = ""

    @property
    def total(self) -> float | None:
        return sum(self.dollars.values()) if self.dollars else None


class LogReport(NamedTuple):
    log: Log
    accuracy: Sequence[Accuracy]
    costs: Sequence[LogCost]
    """First the traffic as it was billed, at list prices, and then the other models, cheapest first."""


def read_log(text: str, progress: Progress = lambda done, total: None) -> Log:
    """JSON Lines, or one JSON list. Each entry is a request with its response, or with its `usage`."""
    entries: list[Any] = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if entries[0].lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            entries = json.loads(text.removeprefix("\ufeff"))
    numbered = [
        (number, one) for number, one in enumerate(entries, 1) if not isinstance(one, str) or one.strip()
    ]
    if len(numbered) > MAX_REQUESTS:
        raise LimitError(
            f"The log has {len(numbered):,} lines; the limit is {MAX_REQUESTS:,}. Take a sample."
        )
    chats, skipped = {}, {}
    seen: Seen = []
    for done, (number, entry) in enumerate(numbered):
        try:
            chats[number] = read_record(json.loads(entry) if isinstance(entry, str) else entry, seen=seen)
        except InputError as error:
            skipped[number] = str(error)
        except (ValueError, RecursionError):
            skipped[number] = "It is not JSON. Give each request one line of its own."
        if done % _CHUNK == 0:
            progress(done, len(numbered))
    has_usage = any(chat.usage for chat in chats.values())
    for number, chat in chats.items():
        if not prices.is_for_text(chat.model):
            skipped[number] = f"{chat.model} is not a chat model."
        elif has_usage and not chat.usage:
            skipped[number] = "It has no usage, as when a request fails, so it is taken as not billed."
    kept = [chat for number, chat in chats.items() if number not in skipped]
    skipped = dict(sorted(skipped.items()))
    if not kept:
        first = next((f" Line {number}: {why}" for number, why in skipped.items()), " Give one to a line.")
        raise InputError(f"The log holds no request.{first}")
    if len((log := Log(kept, skipped)).models) > MAX_MODELS:
        raise LimitError(f"The log names {len(log.models)} models; the limit is {MAX_MODELS}. Split it.")
    return log


def logged_models(log: Log, priced: Callable[[str], Model]) -> dict[str, Model]:
    """By the names that the log gives them."""
    return {name: priced(prices.find(name) or name) for name in log.models}


def price_log(
    log: Log,
    logged: Mapping[str, Model],
    others: Sequence[Model],
    format_of: FormatOf,
    progress: Progress = lambda done, total: None,
) -> LogReport:
    """Another model gets each request's own count, and the billed output in its own tokens.

    It reads and writes the same shares of a cache. A provider that does not charge for writes reports none,
    so there, if the log shows any reads, all else is taken as written.
    """
    counter = _Counter(format_of, len(log.chats) * (len(others) + 1), progress)
    places = defaultdict(list)
    for place, chat in enumerate(log.chats):
        places[chat.model].append(place)
    usage = np.array([chat.usage or Usage(0) for chat in log.chats], dtype=float)
    has_usage = usage[:, 0] > 0
    own_samples, accuracy, billed = np.zeros(len(log.chats)), [], []
    unseen, writes_unreported = np.zeros(len(log.chats)), np.full(len(log.chats), usage[:, 2].any())
    is_partial = np.array([bool(chat.uncounted) for chat in log.chats])
    for name, model in logged.items():
        own = np.array(places[name])
        inputs, own_samples[own], basis = counter.count(model, [log.chats[place] for place in own])
        unseen[own] = np.maximum(usage[own, 0] - inputs, 0) * is_partial[own]
        writes_unreported[own] &= model.rate("write") is None
        if len(known := own[has_usage[own]]):
            accuracy.append(_accuracy(model, basis, usage[known, 0], inputs[has_usage[own]]))
            billed.append(_cost(model, Basis.REPORTED, usage[known]))
    costs = []
    for model in others:
        inputs, samples, basis = counter.count(model, log.chats)
        # Without a usage, the logged reply is the output. Without a model, the billed output stands.
        ratios = np.divide(samples, own_samples, out=np.ones(len(samples)), where=own_samples > 0)
        replies = samples * [chat.reply is not None for chat in log.chats]
        whole, output, cached, written, reasoning = usage.T
        output = np.where(has_usage, (output - reasoning) * ratios, replies)
        reasoning = reasoning * model.reasons
        inputs += unseen
        cached, written = (part * inputs / np.maximum(whole, 1) for part in (cached, written))
        written = np.where(writes_unreported, inputs - cached, written)
        own_usage = np.column_stack([inputs, output + reasoning, cached, written, reasoning])
        costs.append(_cost(model, basis, own_usage))
    costs.sort(key=lambda cost: (bool(cost.problem), cost.total or 0))
    return LogReport(log, accuracy, [*([_as_billed(billed)] if billed else []), *costs])


class _Counter:
    def __init__(self, format_of: FormatOf, total: int, progress: Progress) -> None:
        self.format_of, self.done, self.total, self.progress = format_of, 0, total, progress
        self.sizes: dict[str, Sizes] = {}

    def count(self, model: Model, chats: Sequence[Conversation]) -> tuple[Floats, Floats, Basis]:
        """Each request's input, and a sample of its language: the reply, or else the last message."""
        form = self.format_of(model)
        sizes = self.sizes.setdefault(form.tokenizer.fingerprint, Sizes(form.tokenizer))
        inputs, basis = [], model.basis.or_less_sure(form.basis)
        for start in range(0, len(chats), _CHUNK):
            chunk = chats[start : start + _CHUNK]
            for chat, total in zip(chunk, totals(chunk, form, sizes), strict=True):
                if isinstance(total, InputError):  # an order of messages that this format refuses
                    basis, total = (
                        Basis.ESTIMATE,
                        next(totals([chat], stand_in_format(form.tokenizer, ""), sizes)),
                    )
                inputs.append(accepted(total))
            self.done += len(chunk)
            self.progress(self.done, self.total)
        samples = [_sample(chat.reply or chat.messages[-1], sizes) for chat in chats]
        return np.array(inputs, dtype=float), np.array(samples, dtype=float), basis


def _sample(message: Message, sizes: Sizes) -> int:
    return sum(sizes[text] for text in message.texts) + call_tokens([message], sizes)


def _accuracy(model: Model, basis: Basis, billed: Floats, counts: Floats) -> Accuracy:
    median, p90 = np.percentile(np.abs(counts / billed - 1), [50, 90]).tolist()
    return Accuracy(model.label, basis, len(billed), int(billed.sum()), int(counts.sum()), median, p90)


def _cost(model: Model, basis: Basis, usage: Floats) -> LogCost:
    """`usage` has a row for each request, in the order of `Usage`."""
    inputs, output, cached, written, reasoning = usage.T
    about = model.label, model.key, basis, float(inputs.sum()), float(output.sum())
    if missing := model.missing_price(inputs.sum(), output.sum()):
        return LogCost(*about, problem=f"no {missing} price")
    rates = dict(zip([*prices.ALL_RATES, "fee"], model.tiers[model.tier_of(inputs)].T / 10**6, strict=True))
    dollars = (
        (inputs - cached - written) @ rates["input"] + written @ rates["write"] + rates["fee"].sum() * 10**6,
        cached @ rates["cached"],
        (output - reasoning) @ rates["output"],
        reasoning @ rates["reasoning"],
    )
    over = (
        0 if basis is Basis.REPORTED else np.count_nonzero(inputs + output > (model.context or sys.maxsize))
    )
    problem = f"{counted(int(over), 'request')} over the context of {model.context:,} tokens" if over else ""
    return LogCost(*about, dict(zip(PARTS, map(float, dollars), strict=True)), problem)


def _as_billed(costs: Sequence[LogCost]) -> LogCost:
    about = AS_BILLED, "", Basis.REPORTED, sum(one.input for one in costs), sum(one.output for one in costs)
    if unpriced := [one.label for one in costs if not one.dollars]:
        return LogCost(*about, problem=f"no price for {listed(unpriced, 3)}")
    return LogCost(*about, {part: sum(one.dollars[part] for one in costs) for part in PARTS})


def conclusion(found: LogReport) -> str:
    """It compares with the bill only where that covers every request."""
    is_whole = all(chat.usage and chat.model for chat in found.log.chats)
    billed = next((one.total for one in found.costs if one.label == AS_BILLED and is_whole), None)
    best = next((one for one in found.costs if one.label != AS_BILLED and not one.problem), None)
    requests = counted(len(found.log.chats), "logged request")
    opening = f"At list prices, {requests} cost {report.money(billed)}" if billed else ""
    if best is None or best.total is None:
        return f"{opening or f'None of these models has a price for all of {requests}'}."
    cost = f"{'an estimated ' * (best.basis is Basis.ESTIMATE)}{report.money(best.total)}"
    if not billed:
        return f"{best.label} is cheapest for {requests}: {cost}."
    return f"{opening}. Of these models, {best.label} is cheapest: {cost} ({best.total / billed - 1:+z.0%})."


def remarks(found: LogReport) -> Iterator[str]:
    """All that the figures leave out."""
    chats, skipped = found.log.chats, found.log.skipped
    for number, why in list(skipped.items())[:1]:
        yield f"Skipped: {counted(len(skipped), 'line')}. Line {number:,}: {why}"
    if bare := sum(not (chat.usage and chat.model) for chat in chats):
        yield f"Left out of “{AS_BILLED}”, for lack of a usage or a model: {counted(bare, 'request')}."
    if left_out := Counter(what for chat in chats for what in chat.uncounted):
        kinds = [f"{what} ({times:,})" for what, times in left_out.most_common()]
        yield f"Not counted, and so taken as billed: {listed(kinds, 5)}."
    if remote := sum(not image.size for chat in chats for image in chat.images):
        yield f"Counted only where the size does not matter: {counted(remote, 'remote image')}."
    yield from (f"{one.label}: {one.problem}." for one in found.costs if one.problem)


def records(found: LogReport, on: date) -> list[dict[str, Any]]:
    return [
        report.rounded(
            {
                "model": one.label,
                "model_id": one.key,
                "input_tokens": one.input,
                "output_tokens": one.output,
                "cost_usd": one.total,
                **{report.column(part): one.dollars.get(part) for part in PARTS},
                "basis": str(one.basis),
                "status": one.problem or "ok",
                "prices": prices.SOURCE,
                "priced": on.isoformat(),
            }
        )
        for one in found.costs
    ]
