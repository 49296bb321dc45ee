"""Quotes in words and in rows: the conclusion, the assumptions behind it, and the table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from tokviz.cost.prices import RATES, SOURCE, Model
from tokviz.cost.quotes import Quote, QuoteLine, Range, Scenario, ranked
from tokviz.text import counted, listed
from tokviz.tokenization import Basis
from tokviz.words import word_count

DISCLAIMER = "Cost only; quality not measured."
_MOST_NAMED = 12
_MEANINGS = {
    Basis.RECONSTRUCTED: "by an unofficial model of the tokenizer that matches the API's counts",
    Basis.ASSUMED: "by an earlier model's tokenizer, which the publisher has not confirmed",
}


def dollars(amount: float) -> str:
    """
    >>> [dollars(amount) for amount in (12345.6, 12.345, 0.00123, 0, -250)]
    ['$12,346', '$12.35', '$0.0012', '$0', '−$250']
    """
    size = abs(amount)
    places = 0 if size >= 100 or not size else 2 if size >= 0.01 else 1 - int(f"{size:e}".split("e")[1])
    return f"{'−' * (amount < 0)}${size:,.{places}f}"


def spread(cost: Range) -> str:
    return " to ".join(dict.fromkeys([dollars(cost.low), dollars(cost.high)]))


def amount(cost: Range, *, estimate: bool) -> str:
    """An estimate is only ever given as its range."""
    return f"{spread(cost)} (estimate)" if estimate else dollars(cost.value)


def extra(quote: Quote) -> str:
    """`+$120 (+32%)` over an all-English launch."""
    if quote.extra is None or not quote.english.cost or not quote.english.cost.value:
        return ""
    rough = "about " * (quote.is_estimate or quote.english.basis is Basis.ESTIMATE)
    more = round(quote.extra, 9)
    return f"{rough}{'+' * (more >= 0)}{dollars(more)} ({more / quote.english.cost.value:+z.0%})"


def change(quote: Quote, more: str = "more") -> str:
    """`32% more` than an all-English launch, or "" if that rounds to nothing."""
    english = quote.english.cost
    if not (quote.extra and english and english.value) or abs(ratio := quote.extra / english.value) < 0.005:
        return ""
    return f"{'about ' * quote.is_estimate}{abs(ratio):.0%} {more if ratio > 0 else 'less'}"


def conclusion(scenario: Scenario, quotes: Sequence[Quote]) -> str:
    if not scenario.workload.requests:
        return "With no requests, there is nothing to pay. Enter the requests a month."
    if not any(scenario.workload.parts.values()) and not any(quote.model.edit.reported for quote in quotes):
        return "An empty request has no tokens to price. Enter the size of its input or output."
    if not (ranking := ranked(quotes)):
        return "None of these models has a price for every language."
    (best, total), others = ranking[0], ranking[1:]
    served = [language for language, share in scenario.shares.items() if share]
    mix = served[0].name if len(served) == 1 else f"these {len(served)} languages"
    if best.is_estimate:
        cost = f"an estimated {spread(total)} a month"
    else:
        cost = f"{dollars(total.value)} a month" + (f" ({spread(total)})" if " to " in spread(total) else "")
    unsure = any(quote.basis in (Basis.ASSUMED, Basis.ESTIMATE) for quote, _ in ranking[:2])
    verb = f"is {'probably ' * unsure}cheapest"
    sentence = f"{best.model.label} {verb} for {mix}: {cost}"
    if not others:
        sentence = f"{best.model.label} costs {cost} for {mix}"
    if difference := change(best):
        sentence += f", {difference} than all in {scenario.premiums.pivot.name}"
    close = [quote.model.label for quote, theirs in others if theirs.low <= total.high]
    return f"{sentence}. Too close to call against {listed(close)}." if close else f"{sentence}."


def problems(quotes: Sequence[Quote]) -> Iterator[str]:
    """Why each model that has no total has none."""
    for quote in quotes:
        names = defaultdict(list)
        for line in quote.lines:
            if line.problem and line.share:
                names[line.problem].append(line.language.name)
        reasons = [
            problem if len(where) == len(quote.lines) else f"{listed(where, _MOST_NAMED)}: {problem}"
            for problem, where in names.items()
        ]
        if reasons:
            yield f"{quote.model.label} is not ranked ({'; '.join(reasons)})."


def assumptions(scenario: Scenario, quotes: Sequence[Quote], on: date) -> list[str]:
    """All that a reader needs in order to check the figures, but for the corpus: see `Premiums.source`."""
    work, english = scenario.workload, scenario.premiums.pivot.name
    unit = "words" if work.unit == "words" else f"{work.ruler} tokens"
    system, prompt, reply = (
        f"a pasted text of {counted(word_count(size), 'word')}"
        if isinstance(size, str)
        else f"{size:,} {unit}"
        for size in work.parts.values()
    )
    return [
        f"{counted(work.requests, 'request')} a month. Each, in {english}: system prompt {system} "
        f"(not translated, {work.system_cached:g}% cached), input {prompt} ({work.prompt_cached:g}% cached), "
        f"output {reply}. Traffic: {_traffic(scenario)}.",
        f"Prices of {on.isoformat()} from {SOURCE}, in US dollars a million input / cached / output tokens: "
        + "; ".join(_terms(quote) for quote in quotes)
        + ".",
        " ".join([*_largest_extras(quotes), *_uncertain(quotes), *_estimates(quotes), *problems(quotes)]),
        f"Ranges add up each language's 95% interval. {DISCLAIMER}",
    ]


def _traffic(scenario: Scenario) -> str:
    shares = {language.name: share for language, share in scenario.shares.items() if share}
    if len(shares) > 1 and len(set(shares.values())) == 1:
        return f"equal shares of {listed(list(shares), _MOST_NAMED)}"
    largest = sorted(shares, key=lambda name: -shares[name])
    return listed([f"{name} {100 * shares[name]:.3g}%" for name in largest], _MOST_NAMED)


def price_notes(model: Model) -> list[str]:
    notes = {
        "prices edited": any(kind in model.edit.changes() for kind in RATES),
        f"dearer above {model.tier_start or 0:,} tokens": model.tier_start is not None,
        "peak hours": model.by_time_of_day,
        "plus a fee a request": model.prices.requests_kcount is not None,
    }
    return [note for note, holds in notes.items() if holds]


def _terms(quote: Quote) -> str:
    model = quote.model
    rates = " / ".join("none" if (rate := model.rate(kind)) is None else f"{rate:g}" for kind in RATES)
    notes = [*price_notes(model), *["reported counts"] * bool(model.edit.reported)]
    return ", ".join(
        [f"{model.label} {rates}", *[quote.basis.marked(quote.tokenizer)] * (not quote.stand_ins), *notes]
    )


def _largest_extras(quotes: Sequence[Quote]) -> Iterator[str]:
    """Which languages make the cheapest model dearer than in English."""
    for best, _ in ranked(quotes)[:1]:
        extras = {line.language.name: round(best.extra_of(line) or 0, 9) for line in best.lines}
        names = sorted((name for name in extras if extras[name] > 0), key=lambda name: -extras[name])
        if len(names) > 1:
            amounts = [f"{name} {'about ' * best.is_estimate}+{dollars(extras[name])}" for name in names[:3]]
            yield f"The largest extras with {best.model.label}: {listed(amounts)}."


def _uncertain(quotes: Sequence[Quote]) -> Iterator[str]:
    for basis, meaning in _MEANINGS.items():
        if names := [quote.model.label for quote in quotes if quote.basis is basis and quote.total]:
            yield f"{basis.capitalize()}, {meaning}: {listed(names)}."


def _estimates(quotes: Sequence[Quote]) -> Iterator[str]:
    if rough := [quote for quote in quotes if quote.is_estimate and quote.total]:
        stand_ins = list(dict.fromkeys(name for quote in rough for name in quote.stand_ins))
        names = listed([f"{quote.model.label}, centred on {quote.tokenizer}" for quote in rough])
        yield f"An estimate is the range over {listed(stand_ins)}; the true cost can lie well outside it."
        yield f"Estimated, as the tokenizer is not known or not downloaded: {names}."


def records(scenario: Scenario, quotes: Sequence[Quote], on: date) -> list[dict[str, Any]]:
    """A row for each model and language, and one for each model's total."""

    def record(quote: Quote, line: QuoteLine | None) -> dict[str, Any]:
        cost, share = (line.cost, line.share) if line else (quote.total, 1.0)
        request = line.request if line else None
        basis = line.basis if line else quote.basis
        row = {
            "model": quote.model.label,
            "model_id": quote.model.key,
            "language": line.language.code if line else "total",
            "name": line.language.name if line else "All languages",
            "share": share,
            "requests": scenario.workload.requests * share,
            "input_tokens": request and request.input,
            "output_tokens": request and request.reply,
            **dict(zip(("cost_usd", "low_usd", "high_usd"), cost or [None] * 3, strict=True)),
            "extra_usd": quote.extra_of(line) if line else quote.extra,
            "basis": str(basis),
            "status": "ok" if cost else line.problem if line else "not every language has a price",
            **{f"{kind}_price": quote.model.rate(kind) for kind in RATES},
            "context": quote.model.context,
            "tokenizer": quote.tokenizer,
            "fingerprint": scenario.premiums.fingerprints[quote.tokenizer],
            "corpus": scenario.premiums.corpus.name,
            "prices": SOURCE,
            "priced": on.isoformat(),
        }
        return {key: round(value, 6) + 0 if isinstance(value, float) else value for key, value in row.items()}

    return [record(quote, line) for quote in quotes for line in (*quote.lines, None)]
