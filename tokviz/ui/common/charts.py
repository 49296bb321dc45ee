"""How every Plotly chart is shown, coloured and exported."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

# Plotly uses pandas once it is in `sys.modules`, even while another visitor's thread is still importing it.
import pandas  # noqa: F401
import plotly.graph_objects as go
import streamlit as st

from tokviz.exports import Rows, csv_file
from tokviz.text import inert
from tokviz.tokenization import Basis
from tokviz.ui.common import page, settings, slides, tokenizers
from tokviz.ui.common.internals import Container
from tokviz.ui.common.slide_chart import chart_of

# Okabe and Ito's colour-blind-safe set, then some of Paul Tol's; each shows on white and on near-black.
PALETTE = (
    *("#2a7fc1", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#999933", "#8a6fd1", "#aa4499", "#44aa99", "#cc6677", "#a6761d"),
)
NEUTRAL = "#8894a2"
LEGIBLE = {"mode": "hide", "minsize": 10}
"""As a layout's `uniformtext`: a bar's label that would have to be smaller is left out."""
# It has the whole width, and any height: otherwise, on a phone, it is one column that scrolls.
_LEGEND = {
    "orientation": "h",
    "xref": "container",
    "yref": "container",
    "x": 0,
    "y": 1,
    "yanchor": "top",
    "maxheight": 1,
}
_LABELS = ("name", "text", "hovertext", "x", "y", "ticktext", "categoryarray")
_ROW_PIXELS = 19
_LONGEST_NAME = 30
_COLOURS: settings.Setting[dict[str, str]] = settings.kept("colours", {})


def colour(name: str) -> str:
    """A tokenizer's colour, which stays the same for as long as the user keeps it chosen."""
    colours = dict(_COLOURS.get())
    for wanted in (*tokenizers.requested(), name):
        if wanted not in colours:
            if len(colours) == len(PALETTE):
                del colours[next(old for old in colours if old not in tokenizers.requested())]
            colours[wanted] = next(free for free in PALETTE if free not in colours.values())
    _COLOURS.set(colours)
    return colours[name]


def plain(text: str) -> str:
    """Text for a label, title or hover that Plotly must not read as markup or as a template."""
    return html.escape(inert(text), quote=False).replace("%{", "%&#123;")


def conclusion(title: str) -> Container:
    """A chart's title, in a row with room for its downloads, which below it would move with its height."""
    with (row := st.container(horizontal=True, gap="small")):
        page.answer(title)
    return row


def show(
    figure: go.Figure,
    *,
    key: str,
    title: str,
    source: str,
    rows: Rows,
    caption: str = "",
    footer: Sequence[str] = (),
    bases: Mapping[str, Basis] = {},
    selectable: bool = False,
    heading: Container | None = None,
    slide: go.Figure | None = None,
) -> list[dict[str, Any]]:
    """A chart under its conclusion (`title`), with its `source` and downloads: `rows` as CSV, and a slide.

    The slide has two lines for `source`. A `caption` takes its place on the page, and goes into the slide's
    notes with `footer`. `bases` has each tokenizer shown, by the name that the figure and `title` use: the
    chart and the slide call it by its model, and mark a count that is not exact.
    `heading` is what `conclusion` gave, where the title stands apart.
    `slide` is the figure for the slide, where that differs from this one.
    Returns the points that the user has chosen, if `selectable`.
    """
    heading = heading or conclusion(title)
    figure.update_layout(margin={"l": 0, "r": 8, "t": 8, "b": 0}, legend=_LEGEND, dragmode=False)
    chart, remark = chart_of(slide or figure, lambda name: colour(name) if name in bases else PALETTE[0])
    event = st.plotly_chart(
        _relabelled(figure, tokenizers.labeller(bases)),
        key=f"chart-{key}",
        config={"displayModeBar": False},
        on_select="rerun" if selectable else "ignore",
        selection_mode="points",
        alt=inert(page.by_model(title)),
    )
    page.caption(page.by_model(caption or source))
    with heading:
        page.download("CSV", f"tokviz-{key}.csv", lambda: csv_file(rows), key=f"csv-{key}")
        notes = [caption or source, *footer]
        slides.control(slides.compose(chart, title, source, remark, notes, bases), key=key)
    return list(event["selection"]["points"]) if selectable else []  # type: ignore[index]


def _relabelled(figure: go.Figure, relabel: Callable[[str], str]) -> go.Figure:
    """With its series, axes and notes passed through a function."""

    def each(value: Any) -> Any:
        if isinstance(value, tuple | list):
            return type(value)(map(each, value))
        return relabel(value) if isinstance(value, str) else value

    axes = [*figure.select_xaxes(), *figure.select_yaxes()]
    for part in [*figure.data, *axes, *(axis.title for axis in axes), *figure.layout.annotations]:
        for field in _LABELS:
            if field in part and isinstance(old := part[field], str | tuple) and (new := each(old)) != old:
                part[field] = new
    for axis in figure.select_xaxes(lambda axis: axis.side == "top" and axis.ticktext):  # columns are narrow
        axis.update(ticktext=[text.replace(" (", "<br>(") for text in axis.ticktext], tickangle=0)
    return figure


def rows_figure(
    traces: Sequence[Any], names: Sequence[str], axis_title: str, values: Sequence[str] = (), **x_axis: Any
) -> go.Figure:
    """A figure with a row for each name, and its value if given. Traces place themselves by row number."""
    labels = [plain(name[:_LONGEST_NAME] + "…" * (len(name) > _LONGEST_NAME)) for name in names]
    if values:
        labels = [f"{label}  <b>{value}</b>" for label, value in zip(labels, values, strict=True)]
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": labels,
        "tickfont": {"size": 13},
        "ticklabelstandoff": 6,
    }
    layout = {
        "height": max(260, 85 + _ROW_PIXELS * len(names)),
        "bargap": 0.18,
        "xaxis": {"title": plain(axis_title), "showgrid": True, "fixedrange": True, **x_axis},
        "yaxis": {**rows, "range": [len(names) - 0.4, -0.6], "showgrid": False, "zeroline": False},
    }
    return go.Figure(list(traces), layout)
