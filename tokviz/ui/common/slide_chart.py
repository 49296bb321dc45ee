"""A Plotly figure as a slide's chart.

A slide has no hover, so every value is printed. Marks, heat maps and boxes become bars, and where the bars of
several models would be too many for one panel, each model gets its own.
"""

import html
import math
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from PIL import ImageColor

from tokviz.slides import Chart, NumberFormat, Panel, Series, Total
from tokviz.slides.layout import BODY, text_width
from tokviz.slides.slide import COUNT

_MOST_ROWS = 30
_MOST_IN_ONE_PANEL = 20
_MOST_COLOURS = 4
"""That a reader can match to a legend at a glance."""
_NUMBER = re.compile(r"(?P<sign>[+-]?)(?P<prefix>\$?)\d[\d,]*(?:\.(?P<decimals>\d+))?(?P<suffix>[%×]?)")
_TEMPLATE = re.compile(r"%\{[xy]:([^}]*)\}")

Colour = Callable[[str], str]
"""For a series that has none of its own, by its name."""


def chart_of(figure: go.Figure, colour: Colour) -> tuple[Chart, str]:
    """The chart, and a sentence if it leaves out rows."""
    first = figure.data[0]
    if first.type == "heatmap":
        chart = _heat_map(figure, colour)
    elif first.type == "box":
        chart = _boxes(figure, colour)
    elif first.type == "bar" and _is_numeric(figure.layout.xaxis, first.x) and first.orientation != "h":
        chart = _histograms(figure, colour)
    elif first.type == "scatter" and "lines" in first.mode and _is_numeric(figure.layout.xaxis, first.x):
        chart = _lines(figure, colour)
    else:
        chart = _bars(figure, colour)
    if chart.kind != "bars" or len(chart.categories) <= _MOST_ROWS:
        return chart, ""
    return _first_rows(chart), f"The first {_MOST_ROWS} of {len(chart.categories):,} rows."


def _text(markup: object) -> str:
    """The reverse of `charts.plain`, and without the tags that a page has put around that."""
    return html.unescape(re.sub("<[^>]*>", "", str(markup or "").replace("<br>", "\n")))


def _one_line(markup: object) -> str:
    """A figure, with whatever stood below or apart from it in brackets."""
    figure, *more = re.split(r"\n| {2,}", _text(markup))
    return f"{figure} ({more[0]})" if more else figure


def _items(value: Any, count: int) -> list[Any]:
    """Plotly takes one value for all points, or one for each."""
    return [value] * count if value is None or isinstance(value, str) else list(value)


def _numbers(values: Sequence[Any]) -> list[float | None]:
    return [None if value is None or not math.isfinite(value) else float(value) for value in values]


def _is_numeric(axis: Any, places: Sequence[Any] | None) -> bool:
    return not axis.ticktext and (places is None or not any(isinstance(place, str) for place in places))


def _colours(trace: Any, count: int, colour: Colour) -> list[str]:
    own = trace.marker.color or getattr(getattr(trace, "line", None), "color", None)
    opacity = (trace.opacity or 1) * (trace.marker.opacity or 1)

    def on_white(one: str) -> str:
        return "#" + bytes(round(255 - opacity * (255 - level)) for level in ImageColor.getrgb(one)[:3]).hex()

    return list(map(on_white, _items(own or colour(_text(trace.name)), count)))


def _given_labels(trace: Any, values: Sequence[float | None]) -> list[str] | None:
    if template := _TEMPLATE.fullmatch(trace.texttemplate or ""):
        decimals = re.search(r"\.(\d+)", template[1])
        number = replace(_axis_format(template[1], ""), decimals=int(decimals[1]) if decimals else 0)
        return ["" if value is None else number.spell(value) for value in values]
    return None if trace.text is None else list(map(_text, _items(trace.text, len(values))))


def _axis_format(d3_format: str, suffix: str) -> NumberFormat:
    return NumberFormat(0, "$" * ("$" in d3_format), "%" if "%" in d3_format else suffix, "+" in d3_format)


def _number_format(axis: Any, values: Sequence[float | None], labels: Sequence[str]) -> NumberFormat:
    """That of the page's own labels, or else the axis's, with enough decimals for the values."""
    if found := [match for label in labels if (match := _NUMBER.fullmatch(label))]:
        signed = any(match["sign"] == "+" for match in found)
        return NumberFormat(len(found[0]["decimals"] or ""), found[0]["prefix"], found[0]["suffix"], signed)
    number = _axis_format(axis.tickformat or "", axis.ticksuffix or "")
    number = replace(number, prefix=axis.tickprefix or number.prefix)
    sizes = [abs(value) * number.scale for value in values if value]
    if not sizes or max(sizes) >= 1000 or all(size.is_integer() for size in sizes):
        return number
    least = 1 if number.suffix == "%" or (max(sizes) >= 10 and number == COUNT) else 2
    return replace(number, decimals=max(least, 1 - math.floor(math.log10(max(sizes)))))


def _categories(axis: Any, places: Sequence[Sequence[Any]]) -> dict[Any, str]:
    """Their names, by their places on the axis."""
    if axis.ticktext:
        # `rows_figure` may follow a name with its value, which a slide prints at the bar.
        names = [_text(re.sub("  <b>[^<]*</b>$", "", name)) for name in axis.ticktext]
        return dict(zip(axis.tickvals, names, strict=True))
    return {place: _text(place) for own in places for place in own}


def _bars(figure: go.Figure, colour: Colour) -> Chart:
    first, layout = figure.data[0], figure.layout
    is_across = first.orientation == "h" or (first.type == "scatter" and isinstance(first.y[0], str))
    along, by = ("x", "y") if is_across else ("y", "x")
    value_axis, name_axis = layout[f"{along}axis"], layout[f"{by}axis"]
    ends = next((trace for trace in figure.data if getattr(trace, "mode", "") == "text"), None)
    traces = [one for one in figure.data if one is not ends and any(v is not None for v in one[along])]
    traces = traces or [first]
    places = [range(len(trace[along])) if trace[by] is None else trace[by] for trace in traces]
    names = _categories(name_axis, places)

    values = [_numbers(trace[along]) for trace in traces]
    given = list(map(_given_labels, traces, values))
    number = _number_format(
        value_axis, [value for own in values for value in own], [text for own in given for text in own or ()]
    )
    series = []
    for trace, where, own, labels in zip(traces, places, values, given, strict=True):
        labels = labels or ["" if value is None else number.spell(value) for value in own]
        colours = _colours(trace, len(own), colour)
        points = dict(zip(where, zip(own, labels, colours, strict=True), strict=True))
        columns = zip(*(points.get(place, (None, "", colours[0])) for place in names), strict=True)
        series.append(Series(_text(trace.name), *map(list, columns)))

    value_title = _text(value_axis.title.text).removesuffix(" (log scale)")  # a bar's length is not
    chart = Chart(
        "bars", list(names.values()), [Panel(series)], number, value_title, _text(name_axis.title.text)
    )
    if layout.barmode in ("stack", "relative"):
        return replace(chart, panels=[Panel(series, _totals(series, list(names), ends, number))])
    if len(series) > _MOST_COLOURS or (len(series) > 1 and len(series) * len(names) > _MOST_IN_ONE_PANEL):
        return _in_panels(chart)
    has_room = text_width("\n".join(chart.categories), 14) + 8 <= BODY.width / len(names)
    return replace(chart, kind="columns") if has_room and not is_across else chart


def _in_panels(chart: Chart) -> Chart:
    """A panel for each series or, where that makes fewer, for each category."""
    series = chart.panels[0].series
    if len(chart.categories) < len(series):
        turned = [
            Series(
                name,
                *zip(*((one.values[at], one.labels[at], one.colours[at]) for one in series), strict=True),
            )
            for at, name in enumerate(chart.categories)
        ]
        chart, series = replace(chart, categories=[one.name for one in series], category_title=""), turned
    return replace(chart, panels=[Panel([one], title=one.name) for one in series])


def _totals(parts: Sequence[Series], places: Sequence[Any], ends: Any, number: NumberFormat) -> list[Total]:
    """`ends` is a trace of text at the ends of the bars, whose error bars are the totals' ranges."""
    sums = [sum(filter(None, row)) for row in zip(*(one.values for one in parts), strict=True)]
    totals = {at: Total(one, number.spell(one), one, one) for at, one in zip(places, sums, strict=True)}
    if ends is not None:
        count, error = len(ends.x), ends.error_x
        above = _items(error.array, count)
        below = above if error.arrayminus is None else error.arrayminus
        rows = range(count) if ends.y is None else ends.y
        for row, x, text, up, down in zip(rows, ends.x, _items(ends.text, count), above, below, strict=True):
            label = "\n".join(line.strip() for line in _text(text).strip().split("\n"))
            total = replace(totals[row], label=label)
            totals[row] = replace(total, low=x - (down or 0), high=x + (up or 0)) if up or down else total
    return list(totals.values())


def _heat_map(figure: go.Figure, colour: Colour) -> Chart:
    """Where the colours follow some function of the values, the values are in `customdata`."""
    cells, layout = figure.data[0], figure.layout
    columns = _categories(layout.xaxis, [cells.x or ()]).values()
    rows = list(_categories(layout.yaxis, [cells.y or ()]).values())
    grid = cells.z if cells.customdata is None else cells.customdata
    remarks = {
        (x, y): text for one in figure.data[1:] for x, y, text in zip(one.x, one.y, one.text, strict=True)
    }

    panels = []
    for x, name in enumerate(columns):
        labels = [_one_line(cells.text[y][x] or remarks.get((x, y))) for y in range(len(rows))]
        series = Series(name, _numbers([row[x] for row in grid]), labels, [colour(name)] * len(rows))
        panels.append(Panel([series], title=name))
    figures = [text.partition(" ")[0] for panel in panels for text in panel.series[0].labels]
    return Chart(
        "bars", rows, panels, _number_format(layout.xaxis, [], figures), _text(layout.meta["values"])
    )


def _boxes(figure: go.Figure, colour: Colour) -> Chart:
    """A bar to each median, and a whisker from the least value to the greatest."""
    axis = figure.layout.yaxis
    groups = list(figure.layout.xaxis.categoryarray)
    number, panels = _number_format(axis, [y for trace in figure.data for y in trace.y], []), []
    for trace in figure.data:
        samples = [[y for x, y in zip(trace.x, trace.y, strict=True) if x == group] for group in groups]
        medians = [statistics.median(sample) if sample else None for sample in samples]
        totals = [
            Total(median, number.spell(median), min(sample), max(sample)) if median else Total(0, "", 0, 0)
            for median, sample in zip(medians, samples, strict=True)
        ]
        name = _text(trace.name)
        series = Series(name, medians, [""] * len(groups), _colours(trace, len(groups), colour))
        panels.append(Panel([series], totals, name))
    title = f"{_text(axis.title.text)}: the median, and a line from the lowest to the highest"
    return Chart("bars", list(map(_text, groups)), panels, number, title)


def _histograms(figure: go.Figure, colour: Colour) -> Chart:
    """A subplot's annotation is its name and, on a second line, its figures."""
    first, layout = figure.data[0], figure.layout
    bins = list(map(_text, first.customdata)) if first.customdata else [f"{x:g}" for x in first.x]
    notes = dict(_text(note.text).partition("\n")[::2] for note in layout.annotations)
    panels = []
    for trace in figure.data:
        name, counts = _text(trace.name), [value or None for value in _numbers(trace.y)]
        series = Series(name, counts, [""] * len(bins), _colours(trace, len(bins), colour))
        panels.append(Panel([series], title=name, subtitle=notes.get(name, "")))
    x_title = next((axis.title.text for axis in figure.select_xaxes() if axis.title.text), "")
    titles = _text(layout.yaxis.title.text), _text(x_title)
    return Chart("histogram", bins, panels, COUNT, *titles, log=layout.yaxis.type == "log")


def _lines(figure: go.Figure, colour: Colour) -> Chart:
    """The lines share their positions. Each has its figure at its end."""
    first, layout = figure.data[0], figure.layout
    positions = list(map(float, range(len(first.y)) if first.x is None else first.x))
    number, series = _number_format(layout.yaxis, _numbers([y for one in figure.data for y in one.y]), []), []
    for trace in figure.data:
        labels = [""] * (len(positions) - 1) + [number.spell(trace.y[-1])]
        series.append(
            Series(_text(trace.name), _numbers(trace.y), labels, _colours(trace, len(labels), colour))
        )
    titles = _text(layout.yaxis.title.text), _text(layout.xaxis.title.text)
    return Chart("lines", [f"{x:,.0f}" for x in positions], [Panel(series)], number, *titles, positions)


def _first_rows(chart: Chart) -> Chart:
    def cut(one: Series) -> Series:
        return Series(one.name, one.values[:_MOST_ROWS], one.labels[:_MOST_ROWS], one.colours[:_MOST_ROWS])

    panels = [
        replace(panel, series=list(map(cut, panel.series)), totals=panel.totals[:_MOST_ROWS])
        for panel in chart.panels
    ]
    return replace(chart, categories=chart.categories[:_MOST_ROWS], panels=panels)
