"""What is audited: the sample or the user's files; and the last audit, kept so that tabs cost no pass."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import streamlit as st

from tokviz.audit import dataset, sentences
from tokviz.audit.dataset import Part
from tokviz.audit.figures import DEFAULT_LIMIT, Figures, figures
from tokviz.audit.framing import Frame, frames_of
from tokviz.audit.report import ids_of
from tokviz.audit.run import Audit, audit
from tokviz.engines import Tokenizer
from tokviz.files import Skipped
from tokviz.limits import MAX_TOKENIZERS
from tokviz.text import counted
from tokviz.ui.audit import own_files
from tokviz.ui.common import page, settings, templates, uploads, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import forget, remembered

T = TypeVar("T")

LIMIT = settings.number("row_limit", DEFAULT_LIMIT, 1, 10_000_000)
FILES = uploads.files_setting("audit-files")

_QUIET_SECONDS = 0.3
_WHAT_IT_TAKES = "A table (CSV, Excel, JSON Lines, Parquet), texts, documents or a zip"
_LIMIT_HELP = (
    "Start and end tokens are not counted, so leave room for them: 510 for a BERT that takes 512. "
    "A conversation is counted with all that its template adds."
)


@dataclass
class Work:
    """Some data, with what has been worked out from it."""

    identity: object
    parts: Sequence[Part]
    skipped: Sequence[Skipped] = ()
    _done: Audit | None = None

    def audit(self, tokenizers: Mapping[str, Tokenizer]) -> Audit:
        tallies = dict(self._done.tallies) if self._done else {}
        with st.container():  # drawn on every run, or the tabs below would shift and lose their state
            has_chats = any(part.has_conversations for part in self.parts)
            frames = frames_of(tokenizers, templates.format_of) if has_chats else {}
            place = st.empty()
        missing = {
            name: tokenizer
            for name, tokenizer in tokenizers.items()
            if (tally := tallies.get(name)) is None
            or tally.tokenizer is not tokenizer
            or (tally.framing and type(tally.framing.frame) is not type(frames[name]))
        }
        if missing or self._done is None:
            rows, fresh = _with_progress(place, self, missing, frames)
            spare = [name for name in tallies if name not in tokenizers][-MAX_TOKENIZERS // 2 :]
            tallies = {name: tallies[name] for name in tallies if name in spare or name in tokenizers}
            self._done = Audit(rows, {**tallies, **fresh})
        return Audit(self._done.rows, {name: self._done.tallies[name] for name in tokenizers})

    def texts(self, done: Audit, indices: list[int]) -> dict[int, str]:
        return self.remember("texts", indices, lambda: done.rows.texts(indices))

    def ids(self, done: Audit, indices: list[int]) -> dict[int, str]:
        return self.remember("ids", indices, lambda: ids_of(done, indices))

    def remember(self, purpose: str, question: object, compute: Callable[[], T]) -> T:
        return remembered(f"audit-{purpose}", (self.identity, question), compute)


_WORK: settings.Setting[Work | None] = settings.kept("audit-work", None)
"""Kept and not only remembered, since a pass over a large file is too long to repeat at a reload."""


def choose() -> Work | None:
    files = FILES.get()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        kind: Literal["primary", "secondary"] = "secondary" if files else "primary"
        with st.popover("Use your own data", icon=":material/table:", type=kind), st.container(width=380):
            uploads.held_files(_WHAT_IT_TAKES, FILES, folders=True)
        if files:
            st.button("Back to the sample", type="tertiary", on_click=FILES.set, args=((),))
        page.caption("Links leave your files out." if files else f"The sample: {dataset.sample().reading}.")
        with st.container(horizontal=True, vertical_alignment="center", gap="small", width="content"):
            st.caption("Token limit per row", width="content", help=_LIMIT_HELP)
            widgets.number("Token limit per row", LIMIT, label_visibility="collapsed", width=130)
    if not files:
        return _work_on("sample", [dataset.sample()])
    with st.expander("Your data", expanded=True, icon=":material/table:"), page.errors_shown():
        parts, skipped = own_files.parts_of(files)
        if parts:
            how = [(part.name, part.reading, part.id_column) for part in parts]
            return _work_on((files, how, own_files.ENCODING.get()), parts, skipped)
    return None


def _work_on(identity: object, parts: Sequence[Part], skipped: Sequence[Skipped] = ()) -> Work:
    work = _WORK.get()
    if work is None or work.identity != identity:
        if identity == "sample":
            forget("audit-")
        _WORK.set(work := Work(identity, parts, skipped))
    return work


def overall(done: Audit, group: int | None = None) -> dict[str, Figures]:
    return {name: figures(done, name, LIMIT.get(), group) for name in done.tallies}


def notes(done: Audit) -> None:
    """What qualifies the figures of every tab."""
    with st.container(gap="xsmall"):
        if warnings := sentences.framing_warnings(done):
            page.notice(page.by_model(" ".join(warnings)), "warning")
        if left_out := sentences.left_out(done.rows):
            page.caption(" ".join(left_out))


def credits(done: Audit, before: str = "", after: str = "") -> dict[str, Any]:
    """What `charts.show` says of the data and the tokenizers. Fingerprints go in a slide's notes."""
    parts = done.rows.counted_parts
    data = parts[0].title if len(parts) == 1 else counted(len(parts), "file")
    if len(folders := {part.folder for part in parts}) == 1 and parts[0].folder and parts[1:]:
        data = f"{folders.pop()}, {data}"
    elif parts[1:] and (sheets := [part.title for part in parts if part.sheet]):
        data += f" ({'; '.join(sheets)})"
    data = f"{before}{data}, {counted(len(done.rows), 'row')}"
    data += " in each model’s chat template" * done.has_conversations
    bases = {name: tally.tokenizer.basis for name, tally in done.tallies.items()}
    versions = ", ".join(
        tally.tokenizer.basis.marked(done.label(name), tally.tokenizer.fingerprint)
        for name, tally in done.tallies.items()
    )
    return {"source": f"{data}{after}.", "footer": [f"Tokenizers: {versions}."], "bases": bases}


def _with_progress(
    place: Container, work: Work, tokenizers: Mapping[str, Tokenizer], frames: Mapping[str, Frame]
) -> Audit:
    shown = time.monotonic()

    def progress(done: float, total: float) -> None:
        nonlocal shown
        if time.monotonic() - shown > _QUIET_SECONDS:
            place.progress(done / total, "Auditing…")
            shown = time.monotonic()

    try:
        return audit(work.parts, tokenizers, progress, frames=frames, skipped=work.skipped)
    finally:
        place.empty()
