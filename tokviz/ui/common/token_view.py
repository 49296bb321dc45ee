"""The one token view, as a Streamlit element, and the panes of a text for it."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict, Unpack

import streamlit as st

from tokviz import hosting
from tokviz.engines import Tokenizer
from tokviz.engines.editing import encode_edited
from tokviz.errors import TokvizError
from tokviz.text import inert
from tokviz.tokenization import Tokenization
from tokviz.ui.common import components, page, server, tokenizers
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.text_box import Draft, draft, stamp
from tokviz.ui.common.tokenizers import Slot
from tokviz.ui.common.workspace import FOCUS, FOCUS_TOKENIZER
from tokviz.view.panes import Pane, View
from tokviz.view.payload import pack

_LONG_TEXT = 1_000
_WORTH_THREADS = 30_000

_Outcome = Tokenization | TokvizError


class Options(TypedDict, total=False):
    view: View
    height: int
    """The most that a pane's text takes before it scrolls."""
    source: Setting[str] | None
    """The text box that the panes follow."""
    draft: Draft
    """For a box on the direct line, which may be typed in meanwhile: the revision that the panes show."""
    reveal: int | None
    """Without a source, a place to scroll to."""
    compare: bool
    """Mark the shortest among panes of one text."""
    explain: bool
    """Link each token of the shared text to the Pipeline page."""
    answer: str
    """A sentence above the panes."""
    problem: str
    """An error to show in its place."""
    findings: int
    """How many findings to link to, beside that sentence."""


@dataclass
class _Reader:
    """Where one view's reader is, and what they have asked for."""

    positions: dict[int, int] = field(default_factory=dict)
    revealed: object = None
    copying: dict[str, Any] | None = None
    leaving_for: str = ""

    def receive(self, message: dict[str, Any]) -> None:
        if "position" in message:
            self.positions[message["text"]] = message["position"]
        elif "retry" in message:
            tokenizers.retry(message["retry"])
        elif "copy" in message:
            self.copying = message
        elif "findings" in message:
            self.leaving_for = "unicode"
        elif "explain" in message:
            FOCUS.set(message["at"])
            FOCUS_TOKENIZER.set(message["explain"])
            self.leaving_for = "pipeline"


def live_token_view(panes: Sequence[Pane], *, key: str, **options: Unpack[Options]) -> None:
    """Draw panes inside the caller's fragment, which scrolling a long text and pending downloads rerun."""
    show_frame(frame(panes, key=key, **options), key=key)


token_view = st.fragment(live_token_view)
"""The same in a fragment of its own, for panes that do not change as one types."""


def frame(panes: Sequence[Pane], *, key: str, **options: Unpack[Options]) -> bytes:
    """All that the browser needs in order to draw the view. It uses no Streamlit command."""
    reader = _reader(key)
    source, followed = options.pop("source", None), options.pop("draft", None)
    reveal = options.pop("reveal", None)
    header: dict[str, Any] = {
        "key": key,
        "view": "text",
        "height": 260,
        **options,
        "answer": inert(options.get("answer", "")),
        "problem": inert(options.get("problem", "")),
    }
    occasion: object = reveal
    if source:
        followed = followed or draft(source)
        header["source"] = stamp(source, followed)
        reveal, occasion = followed.caret, followed.revision
    if reveal is not None:
        header["reveal"] = {"at": reveal, "occasion": str(occasion)}
        if occasion != reader.revealed:
            reader.positions, reader.revealed = {0: reveal}, occasion
    request, reader.copying = reader.copying, None
    if request and (result := panes[request["pane"]].result) is not None:
        values = result.ids.tolist() if request["copy"] == "ids" else result.pieces
        header["clipboard"] = {"request": request["id"], "text": json.dumps(values, ensure_ascii=False)}
    return pack(panes, reader.positions, **header)


def show_frame(data: bytes, *, key: str) -> None:
    reader = _reader(key)
    destination, reader.leaving_for = reader.leaving_for, ""
    if destination:
        page.go(destination)
    components.mount("view/view", data, key=f"view-{key}", on_message=reader.receive)


def _reader(key: str) -> _Reader:
    reader: _Reader = session().memory.setdefault(f"reader-{key}", _Reader())
    return reader


def encoded_panes(
    text: str, slots: Sequence[Slot], *, special: bool = False, bos_eos: bool = False
) -> list[Pane]:
    switches = {"special": special, "bos_eos": bos_eos}
    last_text, last_switches, last = session().memory.get("results", ("", {}, {}))
    known: dict[Tokenizer, _Outcome] = last if last_switches == switches else {}
    wanted = dict.fromkeys(slot.tokenizer for slot in slots if slot.tokenizer)
    outcomes = {
        tokenizer: known[tokenizer] for tokenizer in wanted if tokenizer in known and text == last_text
    }
    missing = [tokenizer for tokenizer in wanted if tokenizer not in outcomes]

    def encode(tokenizer: Tokenizer) -> _Outcome:
        try:
            if len(text) > _LONG_TEXT and isinstance(before := known.get(tokenizer), Tokenization):
                return encode_edited(tokenizer, before, text, **switches)
            return tokenizer.encode(text, **switches)
        except TokvizError as error:
            return error

    # With others to serve, one visitor's long text must not take every core.
    if len(text) > _WORTH_THREADS and not hosting.is_shared(server.host()):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes.update(zip(missing, pool.map(encode, missing), strict=True))
    else:
        outcomes.update(zip(missing, map(encode, missing), strict=True))
    session().memory["results"] = text, switches, outcomes
    return [_pane(slot, outcomes[slot.tokenizer] if slot.tokenizer else slot.error) for slot in slots]


def _pane(slot: Slot, outcome: _Outcome | None) -> Pane:
    pane = Pane(slot.name, title=tokenizers.title(slot.name), note=slot.note, progress=slot.progress)
    if isinstance(outcome, Tokenization):
        by_first_use = slot.tokenizer is not None and not slot.tokenizer.size
        return replace(pane, result=outcome, note="IDs count up by first use." if by_first_use else slot.note)
    return replace(pane, error=str(outcome or ""), can_retry=slot.can_retry)
