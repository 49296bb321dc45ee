"""The pictures that the browser draws: a chart's slide, and Compare's panes."""

import io
import re

import numpy as np
from PIL import Image
from pptx import Presentation

from tests.browser.actions import box, downloaded, slow_down

RECORD_TEXT = """() => {
    const fill = CanvasRenderingContext2D.prototype.fillText;
    window.written = [];
    CanvasRenderingContext2D.prototype.fillText = function (...all) {
        written.push(all[0]);
        fill.apply(this, all);
    };
}"""
EIGHT = ["o200k", "llama3", "llama4", "tekken", "mistral-7b", "bert", "gpt2", "byt5"]
# The first two tints of base.css, on white.
TINTS = [(194, 228, 247), (246, 220, 163)]


def picture(page, button):
    """Its pixels, and the text that was written on it."""
    page.evaluate(RECORD_TEXT)
    image = Image.open(io.BytesIO(downloaded(page, button))).convert("RGB")
    assert image.size == (1920, 1080)
    return np.asarray(image).astype(int), " ".join(page.evaluate("written"))


def has_colour(pixels, colour):
    return (np.abs(pixels - colour).max(axis=2) <= 2).sum() > 100


def test_a_headline_typed_just_before_the_press_is_on_the_slide(visit):
    page = visit("/languages", t=["llama3", "o200k"], dark=True)
    page.get_by_role("button", name="Slide").click()
    slow_down(page, 300)
    page.get_by_role("textbox", name="Headline").fill("Tamil costs us most")
    pixels, written = picture(page, "PNG")
    assert written.startswith("Tamil costs us most")
    assert all(part in written for part in ("Llama 3", "7.63×", "GPT-5", "1.98×"))
    assert (pixels[0, 0] == 255).all() and has_colour(pixels, (42, 127, 193))

    page.get_by_role("textbox", name="Headline").fill("Another")
    (slide,) = Presentation(io.BytesIO(downloaded(page, "PowerPoint"))).slides
    assert slide.shapes.title.text == "Another"


def test_every_pane_is_on_the_picture_whatever_the_text_holds(visit):
    page = visit("/", t=EIGHT, dark=True, text="नमस्ते مرحبا 👍🏽 </div>&amp;\x00\x0b\uffff")
    page.get_by_role("button", name="Export").click()
    pixels, written = picture(page, "Slide (PNG)")
    assert "Shows the first" not in written
    for row in np.array_split(pixels[188:980, 72:1848], 2):
        for pane in np.array_split(row, 4, axis=1):
            assert any(has_colour(pane, tint) for tint in TINTS)


def test_a_long_text_says_how_much_is_shown(visit):
    page = visit("/", t=["llama3", "sentences"])
    box(page).fill("word " * 2000)
    page.get_by_role("button", name="Export").click()
    _, written = picture(page, "Slide (PNG)")
    shown = re.search(r"Shows the first ([\d,]+) of 10,000 characters", written)
    assert 200 < int(shown[1].replace(",", "")) < 2000
