"""A month's requests, described in English, and what they cost with a model, language by language."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from typing import NamedTuple

from tokviz.cost.prices import MAX_TOKENS, Model, check_number
from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language
from tokviz.tokenization import Basis
from tokviz.words import word_count

MAX_REQUESTS = 10**12
UNITS = ("tokens", "words")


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

    def __post_init__(self) -> None:
        check_number("Requests a month", self.requests, MAX_REQUESTS)
        for name, size in self.parts.items():
            if not isinstance(size, str):
                check_number(f"The size of the {name}", size, MAX_TOKENS)
        for share in (self.system_cached, self.prompt_cached):
            check_number("The cached percentage", share, 100)
        if self.unit not in UNITS:
            raise InputError(f"Sizes are in {' or '.join(UNITS)}, not {self.unit!r:.40}.")

    @property
    def parts(self) -> dict[str, float | str]:
        return {"system prompt": self.system, "input": self.prompt, "output": self.reply}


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
        lines = [self._line(model, tokenizer, basis, *pair) for pair in self.shares.items()]
        english = self._line(model, tokenizer, basis, self.premiums.pivot, 1.0)
        return Quote(model, tokenizer, lines, english, total=_total(lines))

    def _line(
        self, model: Model, tokenizer: str, basis: Basis, language: Language, share: float
    ) -> QuoteLine:
        row, reported = self.premiums.get(tokenizer, language), model.edit.reported
        counts = reported.get(language.tag, (None, None))
        line = QuoteLine(language, share, basis if None in counts else Basis.REPORTED)
        if row.premium is None and line.basis is not Basis.REPORTED:
            return replace(line, problem=row.status)
        english = self.english[tokenizer].scaled_to(*reported.get(self.premiums.pivot.tag, (None, None)))
        premium = row.premium or 1.0
        requests = [
            english.translated(factor).as_reported(*counts)
            for factor in (premium, row.low or premium, row.high or premium)
        ]
        if missing := model.missing_price(requests[0].input, requests[0].reply):
            return replace(line, request=requests[0], problem=f"no {missing} price")
        costs = [self._price(model, request) * self.workload.requests * share for request in requests]
        return replace(line, request=requests[0], cost=Range(costs[0], min(costs), max(costs)))

    def _price(self, model: Model, request: Request) -> float:
        cached = request.system * self.workload.system_cached + request.prompt * self.workload.prompt_cached
        return model.price(request.input, min(cached / 100, request.input), request.reply)


def _widened(line: QuoteLine, others: Sequence[QuoteLine]) -> QuoteLine:
    return replace(line, cost=line.cost and line.cost.widened(other.cost for other in others))


def _total(lines: Sequence[QuoteLine]) -> Range | None:
    """The intervals' ends are added up, since all are drawn from the same sentences and move together."""
    costs = [line.cost for line in lines if line.share]
    return Range(*map(fsum, zip(*filter(None, costs), strict=True))) if costs and all(costs) else None


def _within_context(quote: Quote) -> Quote:
    """A request that the model would refuse has no price."""

    def checked(line: QuoteLine) -> QuoteLine:
        if line.request and (context := quote.model.context) and line.request.input > context:
            return replace(line, cost=None, problem=f"over the context of {context:,} tokens")
        return line

    lines = [checked(line) for line in quote.lines]
    return replace(quote, lines=lines, english=checked(quote.english), total=_total(lines) and quote.total)


def ranked(quotes: Iterable[Quote]) -> list[tuple[Quote, Range]]:
    """The models that serve every language, with their totals, cheapest first."""
    return sorted(((quote, quote.total) for quote in quotes if quote.total), key=lambda pair: pair[1].value)
