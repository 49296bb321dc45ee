"""The Cost tab: what is sent on the left, its bill on the right, and the figures behind that below."""

from collections.abc import Callable, Sequence

import streamlit as st

from tokviz.cost import assumptions, report, what_if
from tokviz.cost.quotes import Quote, QuoteLine, Range, Scenario, ranked
from tokviz.cost.turns import BREAKDOWN
from tokviz.text import uncapitalized
from tokviz.tokenization import Basis
from tokviz.ui.common import charts, language_pickers, markup, method, page, settings, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.languages import footnote
from tokviz.ui.cost import chart, controls, editor, formats, log, request
from tokviz.ui.cost.scenario import (
    chosen_models,
    counted_as,
    measure,
    own_tokenizers,
    priced,
    source,
    with_own_model,
)

_VIEWS = {"part": "By part", "language": "By language", "context": "When the context runs out"}
VIEW = settings.choice("bill", _VIEWS)


def show() -> None:
    controls.choose_models()
    if source() not in ("text", "log"):
        language_pickers.choose_languages(own_tokenizers())
    with (row := st.container(horizontal=True, vertical_alignment="bottom", gap="small")):
        controls.choose_source()
    given, answer = st.columns([2, 3], gap="medium")
    (_show_log if source() == "log" else _show_scenario)(row, given, answer)


def _show_log(row: Container, given: Container, answer: Container) -> None:
    found = None
    with row:
        controls.choose_batch()
    with given:
        log.choose()
    with answer, page.errors_shown():
        found = log.show(chosen_models(), notices=given)
    with st.container():
        if found:
            log.show_accuracy(found)
    if models := chosen_models():
        controls.edit_prices(models)


def _show_scenario(row: Container, given: Container, answer: Container) -> None:
    with row:
        controls.count_conversations()
    with given:
        if source() == "sizes":
            controls.give_sizes()
            chat = None
        else:
            chat = controls.give_text() if source() == "text" else editor.edit()
    models, lead = with_own_model(chosen_models(), chat)
    if not models or (source() != "sizes" and chat is None):
        with answer:
            what = "text" if source() == "text" else "request"
            page.answer(f"Paste a {what} to see what it costs." if models else "Choose a model above.")
        return
    scenario, notices = None, st.container()
    with notices:
        forms = formats.of_models(models) if chat else {}
        with page.errors_shown():
            scenario = measure(models, chat, forms)
    with st.container():
        if scenario:
            with row:
                controls.choose_assumptions(scenario)
            if source() != "text":
                with row:
                    controls.choose_shares(list(scenario.shares))
                with notices:
                    controls.explain_shares(list(scenario.shares))
            _result(scenario, [scenario.quote(model) for model in models], lead, answer)
            with given:
                controls.check_language(scenario, chat)
    with st.container():
        if chat:
            request.show(chat, models, forms)
    controls.edit_prices(models)
    if scenario and not chat:
        controls.edit_reported(models, list(dict.fromkeys([scenario.premiums.pivot, *scenario.shares])))


def _result(scenario: Scenario, quotes: Sequence[Quote], lead: str, answer: Container) -> None:
    subject = f"this text{' and its reply' * bool(scenario.workload.reply)}" * (source() == "text")
    title, day = report.conclusion(scenario, quotes, lead, subject), priced()
    corpus = f"{scenario.premiums.source} {scenario.premiums.caveat}".strip()
    terms = list(filter(None, assumptions.assumptions(scenario, quotes, day)))
    changes = list(what_if.sentences(scenario, quotes))
    notes = [
        *filter(None, [footnote(scenario.premiums)]),
        *changes,
        *terms[:-1],
        corpus,
        terms[-1],
    ]
    with answer:
        heading = charts.conclusion(title)
        if (ranking := ranked(quotes)) and ranking[-1][1].high:
            charts.show(
                chart.figure([_bar(scenario, *pair) for pair in ranking], "US dollars a month"),
                key="cost",
                title=title,
                source=(assumptions.text_source if subject else assumptions.source)(scenario, day),
                rows=report.records(scenario, quotes, day),
                footer=notes,
                heading=heading,
            )
        if problems := " ".join(report.problems(quotes)):
            page.notice(f"{problems} You can enter prices and context sizes below.", "warning")
        if sample := assumptions.small_sample(scenario):
            page.notice(
                f"The premiums come from as few as {sample}, so this is less sure than it looks.", "warning"
            )
        if caveats := " ".join(assumptions.caveats(scenario, quotes)):
            page.notice(caveats, "warning")

    def excel() -> bytes:
        from tokviz.cost.spreadsheet import excel_file

        return excel_file(scenario, quotes, day, [title, *notes])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("The bill", anchor=False)
        view = widgets.segments("Rows of the bill", VIEW, _VIEWS)
        page.download("Excel", "tokviz-cost.xlsx", excel)
    columns = [*(quote for quote, _ in ranking), *(quote for quote in quotes if not quote.total)]
    _table(columns, _context_rows(scenario) if view == "context" else _money_rows(scenario, quotes, view))
    if view == "context":
        page.caption(
            "The first turn that does not fit with its output, if the conversation went on as it began."
        )
    if ranking:
        _what_if(scenario, next((one for one, _ in ranking if one.model.key == lead), ranking[0][0]), changes)
    method.note(scenario.premiums.caveat, *terms)


def _bar(scenario: Scenario, quote: Quote, total: Range) -> chart.Bar:
    lines = [report.spread(total)] if quote.is_estimate else [report.dollars(total.value)]
    pivot = scenario.premiums.pivot.name
    change = report.change(quote, f"over {pivot}", f"under {pivot}")
    lines += filter(None, [report.without(scenario, quote) or change])
    return chart.Bar(
        quote.model.label, quote.basis, quote.breakdown(scenario.workload.requests), total, lines
    )


Rows = dict[str, Callable[[Quote], str]]


def _money_rows(scenario: Scenario, quotes: Sequence[Quote], view: str) -> Rows:
    def money(quote: Quote, amount: float | None) -> str:
        return "no price" if amount is None else f"{'about ' * quote.is_estimate}{report.money(amount)}"

    def of_line(line: QuoteLine) -> str:
        rough = "about " * (line.basis is Basis.ESTIMATE)
        return f"{rough}{report.money(line.cost.value)}" if line.cost else line.problem

    def of_part(part: str) -> Callable[[Quote], str]:
        def cell(quote: Quote) -> str:
            amount = quote.total and parts[quote.model.key][part]
            return "" if amount == 0 else money(quote, amount)

        return cell

    def of_language(index: int) -> Callable[[Quote], str]:
        return lambda quote: of_line(quote.lines[index])

    pivot, requests = scenario.premiums.pivot.name, scenario.workload.requests
    parts = {quote.model.key: quote.breakdown(requests) for quote in quotes}
    rows: Rows = {
        f"One {counted_as()}": lambda quote: money(quote, report.each(quote)),
        "A month": lambda quote: money(quote, quote.total and quote.total.value),
        "A year": lambda quote: money(quote, quote.total and 12 * quote.total.value),
        "A month’s range": lambda quote: report.spread(quote.total) if quote.total else "",
    }
    if view == "part":
        each = [quote.breakdown(1) for quote in quotes]  # a month may have no conversations
        used = (part for part in BREAKDOWN if any(one[part] for one in each))
        return rows | {f"{part.capitalize()}, a month": of_part(part) for part in used}
    rows |= {f"If all in {pivot}": lambda quote: of_line(quote.english), f"Extra over {pivot}": report.extra}
    shares = enumerate(scenario.shares.items())
    return rows | {f"{one.name}, {100 * share:.3g}%": of_language(index) for index, (one, share) in shares}


def _context_rows(scenario: Scenario) -> Rows:
    def of_language(index: int) -> Callable[[Quote], str]:
        def cell(quote: Quote) -> str:
            line = quote.lines[index]
            if line.runs_out:
                is_rough = line.runs_out > scenario.turns or quote.is_estimate
                return f"{'about ' * is_rough}turn {line.runs_out:,}"
            return line.problem if line.tokens is None else "never" if quote.model.context else "unknown"

        return cell

    rows: Rows = {
        "Context": lambda quote: f"{quote.model.context:,} tokens" if quote.model.context else "unknown"
    }
    return rows | {language.name: of_language(index) for index, language in enumerate(scenario.shares)}


def _table(quotes: Sequence[Quote], rows: Rows) -> None:
    header = ["US dollars" if "A month" in rows else "Language", *(quote.model.label for quote in quotes)]
    markup.figures("The bill", header, ([name, *map(cell, quotes)] for name, cell in rows.items()))


def _what_if(scenario: Scenario, quote: Quote, changes: Sequence[str]) -> None:
    if not (quote.total and quote.total.value and (effects := what_if.effects(scenario, quote))):
        return
    st.space("xsmall")
    words, figures = st.columns([2, 3], gap="medium")
    rows = [
        (
            one.assumption,
            f"{'+' * (one.dollars > 0)}{report.money(one.dollars)}",
            f"{one.dollars / quote.total.value:+.1%}".replace("-", "−"),
        )
        for one in effects
    ]
    with words:
        most = uncapitalized(effects[0].assumption)
        page.answer(f"With {quote.model.label}, the total moves most with {most}: {rows[0][2]}.")
        if changes:
            page.notice(" ".join(changes))
    with figures:
        markup.figures("What moves the total", ["What if", "A month", "Change"], rows)
