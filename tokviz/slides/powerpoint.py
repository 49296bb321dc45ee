"""A slide as a PowerPoint file."""

import io
from datetime import UTC, datetime
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn
from pptx.util import Pt

from tokviz.exports import FORMAT
from tokviz.slides import layout
from tokviz.slides.layout import Box, Text
from tokviz.slides.native_chart import add_chart, set_font, xml_safe
from tokviz.slides.slide import Slide

_TITLE_ONLY = 5
"""Among the layouts of python-pptx's template."""
_PROPERTIES = f"""<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/custom-properties"
 xmlns:vt="http://schemas.openxmlformats.org/officeDocument/2006/docPropsVTypes">
<property fmtid="{{D5CDD505-2E9C-101B-9397-08002B2CF9AE}}" pid="2" name="tokviz format">
<vt:i4>{FORMAT}</vt:i4></property></Properties>"""


def write(slide: Slide) -> bytes:
    """One slide, with a native chart for each panel, and the notes as the speaker's."""
    deck: Any = Presentation()
    _widen(deck)
    page = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    title = page.shapes.title
    title.left, title.top, title.width, title.height = _emu(layout.HEADLINE)
    size = layout.headline_size(slide.headline)
    _write(title, Text([slide.headline], layout.HEADLINE, size, bold=True))

    placed = layout.lay_out(slide.chart)
    for panel, place in zip(placed.chart.panels, placed.places, strict=True):
        add_chart(page, placed, panel, place)
    for text in (*placed.texts, Text(slide.source, layout.SOURCE, layout.SOURCE_SIZE)):
        _write(page.shapes.add_textbox(*_emu(text.box)), text)
    page.notes_slide.notes_text_frame.text = xml_safe("\n".join(slide.notes))

    _list_notes_master(deck)
    _describe(deck, xml_safe(slide.headline))
    deck.save(out := io.BytesIO())
    return out.getvalue()


def _emu(box: Box) -> list[int]:
    return [Pt(length) for length in box]


def _widen(deck: Any) -> None:
    """The template is 4:3. Its layouts are stretched too, for the slides that the user adds."""
    narrow = deck.slide_width
    deck.slide_width, deck.slide_height = _emu(Box(0, 0, layout.WIDTH, layout.HEIGHT))[2:]
    deck.element.sldSz.attrib.pop("type", None)
    for template in (deck.slide_master, *deck.slide_layouts):
        for path, name in (("a:off", "x"), ("a:ext", "cx")):
            for node in template.element.xpath(f".//p:sp/p:spPr/a:xfrm/{path}"):
                node.set(name, str(int(node.get(name)) * deck.slide_width // narrow))


def _list_notes_master(deck: Any) -> None:
    """python-pptx leaves it out of the presentation's list, where PowerPoint itself has it."""
    master = deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = deck.element.makeelement(qn("p:notesMasterIdLst"))
    listing.append(listing.makeelement(qn("p:notesMasterId"), {qn("r:id"): master}))
    deck.element.sldMasterIdLst.addnext(listing)


def _write(shape: Any, text: Text) -> None:
    frame = shape.text_frame
    frame.text = xml_safe("\n".join(text.lines))
    frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    for paragraph in frame.paragraphs:
        paragraph.alignment = PP_ALIGN.CENTER if text.centred else PP_ALIGN.LEFT
        for run in paragraph.runs:
            set_font(run.font, text.size, layout.INK if text.bold else layout.SOFT, bold=text.bold)


def _describe(deck: Any, title: str) -> None:
    """The file's properties, which would otherwise be those of the template and its author."""
    core, package = deck.core_properties, deck.part.package
    core.title, core.author, core.last_modified_by, core.comments = title[:255], "tokviz", "tokviz", ""
    core.created = core.modified = datetime.now(UTC)
    name = PackURI("/docProps/custom.xml")
    part = Part(name, CONTENT_TYPE.OFC_CUSTOM_PROPERTIES, package, _PROPERTIES.encode())
    package.relate_to(part, RELATIONSHIP_TYPE.CUSTOM_PROPERTIES)
