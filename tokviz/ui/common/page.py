"""The parts that every page is made of. Each shows its text as it is, never as Markdown."""

import html
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NoReturn

import streamlit as st

from tokviz.errors import TokvizError
from tokviz.paths import app_root
from tokviz.text import inert
from tokviz.ui.common import links

_MIME_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "txt": "text/plain",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@contextmanager
def header(title: str, purpose: str) -> Iterator[None]:
    """A page's first row. What the block draws, such as popovers, stands before the Share button."""
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="page-header"):
        st.title(title, anchor=False, width="content")
        _paragraph("tv-purpose", purpose)
        yield
        links.share()


def answer(sentence: str) -> None:
    """The computed sentence that stands above a result."""
    _paragraph("tv-answer", sentence)


def caption(text: str) -> None:
    _paragraph("tv-caption", text)


def notice(text: str, kind: Literal["note", "warning", "error"] = "note") -> None:
    _paragraph(f"tv-notice tv-{kind}", text, role="alert" if kind == "error" else "status")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a `TokvizError` from the block as a notice, and go on with the rest of the page."""
    try:
        yield
    except TokvizError as error:
        notice(str(error), "error")


def download(label: str, file_name: str, make: Callable[[], bytes | str], *, key: str | None = None) -> None:
    """`make` runs on the click, in a thread with no session: hand it all that it needs."""
    mime = _MIME_TYPES[file_name.rpartition(".")[2]]
    st.download_button(label, make, file_name, mime, key=key, on_click="ignore", icon=":material/download:")


def open_file(label: str, opened: Callable[[str, bytes], None], *, key: str) -> None:
    """An uploader that hands each new file's name and bytes over once, and shows the error if that fails."""
    file = st.file_uploader(label, key=key, width=340)
    if file and file.file_id != st.session_state.get(f"{key}-opened"):
        with errors_shown():
            opened(file.name, file.getvalue())
            st.session_state[f"{key}-opened"] = file.file_id


def path(name: str) -> str:
    """What `st.page_link` needs for a page."""
    return str(app_root() / "pages" / f"{name}.py")


def go(name: str) -> NoReturn:
    st.switch_page(path(name))


def _paragraph(classes: str, text: str, role: str = "") -> None:
    attributes = f'class="{classes}"' + (f' role="{role}"' if role else "")
    st.html(f"<p {attributes}>{html.escape(inert(text))}</p>")
