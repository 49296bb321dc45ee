"""Opening a file into a text box, and saying so while the box holds text that was extracted."""

from typing import NamedTuple

import streamlit as st

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Choices, File, Upload, open_files
from tokviz.limits import MAX_CHARACTERS
from tokviz.text import counted
from tokviz.ui.common import page, settings, uploads
from tokviz.ui.common.settings import Derived, Setting


class Extraction(NamedTuple):
    text: str = ""
    sentence: str = ""

    def remark_on(self, text: str) -> str:
        return self.sentence if text == self.text else ""


class _Opening(NamedTuple):
    """An encoding is chosen for one file, so that it cannot garble the next one unseen."""

    problem: str = ""
    undecoded: Upload | None = None
    """The last file, if it was not UTF-8."""
    encoding: str = "utf-8"


def one_file(upload: Upload, encoding: str) -> File:
    """The upload, or the only file in it if it is a zip."""
    files = open_files([upload], Choices(encoding)).files
    if len(files) != 1:
        raise InputError(f"{upload.name} holds {counted(len(files), 'file')}. Choose one file by itself.")
    return files[0]


def opener(box: Setting[str]) -> None:
    """A button for a file that replaces the text of a box."""
    opening = settings.kept(f"opening-{box.param}", _Opening())

    def read(upload: Upload, encoding: str, undecoded: Upload | None = None) -> None:
        try:
            _put(one_file(upload, encoding), box)
        except TokvizError as error:
            opening.set(_Opening(str(error), upload if error.flags else undecoded, encoding))
        else:
            opening.set(_Opening("", undecoded, encoding))

    def take(files: list[Upload]) -> None:
        opening.set(_Opening())
        if files[1:]:
            raise InputError(f"That is {len(files)} files, and the box holds one text. Open one at a time.")
        read(files[0], "utf-8")

    def read_again(encoding: str) -> None:
        if upload := opening.get().undecoded:
            read(upload, encoding, upload)

    with st.popover("Open", icon=":material/folder_open:", key=opening.param), st.container(width=340):
        uploads.uploader("A text file, or PDF, Word or HTML", take, key=f"open-{box.param}")
        problem, undecoded, _ = opening.get()
        if problem:
            page.notice(problem, "error")
        if undecoded:
            chosen = Derived(f"{opening.param}-encoding", lambda: opening.get().encoding, read_again)
            uploads.choose_encoding(chosen)  # type: ignore[arg-type]


def _put(file: File, box: Setting[str]) -> None:
    text, reading, extracted = file.document()
    if len(text) > MAX_CHARACTERS:
        raise LimitError(
            f"{file.path} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
            "Split it, or give it to Audit."
        )
    if extracted and not text:
        raise InputError(f"{file.path} has no text outside its markup. Paste its source to count that.")
    box.set(text)
    sentence = f"The text was extracted from {file.path}: {reading}."
    _extraction(box).set(Extraction(text, sentence) if extracted else Extraction())


def _extraction(box: Setting[str]) -> Setting[Extraction]:
    return settings.kept(f"extraction-{box.param}", Extraction())


def extraction(box: Setting[str]) -> Extraction:
    """What was last extracted into a box."""
    return _extraction(box).get()


def remark(box: Setting[str], text: str) -> None:
    """A line below a box, while `text` is what was extracted into it."""
    with st.empty():  # it keeps its place, so that what follows is not drawn anew when it goes
        if sentence := extraction(box).remark_on(text):
            page.caption(sentence)
