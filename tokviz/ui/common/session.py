"""All that belongs to one visitor. It lives in Streamlit's session, and is freed with it.

Pages keep what the user chose or gave in a `Setting`, and what they worked out from it with `remembered`.
"""

import base64
import json
import threading
import uuid
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.errors import InputError
from tokviz.limits import MAX_LINK_BYTES
from tokviz.text import listed, well_formed
from tokviz.tokenization import Basis
from tokviz.ui.common.internals import in_fragment_rerun, store, stored

T = TypeVar("T")
P = ParamSpec("P")

LINK_FORMAT = "2"
DEFAULTS = "defaults"
"""The param by which the address bar, which has no `v`, says which version's default models it means."""
LEFT_OUT = "left_out"
"""The param by which a link says that its view also had uploads."""
COMPRESSED = "z"
"""The param that holds all the others, in a long link."""
_JUST_LEFT = "tokviz-left"
"""A cookie in which `assets/web/address.js` names its session for a minute, as the page goes."""

BY_ID: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


@dataclass
class Session:
    """Only its script changes it. The keystroke socket touches only `boxes` and `typed`, under `lock`."""

    params: dict[str, list[str]]
    """The settings that are not at their defaults, spelled as in a link."""
    values: dict[str, Any] = field(default_factory=dict)
    """Every setting that has been read or set."""
    private: set[str] = field(default_factory=lambda: {"text"})
    """The params that hold the user's text, and so stay out of the address bar."""
    written: set[str] = field(default_factory=set)
    """The params that were set in this session, not by its link."""
    linked: set[str] = field(default_factory=set)
    """The params that its link gave, even at their defaults."""
    uploads: dict[str, list[str]] = field(default_factory=dict)
    """The names of the files behind each setting that has any."""
    own: dict[str, Tokenizer] = field(default_factory=dict)
    """Uploaded and trained tokenizers."""
    defaults: str = LINK_FORMAT
    """The version of links whose models stand until the user chooses others."""

    # The rest describes one load of the page, and does not outlast a reload.
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Known only to this visitor's browser."""
    continues: str = ""
    """The session that this one took over from."""
    opening_link: bool = False
    """Whether this is the first run of a shared link."""
    address: dict[str, list[str]] | None = None
    """The params that are in the address bar."""
    entry: str = ""
    """What this run shows, on a page where a change of that is a new entry in the browser's history."""
    on_page: set[str] = field(default_factory=set)
    """The params that this run has read so far."""
    in_view: set[str] = field(default_factory=set)
    """Those that the last whole run read: the view that Share describes."""
    implied: dict[str, list[str]] = field(default_factory=dict)
    """The default models that this run has used so far, by param."""
    implied_in_view: dict[str, list[str]] = field(default_factory=dict)
    """Those of the last whole run. A link names them, since a later release will have other defaults."""
    used: dict[str, tuple[str, Basis]] = field(default_factory=dict)
    """The tokenizers that this run has counted with so far, each with its fingerprint and basis."""
    models: dict[str, str] = field(default_factory=dict)
    """What headlines call those."""
    method: dict[str, None] = field(default_factory=dict)
    """The paragraphs that this run has for the Method fold."""
    problems: list[str] = field(default_factory=list)
    """Warnings for the top of the page, until the user dismisses them."""
    refused: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Entries that a setting could not take, each with the reason."""
    answers: dict[str, tuple[object, Any]] = field(default_factory=dict)
    downloads: dict[str, Callable[[], bytes | str]] = field(default_factory=dict)
    """What makes the file of each download button on the page."""
    boxes: dict[str, Any] = field(default_factory=dict)
    typed: dict[str, Callable[[], None]] = field(default_factory=dict)
    """What came over the keystroke socket since the last run, as the calls that store it."""
    lock: threading.RLock = field(default_factory=threading.RLock)

    def __post_init__(self) -> None:
        BY_ID[self.id] = self

    @property
    def held(self) -> list[str]:
        """The names of all that only the server has."""
        return [*self.own, *(name for names in self.uploads.values() for name in names)]

    def take_typing(self) -> None:
        """Call it as a run begins, so that the run sees one text throughout."""
        with self.lock:
            while self.typed:
                self.typed.popitem()[1]()

    def continued(self, params: dict[str, list[str]]) -> "Session":
        """A new session with this one's uploads and, at the same address, its choices.

        The text boxes are left to the browser, whose copies may be newer.
        """
        same = params == self.address
        taken = ({*self.values, *self.params} if same else {*self.uploads}) - self.boxes.keys()
        fresh, kept = at_address(params), {name: self.params[name] for name in self.params if name in taken}
        return Session(
            params=kept if same else fresh.params,
            defaults=self.defaults if same else fresh.defaults,
            values={param: self.values[param] for param in self.values if param in taken},
            private=set(self.private),
            written=self.written & taken,
            uploads=dict(self.uploads),
            own=dict(self.own),
            continues=self.id,
        )


def session() -> Session:
    found: Session | None = stored("tokviz")
    if found is None:
        store("tokviz", found := _begin())
    return found


def at_address(params: dict[str, list[str]]) -> Session:
    """An address that has settings and no version is from version 1, whose address bar gave none."""
    version = params.get("v") or params.get(DEFAULTS) or ["1" if params else LINK_FORMAT]
    settings = {param: values for param, values in params.items() if param not in ("v", DEFAULTS)}
    return Session(settings, defaults=version[-1], opening_link="v" in params)


def compressed(params: Mapping[str, list[str]]) -> str:
    """
    >>> _decompressed(compressed({"text": ["नमस्ते"]}))
    {'text': ['नमस्ते']}
    """
    data = json.dumps(params, ensure_ascii=False, separators=(",", ":")).encode()
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def _decompressed(packed: str) -> dict[str, list[str]] | None:
    """None if it is damaged. What a link can hold grows to a thousand times its size at most."""
    try:
        data = zlib.decompress(base64.urlsafe_b64decode(packed[:MAX_LINK_BYTES] + "=="))
        held = json.loads(data)
        return {param: [well_formed(one)[0] for one in values] for param, values in held.items() if values}
    except (ValueError, TypeError, AttributeError, RecursionError, zlib.error, InputError):
        return None


def _begin() -> Session:
    params = {param: st.query_params.get_all(param) for param in st.query_params}
    earlier = BY_ID.get(st.context.cookies.get(_JUST_LEFT, ""))
    if earlier and earlier.address == params:
        return earlier.continued(params)
    packed = params.pop(COMPRESSED, None)
    held = _decompressed(packed[-1]) if packed else {}
    begun = at_address((held or {}) | params)
    if held is None:
        begun.problems.append("This link is cut short or damaged, so it could not open. Ask for it again.")
    if params.get("v", [LINK_FORMAT])[-1] not in ("1", LINK_FORMAT):
        begun.problems.append("This link is from a newer tokviz, and may open only in part. Upgrade tokviz.")
    if begun.params.pop(LEFT_OUT, None):
        begun.problems.append(
            "This view was shared with files or tokenizers of the sender's own, which a link cannot hold. "
            "Ask for them, and add them here, to see the same."
        )
    return begun


def resume(earlier_id: str, held: list[str]) -> None:
    """Take over from the session that this tab had before Back or a lost connection, or say what is gone."""
    current = session()
    params = dict(current.address or {})
    if earlier := BY_ID.get(earlier_id):
        current = earlier.continued(params)
    elif current.continues:  # by the cookie, from a page that was not this one
        current = at_address(params)
    current.continues = earlier_id
    store("tokviz", current)
    if gone := [name for name in held if name not in current.held]:
        current.problems.append(
            f"{listed(gone, 5)} {'have' if gone[1:] else 'has'} expired: the server keeps what you upload or "
            "train for ten minutes after a tab closes or loses its connection, and not over a restart. "
            f"Add {'them' if gone[1:] else 'it'} again."
        )


def remembered(purpose: str, question: object, compute: Callable[[], T]) -> T:
    """The one cache of a session: for each purpose, the answer to the last question."""
    answers = session().answers
    if purpose not in answers or answers[purpose][0] != question:
        answers.pop(purpose, None)  # so that two large answers are never held at once
        answers[purpose] = question, compute()
    found: T = answers[purpose][1]
    return found


def forget(prefix: str) -> None:
    """Free the answers whose purposes begin so."""
    answers = session().answers
    for purpose in [purpose for purpose in answers if purpose.startswith(prefix)]:
        del answers[purpose]


def fragment(draw: Callable[P, None]) -> Callable[P, None]:
    """`st.fragment`, for one that reads a text which the keystroke socket may have changed."""

    @wraps(draw)
    def with_typing(*args: P.args, **kwargs: P.kwargs) -> None:
        if in_fragment_rerun():
            session().take_typing()
        draw(*args, **kwargs)

    return st.fragment(with_typing)
