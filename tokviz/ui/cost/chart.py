"""The chart of a bill: a bar for each model, divided by part."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from tokviz.cost import report
from tokviz.cost.quotes import Range
from tokviz.tokenization import Basis
from tokviz.ui.common import charts

_PIXELS_A_CHARACTER = 5.5


class Bar(NamedTuple):
    label: str
    basis: Basis
    parts: Mapping[str, float]
    total: Range
    lines: Sequence[str]
    """What is printed at its end, the figure first."""


def figure(bars: Sequence[Bar], axis_title: str) -> go.Figure:
    """A part keeps its colour, whichever others there are."""
    parts = zip(bars[0].parts, charts.PALETTE, strict=False)
    traces = [_part(bars, name, colour) for name, colour in parts if any(bar.parts[name] for bar in bars)]
    drawn = charts.rows_figure([*traces, _totals(bars)], [bar.label for bar in bars], axis_title)
    for row, bar in enumerate(bars):  # Plotly makes room for an annotation, but not for a trace's text
        width = _PIXELS_A_CHARACTER * (2 + max(map(len, bar.lines)))
        drawn.add_annotation(x=bar.total.high, y=row, text=" ", width=width, xanchor="left", showarrow=False)
    drawn.update_xaxes(rangemode="tozero", tickformat="$,~r", nticks=4, title_font_size=14)
    drawn.update_yaxes(ticktext=list(map(_name, bars)))
    return drawn.update_layout(
        barmode="stack",
        bargap=0.35,
        height=125 + 48 * len(bars),
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
    )


def _part(bars: Sequence[Bar], name: str, colour: str) -> go.Bar:
    return go.Bar(
        x=[bar.parts[name] for bar in bars],
        name=name.capitalize(),
        orientation="h",
        marker={"color": colour, "line": {"color": "#ffffff", "width": 0.5}},
        hovertext=[
            f"{name.capitalize()}: {'about ' * (bar.basis is Basis.ESTIMATE)}{report.money(bar.parts[name])}"
            for bar in bars
        ],
        hoverinfo="text",
    )


def _totals(bars: Sequence[Bar]) -> go.Scatter:
    return go.Scatter(
        x=[bar.total.high for bar in bars],
        y=list(range(len(bars))),
        text=[
            "<br>".join([f"  <b>{bar.lines[0]}</b>", *(f"  {line}" for line in bar.lines[1:])])
            for bar in bars
        ],
        mode="text",
        textposition="middle right",
        cliponaxis=False,
        error_x={
            "symmetric": False,
            "array": [0] * len(bars),
            "arrayminus": [bar.total.high - bar.total.low for bar in bars],
            "color": "#6b7785",
            "width": 7,
            "thickness": 2,
        },
        hoverinfo="skip",
        showlegend=False,
    )


def _name(bar: Bar) -> str:
    """A model above its host, and how sure its count is."""
    lines = "<br>(".join(charts.plain(part[:48]) for part in bar.label.rsplit(" (", 1))
    return f"{lines} · <b>{bar.basis}</b>" if bar.basis.mark else lines
