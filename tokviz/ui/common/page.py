"""The parts that every page is made of. Each shows its text as it is, never as Markdown."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, NoReturn

import streamlit as st

from tokviz.errors import TokvizError
from tokviz.paths import app_root, asset
from tokviz.text import inert, renamed
from tokviz.ui.common import components
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.terms import explained


def literal(text: str) -> str:
    r"""For a widget's label, which Streamlit reads as Markdown.

    >>> print(literal("1. *a*"))
    1\. \*a\*
    """
    return re.sub(r"[\\`*_\[\]<>$~:&#]|^[-+]|(?<=\d)[.)](?= )", r"\\\g<0>", inert(text))


def style(*files: str) -> None:
    """Style sheets from `assets/web/`, for the whole page."""
    st.html(_style_element(files))


@cache
def _style_element(files: tuple[str, ...]) -> str:
    """On one line and without comments, since Streamlit reads and sends it at every run."""
    sheets = "".join(asset("web", file).read_text(encoding="utf-8") for file in files)
    return "<style>" + " ".join(re.sub(r"(?s)/\*.*?\*/", "", sheets).split()) + "</style>"


def purpose(text: str) -> None:
    _paragraph("tv-purpose", text)


def answer(sentence: str) -> None:
    """The computed sentence that stands above a result."""
    _paragraph("tv-answer", by_model(sentence))


def by_model(sentence: str) -> str:
    """With `GPT-5` for `o200k`, and so for each tokenizer that the page has counted with."""
    return renamed(sentence, session().models)


def caption(text: str) -> None:
    _paragraph("tv-caption", text)


def notice(text: str, kind: Literal["note", "warning", "error"] = "note", *, below_row: bool = False) -> None:
    """One that is drawn among a row of controls can stand `below_row`, so that it moves none of them."""
    classes = f"tv-notice tv-{kind}" + " tv-below-row" * below_row
    _paragraph(classes, text, role="alert" if kind == "error" else "status")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a `TokvizError` from the block as a notice, and go on with the rest of the page."""
    try:
        yield
    except TokvizError as error:
        notice(str(error), "error")


def caught(action: Callable[..., object], report: Callable[[str], object]) -> Callable[..., None]:
    """A callback, which can draw nothing: it reports its `TokvizError`, or "", for the run to show."""

    def callback(*arguments: Any) -> None:
        report("")
        try:
            action(*arguments)
        except TokvizError as error:
            report(str(error))

    return callback


def download(
    label: str, file_name: str, make: Callable[[], bytes | str], *, key: str = "", ready: bool = True
) -> None:
    """`make` runs on the click, in a thread with no session: hand it all that it needs.

    A press waits until the file is `ready`. Streamlit's own button loses a press that crosses a run.
    """
    state, key = session(), key or f"download-{file_name}"
    state.downloads[key] = make
    state.on_page.add(key)
    request = {"session": state.id, "key": key}
    data = {"label": label, "file": file_name, "request": request, "ready": ready}
    saving_button("download_button", data, key=key)


def saving_button(module: str, data: dict[str, Any], *, key: str) -> None:
    """A run answers each press, having seen all that the user did before it, so nothing older is saved."""
    presses: list[float] = remembered(f"presses-{key}", None, lambda: [0])

    def pressed(message: dict[str, float]) -> None:
        presses[0] = message["pressed"]

    components.mount(
        module, data | {"key": key, "answered": presses[0]}, key=key, on_message=pressed, width="content"
    )


def path(name: str) -> str:
    """What `st.page_link` needs for a page."""
    return str(app_root() / "pages" / f"{name}.py")


def go(name: str) -> NoReturn:
    st.switch_page(path(name))


def _paragraph(classes: str, text: str, role: str = "") -> None:
    attributes = f'class="{classes}"' + (f' role="{role}"' if role else "")
    st.html(f"<p {attributes}>{explained(text)}</p>")
