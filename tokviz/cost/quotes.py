"""A month's conversations, and what they cost with a model, language by language."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import fsum
from typing import NamedTuple

import numpy as np

from tokviz.catalog import catalog
from tokviz.catalog.models import models as known
from tokviz.cost.prices import MAX_TOKENS, Model, check_number
from tokviz.cost.turns import (
    BREAKDOWN,
    FIXED,
    GROWING,
    INPUT,
    MAX_TURNS,
    OUTPUT,
    TRANSLATABLE,
    CostPart,
    CountedTurns,
    Floats,
    continued,
    first_over,
    repeated,
)
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language
from tokviz.tokenization import Basis
from tokviz.words import word_count

MAX_REQUESTS = 10**12
UNITS = ("tokens", "words")
SIZES = {"system": 400, "prompt": 300, "reply": 250}
"""Until the user gives others."""


@dataclass(frozen=True)
class Workload:
    """Each of a request's three parts is a number of `unit`, or the English text itself."""

    requests: int
    system: float | str
    """The part of the input that stays in English."""
    prompt: float | str
    reply: float | str
    unit: str = "tokens"
    ruler: str = "o200k"
    """Whose tokens a number of tokens means. Every other tokenizer counts the same content its own way."""
    system_cached: float = 0
    """The percentage of the part that is read from the provider's cache."""
    prompt_cached: float = 0
    turns: int | None = None
    """By default, as many as were pasted, or one. With more than one, `requests` counts conversations."""
    tools: float = 0
    reasoning: float = 0
    """These two are in tokens: the tools' definitions, and the reasoning before each reply."""
    cache: float = 0
    """The percentage of requests that find in the cache what an earlier one sent. At 0, none is written."""
    translated: Collection[str] = ("messages",)
    """Which of `TRANSLATABLE` are in the user's language."""

    def __post_init__(self) -> None:
        check_number("Requests a month", self.requests, MAX_REQUESTS)
        for name, size in self.parts.items():
            if not isinstance(size, str):
                check_number(f"The size of the {name}", size, MAX_TOKENS)
        check_number("The size of the tools", self.tools, MAX_TOKENS)
        check_number("The size of the reasoning", self.reasoning, MAX_TOKENS)
        if self.turns is not None and not 1 <= self.turns <= MAX_TURNS:
            raise InputError(f"A conversation has from 1 to {MAX_TURNS} turns, not {self.turns:,}.")
        if unknown := set(self.translated) - TRANSLATABLE.keys():
            raise InputError(f"There is no part {min(unknown)!r:.40}. Choose from {', '.join(TRANSLATABLE)}.")
        for share in (self.system_cached, self.prompt_cached, self.cache):
            check_number("The cached percentage", share, 100)
        if self.unit not in UNITS:
            raise InputError(f"Sizes are in {' or '.join(UNITS)}, not {self.unit!r:.40}.")

    @property
    def parts(self) -> dict[str, float | str]:
        return {"system prompt": self.system, "input": self.prompt, "output": self.reply}

    def cache_reads(self, tokens: Floats) -> tuple[Floats, Floats]:
        """Of a table of turns, what is always read from the cache, and what else is on a hit."""
        shares = np.zeros(len(CostPart))
        shares[FIXED], shares[GROWING] = self.system_cached / 100, self.prompt_cached / 100
        return tokens * shares, repeated(tokens) * (1 - shares)

    def price(self, model: Model, tokens: Floats) -> Floats:
        """A table of turns in dollars. What is not read from a cache in use is written to it."""
        rates = model.tiers[model.tier_of(tokens[..., INPUT].sum(axis=-1)), None]
        fresh, cached, output, write, reasoning, fee = np.moveaxis(rates, -1, 0)
        always, on_a_hit = self.cache_reads(tokens)
        read = always + on_a_hit * self.cache / 100
        dollars: Floats = read * cached + (tokens - read) * (write if self.cache else fresh)
        dollars[..., OUTPUT] = tokens[..., OUTPUT] * np.concatenate([output, output, reasoning], axis=-1)
        dollars[..., CostPart.FRAMING] += fee[..., 0] * 10**6
        return dollars / 10**6


class Request(NamedTuple):
    """The tokens of an average request, which need not be whole."""

    system: float
    prompt: float
    reply: float

    @property
    def input(self) -> float:
        return self.system + self.prompt

    def translated(self, premium: float) -> "Request":
        return Request(self.system, self.prompt * premium, self.reply * premium)

    def as_reported(self, prompt: int | None, reply: int | None) -> "Request":
        """With a provider's totals. The system prompt keeps its size, as far as the total allows."""
        total = self.input if prompt is None else prompt
        system = min(self.system, total)
        return Request(system, total - system, self.reply if reply is None else reply)

    def scaled_to(self, prompt: int | None, reply: int | None) -> "Request":
        """With a provider's totals for the English request, which tell how it counts every part."""
        if prompt is None or not self.input:
            return self.as_reported(prompt, reply)
        return self._replace(system=self.system * prompt / self.input).as_reported(prompt, reply)


def english_requests(
    workload: Workload, premiums: Premiums, tokenizers: Mapping[str, Tokenizer]
) -> dict[str, Request]:
    """The English request under each tokenizer of `premiums`, which must have a row for its pivot.

    A pasted text is encoded by `tokenizers`; for one that is not among them, it goes by its words.
    """
    rows = {name: premiums.get(name, premiums.pivot) for name in premiums.tokenizers}

    def size(part: float | str, name: str) -> float:
        row = rows[name]
        if isinstance(part, str) and name in tokenizers:
            return len(tokenizers[name].ids(part))
        if isinstance(part, str) or workload.unit == "words":
            if row.tokens_per_word is None and row.premium is not None:
                raise InputError(f"{premiums.pivot.name} does not separate words. Give sizes in tokens.")
            return (word_count(part) if isinstance(part, str) else part) * (row.tokens_per_word or 0)
        return part * row.tokens / rows[workload.ruler].tokens

    return {name: Request(*(size(part, name) for part in workload.parts.values())) for name in rows}


class Range(NamedTuple):
    value: float
    low: float
    high: float

    def widened(self, others: Iterable["Range | None"]) -> "Range":
        ranges = [self, *filter(None, others)]
        return Range(self.value, min(one.low for one in ranges), max(one.high for one in ranges))


@dataclass(frozen=True)
class QuoteLine:
    """One language's share of a month. Without a `cost`, `problem` says why."""

    language: Language
    share: float
    basis: Basis
    request: Request | None = None
    cost: Range | None = None
    problem: str = ""
    tokens: Floats | None = field(default=None, compare=False, repr=False)
    dollars: Floats | None = field(default=None, compare=False, repr=False)
    """One conversation, as tables of turns. They are there even if it is over the context."""
    runs_out: int | None = None
    """The first turn that the context cannot hold with its output, if the conversation went on so."""


@dataclass(frozen=True)
class Quote:
    model: Model
    tokenizer: str
    """What the figures were counted with: for an estimate, the stand-in at the centre of the range."""
    lines: Sequence[QuoteLine]
    english: QuoteLine
    """The whole month's traffic in English."""
    stand_ins: Sequence[str] = ()
    total: Range | None = None
    """None unless every language with traffic has a price."""

    @property
    def basis(self) -> Basis:
        """`reported` only where the user has reported every language that has traffic."""
        bases = (line.basis for line in self.lines if line.share)
        return next((basis for basis in bases if basis is not Basis.REPORTED), Basis.REPORTED)

    @property
    def is_estimate(self) -> bool:
        return self.basis is Basis.ESTIMATE

    @property
    def extra(self) -> float | None:
        """Dollars over an all-English launch."""
        return self.total.value - self.english.cost.value if self.total and self.english.cost else None

    def breakdown(self, requests: int, lines: Sequence[QuoteLine] = ()) -> dict[str, float]:
        """Dollars a month by part, of some lines or of all."""
        dollars = np.zeros(len(CostPart))
        for line in lines or self.lines:
            if line.dollars is not None:
                dollars += line.dollars.sum(axis=0) * line.share * requests
        return {name: float(dollars[parts].sum()) for name, parts in BREAKDOWN.items()}

    def extra_of(self, line: QuoteLine) -> float | None:
        """One language's part of the extra."""
        english = self.english.cost
        return line.cost.value - english.value * line.share if line.cost and english else None


@dataclass(frozen=True)
class Scenario:
    workload: Workload
    shares: Mapping[Language, float]
    """Fractions of the traffic that sum to 1."""
    premiums: Premiums
    english: Mapping[str, Request]
    """From `english_requests`."""
    stand_ins: Sequence[str]
    pasted: Mapping[str, CountedTurns] = field(default_factory=dict)
    """By each model's key, a conversation in place of the workload's sizes, but for a missing last reply."""
    written_in: Language | None = None
    """Its language, if that is not the pivot."""
    stretch: Mapping[CostPart, float] = field(default_factory=dict)
    """Factors on some parts' sizes, for asking what if."""

    @property
    def turns(self) -> int:
        return self.workload.turns or max((len(one.tokens) for one in self.pasted.values()), default=1)

    def quote(self, model: Model) -> Quote:
        """By the model's own tokenizer if `premiums` has it; else the range over the stand-ins."""
        if model.tokenizer in self.english:
            basis = max(model.basis, self.premiums.basis(model.tokenizer), key=list(Basis).index)
            return _within_context(self._quote(model, model.tokenizer, basis))
        tries = [self._quote(model, name, Basis.ESTIMATE) for name in self.stand_ins]
        tries = [quote for quote in tries if quote.total] or tries
        tries.sort(key=lambda quote: quote.total.value if quote.total else 0)
        nearest = (quote for quote in tries if quote.tokenizer == model.nearest)
        centre = next(nearest, tries[(len(tries) - 1) // 2])
        lines = [_widened(line, [one.lines[i] for one in tries]) for i, line in enumerate(centre.lines)]
        english = _widened(centre.english, [one.english for one in tries])
        total = centre.total and centre.total.widened(quote.total for quote in tries)
        used = [name for name in self.stand_ins if any(quote.tokenizer == name for quote in tries)]
        return _within_context(replace(centre, lines=lines, english=english, total=total, stand_ins=used))

    def _quote(self, model: Model, tokenizer: str, basis: Basis) -> Quote:
        if pasted := self.pasted.get(model.key):
            basis = max(basis, pasted.basis, key=list(Basis).index)
        tokens = self._in_english(model, tokenizer)
        lines = [self._line(model, tokenizer, basis, tokens, *pair) for pair in self.shares.items()]
        english = self._line(model, tokenizer, basis, tokens, self.premiums.pivot, 1.0)
        return Quote(model, tokenizer, lines, english, total=_total(lines))

    def _in_english(self, model: Model, tokenizer: str) -> Floats | str:
        """The table of turns, with two more than it needs, which show how it grows. Or why there is none."""
        work, english, pasted = self.workload, self.english[tokenizer], self.pasted.get(model.key)
        scale = self._ratio(tokenizer, work.ruler)
        if pasted is None:
            tokens = np.zeros((1, len(CostPart)))
            tokens[0, [CostPart.SYSTEM, CostPart.MESSAGES, CostPart.REPLY]] = english
            tokens[0, CostPart.TOOLS] = work.tools * scale
        elif pasted.problem:
            return pasted.problem.rstrip(".")
        elif not (own := self.premiums.get(tokenizer, self.written_in or self.premiums.pivot).premium):
            return "cannot encode the conversation's language"
        else:
            tokens = pasted.tokens * self._ratio(tokenizer, pasted.tokenizer) / self._factors(own)
            tokens[:, CostPart.IMAGES] = pasted.tokens[:, CostPart.IMAGES]
            tokens[-1, CostPart.REPLY] += english.reply * pasted.lacks_reply
        if work.reasoning:
            tokens[:, CostPart.REASONING] = work.reasoning * scale
        if pasted is None and (counts := model.edit.reported.get(self.premiums.pivot.tag)):
            tokens = _resized(tokens, _request(tokens[0]).scaled_to(*counts))
        tokens = tokens * [self.stretch.get(part, 1) for part in CostPart]
        return continued(tokens, max(self.turns, len(tokens)) + 2, pasted.framing if pasted else 0)

    def _ratio(self, tokenizer: str, other: str) -> float:
        """One tokenizer's tokens for one of another's, in the corpus's English."""
        if other not in self.premiums.tokenizers:
            return 1
        own, theirs = (self.premiums.get(name, self.premiums.pivot).tokens for name in (tokenizer, other))
        return own / theirs if theirs else 1

    def _factors(self, premium: float) -> Floats:
        factors = np.ones(len(CostPart))
        factors[[part for name in self.workload.translated for part in TRANSLATABLE[name]]] = premium
        return factors

    def _line(
        self,
        model: Model,
        tokenizer: str,
        basis: Basis,
        english: Floats | str,
        language: Language,
        share: float,
    ) -> QuoteLine:
        row, reported = self.premiums.get(tokenizer, language), {} if self.pasted else model.edit.reported
        counts = reported.get(language.tag, (None, None))
        line = QuoteLine(language, share, basis if None in counts else Basis.REPORTED)
        if isinstance(english, str):
            return replace(line, problem=english)
        if row.premium is None and line.basis is not Basis.REPORTED:
            return replace(line, problem=row.status)
        premium = row.premium or 1.0
        ends = (row.low or premium, row.high or premium) if language != self.written_in else ()
        tables = [english * self._factors(factor) for factor in (premium, *ends)]
        if language.tag in reported:
            tables = [_resized(table, _request(table[0]).as_reported(*counts)) for table in tables]
        tokens = np.array(tables)[:, : self.turns]
        request = _request(tokens[0].mean(axis=0))
        line = replace(line, request=request, tokens=tokens[0], runs_out=first_over(tables[0], model.context))
        if missing := model.missing_price(request.input, request.reply):
            return replace(line, problem=f"no {missing} price")
        dollars = self.workload.price(model, tokens)
        costs = (dollars.sum(axis=(1, 2)) * self.workload.requests * share).tolist()
        return replace(line, cost=Range(costs[0], min(costs), max(costs)), dollars=dollars[0])


def _request(row: Floats) -> Request:
    return Request(*(float(row[parts].sum()) for parts in (FIXED, GROWING, OUTPUT)))


def _resized(tokens: Floats, first: Request) -> Floats:
    """With this for its first request, and the others in proportion."""
    tokens = tokens.copy()
    for parts, before, after in zip((FIXED, GROWING, OUTPUT), _request(tokens[0]), first, strict=True):
        if before:
            tokens[:, parts] *= after / before
        else:
            tokens[:, parts][:, 0] += after
    return tokens


def _widened(line: QuoteLine, others: Sequence[QuoteLine]) -> QuoteLine:
    return replace(line, cost=line.cost and line.cost.widened(other.cost for other in others))


def _total(lines: Sequence[QuoteLine]) -> Range | None:
    """The intervals' ends are added up, since all are drawn from the same sentences and move together."""
    costs = [line.cost for line in lines if line.share]
    return Range(*map(fsum, zip(*filter(None, costs), strict=True))) if costs and all(costs) else None


def _within_context(quote: Quote) -> Quote:
    """A conversation that the model would refuse, or cut short, has no price."""

    def checked(line: QuoteLine) -> QuoteLine:
        if line.tokens is None or not line.runs_out or line.runs_out > len(line.tokens):
            return line
        turn = f" at turn {line.runs_out}" * (len(line.tokens) > 1)
        return replace(line, cost=None, problem=f"over the context of {quote.model.context:,} tokens{turn}")

    lines = [checked(line) for line in quote.lines]
    return replace(quote, lines=lines, english=checked(quote.english), total=_total(lines) and quote.total)


def tokenizers_to_measure(models: Sequence[Model], is_ready: Callable[[str, bool], bool]) -> list[str]:
    """The models' own, after any stand-ins. `is_ready` is told whether it is asked about a stand-in."""
    own = [model.tokenizer for model in models if model.tokenizer]
    stand_ins = (name for name in known().stand_ins if is_ready(name, True))
    all_known = len(own) == len(models) and all(is_ready(name, False) for name in own)
    # The first stand-in is always counted, since sizes in tokens are given in its tokens.
    wanted = list(islice(stand_ins, 1 if all_known else None)) or catalog().stand_ins[:1]
    return list(dict.fromkeys([*wanted, *own]))


def stand_ins_among(premiums: Premiums) -> list[str]:
    """The first is the ruler."""
    return [name for name in known().stand_ins if name in premiums.tokenizers] or premiums.tokenizers


def ranked(quotes: Iterable[Quote]) -> list[tuple[Quote, Range]]:
    """The models that serve every language, with their totals, cheapest first."""
    return sorted(((quote, quote.total) for quote in quotes if quote.total), key=lambda pair: pair[1].value)
