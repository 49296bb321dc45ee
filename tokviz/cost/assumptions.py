"""What a quote rests on, in words: for the page, a slide's source and notes, and the workbook."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from tokviz.catalog.entries import first_models
from tokviz.cost.prices import EDITABLE_RATES, RATES, SOURCE, Model
from tokviz.cost.quotes import Quote, Scenario, ranked
from tokviz.cost.report import MOST_NAMED, dollars, problems
from tokviz.cost.turns import INPUT
from tokviz.cost.workload import Workload
from tokviz.languages.premium import FEW_SEGMENTS, OK
from tokviz.slides import source_lines
from tokviz.text import counted, listed
from tokviz.tokenization import Basis
from tokviz.words import word_count

DISCLAIMER = "Cost only; quality not measured."
PART_NAMES = {
    "messages": "messages and replies",
    "system": "system prompt",
    "tools": "tool definitions",
    "results": "tool calls and results",
    "reasoning": "reasoning",
}
_ANY_CONTEXT = 4096
"""What even the smallest of today's models holds."""
_USUAL_LEAST_CACHED = 1024
_MEANINGS = {
    Basis.RECONSTRUCTED: "by an unofficial model of the tokenizer that matches the API's counts",
    Basis.ASSUMED: "by an earlier model's tokenizer, which the publisher has not confirmed",
}


def assumptions(scenario: Scenario, quotes: Sequence[Quote], on: date) -> list[str]:
    """All that a reader needs in order to check the figures, but for the corpus: see `Premiums.source`."""
    return [
        f"{_workload(scenario)} Traffic: {_traffic(scenario)}.",
        f"Prices of {on.isoformat()} from {SOURCE}, in US dollars a million input / cached / output tokens: "
        + "; ".join(_terms(quote, scenario.workload) for quote in quotes)
        + ".",
        " ".join([*_largest_extras(quotes), *_uncertain(quotes), *_estimates(quotes), *problems(quotes)]),
        *caveats(scenario, quotes),
        f"Ranges add up each language's 95% interval. {DISCLAIMER}",
    ]


def volume(scenario: Scenario) -> str:
    """`1,000 conversations a month, of 5 turns`."""
    if scenario.turns == 1:
        return f"{counted(scenario.workload.requests, 'request')} a month"
    return f"{counted(scenario.workload.requests, 'conversation')} a month, of {scenario.turns} turns"


def source(scenario: Scenario, on: date) -> str:
    """With as much of the traffic as a slide's two lines hold."""
    parts = listed([PART_NAMES[name] for name in scenario.workload.translated]) or "nothing"
    corpus, work = scenario.premiums.corpus.title, scenario.workload
    lacks_reply = any(one.lacks_reply for one in scenario.pasted.values())
    reply = (
        f", the last reply taken as {work.reply:,} {work.unit}"
        if lacks_reply and not isinstance(work.reply, str)
        else ""
    )
    cache = f", {scenario.workload.cache:g}% cache hits" * bool(scenario.workload.cache)
    few = f" (only {sample})" if (sample := small_sample(scenario)) else ""
    versions = [
        f"{volume(scenario)}{reply}{cache}, with {parts} in the user’s language{traffic}. "
        f"Prices of {on.isoformat()} from {SOURCE}; premiums from {corpus}{few}. {DISCLAIMER}"
        for traffic in (*(f": {_traffic(scenario, most)}" for most in (6, 4, 2)), "")
    ]
    return next((one for one in versions if not source_lines(one)[-1].endswith("…")), versions[-1])


def small_sample(scenario: Scenario) -> str:
    """`28 strings`, where a premium in use comes from so few of the user's own."""
    found = scenario.premiums
    rows = (row for row in found.rows if row.language != found.pivot and scenario.shares.get(row.language))
    fewest = min((row.segments for row in rows if row.status == OK), default=FEW_SEGMENTS)
    return counted(fewest, found.corpus.unit) * (fewest < FEW_SEGMENTS and not found.corpus.is_bundled)


def text_source(scenario: Scenario, on: date) -> str:
    """The same for one text, which is priced as a message in its own language."""
    work, language = scenario.workload, scenario.written_in or scenario.premiums.pivot
    reply = f", and gets a reply of {work.reply:,} tokens" * bool(work.reply)
    if reply and language != scenario.premiums.pivot and "messages" in work.translated:
        reply += f" times that language’s premium in {scenario.premiums.corpus.title}"
    return (
        f"{volume(scenario)}{f', {work.cache:g}% cache hits' * bool(work.cache)}. "
        f"Each sends this text as a message, in {language.name} only{reply}. "
        f"Prices of {on.isoformat()} from {SOURCE}. {DISCLAIMER}"
    )


def _workload(scenario: Scenario) -> str:
    work, language = scenario.workload, (scenario.written_in or scenario.premiums.pivot).name
    system, prompt, reply = (
        f"a pasted text of {counted(word_count(size), 'word')}"
        if isinstance(size, str)
        else f"{size:,} {work.unit}"
        for size in work.parts.values()
    )
    if pasted := next((one for one in scenario.pasted.values() if one.count), None):
        content = f"Each is the pasted one, in {language}"
        content += f", with a last reply of {reply}" * pasted.lacks_reply
        content += ", then average turns" * (scenario.turns > len(pasted.tokens))
    else:
        content = f"Each{' turn' * (scenario.turns > 1)}, in {language}: system prompt {system}, "
        content += f"tools {work.tools:,} tokens, " * bool(work.tools) + f"input {prompt}, output {reply}"
    cached = {"of the system prompt": work.system_cached, "of the input": work.prompt_cached}
    terms = [
        f"{volume(scenario)}. {content}",
        f"Sizes in tokens are as {first_models([work.ruler])[work.ruler]} counts them"
        * (" tokens" in content),
        f"Reasoning: {work.reasoning:,} tokens a turn, on the models that reason" * bool(work.reasoning),
        f"In the user's language: {listed([PART_NAMES[name] for name in work.translated]) or 'nothing'}",
        *(f"Cached: {share:g}% {part}" for part, share in cached.items() if share),
        f"Cache hit rate: {work.cache:g}%" if work.cache else "No cache" * (not any(cached.values())),
    ]
    return " ".join(f"{term}." for term in terms if term)


def caveats(scenario: Scenario, quotes: Sequence[Quote]) -> Iterator[str]:
    """What the totals leave out, or may not get."""
    names = defaultdict(list)
    for quote in quotes:
        if (pasted := scenario.pasted.get(quote.model.key)) and pasted.count:
            for what in pasted.count.uncounted:
                names[what].append(quote.model.name)
    if names:
        parts = [f"{what}{f' ({listed(who)})' * (len(who) < len(quotes))}" for what, who in names.items()]
        yield f"Not counted: {'; '.join(parts)}."
    if lacking := [quote.model.label for quote in quotes if quote.model.batch is False]:
        yield f"With no batch price in the list, the usual one stands for {listed(lacking)}."
    long_turns = [
        (size, quote.model.label)
        for quote in quotes
        for line in quote.lines
        if not quote.model.context and line.share and line.cost and line.tokens is not None
        if (size := line.tokens[-1].sum()) > _ANY_CONTEXT
    ]
    if long_turns:
        unchecked = listed(list(dict.fromkeys(label for _, label in long_turns)))
        yield (
            f"A turn takes about {max(long_turns)[0]:,.0f} tokens, which may not fit {unchecked}: "
            "the list gives no context size."
        )
    firsts = [quote.english.tokens[0, INPUT].sum() for quote in quotes if quote.english.tokens is not None]
    if scenario.workload.cache and firsts and min(firsts) < _USUAL_LEAST_CACHED:
        yield (
            f"The first request has as few as {min(firsts):,.0f} tokens. Providers cache none under a "
            f"minimum, often {_USUAL_LEAST_CACHED:,}, so the saving may be smaller."
        )


def _traffic(scenario: Scenario, most: int = MOST_NAMED) -> str:
    shares = {language.name: share for language, share in scenario.shares.items() if share}
    if len(shares) > 1 and len(set(shares.values())) == 1:
        return f"equal shares of {listed(list(shares), most)}"
    largest = sorted(shares, key=lambda name: -shares[name])
    return listed([f"{name} {100 * shares[name]:.3g}%" for name in largest], most)


def price_notes(model: Model) -> list[str]:
    notes = {
        "prices edited": any(kind in model.edit.changes() for kind in EDITABLE_RATES),
        "batch": bool(model.batch),
        f"higher price above {model.tier_start or 0:,} tokens": model.tier_start is not None,
        "peak hours": model.by_time_of_day,
        "plus a fee a request": model.prices.requests_kcount is not None,
    }
    return [note for note, holds in notes.items() if holds]


def _terms(quote: Quote, work: Workload) -> str:
    model = quote.model
    rates = " / ".join("none" if (rate := model.rate(kind)) is None else f"{rate:g}" for kind in RATES)
    notes = [*price_notes(model), *["reported counts"] * bool(model.edit.reported)]
    notes += [f"cache writes {model.charged('write'):g}"] * bool(work.cache and model.rate("write"))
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
    estimated = [quote for quote in quotes if quote.is_estimate and quote.total]
    if scaled := [quote.model.label for quote in estimated if not quote.stand_ins]:
        yield f"Estimated, as the tokenizer or the chat format is not on this computer: {listed(scaled)}."
        yield "The true cost can lie well outside that range."
    if rough := [quote for quote in estimated if quote.stand_ins]:
        models = first_models(name for quote in rough for name in quote.stand_ins)
        stand_ins = list(models.values())
        names = listed([f"{quote.model.label}, centred on {models[quote.tokenizer]}" for quote in rough])
        yield f"An estimate is the range over {listed(stand_ins)}; the true cost can lie well outside it."
        yield f"Estimated, as the tokenizer is not known or not downloaded: {names}."
