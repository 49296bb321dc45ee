"""The one text box. It reports every keystroke, keeps line ends as pasted, and outlasts a reload.

The browser sends only what changed, against a named revision: `assets/web/editor/` is the other half.
"""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from tokviz.limits import MAX_CHARACTERS
from tokviz.text import well_formed
from tokviz.ui.common import components
from tokviz.ui.common.session import Session, session
from tokviz.ui.common.settings import TEXT, Setting, Value, kept

Origin = Literal["default", "link", "server", "browser"]

_DUE: Setting[Callable[[], object] | None] = kept("due-after-typing", None)


@dataclass(frozen=True)
class Draft:
    """One revision of the text of one visitor's box."""

    name: str
    session: str
    text: str
    origin: Origin
    """Who wrote it."""
    revision: str
    epoch: str
    """The last revision that the server wrote."""
    seen: str = ""
    """The last revision to come from the browser, which thus knows what it has typed since."""
    serial: int = 0
    """Counts up, so that the browser can tell an answer that a newer one has overtaken."""
    caret: int = 0

    @property
    def stamp(self) -> dict[str, Any]:
        return {"name": self.name, "session": self.session, "revision": self.revision, "serial": self.serial}

    def edited(self, edit: dict[str, Any]) -> "Draft":
        """An edit is a splice of its `base` revision or, with none, the whole text, for the same epoch."""
        if edit.get("resend"):
            return replace(self, origin="server")
        if edit["base"] != self.revision if edit["base"] else edit["epoch"] != self.epoch:
            return self  # a repeat, or an edit of a text since replaced, which the browser will merge
        head, tail = (self.text[: edit["start"]], self.text[edit["end"] :]) if edit["base"] else ("", "")
        text = head + well_formed(edit["insert"])[0] + tail
        if len(text) > MAX_CHARACTERS:
            return self
        revision, caret = str(edit["revision"]), int(edit["caret"])
        return Draft(
            self.name, self.session, text, "browser", revision, self.epoch, revision, self.serial + 1, caret
        )


Frame = Callable[[Draft], bytes]


@dataclass
class Box:
    setting: Value[str]
    draft: Draft
    frame: Frame | None = None

    def receive(self, state: Session, edit: dict[str, Any]) -> None:
        """Make an edit, under the session's lock. The setting has it once a run has taken the typing."""
        before, self.draft = self.draft, self.draft.edited(edit)
        if self.draft.text != before.text:
            state.typed[self.draft.name] = partial(self.setting.set, self.draft.text)


def text_box(
    setting: Value[str] = TEXT,
    label: str = "Text",
    *,
    lines: int = 4,
    placeholder: str = "",
    frame: Frame | None = None,
    bare: bool = False,
    at_pauses: bool = False,
) -> str:
    """Show the box and return its text. Each keystroke reruns the enclosing fragment, so keep that quick.

    With `frame`, a keystroke takes the keystroke socket and reruns nothing: it only redraws the token view
    that follows this box, from what `frame` returns. That runs outside any script, with no session, so it
    must hold all that it needs. A `bare` box shows no label. One that reports `at_pauses` in the typing
    suits a fragment that is too slow for each key.
    """
    if action := _DUE.get():
        _DUE.set(None)
        action()
    state = session()
    with state.lock:
        box = _box(setting)
        # A frame that the socket is still making from the last run's choices now counts as overtaken.
        box.frame, box.draft = frame, replace(box.draft, serial=box.draft.serial + 1)
        current = box.draft

    def receive(edit: dict[str, Any]) -> None:
        with state.lock:
            if state is session():
                box.receive(state, edit)
                state.take_typing()

    data = current.stamp | {
        "origin": current.origin,
        "epoch": current.epoch,
        "seen": current.seen,
        "text": None if current.origin == "browser" else current.text,
        "stored": isinstance(setting, Setting),
        "label": label,
        "bare": bare,
        "lines": lines,
        "placeholder": placeholder or "Type or paste any text",
        "limit": MAX_CHARACTERS,
        "at_pauses": at_pauses,
        "direct": frame is not None,
    }
    components.mount("editor/editor", data, key=f"box-{setting.param}", on_message=receive)
    return current.text


def after_typing(action: Callable[[], object]) -> Callable[[], None]:
    """A callback for an action that rewrites a box's text. The next box to be drawn runs it first.

    The press may come with the last of the typing, whose own callback would put that over the result.
    """
    return lambda: _DUE.set(action)


def draft(setting: Value[str]) -> Draft:
    """The newest revision of a box."""
    with session().lock:
        return _box(setting).draft


def _box(setting: Value[str]) -> Box:
    """With a new revision, if something else than typing has changed the text."""
    state, name, text = session(), setting.param, setting.get()
    box: Box | None = state.boxes.get(name)
    if box is None or (box.draft.text != text and name not in state.typed):
        revision = uuid.uuid4().hex
        seen, serial = (box.draft.seen, box.draft.serial) if box else ("", 0)
        written = Draft(name, state.id, text, _origin(setting), revision, revision, seen, serial)
        box = state.boxes[name] = Box(setting, written, box.frame if box else None)
    box.setting = setting
    return box


def _origin(setting: Value[str]) -> Origin:
    state = session()
    if setting.param in state.written or not isinstance(setting, Setting):
        return "server"
    return "link" if setting.param in state.params or state.opening_link else "default"
