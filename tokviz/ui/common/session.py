"""All that belongs to one visitor. It lives in Streamlit's session, and is freed with it."""

import threading
import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from tokviz.engines import Tokenizer

LINK_FORMAT = "1"
_JUST_LEFT = "tokviz-left"
"""A cookie in which `assets/web/address.js` names its session for a minute, as the page goes."""


@dataclass
class Session:
    params: dict[str, list[str]]
    """The settings that are not at their defaults, spelled as in a link."""
    private: set[str] = field(default_factory=lambda: {"text"})
    """The params that hold the user's text, and so stay out of the address bar."""
    on_page: set[str] = field(default_factory=set)
    """The params that the current page has read."""
    written: set[str] = field(default_factory=set)
    """The params that were set in this session, not by its link."""
    address: dict[str, list[str]] | None = None
    """The params that are in the address bar."""
    values: dict[str, Any] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """What was wrong with the link that opened this session, until it has been shown."""
    own: dict[str, Tokenizer] = field(default_factory=dict)
    """Uploaded and trained tokenizers."""
    kept: dict[str, Any] = field(default_factory=dict)
    """What else would be a loss on a reload: uploaded tables, and training runs."""
    colours: dict[str, str] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
    """What the text boxes and token views remember, here so that `direct.py` reaches it too."""
    editing: threading.RLock = field(default_factory=threading.RLock)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Known only to this visitor's browser."""

    def __post_init__(self) -> None:
        BY_ID[self.id] = self

    def reloaded(self) -> "Session":
        """What a reload keeps: all but the text boxes, whose own copies in the browser may be newer."""
        boxes = {param for param in self.values if f"draft-{param}" in self.memory}
        return Session(
            params={param: values for param, values in self.params.items() if param not in boxes},
            values={param: value for param, value in self.values.items() if param not in boxes},
            private=set(self.private),
            written=self.written - boxes,
            own=dict(self.own),
            kept=dict(self.kept),
            colours=dict(self.colours),
        )


BY_ID: WeakValueDictionary[str, Session] = WeakValueDictionary()

ACTING_FOR: ContextVar[Session | None] = ContextVar("session", default=None)
"""The visitor on whose behalf code is running outside a Streamlit script."""


def session() -> Session:
    found: Session | None = ACTING_FOR.get() or st.session_state.get("tokviz")
    if found is None:
        st.session_state["tokviz"] = found = _begin()
    return found


def _begin() -> Session:
    params = {param: st.query_params.get_all(param) for param in st.query_params}
    earlier = BY_ID.get(st.context.cookies.get(_JUST_LEFT, ""))
    if earlier and earlier.address == params:
        return earlier.reloaded()
    begun = Session(params)
    if params.pop("v", [LINK_FORMAT]) != [LINK_FORMAT]:
        begun.problems.append("This link is from a newer tokviz, and may open only in part. Upgrade tokviz.")
    return begun
