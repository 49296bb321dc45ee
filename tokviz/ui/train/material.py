"""What to train on: the UDHR's translations, pasted text or files, and how the files were read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import streamlit as st
from rich import filesize

from tokviz.errors import InputError, TokvizError
from tokviz.files import Document
from tokviz.languages.identification import likeliest_language
from tokviz.text import counted, listed
from tokviz.training.corpus import MAX_BYTES, TrainingCorpus, from_text, mix
from tokviz.training.user_files import FilesText, read_files
from tokviz.ui.common import page, settings, training, uploads, widgets
from tokviz.ui.common.session import remembered
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.training import SOURCE, SOURCES

LANGUAGES = settings.names("train_lang", ("en",))
PASTED = settings.text("train_text")
FILES = uploads.files_setting("train-files")
ENCODING = settings.kept("train-encoding", "utf-8")
HOLD_OUT = settings.switch("train_hold_out")


@dataclass(frozen=True)
class Material:
    """A corpus as the page speaks of it."""

    title: str
    corpus: TrainingCorpus = field(repr=False)
    languages: tuple[str, ...] = ()
    whole: bool = False
    """The tokenizer learns from the held-out passages too."""

    @property
    def learnt(self) -> list[str]:
        return self.corpus.passages if self.whole else self.corpus.training

    @cached_property
    def spoken(self) -> tuple[str, ...]:
        """Its languages, or of the user's own text, a guess."""
        return self.languages or tuple(likeliest_language(self.corpus.passages))


Languages = settings.Setting[tuple[str, ...]]
Reader = Callable[[], Material]
"""It is called only when a run starts, so that a half-filled form shows no error."""


def choose_corpus(languages: Languages = LANGUAGES) -> Reader:
    kind, content = st.columns([1, 3])
    with kind:
        if widgets.segments("Corpus", SOURCE, SOURCES) != "languages":
            widgets.toggle(
                "Leave every fifth line out",
                HOLD_OUT,
                help="Every fifth line is held out to measure the result. Unless you leave those lines out, "
                "your tokenizer learns from all the text, and a second one is trained for the measurement.",
            )
    with content:
        if SOURCE.get() == "languages":
            return _languages(languages)
        return _paste() if SOURCE.get() == "paste" else _upload()


def entered() -> object:
    """What the form holds, to tell whether it has changed."""
    if SOURCE.get() == "languages":
        return None
    return HOLD_OUT.get(), PASTED.get() if SOURCE.get() == "paste" else (FILES.get(), ENCODING.get())


def _languages(setting: Languages) -> Reader:
    names = training.choose_languages("Languages to train on", setting)
    title = listed(list(names.values())) if len(names) <= 3 else f"{len(names)} languages"
    return lambda: Material(title, mix(list(names)), tuple(names))


def _own(title: str, text: str) -> Material:
    return Material(title, from_text(text), whole=not HOLD_OUT.get())


def _paste() -> Reader:
    _box()
    return lambda: _own("pasted text", PASTED.get())


@st.fragment
def _box() -> None:
    text_box(PASTED, "Corpus", placeholder=f"Paste up to {MAX_BYTES // 10**6} MB of text")


def _upload() -> Reader:
    files = uploads.held_files("Text files", FILES, folders=True)
    with st.container():
        encoding = ENCODING.get()
        found = remembered("train-files", (files, encoding), lambda: _read(files, encoding))
        if files:
            _show_reading(found)
        else:
            page.caption("Also PDF, Word, HTML, tables and translation files, or a folder or a zip of them.")

    def read() -> Material:
        if not files:
            raise InputError("The corpus is empty. Choose a file first.")
        if isinstance(found, str):
            raise InputError("Nothing was trained. Correct or remove the files above, and press Train again.")
        names = dict.fromkeys(file.name.partition("/")[0] for file in files)  # a folder is named once
        return _own(listed(list(names), 2), found.text)

    return read


def _read(files: uploads.Files, encoding: str) -> FilesText | str:
    """The text, or why there is none."""
    try:
        with st.spinner("Reading the files…"):
            return read_files(files, encoding)
    except TokvizError as error:
        return str(error)


def _show_reading(found: FilesText | str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if isinstance(found, str):
            page.notice(found, "error")
        else:
            page.caption(_summary(found))
        with st.popover("How it is read", icon=":material/tune:"):
            uploads.choose_encoding(ENCODING, width=240)
            if not isinstance(found, str) and len(found.read) + len(found.skipped) > 1:
                st.dataframe(_readings(found), hide_index=True, width=680)
    if not isinstance(found, str) and any(one.extracted for one in found.read):
        first, *others = found.read
        name = counted(len(found.read), "file") if others else first.path
        uploads.show_extracted(name, Document(found.text, "one after another" if others else first.reading))


def _summary(found: FilesText) -> str:
    size = f"{filesize.decimal(sum(one.size for one in found.read))} of text"
    skipped = f"; {len(found.skipped):,} skipped" if found.skipped else ""
    if len(found.read) == 1:
        return f"{found.read[0].reading}: {size}{skipped}."
    return f"{counted(len(found.read), 'file')} read: {size}{skipped}."


def _readings(found: FilesText) -> list[dict[str, str]]:
    """The skipped files come first, since they are what a reader may want to put right."""
    rows = [(path, "", f"Skipped: {reason}") for path, reason in found.skipped]
    rows += [(one.path, filesize.decimal(one.size), one.reading) for one in found.read]
    return [{"File": path, "Text": size, "Read as": reading} for path, size, reading in rows]
