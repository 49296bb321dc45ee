"""Opening a file into a text box, with a way back, and saying so while the box holds extracted text."""

from typing import NamedTuple

import streamlit as st

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import File, Upload
from tokviz.files.reading import open_one
from tokviz.limits import MAX_CHARACTERS
from tokviz.ui.common import page, settings, uploads, widgets
from tokviz.ui.common.settings import Derived, Setting

_MOST_EARLIER = 10


class Extraction(NamedTuple):
    text: str = ""
    sentence: str = ""

    def remark_on(self, text: str) -> str:
        return self.sentence if text == self.text else ""


class _Opening(NamedTuple):
    """An encoding is chosen for one file, so that it cannot garble the next one unseen."""

    upload: Upload | None = None
    """It is held until it is read, and after that only if its encoding is in question."""
    encoding: str = "utf-8"
    is_due: bool = False
    problem: str = ""


def one_file(upload: Upload, encoding: str) -> File:
    return open_one(upload, encoding, "Choose one file by itself.")


def opener(box: Setting[str], *, with_way_back: bool = True) -> None:
    """A button for a file that replaces the text of a box. Without `with_way_back`, call `way_back`."""
    opening = settings.kept(f"opening-{box.param}", _Opening())

    def take(files: list[Upload]) -> None:
        opening.set(_Opening())
        opening.set(_Opening(uploads.only_file(files), is_due=True))

    def choose(encoding: str) -> None:
        opening.set(_Opening(opening.get().upload, encoding, is_due=True))

    with st.popover("Open", icon=":material/folder_open:", key=opening.param), st.container(width=340):
        uploads.uploader("A text file, or PDF, Word or HTML", take, key=f"open-{box.param}")
        upload, encoding, is_due, problem = opening.get()
        if upload and is_due:  # in the run, since a callback cannot show that it is at work
            with st.spinner("Extracting the text…"):
                opening.set(_opened(upload, encoding, box))
            st.rerun()
        if problem:
            page.notice(problem, "error")
        if upload:
            chosen = Derived(f"{opening.param}-encoding", lambda: opening.get().encoding, choose)
            widgets.select("Encoding", chosen, uploads.ENCODINGS)
    if with_way_back:
        way_back(box)


def replace_text(box: Setting[str], text: str) -> None:
    """Keep what the user wrote for `way_back`."""
    _earlier(box).set((*_written(box), *_earlier(box).get())[:_MOST_EARLIER])
    box.set(text)


def way_back(box: Setting[str]) -> None:
    """A button for the text that was last replaced. What it replaces in turn is kept, behind any others."""
    earlier = [text for text in dict.fromkeys(_earlier(box).get()) if text != box.get()]
    if earlier and st.button("Bring back my text", icon=":material/undo:", key=f"back-{box.param}"):
        _earlier(box).set((*earlier[1:], *_written(box)))
        box.set(earlier[0])
        st.rerun()


def _written(box: Setting[str]) -> list[str]:
    """The box's text, unless that is its example or a file as it was opened."""
    return [] if box.get() in ("", box.default, extraction(box).text) else [box.get()]


def _earlier(box: Setting[str]) -> Setting[tuple[str, ...]]:
    return settings.kept(f"earlier-{box.param}", ())


def _opened(upload: Upload, encoding: str, box: Setting[str]) -> _Opening:
    held = None if encoding == "utf-8" else upload
    try:
        _put(one_file(upload, encoding), box)
    except TokvizError as error:
        return _Opening(upload if "--encoding" in error.flags else held, encoding, problem=str(error))
    return _Opening(held, encoding)


def _put(file: File, box: Setting[str]) -> None:
    text, reading, extracted = file.document()
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"{file.path} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Split it, or give it to Audit."
        )
    if extracted and not text:
        raise InputError(f"{file.path} has no text outside its markup. Paste its source to count that.")
    replace_text(box, text)
    sentence = f"The text was extracted from {file.path}: {reading}."
    _extraction(box).set(Extraction(text, sentence if extracted else ""))


def _extraction(box: Setting[str]) -> Setting[Extraction]:
    return settings.kept(f"extraction-{box.param}", Extraction())


def extraction(box: Setting[str]) -> Extraction:
    """What was last opened into a box. It has a sentence only if it was extracted."""
    return _extraction(box).get()


def remark(box: Setting[str], text: str) -> None:
    """A line below a box, while `text` is what was extracted into it."""
    with st.empty():  # it keeps its place, so that what follows is not drawn anew when it goes
        if sentence := extraction(box).remark_on(text):
            page.caption(sentence)
