"""A month's conversations, and what they cost with a model, language by language."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import fsum
from typing import NamedTuple

import numpy as np

from tokviz.catalog import catalog
from tokviz.catalog.models import models as known
from tokviz.cost.prices import Model
from tokviz.cost.turns import (
    BREAKDOWN,
    FIXED,
    GROWING,
    OUTPUT,
    TRANSLATABLE,
    CostPart,
    CountedTurns,
    Floats,
    continued,
    first_over,
)
from tokviz.cost.workload import Request, Workload
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language
from tokviz.tokenization import Basis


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

    @property
    def runs_out(self) -> int | None:
        """The first turn at which a language with traffic does."""
        return min((line.runs_out for line in self.lines if line.share and line.runs_out), default=None)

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
    by_words: Collection[str] = ()
    """The tokenizers that were not there to encode a pasted text, so that its size is a guess."""

    @property
    def turns(self) -> int:
        return self.workload.turns or max((len(one.tokens) for one in self.pasted.values()), default=1)

    @property
    def is_taken_for_english(self) -> bool:
        return (self.written_in or self.premiums.pivot).tag == "en"

    def quote(self, model: Model) -> Quote:
        """By the model's own tokenizer if `premiums` has it; else the range over the stand-ins."""
        if model.tokenizer in self.english:
            basis = model.basis.or_less_sure(self.premiums.basis(model.tokenizer))
            basis = Basis.ESTIMATE if model.tokenizer in self.by_words else basis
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
            basis = basis.or_less_sure(pasted.basis)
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
        tokens[:, CostPart.REASONING] *= model.reasons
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
    """A conversation that the model would refuse, or cut short, has no price.

    Input and output count together. Some providers, such as Google, limit them apart, so a little more may
    fit.
    """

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
