"""The one token view, as a Streamlit element, and the panes of a text for it."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict, Unpack

import streamlit as st

from tokviz import hosting
from tokviz.engines import Tokenizer
from tokviz.engines.editing import encode_edited
from tokviz.errors import TokvizError
from tokviz.text import inert
from tokviz.tokenization import Tokenization
from tokviz.ui.common import components, page, tokenizers
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import FOCUS, FOCUS_TOKENIZER
from tokviz.ui.common.text_box import Draft
from tokviz.ui.common.tokenizers import Slot
from tokviz.view.panes import Pane, View
from tokviz.view.payload import pack

_LONG_TEXT = 1_000
_WORTH_THREADS = 30_000
_GRACE_SECONDS = 0.015
"""How long the finished panes wait for a slow one."""

_Outcome = Tokenization | TokvizError


class Options(TypedDict, total=False):
    view: View
    height: int
    """The most that a pane's text takes before it scrolls."""
    source: Draft
    """The revision of a text box that the panes show."""
    reveal: int | None
    """Without a source, a place in the first text to scroll to. See also `Pane.reveal`."""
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
    edited: bool
    """Whether the text is no longer a lesson's example."""


@dataclass
class Viewer:
    """Where one view's reader is, and what they have asked for. Making a frame needs no session."""

    key: str
    positions: dict[int, int] = field(default_factory=dict)
    revealed: object = None
    copying: dict[str, Any] | None = None
    leaving_for: str = ""

    def frame(self, panes: Sequence[Pane], **options: Unpack[Options]) -> bytes:
        """All that the browser needs in order to draw the view."""
        source, reveal = options.pop("source", None), options.pop("reveal", None)
        header: dict[str, Any] = {
            "key": self.key,
            "view": "text",
            "height": 260,
            **options,
            "answer": inert(options.get("answer", "")),
            "problem": inert(options.get("problem", "")),
        }
        places = [pane.reveal for pane in panes]
        occasion: object = (reveal, places)
        if source:
            header["source"], reveal, occasion = source.stamp, source.caret, source.revision
        if any(place is not None for place in (reveal, *places)):
            header["reveal"] = {"at": reveal, "occasion": str(occasion)}
            if occasion != self.revealed:
                self.positions, self.revealed = {} if reveal is None else {0: reveal}, occasion
        request, self.copying = self.copying, None
        if request and (result := panes[request["pane"]].result) is not None:
            ids = request["copy"] == "ids"
            values = list(map(result.shown_id, result.ids.tolist())) if ids else result.pieces
            header["clipboard"] = {"request": request["id"], "text": json.dumps(values, ensure_ascii=False)}
        return pack(panes, self.positions, **header)

    def show(self, frame: bytes) -> None:
        destination, self.leaving_for = self.leaving_for, ""
        if destination:
            page.go(destination)
        components.mount("view/view", frame, key=f"view-{self.key}", on_message=self._receive)

    def _receive(self, message: dict[str, Any]) -> None:
        if "position" in message:
            self.positions = self.positions | {message["text"]: message["position"]}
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


def viewer(key: str) -> Viewer:
    return remembered(f"viewer-{key}", None, partial(Viewer, key))


def live_token_view(panes: Sequence[Pane], *, key: str, **options: Unpack[Options]) -> None:
    """Draw panes inside the caller's fragment, which scrolling a long text and pending downloads rerun."""
    viewer(key).show(viewer(key).frame(panes, **options))


token_view = st.fragment(live_token_view)
"""The same in a fragment of its own, for panes that do not change as one types."""


class _Known(NamedTuple):
    text: str
    switches: dict[str, bool]
    outcome: _Outcome


class Encoder:
    """It keeps its last results, for scrolling and for the next edit. It needs no session either."""

    def __init__(self) -> None:
        self._known: dict[Tokenizer, _Known] = {}
        self._running: dict[Tokenizer, Future[_Known]] = {}
        # With others to serve, one visitor's long text must not take every core.
        self._threads = 1 if hosting.is_shared(components.host()) else os.cpu_count()

    def panes(
        self,
        text: str,
        slots: Sequence[Slot],
        *,
        special: bool = False,
        bos_eos: bool = False,
        wait: bool = True,
    ) -> list[Pane]:
        """Without `wait`, a slow tokenizer's pane may be left counting. A later call finds its result."""
        switches = {"special": special, "bos_eos": bos_eos}
        wanted = list(dict.fromkeys(slot.tokenizer for slot in slots if slot.tokenizer))
        self._known = {one: known for one, known in list(self._known.items()) if one in wanted}
        encode = partial(self._encode, text=text, switches=switches)
        slow = [one for one in wanted if one.is_slow and not wait and len(text) > _LONG_TEXT]
        self._running = {one: self._started(one, encode) for one in slow}
        quick = [one for one in wanted if one not in slow]
        if len(text) > _WORTH_THREADS and self._threads != 1:
            with ThreadPoolExecutor(self._threads) as pool:
                found = dict(zip(quick, pool.map(encode, quick), strict=True))
        else:
            found = dict(zip(quick, map(encode, quick), strict=True))
        for tokenizer, running in self._running.items():
            with suppress(TimeoutError):
                found[tokenizer] = running.result(_GRACE_SECONDS)
        outcomes = {one: known.outcome for one, known in found.items() if known[:2] == (text, switches)}
        return [_pane(slot, outcomes.get(slot.tokenizer) if slot.tokenizer else slot.error) for slot in slots]

    def _started(self, tokenizer: Tokenizer, encode: Callable[[Tokenizer], _Known]) -> Future[_Known]:
        """One text at a time: the next is an edit of the result, and so is soon done."""
        if (running := self._running.get(tokenizer)) is None or running.done():
            pool = ThreadPoolExecutor(1)
            running = pool.submit(encode, tokenizer)
            pool.shutdown(wait=False)
        return running

    def _encode(self, tokenizer: Tokenizer, text: str, switches: dict[str, bool]) -> _Known:
        last = self._known.get(tokenizer)
        if last and last[:2] == (text, switches):
            return last
        before = last.outcome if last and last.switches == switches else None
        outcome: _Outcome
        try:
            if (tokenizer.is_slow or len(text) > _LONG_TEXT) and isinstance(before, Tokenization):
                outcome = encode_edited(tokenizer, before, text, **switches)
            else:
                outcome = tokenizer.encode(text, **switches)
        except TokvizError as error:
            outcome = error
        known = self._known[tokenizer] = _Known(text, switches, outcome)
        return known


def encoder() -> Encoder:
    return remembered("encoder", None, Encoder)


def _pane(slot: Slot, outcome: _Outcome | None) -> Pane:
    caveat = slot.tokenizer.caveat if slot.tokenizer else ""
    pane = Pane(slot.name, title=slot.title, note=slot.note, progress=slot.progress, caveat=caveat)
    if isinstance(outcome, Tokenization):
        return replace(pane, result=outcome)
    counting = slot.tokenizer is not None and outcome is None
    return replace(pane, error=str(outcome or ""), can_retry=slot.can_retry, counting=counting)
