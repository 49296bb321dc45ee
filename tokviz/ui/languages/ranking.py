"""The first tab: the languages ranked by premium, beside a passage in the one that is chosen."""

from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go
import streamlit as st

from tokviz.languages import conclusions
from tokviz.languages.premium import Premium, Premiums
from tokviz.ui.common import charts, language_pickers, page, settings, tokenizers
from tokviz.ui.common.languages import ESTIMATED_TEXT, RANK_BY, ranked_by, with_baseline
from tokviz.ui.common.session import remembered
from tokviz.ui.languages import figures, passage

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star", "triangle-down")

_SHORT_CHART = 10
_QUOTED = 30
_BAR = settings.kept("chosen-bar", "")


def ranking(found: Premiums) -> None:
    name = ranked_by(found.tokenizers)
    ranked, title = found.ranked(name), conclusions.ranking(found, name)
    with st.container(horizontal=True, vertical_alignment="bottom", key="estimated-text"):
        if ESTIMATED_TEXT.get():
            _estimate(found, name, ESTIMATED_TEXT.get())
    heading = charts.conclusion(title)
    chart, side = st.columns([3, 2], gap="medium")
    with chart:
        if ranked:
            points = figures.show(
                _figure(found, ranked),
                found,
                key="premium",
                title=title,
                rows=found.records(),
                note="Whiskers are 95% intervals.",
                left_out=conclusions.left_out(found, found.tokenizers),
                footer=_intervals(ranked),
                selectable=True,
                heading=heading,
            )
            _follow([ranked[point["y"]] for point in points if point["y"] < len(ranked)])
        else:
            page.caption(conclusions.left_out(found, [name]))
    with side:
        figures.choose_among("Rank by", RANK_BY, found.tokenizers)
        passage.show(found, name, chart if len(ranked) <= _SHORT_CHART else None)


def _estimate(found: Premiums, name: str, text: str) -> None:
    """What the text from Compare would take in other languages."""
    slots = map(tokenizers.slot, dict.fromkeys([name, *found.tokenizers]))
    if counter := next(((one.name, one.tokenizer) for one in slots if one.tokenizer), None):
        name, tokenizer = counter
        count = remembered("estimated-text", (text, tokenizer), lambda: tokenizer.encode(text).count)
        notice = st.container()
        language = language_pickers.choose_text_language(text, found.corpus, width=200)
        sentence = conclusions.in_translation(with_baseline(found, name, language), name, count)
        quoted = " ".join(text[:_QUOTED].split()) + "…" * (len(text) > _QUOTED)
        with notice:
            page.notice(f"Your text, “{quoted}”, {page.by_model(sentence)}")
    else:
        page.notice("To count your text, choose a model above whose tokenizer is on this computer.")
    st.button("Hide", type="tertiary", on_click=ESTIMATED_TEXT.set, args=("",))


def _intervals(ranked: Sequence[Premium]) -> str:
    """For the slide's notes, since its bars have their figures where the whiskers would be."""
    spans = [f"{row.language.name} {row.low:.2f} to {row.high:.2f}" for row in ranked if row.low != row.high]
    return f"95% intervals under {ranked[0].tokenizer}: {'; '.join(spans)}." if spans else ""


def _follow(chosen: list[Premium]) -> None:
    """A bar stays selected, so only a new choice may move the passage."""
    tag = chosen[0].language.tag if chosen else ""
    if tag and tag != _BAR.get():
        passage.LANGUAGE.set(tag)
    _BAR.set(tag)


def _figure(found: Premiums, ranked: Sequence[Premium]) -> go.Figure:
    """Bars and intervals for the ranking's tokenizer, and a mark for each of the others."""
    traces: list[object] = []
    for name, symbol in zip(found.tokenizers, cycle(_SYMBOLS)):
        rows = [found.get(name, row.language) for row in ranked]
        common = {
            "x": [row.premium for row in rows],
            "y": list(range(len(rows))),
            "name": charts.plain(name),
            "text": [f"{row.premium:.2f}×" if row.premium else row.status for row in rows],  # for the slide
            "hovertext": [figures.hover(row, found.corpus.unit) for row in rows],
            "hoverinfo": "text",
            "unselected": {"marker": {"opacity": 0.6}},
        }
        marker = {"color": charts.colour(name)}
        if name == ranked[0].tokenizer:
            traces.insert(0, go.Bar(**common, marker=marker, **_bars(rows)))
        else:
            traces.append(go.Scatter(**common, mode="markers", marker=marker | {"symbol": symbol, "size": 9}))
    axis = f"Tokens for the same content, relative to {found.pivot.name}"
    names, values = [row.language.name for row in ranked], [f"{row.premium:.2f}×" for row in ranked]
    figure = charts.rows_figure(traces, names, axis, values, ticksuffix="×")
    line = {"color": charts.NEUTRAL, "dash": "dot", "width": 1}
    reference = {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "line": line}
    return figure.update_layout(showlegend=True, shapes=[reference])


def _bars(rows: Sequence[Premium]) -> dict[str, object]:
    def reach(row: Premium, end: float | None) -> float | None:
        return abs(end - row.premium) if row.premium and end and row.low != row.high else None

    return {
        "orientation": "h",
        "textposition": "none",
        "error_x": {
            "array": [reach(row, row.high) for row in rows],
            "arrayminus": [reach(row, row.low) for row in rows],
            "color": charts.NEUTRAL,
            "thickness": 1.5,
            "width": 3,
        },
    }
