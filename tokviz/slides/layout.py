"""Where everything stands on a slide of 960 × 540 points, and on what scales.

The reader's fonts are unknown, so the widths of texts are estimates that err on the wide side.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

from tokviz.slides.slide import COUNT, Chart, NumberFormat, Panel, Slide
from tokviz.tokenization import Basis


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Text(NamedTuple):
    lines: Sequence[str]
    box: Box
    size: float
    bold: bool = False
    centred: bool = False


WIDTH, HEIGHT = 960, 540
HEADLINE, BODY, SOURCE = Box(36, 22, 888, 66), Box(36, 94, 888, 396), Box(36, 497, 888, 30)
SOURCE_SIZE = 11
INK, SOFT, GRID = "#1b2430", "#505c6b", "#dfe4ea"
_TITLE_SIZE = 14
_WIDEST_NAME = 270
_THICKEST_BAR = 72
_PANEL_GAP = 10
_SHORTEST_WHISKER = 4
_MARK = re.compile(rf"(?: ·)? \(?(?:{'|'.join(basis for basis in Basis if basis.mark)})\)?\*?$")
_FILLED = 0.72
_BOLD = 1.06
"""How much wider bold type is."""


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[float] = ()
    """Empty where every value is printed."""
    number: NumberFormat = COUNT

    @property
    def labels(self) -> list[str]:
        return list(map(self.number.spell, self.ticks))


@dataclass(frozen=True)
class Place:
    frame: Box
    """A panel with its axes' labels and its legend."""
    plot: Box
    has_names: bool = True


@dataclass(frozen=True)
class Layout:
    chart: Chart
    """With long names shortened, and without the labels that have no room."""
    places: Sequence[Place]
    texts: Sequence[Text]
    size: float
    """Of the names and figures."""
    values: Axis
    positions: Axis | None = None
    legend: Box | None = None
    name_step: int = 1
    """A histogram names only every so many bins."""
    filled: float = _FILLED
    """The share of a category's room that its bars take."""


def ink_on(colour: str) -> str:
    """White or dark, whichever has more contrast."""
    red, green, blue = ((level / 255) ** 2.2 for level in bytes.fromhex(colour[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.215 else "#ffffff"


def text_width(text: str, size: float) -> float:
    """Of the longest line."""
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw%@…":
        return 1
    return 0.3 if character in " .,:;'’()|!·ijl" else 0.68 if character.isupper() else 0.58


def shortened(line: str, width: float, size: float) -> str:
    """A name gives way, but never the mark after it.

    >>> shortened("A model with a long name (estimate)", 120, 10)
    'A model… (estimate)'
    """
    if text_width(line, size) <= width:
        return line
    mark = found[0] if (found := _MARK.search(line)) else ""
    room = (width - text_width(f"…{mark}", size)) / size
    kept = sum(used <= room for used in accumulate(map(_ems, line.removesuffix(mark))))
    return f"{line[:kept].rstrip()}…{mark}"


def wrapped(text: str, width: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def source_lines(source: str, remark: str = "") -> list[str]:
    """At most two lines. However long the source is, the remark keeps a line of its own."""
    lines = wrapped(f"{source} {remark}", SOURCE.width, SOURCE_SIZE)
    if len(lines) > 2:
        lines = [source, remark] if remark else [lines[0], " ".join(lines[1:])]
    return [shortened(line, SOURCE.width, SOURCE_SIZE) for line in lines]


def headline_size(headline: str) -> int:
    """The largest at which it fits."""
    for size in range(26, 12, -1):
        lines = wrapped(headline, HEADLINE.width, bold := size * _BOLD)
        count = sum(math.ceil(text_width(line, bold) / HEADLINE.width) for line in lines)
        if count * size * 1.2 <= HEADLINE.height:
            return size
    return 12


def lay_out(chart: Chart) -> Layout:
    texts, body = [], BODY
    if chart.value_title:
        line, body = _take_top(body, 24)
        texts.append(Text([shortened(chart.value_title, line.width, _TITLE_SIZE)], line, _TITLE_SIZE))
    if chart.category_title and chart.kind != "bars":
        body, line = _take_top(body, body.height - 20)
        texts.append(Text([chart.category_title], line, 13, centred=True))
    layout = (_rows if chart.kind == "bars" else _columns)(chart, body)
    return replace(layout, texts=[*texts, *layout.texts])


def _take_top(box: Box, height: float) -> tuple[Box, Box]:
    return box._replace(height=height), box._replace(top=box.top + height, height=box.height - height)


def _legend(chart: Chart, body: Box) -> tuple[Box | None, Box]:
    series = chart.panels[0].series
    if len(series) < 2:
        return None, body
    # Office gives every entry the room of the widest, once they take more than a row. A stack's totals are
    # two entries more, though blank.
    widths = [text_width(one.name, 13) + 34 for one in series] + [34.0] * 2 * bool(chart.panels[0].totals)
    across = max(1, int(body.width // max(widths)))
    rows = 1 if sum(widths) <= body.width else math.ceil(len(widths) / across)
    box, rest = _take_top(body, 20 * rows + 8)
    return box._replace(width=min(body.width, sum(widths) + 20), height=20 * rows + 2), rest


def _rows(chart: Chart, body: Box) -> Layout:
    """Horizontal bars. Panels stand side by side, and share the names at the left."""
    legend, rest = _legend(chart, body)
    first, count = chart.panels[0], len(chart.panels)
    has_axis = bool(first.totals and first.series[1:])
    header = 0 if not first.title else 24 if count <= 3 else 36
    height = rest.height - header - 22 * has_axis
    row = height / len(chart.categories)
    lines = max(text.count("\n") + 1 for text in (*chart.categories, *(one.label for one in first.totals)))
    bars = 1 if first.totals else len(first.series)
    size = int(
        min(
            16 if count <= 4 else 12,
            0.8 * row / max(lines * 1.15 if lines > 1 else 1, bars * 1.15 if bars > 1 else 1),
        )
    )
    size = max(size, 8)

    widest = _WIDEST_NAME if count <= 4 else _WIDEST_NAME * 0.6
    names = [_name(name, widest, size, two_lines=row >= 2.5 * size) for name in chart.categories]
    indent = max(text_width(name, size) for name in [*names, chart.category_title]) + 16
    width = (body.width - indent - _PANEL_GAP * (count - 1)) / count
    while size > 8 and not _leave_room(_ends(chart), width, size):
        size -= 1
    values = _room_for_labels(chart, width, size)
    if has_axis:
        values = _ticked(values.low, values.high, chart.number, round_up=False)

    places = []
    for index in range(count):
        plot = Box(body.left + indent + index * (width + _PANEL_GAP), rest.top + header, width, height)
        left, top = plot.left if index else body.left, body.top if legend else plot.top
        frame = Box(left, top, plot.left + width - left, plot.top + height + 22 * has_axis - top)
        places.append(Place(frame, plot, has_names=not index))
    boxes = [Box(place.plot.left, rest.top, width + _PANEL_GAP - 4, header - 4) for place in places]
    texts = _headers([panel.title for panel in chart.panels], boxes) if header else []
    if chart.category_title and header:
        texts.append(Text([chart.category_title], Box(body.left, rest.top, indent, header - 4), size))
    panels = [_without_crowded(one, width / (values.high - values.low), size) for one in chart.panels]
    fitted, filled = replace(chart, categories=names, panels=panels), min(_FILLED, _THICKEST_BAR * bars / row)
    return Layout(fitted, places, texts, size, values, legend=legend, filled=filled)


def _name(name: str, width: float, size: float, two_lines: bool) -> str:
    lines = name.split("\n")
    if two_lines and len(lines) == 1 and len(parts := wrapped(name, width, size)) > 1:
        lines = [parts[0], " ".join(parts[1:])]
    return "\n".join(shortened(line, width, size) for line in lines)


def _headers(titles: Sequence[str], boxes: Sequence[Box]) -> list[Text]:
    """In the largest size that fits them all."""
    _, _, width, height = boxes[0]

    def fits(title: str, size: float) -> bool:
        lines = wrapped(title, width, size * _BOLD)
        return len(lines) * size * 1.2 <= height and text_width("\n".join(lines), size * _BOLD) <= width

    def lines(title: str) -> list[str]:
        return _name(title, width, size * _BOLD, two_lines=height >= 2.4 * size).split("\n")

    size = next((size for size in range(15, 10, -1) if all(fits(title, size) for title in titles)), 10)
    return [Text(lines(title), box, size, bold=True) for title, box in zip(titles, boxes, strict=True)]


def _ends(chart: Chart) -> list[tuple[float, str]]:
    """Where each bar ends, and what is printed beyond that."""
    ends = [(total.high, total.label) for panel in chart.panels for total in panel.totals]
    return ends or [
        (value or 0, label)
        for panel in chart.panels
        for one in panel.series
        for value, label in zip(one.values, one.labels, strict=True)
    ]


def _leave_room(ends: Sequence[tuple[float, str]], width: float, size: float) -> bool:
    """Whether the labels fit, with some of the width left for the bars."""
    left, right, alone = (
        max((text_width(text, size) + 10 for end, text in ends if (end > 0) - (end < 0) == sign), default=0)
        for sign in (-1, 1, 0)
    )
    return left + right <= (0.65 if left else 0.8) * width and alone <= width


def _room_for_labels(chart: Chart, length: float, size: float, upright: bool = False) -> Axis:
    """The shortest scale on which every bar's label stays inside the plot."""
    ends = [
        (value, min(0.9, ((size * 1.3 if upright else text_width(label, size)) + 10) / length))
        for value, label in _ends(chart)
    ]
    low, high = min(0, *(value for value, _ in ends)), max(0, *(value for value, _ in ends))
    high = high if high > low else 1
    for _ in range(12):  # a longer scale makes each label longer in its units, by less each time
        span = high - low
        low = min([0, *(value - share * span for value, share in ends if value < 0)])
        high = max([0, *(value + share * span for value, share in ends if value >= 0)])
    return Axis(low, high) if any(value for value, _ in ends) else Axis(0, 1)


def _without_crowded(panel: Panel, scale: float, size: float) -> Panel:
    """A part of a stack is labelled only where its label fits inside it, clear of the whisker."""
    if not panel.totals:
        return panel
    # A whisker too short to be a line would look like a flaw.
    totals = [
        one
        if (one.high - one.low) * scale >= _SHORTEST_WHISKER
        else replace(one, low=one.value, high=one.value)
        for one in panel.totals
    ]
    series, starts = [], [0.0] * len(totals)
    for one in panel.series:
        labels = []
        for row, (value, text, total) in enumerate(zip(one.values, one.labels, totals, strict=True)):
            length, needed = value or 0, (text_width(text, size - 2) + 6) / scale
            is_clear = total.low == total.high or starts[row] + (length + needed) / 2 <= total.low
            labels.append(text if is_clear and needed <= length else "")
            starts[row] += length
        series.append(replace(one, labels=labels))
    return replace(panel, series=series, totals=totals)


def _ticked(low: float, high: float, number: NumberFormat, most: int = 6, round_up: bool = True) -> Axis:
    rough = (high - low or 1) / most
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    if number == COUNT:
        step = max(step, 1)
    first, last = math.floor(low / step), (math.ceil if round_up else math.floor)(high / step)
    ticks = [step * index for index in range(first, max(last, first + 1) + 1)]
    decimals = max(0, -math.floor(math.log10(step * number.scale) + 1e-9))
    if decimals == 1 and number.prefix:
        decimals = 2  # cents
    return Axis(ticks[0], max(high, ticks[-1]), ticks, replace(number, decimals=decimals))


def _columns(chart: Chart, body: Box) -> Layout:
    """All that has its values upright. Panels stand in a grid, each with its own axes."""
    legend, rest = _legend(chart, body)
    count = len(chart.panels)
    across = 1 if count <= 3 else 2
    down = math.ceil(count / across)
    size = 14 if count == 1 else 12 if down <= 2 else 10
    width, height = (rest.width - 24 * (across - 1)) / across, rest.height / down
    header = size * 1.2 + 6 if count > 1 or chart.panels[0].subtitle else 0
    foot = 14 + size * 1.25 * max(name.count("\n") + 1 for name in chart.categories)
    tall = height - header - foot - size / 2

    highest, positions = max(value for value, _ in _ends(chart)), None
    if chart.kind == "columns":
        slot = _FILLED * width / len(chart.categories) / len(chart.panels[0].series)
        while size > 9 and max(text_width(label, size) for _, label in _ends(chart)) > slot:
            size -= 1
        values = _room_for_labels(chart, tall, size, upright=True)
    elif chart.log:
        ticks = [10.0**power for power in range(math.ceil(math.log10(max(highest, 2))) + 1)]
        values = Axis(0.1, ticks[-1], ticks)  # from 1, a count of 1 would have no bar
    else:
        values = _ticked(
            0,
            highest * (1.08 if chart.kind == "lines" else 1),
            chart.number,
            6 if down == 1 else 3,
            down == 1,
        )
    if chart.kind == "lines":
        positions = _ticked(0, max(chart.positions), COUNT, most=10)
    indent = text_width("\n".join(values.labels), size) + 12 if values.ticks else 0
    plot_width = width - indent - 24 * bool(values.ticks)

    places, boxes = [], []
    for index in range(count):
        left, top = rest.left + index % across * (width + 24), rest.top + index // across * height
        plot = Box(left + indent, top + header + size / 2, plot_width, tall)
        start = body.top if legend else top + header
        places.append(Place(Box(left, start, width, top + height - start), plot))
        boxes.append(Box(left, top, width, header - 4))
    titles = [" · ".join(filter(None, [panel.title, panel.subtitle])) for panel in chart.panels]
    texts = _headers(titles, boxes) if header else []
    room = plot_width / len(chart.categories)
    is_histogram = chart.kind == "histogram"
    step = math.ceil((text_width("\n".join(chart.categories), size) + 14) / room) if is_histogram else 1
    return Layout(
        chart, places, texts, size, values, positions, legend, step, 0.92 if is_histogram else _FILLED
    )


def drawing(slide: Slide) -> dict[str, Any]:
    """All that `assets/web/slides/chart.js` needs in order to draw a slide, as JSON."""
    layout = lay_out(slide.chart)
    colours = {colour for panel in slide.chart.panels for one in panel.series for colour in one.colours}
    ticks = {"values": layout.values.labels, "positions": layout.positions.labels if layout.positions else []}
    inks = {colour: ink_on(colour) for colour in colours}
    return asdict(layout) | {"ticks": ticks, "inks": inks, "headline": slide.headline, "source": slide.source}
