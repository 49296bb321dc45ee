"""The Cost tab: a month's bill for each model and language, as a chart and a table."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tokviz.cost import report
from tokviz.cost.quotes import Quote, Range, Scenario, ranked
from tokviz.exports import excel_file
from tokviz.text import inert
from tokviz.tokenization import Basis
from tokviz.ui.common import charts, language_pickers, page
from tokviz.ui.common.languages import footnote
from tokviz.ui.cost import controls
from tokviz.ui.cost.scenario import chosen_models, measure, own_tokenizers, priced

_PALE = 0.4


def show() -> None:
    controls.choose_models()
    language_pickers.choose_languages(own_tokenizers())
    with (row := st.container(horizontal=True, vertical_alignment="bottom", gap="small")):
        controls.size_requests()
    controls.paste_texts()
    if not (models := chosen_models()):
        page.answer("Choose a model above.")
        return
    scenario = None
    with st.container(), page.errors_shown():
        if scenario := measure(models):
            with row:
                controls.choose_shares(list(scenario.shares))
            controls.explain_shares(list(scenario.shares))
    with st.container():
        if scenario:
            _result(scenario, [scenario.quote(model) for model in models])
    controls.edit_prices(models)
    if scenario:
        controls.edit_reported(models, list(dict.fromkeys([scenario.premiums.pivot, *scenario.shares])))


def _result(scenario: Scenario, quotes: Sequence[Quote]) -> None:
    title = report.conclusion(scenario, quotes)
    source = f"{scenario.premiums.source} {scenario.premiums.caveat}".strip()
    rows = report.records(scenario, quotes, priced())
    assumptions = list(filter(None, report.assumptions(scenario, quotes, priced())))
    footer = [*filter(None, [footnote(scenario.premiums)]), *assumptions]
    heading = charts.conclusion(title)
    if problems := " ".join(report.problems(quotes)):
        page.notice(f"{problems} You can enter prices and context sizes below.", "warning")
    if (ranking := ranked(quotes)) and ranking[-1][1].high:
        figure = _chart(ranking, scenario.premiums.pivot.name)
        charts.show(figure, key="cost", title=title, source=source, rows=rows, footer=footer, heading=heading)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("A month, by language", anchor=False)
        about = [{"about": line} for line in (title, source, *footer)]
        page.download("Excel", "tokviz-cost.xlsx", lambda: excel_file({"Cost": rows, "Assumptions": about}))
    _table(scenario, quotes)
    page.caption(" ".join(assumptions))


def _table(scenario: Scenario, quotes: Sequence[Quote]) -> None:
    def column(quote: Quote) -> list[str]:
        total = quote.total and report.amount(quote.total, estimate=quote.is_estimate)
        english, *lines = (
            report.amount(line.cost, estimate=line.basis is Basis.ESTIMATE) if line.cost else line.problem
            for line in (quote.english, *quote.lines)
        )
        return [
            total or "no price",
            report.spread(quote.total) if quote.total else "",
            english,
            report.extra(quote),
            *lines,
        ]

    pivot = scenario.premiums.pivot.name
    names = ["All languages", "Range", f"If all in {pivot}", f"Extra over {pivot}"]
    names += [f"{language.name}, {100 * share:.3g}%" for language, share in scenario.shares.items()]
    table = pd.DataFrame(
        {"traffic": map(inert, names)} | {str(i): column(one) for i, one in enumerate(quotes)}
    )
    headings = {"traffic": st.column_config.TextColumn("Traffic", pinned=True)} | {
        str(i): st.column_config.TextColumn(inert(quote.model.label), alignment="right")
        for i, quote in enumerate(quotes)
    }
    st.dataframe(
        table, column_config=headings, hide_index=True, row_height=28, height=38 + 28 * min(len(names), 14)
    )


def _chart(ranking: Sequence[tuple[Quote, Range]], english: str) -> go.Figure:
    quotes, totals = [quote for quote, _ in ranking], [total for _, total in ranking]
    extras = [max(quote.extra or 0, 0) for quote in quotes]
    rest = [total.value - extra for total, extra in zip(totals, extras, strict=True)]
    # The pale part is all of a bar that has no extra, and so is not then the cost in English.
    is_english = all(quote.extra is not None and round(quote.extra, 9) >= 0 for quote in quotes)
    traces = [
        *_part(quotes, rest, f"If all in {english}" if is_english else f"Up to the cost in {english}", _PALE),
        *_part(quotes, extras, "Extra for your languages", 1),
        _ranges(ranking),
    ]
    drawn = charts.rows_figure(traces, [quote.model.label for quote in quotes], "US dollars a month")
    most = max(total.high for total in totals)
    drawn.update_xaxes(range=[0, most * 1.4], tickformat="$,~r", title_font_size=14)
    drawn.update_yaxes(ticktext=[_name(quote) for quote in quotes])
    return drawn.update_layout(
        barmode="stack",
        bargap=0.35,
        height=110 + 56 * len(quotes),
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
    )


def _part(quotes: Sequence[Quote], amounts: Sequence[float], name: str, opacity: float) -> list[go.Bar]:
    """A stretch of every bar, in its tokenizer's colour, and a key to it in no tokenizer's."""
    shapes = ["/" * quote.is_estimate for quote in quotes]
    marker = {
        "color": [charts.NEUTRAL if quote.stand_ins else charts.colour(quote.tokenizer) for quote in quotes],
        "pattern": {"shape": shapes, "fillmode": "overlay", "size": 7},
    }
    hovers = [
        f"{charts.plain(name)}: {'about ' * quote.is_estimate}{report.dollars(amount)}"
        for quote, amount in zip(quotes, amounts, strict=True)
    ]
    common = {"orientation": "h", "opacity": opacity, "name": charts.plain(name)}
    return [
        go.Bar(x=amounts, marker=marker, hovertext=hovers, hoverinfo="text", showlegend=False, **common),
        go.Bar(x=[None], marker_color=charts.NEUTRAL, showlegend=any(amounts), **common),
    ]


def _ranges(ranking: Sequence[tuple[Quote, Range]]) -> go.Scatter:
    return go.Scatter(
        x=[total.high for _, total in ranking],
        y=list(range(len(ranking))),
        text=[_amount(*pair) for pair in ranking],
        mode="text",
        textposition="middle right",
        cliponaxis=False,
        error_x={
            "symmetric": False,
            "array": [0] * len(ranking),
            "arrayminus": [total.high - total.low for _, total in ranking],
            "color": "#6b7785",
            "width": 7,
            "thickness": 2,
        },
        hoverinfo="skip",
        showlegend=False,
    )


def _name(quote: Quote) -> str:
    """A model above its host, and how sure its count is."""
    lines = "<br>(".join(charts.plain(part[:48]) for part in quote.model.label.rsplit(" (", 1))
    return f"{lines} · <b>{quote.basis}</b>" if quote.basis.mark else lines


def _amount(quote: Quote, total: Range) -> str:
    if quote.is_estimate:
        return f"  <b>{report.spread(total).replace(' to ', ' to<br>  ')}</b>"
    change = report.change(quote, "extra")
    return f"  <b>{report.dollars(total.value)}</b>" + (f"<br>  {change}" if change else "")
