"""One panel as a chart that PowerPoint can edit, with its figures in an embedded workbook."""

import re
from collections.abc import Sequence
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.datalabel import DataLabels
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_AXIS_CROSSES,
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from tokviz.exports import Cell, workbook
from tokviz.slides.layout import GRID, INK, SOFT, Axis, Box, Layout, Place, ink_on
from tokviz.slides.slide import Chart, Panel, Series

_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

_Cells = Sequence[Sequence[str | float | None]]


def xml_safe(text: str) -> str:
    r"""With what XML forbids as escapes.

    >>> print(xml_safe("a\x00\uffff"))
    a\x00\uffff
    """
    return _FORBIDDEN.sub(lambda match: ascii(match[0])[1:-1], text)


def set_font(font: Any, size: float, colour: str = INK, *, bold: bool = False) -> None:
    font.size, font.bold, font.color.rgb = Pt(size), bold, _rgb(colour)


def add_chart(page: Any, layout: Layout, panel: Panel, place: Place) -> None:
    chart = layout.chart
    series = [*panel.series, *_carriers(panel)]
    shape = page.shapes.add_chart(_type(chart, panel), *map(Pt, place.frame), _data(chart, series))
    shape.name = xml_safe(panel.title or "Chart")
    description = xml_safe(": ".join(filter(None, [panel.title, chart.value_title])))
    shape.element.xpath(".//p:cNvPr")[0].set("descr", description)

    native = shape.chart
    native.has_title = False
    set_font(native.font, layout.size)
    _pin(native.element.chart.plotArea, place.plot, place.frame, inner=True)
    _axes(native, layout, place)
    plot = native.plots[0]
    plot.vary_by_categories = False
    if chart.kind != "lines":
        bars = 1 if panel.totals else len(series)
        plot.gap_width = round(100 * bars * (1 - layout.filled) / layout.filled)
    for index, (drawn, one) in enumerate(zip(plot.series, series, strict=True)):
        _paint(drawn, one, chart, index)
        if panel.totals and layout.legend and one.colours:
            drawn.format.line.color.rgb, drawn.format.line.width = _rgb("#ffffff"), Pt(0.5)
        _label(drawn, one, layout, is_part=bool(panel.totals and one.colours))
    if len(series) == len(panel.series) + 2:
        _whiskers(plot.series[len(panel.series)], [total.high - total.low for total in panel.totals])

    native.has_legend = layout.legend is not None
    if layout.legend:
        native.legend.position, native.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        set_font(native.legend.font, 13)
        _pin(native.element.chart.legend, layout.legend, place.frame)
        # The carriers get blank names: an entry is deleted by index, which LibreOffice counts from the end.
        for name in native.element.xpath(".//c:ser/c:tx")[len(panel.series) :]:
            name[:] = [_xml("v", "\u00a0")]


def _type(chart: Chart, panel: Panel) -> XL_CHART_TYPE:
    if chart.kind == "bars":
        return XL_CHART_TYPE.BAR_STACKED if panel.totals else XL_CHART_TYPE.BAR_CLUSTERED
    is_lines = chart.kind == "lines"
    return XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS if is_lines else XL_CHART_TYPE.COLUMN_CLUSTERED


def _carriers(panel: Panel) -> list[Series]:
    """Office has no total for a stack. So unpainted bars continue it: one has the whisker, one the label."""
    totals = panel.totals
    if not totals:
        return []
    labelled = Series("Total", [one.value for one in totals], [one.label for one in totals], ())
    if all(one.low == one.high for one in totals):
        return [labelled]
    rest = [max(0, one.high - one.value) for one in totals]
    return [Series("Up to the top of the range", rest, [""] * len(totals), ()), labelled]


def _data(chart: Chart, series: Sequence[Series]) -> Any:
    names = [xml_safe(one.name or chart.value_title) for one in series]
    cells: list[Sequence[str | float | None]] = []
    data: Any
    if chart.kind == "lines":
        data = _Points(chart.number.code)  # type: ignore[no-untyped-call]
        for name, one in zip(names, series, strict=True):
            points, added = list(zip(chart.positions, one.values, strict=True)), data.add_series(name)
            for point in points:
                added.add_data_point(*point)
            cells += [[xml_safe(chart.category_title), name], *points, []]
    else:
        data = _Categories(chart.number.code)  # type: ignore[no-untyped-call]
        data.categories = categories = list(map(xml_safe, chart.categories))
        # Office prints no label at an empty cell, and the label is what says why there is no figure.
        columns = [
            [0 if value is None and label else value for value, label in zip(s.values, s.labels, strict=True)]
            for s in series
        ]
        for name, column in zip(names, columns, strict=True):
            data.add_series(name, column)
        cells += [[None, *names], *zip(categories, *columns, strict=True)]
    data.xlsx_blob = _workbook(cells, chart.number.code)
    return data


# python-pptx's own workbook would turn a name such as `=A1` into a formula, and an address into a link.
class _Categories(CategoryChartData):
    xlsx_blob = b""


class _Points(XyChartData):
    xlsx_blob = b""


def _workbook(cells: _Cells, number_format: str) -> bytes:
    rows = [[Cell(one, number_format) if column else one for column, one in enumerate(row)] for row in cells]
    return workbook({"Sheet1": rows})


def _axes(native: Any, layout: Layout, place: Place) -> None:
    chart, names, values = layout.chart, native.category_axis, native.value_axis
    _scale(values, layout.values, layout.size, log=chart.log)
    values.visible = values.has_major_gridlines = bool(layout.values.ticks)
    values.format.line.fill.background()
    if values.has_major_gridlines:
        values.major_gridlines.format.line.color.rgb = _rgb(GRID)
    names.format.line.color.rgb = _rgb(SOFT)
    names.major_tick_mark, names.has_major_gridlines = XL_TICK_MARK.NONE, False
    names.tick_label_position = XL_TICK_LABEL_POSITION.LOW if place.has_names else XL_TICK_LABEL_POSITION.NONE
    if layout.positions:
        _scale(names, layout.positions, layout.size)
        return
    set_font(names.tick_labels.font, layout.size)
    (axis,) = native.element.xpath(".//c:catAx")
    # LibreOffice skips labels only if they are turned, here by 1/60,000 of a degree.
    axis.xpath("c:txPr/a:bodyPr")[0].set("rot", "1" if layout.name_step > 1 else "0")
    axis.xpath("c:noMultiLvlLbl")[0].addprevious(_xml("tickLblSkip", val=layout.name_step))
    if chart.log:
        values.crosses = XL_AXIS_CROSSES.MINIMUM
    if chart.kind == "bars":
        names.reverse_order = True
        values.tick_label_position = XL_TICK_LABEL_POSITION.HIGH  # the bottom, now that the rows run down


def _scale(native: Any, axis: Axis, size: float, log: bool = False) -> None:
    native.minimum_scale, native.maximum_scale = axis.low, axis.high
    native.major_tick_mark = XL_TICK_MARK.NONE
    native.tick_labels.number_format, native.tick_labels.number_format_is_linked = axis.number.code, False
    set_font(native.tick_labels.font, min(size, 13), SOFT)
    if log:
        native._element.scaling.insert(0, _xml("logBase", val=10))
    elif axis.ticks:
        native.major_unit = axis.ticks[1] - axis.ticks[0]


def _paint(drawn: Any, series: Series, chart: Chart, index: int) -> None:
    if chart.kind == "lines":
        line = drawn.format.line
        line.color.rgb, line.width, drawn.smooth = _rgb(series.colours[0]), Pt(2.5), False
        line.dash_style = MSO_LINE.DASH if index % 2 else MSO_LINE.SOLID
        return
    drawn.invert_if_negative = False
    if not series.colours:
        drawn.format.fill.background()
        return
    _fill(drawn, series.colours[0])
    for place, colour in enumerate(series.colours):
        if colour != series.colours[0]:
            _fill(drawn.points[place], colour)
    for point in drawn._element.xpath("c:dPt/c:idx"):  # each would otherwise be white where it is negative
        point.addnext(_xml("invertIfNegative", val=0))


def _fill(bar: Any, colour: str) -> None:
    bar.format.fill.solid()
    bar.format.fill.fore_color.rgb = _rgb(colour)


def _label(drawn: Any, series: Series, layout: Layout, is_part: bool) -> None:
    """A label that only spells its value follows the workbook. Any other is text."""
    if not any(series.labels):
        return
    number, size, ink = layout.chart.number, layout.size, INK
    bold = not series.colours and layout.legend is not None  # a total among the labels of its parts
    if is_part:
        position, size, ink = XL_LABEL_POSITION.CENTER, size - 2, ink_on(series.colours[0])
    elif not series.colours:
        position = XL_LABEL_POSITION.INSIDE_BASE
    else:
        position = XL_LABEL_POSITION.ABOVE if layout.chart.kind == "lines" else XL_LABEL_POSITION.OUTSIDE_END
    labels = DataLabels(drawn._element.get_or_add_dLbls())  # type: ignore[no-untyped-call]
    labels.show_value, labels.position = True, position
    labels.number_format, labels.number_format_is_linked = number.code, False
    set_font(labels.font, size, ink, bold=bold)
    for index, (value, text) in enumerate(zip(series.values, series.labels, strict=True)):
        if not text:
            own = drawn._element.dLbls.get_or_add_dLbl_for_point(index)
            own[1:] = [_xml("delete", val=1)]
        elif value is None or text != number.spell(value):
            label = drawn.points[index].data_label
            label.text_frame.text, label.position = xml_safe(text), position
            for line, paragraph in enumerate(label.text_frame.paragraphs):
                paragraph.alignment = PP_ALIGN.LEFT
                for run in paragraph.runs:
                    set_font(run.font, size, ink if value is not None else SOFT, bold=bold and not line)
    for body in drawn._element.xpath("c:dLbls//a:bodyPr"):
        body.set("wrap", "none")
    for flag in drawn._element.xpath("c:dLbls//c:showSerName | c:dLbls//c:showLeaderLines"):
        flag.set("val", "0")


def _whiskers(drawn: Any, lengths: Sequence[float]) -> None:
    """Each reaches back from the top of the range."""
    points = "".join(
        f'<c:pt idx="{at}"><c:v>{length}</c:v></c:pt>' for at, length in enumerate(lengths) if length
    )
    numbers = (
        f'<c:numLit><c:formatCode>General</c:formatCode><c:ptCount val="{len(lengths)}"/>{points}</c:numLit>'
    )
    line = f'<a:ln w="{Pt(1.75)}"><a:solidFill><a:srgbClr val="{INK[1:]}"/></a:solidFill></a:ln>'
    kind = '<c:errBarType val="minus"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
    drawn._element.cat.addprevious(
        _xml("errBars", f"{kind}<c:minus>{numbers}</c:minus><c:spPr>{line}</c:spPr>")
    )


def _pin(element: Any, box: Box, frame: Box, inner: bool = False) -> None:
    """Fix a part's place, so that the rows of neighbouring charts are level."""
    shares = {
        "x": (box.left - frame.left) / frame.width,
        "y": (box.top - frame.top) / frame.height,
        "w": box.width / frame.width,
        "h": box.height / frame.height,
    }
    parts = '<c:layoutTarget val="inner"/>' * inner + '<c:xMode val="edge"/><c:yMode val="edge"/>'
    parts += "".join(f'<c:{name} val="{share:.5f}"/>' for name, share in shares.items())
    for old in element.xpath("c:layout"):
        element.remove(old)
    element.insert(0 if inner else 1, _xml("layout", f"<c:manualLayout>{parts}</c:manualLayout>"))


def _xml(tag: str, content: str = "", val: int | None = None) -> Any:
    """For what python-pptx has no property for. No user's text goes through it."""
    attribute = "" if val is None else f' val="{val}"'
    return parse_xml(f"<c:{tag} {nsdecls('c', 'a')}{attribute}>{content}</c:{tag}>")


def _rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour[1:]))  # type: ignore[no-untyped-call]
