"""A 16:9 slide as data: a headline, a chart, its source and its notes.

`drawing` gives it to the browser for a picture, and `powerpoint_file` writes it with charts that can be
edited. Both follow one layout, so they look alike.
"""

from tokviz.slides.layout import drawing, source_lines
from tokviz.slides.slide import Chart, NumberFormat, Panel, Series, Slide, Total

__all__ = [
    "Chart",
    "NumberFormat",
    "Panel",
    "Series",
    "Slide",
    "Total",
    "drawing",
    "powerpoint_file",
    "source_lines",
]


def powerpoint_file(slide: Slide) -> bytes:
    from tokviz.slides.powerpoint import write  # python-pptx is slow to import, and seldom needed

    return write(slide)
