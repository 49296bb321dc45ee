"""Quotes in words and in rows: the conclusion and the table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from tokviz.chat import ChatPart
from tokviz.cost.prices import RATES, SOURCE
from tokviz.cost.quotes import Quote, QuoteLine, Range, Scenario, ranked
from tokviz.text import listed
from tokviz.tokenization import Basis

MOST_NAMED = 12


def dollars(amount: float) -> str:
    """
    >>> [dollars(amount) for amount in (12345.6, 12.345, 0.00123, 0, -250)]
    ['$12,346', '$12.35', '$0.0012', '$0', '−$250']
    """
    size = abs(amount)
    places = 0 if size >= 100 or not size else 2 if size >= 0.01 else 1 - int(f"{size:e}".split("e")[1])
    return f"{'−' * (amount < 0)}${size:,.{places}f}"


def money(amount: float) -> str:
    """In dollars and cents, or to three figures where that says more.

    >>> [money(amount) for amount in (12345.6, 0.5, 0.0012345, 0)]
    ['$12,345.60', '$0.500', '$0.00123', '$0.00']
    """
    places = 2 - int(f"{amount:.2e}".split("e")[1]) if 0 < abs(amount) < 1 else 2
    return f"{'−' * (amount < 0)}${abs(amount):,.{places}f}"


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


def change(quote: Quote, more: str = "more", less: str = "less") -> str:
    """`32% more` than an all-English launch, or "" if that rounds to nothing."""
    english = quote.english.cost
    if not (quote.extra and english and english.value) or abs(ratio := quote.extra / english.value) < 0.005:
        return ""
    return f"{'about ' * quote.is_estimate}{abs(ratio):.0%} {more if ratio > 0 else less}"


def conclusion(scenario: Scenario, quotes: Sequence[Quote], lead: str = "", subject: str = "") -> str:
    """`lead` is the key of the model that the request names, which comes first.

    `subject` is what is priced, where that is not the languages.
    """
    if not scenario.workload.requests:
        return "With no requests, there is nothing to pay. Enter how many there are a month."
    work = scenario.workload
    reported = (quote.model.edit.reported for quote in quotes)
    if not any([*work.parts.values(), work.tools, work.reasoning, scenario.pasted, *reported]):
        return "An empty request has no tokens to price. Enter the size of its input or output."
    if not (ranking := ranked(quotes)):
        return "None of these models has a price for every language."
    (best, total), others = ranking[0], ranking[1:]
    served = [language for language, share in scenario.shares.items() if share]
    mix = subject or (served[0].name if len(served) == 1 else f"these {len(served)} languages")
    unsure = any(quote.basis in (Basis.ASSUMED, Basis.ESTIMATE) for quote, _ in ranking[:2])
    verb = f"is {'probably ' * unsure}cheapest"

    def costs(quote: Quote, total: Range, is_cheapest: bool) -> str:
        cost = f"{dollars(total.value)} a month" + f" ({spread(total)})" * (" to " in spread(total))
        cost = f"an estimated {spread(total)} a month" if quote.is_estimate else cost
        clause = f"{verb} for {mix}: {cost}" if is_cheapest else f"costs {cost} for {mix}"
        more = f", {change(quote)} than all in {scenario.premiums.pivot.name}" * bool(change(quote))
        return f"{quote.model.label} {clause}{more}{but(quote)}."

    def but(quote: Quote) -> str:
        return f", but {lacking}" if (lacking := without(scenario, quote)) else ""

    sentence = costs(best, total, bool(others))
    if own := next((quote for quote in quotes if quote.model.key == lead and quote is not best), None):
        if own.total:
            cheapest = amount(total, estimate=best.is_estimate)
            return f"{costs(own, own.total, False)} {best.model.label} {verb}, at {cheapest}{but(best)}."
        sentence = f"{own.model.label} has no price for this. {sentence}"
    close = [quote.model.label for quote, theirs in others if theirs.low <= total.high]
    return f"{sentence} Too close to call against {listed(close)}." if close else sentence


def without(scenario: Scenario, quote: Quote) -> str:
    """`without images`: a model that is not shown part of the request looks cheaper than it is."""
    count = pasted.count if (pasted := scenario.pasted.get(quote.model.key)) else None
    parts = (ChatPart.IMAGES, ChatPart.TOOLS, ChatPart.CALLS)
    missing = [str(part) for part in parts if count and part in count.uncounted]
    return f"without {listed(missing)}" if missing else ""


def problems(quotes: Sequence[Quote]) -> Iterator[str]:
    """Why each model that has no total has none."""
    for quote in quotes:
        names = defaultdict(list)
        for line in quote.lines:
            if line.problem and line.share:
                names[line.problem].append(line.language.name)
        reasons = [
            problem if len(where) == len(quote.lines) else f"{listed(where, MOST_NAMED)}: {problem}"
            for problem, where in names.items()
        ]
        if reasons:
            yield f"{quote.model.label} is not ranked ({'; '.join(reasons)})."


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
            "turns": scenario.turns,
            "conversation_usd": each(quote, line),
            "year_usd": cost and cost.value * 12,
            "runs_out_at_turn": (line or quote).runs_out,
            "write_price": quote.model.rate("write"),
        }
        parts = quote.breakdown(scenario.workload.requests, [line] if line else ())
        return rounded(row | {column(part): dollars if cost else None for part, dollars in parts.items()})

    return [record(quote, line) for quote in quotes for line in (*quote.lines, None)]


def each(quote: Quote, line: QuoteLine | None = None) -> float | None:
    """Dollars for one conversation: in one language, or on average."""
    if line:
        return float(line.dollars.sum()) if line.cost and line.dollars is not None else None
    return sum(quote.breakdown(1).values()) if quote.total else None


def column(part: str) -> str:
    return f"{part.replace(' ', '_')}_usd"


def rounded(row: Mapping[str, Any]) -> dict[str, Any]:
    """One conversation can cost a few millionths of a dollar, so it keeps more places."""
    places = {key: 10 if key == "conversation_usd" else 6 for key in row}
    return {key: round(one, places[key]) + 0 if isinstance(one, float) else one for key, one in row.items()}
