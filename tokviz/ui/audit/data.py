"""What is audited: the sample, tables or text files; and the last audit, kept so that tabs cost no pass."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import streamlit as st

from tokviz.audit import dataset
from tokviz.audit.dataset import Part, Unit, texts_at
from tokviz.audit.figures import DEFAULT_LIMIT, Figures, figures
from tokviz.audit.run import Audit, audit
from tokviz.engines import Tokenizer
from tokviz.errors import LimitError
from tokviz.files import Choices, Upload
from tokviz.limits import MAX_TOKENIZERS
from tokviz.text import counted
from tokviz.ui.common import page, settings, uploads, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import forget, remembered

T = TypeVar("T")

LIMIT = settings.number("row_limit", DEFAULT_LIMIT, 1, 10_000_000)
FILES = uploads.files_setting("audit-files")
_ENCODING = settings.kept("audit-encoding", "utf-8")
_UNIT = settings.kept("audit-unit", Unit.LINE)

_QUIET_SECONDS = 0.3
_MAX_TABLES = 5
_LIMIT_HELP = "Start and end tokens are not counted, so leave room for them: 510 for a BERT that takes 512."
_UNITS = {Unit.LINE: "Each line", Unit.PARAGRAPH: "Each paragraph", Unit.FILE: "Each file"}


@dataclass
class Work:
    """Some data, with what has been worked out from it."""

    identity: object
    parts: Sequence[Part]
    _done: Audit | None = None

    def audit(self, tokenizers: Mapping[str, Tokenizer]) -> Audit:
        tallies = dict(self._done.tallies) if self._done else {}
        missing = {
            name: tokenizer
            for name, tokenizer in tokenizers.items()
            if name not in tallies or tallies[name].tokenizer is not tokenizer
        }
        place = st.empty()  # drawn on every run, or the tabs below would shift and lose their state
        if missing or self._done is None:
            rows, fresh = _with_progress(place, self.parts, missing)
            spare = [name for name in tallies if name not in tokenizers][-MAX_TOKENIZERS // 2 :]
            tallies = {name: tallies[name] for name in tallies if name in spare or name in tokenizers}
            self._done = Audit(rows, {**tallies, **fresh})
        return Audit(self._done.rows, {name: self._done.tallies[name] for name in tokenizers})

    def texts(self, indices: list[int]) -> dict[int, str]:
        return self.remember("texts", indices, lambda: texts_at(self.parts, indices))

    def remember(self, purpose: str, question: object, compute: Callable[[], T]) -> T:
        return remembered(f"audit-{purpose}", (self.identity, question), compute)


_WORK: settings.Setting[Work | None] = settings.kept("audit-work", None)
"""Kept and not only remembered, since a pass over a large file is too long to repeat at a reload."""


def choose() -> Work | None:
    files = FILES.get()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        kind: Literal["primary", "secondary"] = "secondary" if files else "primary"
        with st.popover("Use your own data", icon=":material/table:", type=kind), st.container(width=380):
            uploads.held_files("A table (CSV, TSV, Excel, JSON Lines) or text files", FILES)
        if files:
            st.button("Back to the sample", type="tertiary", on_click=FILES.set, args=((),))
        page.caption("Links leave your files out." if files else f"The sample: {dataset.sample().reading}.")
        st.caption("Token limit per row", width="content", help=_LIMIT_HELP)
        widgets.number("Token limit per row", LIMIT, label_visibility="collapsed", width=130)
    if not files:
        return _work_on("sample", [dataset.sample()])
    with st.expander("Your data", expanded=True, icon=":material/table:"), page.errors_shown():
        if parts := _parts(files):
            return _work_on((files, [part.reading for part in parts]), parts)
    return None


def _work_on(identity: object, parts: Sequence[Part]) -> Work:
    work = _WORK.get()
    if work is None or work.identity != identity:
        if identity == "sample":
            forget("audit-")
        _WORK.set(work := Work(identity, parts))
    return work


def overall(done: Audit, group: int | None = None) -> dict[str, Figures]:
    return {name: figures(done, name, LIMIT.get(), group) for name in done.tallies}


def credits(done: Audit, before: str = "", after: str = "") -> dict[str, Any]:
    """What `charts.show` says of the data and the tokenizers. Fingerprints stay off the slide."""
    parts = done.rows.parts
    data = parts[0].name if len(parts) == 1 else counted(len(parts), "file")
    versions = ", ".join(
        tally.tokenizer.basis.marked(name, tally.tokenizer.fingerprint)
        for name, tally in done.tallies.items()
    )
    data = f"{before}{data}, {counted(len(done.rows), 'row')}"
    bases = {name: tally.tokenizer.basis for name, tally in done.tallies.items()}
    return {"source": f"{data}{after}.", "caption": f"{data} · {versions}{after}", "bases": bases}


def _with_progress(place: Container, parts: Sequence[Part], tokenizers: Mapping[str, Tokenizer]) -> Audit:
    shown = time.monotonic()

    def progress(done: float, total: float) -> None:
        nonlocal shown
        if time.monotonic() - shown > _QUIET_SECONDS:
            place.progress(done / total, "Auditing…")
            shown = time.monotonic()

    try:
        return audit(parts, tokenizers, progress)
    finally:
        place.empty()


def _parts(files: Sequence[Upload]) -> list[Part]:
    encoding = _ENCODING.get()
    kinds = remembered(
        "audit-kinds",
        (files, encoding),
        lambda: [dataset.is_table(file, Choices(encoding)) for file in files],
    )
    tables, texts = (
        [file for file, kind in zip(files, kinds, strict=True) if kind is is_table]
        for is_table in (True, False)
    )
    if len(tables) > _MAX_TABLES:
        raise LimitError(
            f"That is {len(tables)} tables; the limit is {_MAX_TABLES}. Remove some, or use `tokviz audit`."
        )
    parts = [_table_part(file, place, encoding) for place, file in enumerate(tables)]
    if texts:
        parts += _text_parts(texts)
    return [] if None in parts else list(filter(None, parts))


def _table_part(file: Upload, place: int, encoding: str) -> Part | None:
    preview, pickers = st.columns([4, 1])
    with preview:
        table = uploads.table_input(file, f"audit-{place}", encoding=encoding)
    if table is None:
        return None
    text, by = (settings.unchosen(f"audit-{name}-{file.name}") for name in ("column", "group"))
    groups = {"": "No groups"} | {name: name for name in table.columns}
    with pickers:
        column = widgets.select("Text column", text, table.columns, dataset.text_column(table))
        group = widgets.select("Group by", by, groups, dataset.group_column(table))
    return dataset.from_table(table, column, group or None)


def _text_parts(files: list[Upload]) -> list[Part]:
    about, rows, encodings = st.columns([3, 1, 1], vertical_alignment="center")
    with about:
        page.caption(f"{counted(len(files), 'text file')}: {', '.join(file.name for file in files[:8])}")
    with rows:
        unit = widgets.select("One row is", _UNIT, _UNITS)
    with encodings:
        encoding = uploads.choose_encoding(_ENCODING)
    return [dataset.from_text(file, unit, encoding) for file in files]
