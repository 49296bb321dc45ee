"""A text box that reports every keystroke, keeps line ends as pasted, and outlasts a reload.

The browser sends only what changed, against a named revision: `assets/web/editor/` is the other half.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tokviz.limits import MAX_CHARACTERS
from tokviz.text import well_formed
from tokviz.ui.common import components, keystroke_socket
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.workspace import TEXT


@dataclass
class Draft:
    """What the server and one box have agreed on."""

    text: str
    origin: str
    """`default`, `link`, `server` or `browser`: who wrote this revision."""
    revision: str
    serial: int
    """Counts up, so that the browser can tell an answer that a newer one has overtaken."""
    caret: int = 0


def text_box(
    setting: Setting[str] = TEXT,
    label: str = "Text",
    *,
    lines: int = 4,
    placeholder: str = "",
    frame: Callable[[], bytes] | None = None,
) -> str:
    """Show the box and return its text. Each keystroke reruns the enclosing fragment, so keep that quick.

    With `frame`, a keystroke reruns nothing: it only redraws the token view that follows this box, from what
    `frame` returns. That runs outside any script, so it may use `session()` but no Streamlit command.
    """
    apply = partial(_apply, setting)
    if frame:
        keystroke_socket.offer(setting.param, keystroke_socket.Line(apply, frame))
    current = draft(setting)
    data = stamp(setting, current) | {
        "origin": current.origin,
        "text": None if current.origin == "browser" else current.text,
        "label": label,
        "lines": lines,
        "placeholder": placeholder or "Type or paste any text",
        "limit": MAX_CHARACTERS,
        "direct": frame is not None,
    }
    components.mount("editor/editor", data, key=f"box-{setting.param}", on_message=apply)
    return current.text


def draft(setting: Setting[str]) -> Draft:
    state, key = session(), f"draft-{setting.param}"
    with state.editing:
        text, known = setting.get(), state.memory.get(key)
        if known is None or known.text != text:
            origin = "link" if setting.param in state.params else "default"
            origin = "server" if setting.param in state.written else origin
            state.memory[key] = Draft(text, origin, uuid.uuid4().hex, known.serial + 1 if known else 0)
        found: Draft = state.memory[key]
        return found


def stamp(setting: Setting[str], current: Draft) -> dict[str, Any]:
    """What names one revision of one visitor's box."""
    return {
        "name": setting.param,
        "session": session().id,
        "revision": current.revision,
        "serial": current.serial,
    }


def _apply(setting: Setting[str], edit: dict[str, Any]) -> str:
    state = session()
    with state.editing:
        current = draft(setting)
        if edit.get("resend"):
            current.origin = "server"
        elif edit["base"] == current.revision:  # else a repeat, or an edit of a text since replaced
            text = (
                current.text[: edit["start"]] + well_formed(edit["insert"])[0] + current.text[edit["end"] :]
            )
            if len(text) <= MAX_CHARACTERS:
                setting.set(text)
                edited = Draft(text, "browser", edit["revision"], current.serial + 1, edit["caret"])
                state.memory[f"draft-{setting.param}"] = edited
        return setting.get()
