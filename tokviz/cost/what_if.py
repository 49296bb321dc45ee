"""How far a total rests on each assumption, and where another model becomes the cheapest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from tokviz.cost.prices import Model
from tokviz.cost.quotes import Quote, Scenario, ranked
from tokviz.cost.turns import MAX_TURNS, CostPart, Floats
from tokviz.text import counted, listed

STEP = 0.25
FEWEST_TURNS_TRIED = 50

_SIZES = {
    "A longer system prompt": [CostPart.SYSTEM],
    "Longer tool definitions": [CostPart.TOOLS],
    "Longer messages from users": [CostPart.MESSAGES],
    "Longer replies": [CostPart.REPLY, CostPart.EARLIER_REPLIES],
    "Longer tool calls and results": [CostPart.TOOL_USE, CostPart.CALLS],
    "More images": [CostPart.IMAGES],
    "More reasoning": [CostPart.REASONING],
}


class Effect(NamedTuple):
    assumption: str
    dollars: float
    """The change in a month's total."""


class Switch(NamedTuple):
    at: int
    """The nearest number of turns, or hit rate, at which `model` is the cheapest."""
    model: Model
    is_above: bool


def effects(scenario: Scenario, quote: Quote) -> list[Effect]:
    """Each assumption raised by `STEP`, the greatest change first. The number of conversations is left out,
    since the total is in proportion to it."""
    if quote.total is None:
        return []
    total, turns, cache = quote.total.value, scenario.turns, scenario.workload.cache
    found = {}
    for name, parts in _SIZES.items():
        longer = replace(scenario, stretch=dict.fromkeys(parts, 1 + STEP))
        found[f"{name} (+{STEP:.0%})"] = _month(longer, quote)[-1]
    if (more := turns * (1 + STEP)) <= MAX_TURNS:
        months = _month(_with(scenario, turns=ceil(more)), quote)
        found[f"More turns ({more:g} on average, +{STEP:.0%})"] = np.interp(
            more - 1, range(len(months)), months
        )
    hits = cache + 100 * STEP * (1 if cache <= 100 * (1 - STEP) else -1)
    found[f"A cache hit rate of {hits:g}%"] = _month(_with(scenario, cache=hits), quote)[-1]
    priced = {line: line.cost.value for line in quote.lines if line.cost and 0 < line.share < 1}
    if costliest := max(priced, key=lambda line: priced[line] / line.share, default=None):
        share = min(costliest.share * (1 + STEP), 1)
        own, rest = priced[costliest] / costliest.share, (total - priced[costliest]) / (1 - costliest.share)
        found[f"More {costliest.language.name} ({share:.0%} of traffic)"] = own * share + rest * (1 - share)
    changes = [Effect(name, float(after - total)) for name, after in found.items()]
    return sorted(
        (one for one in changes if abs(one.dollars) > 1e-9 * total), key=lambda one: -abs(one.dollars)
    )


def by_turns(scenario: Scenario, quotes: Sequence[Quote]) -> dict[str, Floats]:
    """By each model's key, a month's total at 1 turn, 2 turns and so on. Past the context it is infinite."""
    longer = _with(scenario, turns=min(max(FEWEST_TURNS_TRIED, 2 * scenario.turns), MAX_TURNS))
    found = {}
    for quote in quotes:
        months = _month(longer, quote)
        if quote.runs_out:
            months[quote.runs_out - 1 :] = np.inf
        found[quote.model.key] = months
    return found


def by_cache(scenario: Scenario, quotes: Sequence[Quote]) -> dict[str, Floats]:
    """The same at each hit rate from 0 to 100%. Once the cache is in use, that is a straight line."""
    found = {}
    for quote, _ in ranked(quotes):
        off, least, most = (_month(_with(scenario, cache=rate), quote)[-1] for rate in (0, 1, 100))
        found[quote.model.key] = np.r_[off, np.linspace(least, most, 100)]
    return found


def switches(totals: dict[str, Floats], quotes: Sequence[Quote], now: int, first: int) -> list[Switch]:
    """The nearest change of the cheapest model on either side. `first` is the value that totals start at."""
    models = {quote.model.key: quote.model for quote in quotes}
    table, found = np.array(list(totals.values())), []
    lowest, today = table.min(axis=0), table[:, now - first].argmin()
    changed = np.flatnonzero(np.isfinite(lowest) & (lowest < table[today] * (1 - 1e-9))) + first
    for at in (*changed[changed < now][-1:], *changed[changed > now][:1]):
        found.append(Switch(int(at), models[list(totals)[table[:, at - first].argmin()]], bool(at > now)))
    return found


def sentences(scenario: Scenario, quotes: Sequence[Quote]) -> Iterator[str]:
    """Where the cheapest model changes."""
    if len(quotes) < 2 or not (ranking := ranked(quotes)) or not ranking[0][1].value:
        return
    best, turns = ranking[0][0].model, by_turns(scenario, quotes)
    by_turn = [
        f"{one.model.label} is cheapest {'from' if one.is_above else 'up to'} {counted(one.at, 'turn')}"
        for one in switches(turns, quotes, scenario.turns, 1)
    ]
    by_rate = [
        f"{one.model.label} is cheapest {'from' if one.is_above else 'up to'} a cache hit rate of {one.at}%"
        for one in switches(by_cache(scenario, quotes), quotes, round(scenario.workload.cache), 0)
    ]
    yield from (f"{listed(clauses)}." for clauses in (by_turn, by_rate) if clauses)
    tried = int(np.isfinite(turns[best.key]).sum())
    if steady := [f"from 1 to {tried} turns"] * (not by_turn) + ["at any cache hit rate"] * (not by_rate):
        yield f"{best.label} stays cheapest {', and '.join(steady)}."


def _with(scenario: Scenario, **changes: Any) -> Scenario:
    return replace(scenario, workload=replace(scenario.workload, **changes))


def _month(scenario: Scenario, quote: Quote) -> Floats:
    """A month's total if conversations stopped after each turn, whether or not they fit."""
    lines = scenario.quote(replace(quote.model, tokenizer=quote.tokenizer)).lines
    months = np.zeros(scenario.turns)
    for line in (line for line in lines if line.share):
        months += np.inf if line.dollars is None else line.dollars.sum(axis=1).cumsum() * line.share
    return months * (scenario.workload.requests or 1)
