"""What is audited: the sample, tables or text files; and the last audit, kept so that tabs cost no pass."""

import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tokviz.audit import dataset
from tokviz.audit.dataset import Part, Unit, texts_at
from tokviz.audit.figures import DEFAULT_LIMIT, Figures, figures
from tokviz.audit.run import Audit, audit
from tokviz.engines import Tokenizer
from tokviz.errors import LimitError
from tokviz.files import Choices, Table, Upload
from tokviz.limits import MAX_FILE_BYTES, MAX_TOKENIZERS
from tokviz.text import counted, inert
from tokviz.ui.common import page, settings
from tokviz.ui.common.session import session
from tokviz.ui.common.table_input import ENCODINGS, table_input

T = TypeVar("T")

TABS = {
    "overview": "Overview",
    "groups": "Groups",
    "outliers": "Outliers",
    "robustness": "Robustness",
    "migration": "Migration",
}
TAB = settings.titled("audit_tab", TABS)
MOST_TOKENS = 10_000_000
LIMIT = settings.number("row_limit", DEFAULT_LIMIT, 1, MOST_TOKENS)
MOST_SEED = 999_999
SEED = settings.number("seed", 0, 0, MOST_SEED)
OLD = settings.text("old", scope=settings.Scope.ADDRESS)
NEW = settings.text("new", scope=settings.Scope.ADDRESS)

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
    _kept: dict[str, tuple[object, object]] = field(default_factory=dict)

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
        """One answer is kept for each purpose."""
        if purpose not in self._kept or self._kept[purpose][0] != question:
            self._kept[purpose] = question, compute()
        return self._kept[purpose][1]  # type: ignore[return-value]


def work_on(identity: object, parts: Sequence[Part]) -> Work:
    work: Work | None = session().kept.get("audit-work")
    if work is None or work.identity != identity:
        work = session().kept["audit-work"] = Work(identity, parts)
    return work


def overall(done: Audit, group: int | None = None) -> dict[str, Figures]:
    return {name: figures(done, name, LIMIT.get(), group) for name in done.tallies}


def source(done: Audit) -> str:
    """The line under a chart: the data, and the tokenizers' fingerprints."""
    parts = done.rows.parts
    data = parts[0].name if len(parts) == 1 else counted(len(parts), "file")
    versions = ", ".join(f"{name} {tally.tokenizer.fingerprint[:8]}" for name, tally in done.tallies.items())
    return f"{data}, {counted(len(done.rows), 'row')} · {versions}"


def _with_progress(
    place: DeltaGenerator, parts: Sequence[Part], tokenizers: Mapping[str, Tokenizer]
) -> Audit:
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


class _Files:
    """The visitor's files and how they read them. Unlike the widgets, this outlasts a page or a reload."""

    def __init__(self, uploads: list[Upload]) -> None:
        self.id = uuid.uuid4().hex
        self.uploads = uploads
        self.is_table: dict[str, list[bool]] = {}
        self.chosen: dict[str, Any] = {}

    def select(self, label: str, name: str, options: dict[Any, str], default: object) -> Any:
        key = f"audit-{name}"
        value = self.chosen.get(name, default)
        st.session_state[key] = value if value in options else default
        return st.selectbox(
            label,
            list(options),
            format_func=options.__getitem__,
            key=key,
            on_change=lambda: self.chosen.update({name: st.session_state[key]}),
        )


def choose() -> Work | None:
    files: _Files | None = session().kept.get("audit-files")
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        with st.popover(
            "Use your own data", icon=":material/table:", type="secondary" if files else "primary"
        ):
            _uploader()
        if files:
            st.button("Back to the sample", type="tertiary", on_click=_back_to_sample)
        page.caption("Links leave your files out." if files else f"The sample: {dataset.sample().reading}.")
        with st.container(horizontal=True, vertical_alignment="center", gap="small", width="content"):
            st.caption("Token limit per row", width="content", help=_LIMIT_HELP)
            st.number_input(
                "Token limit per row",
                1,
                MOST_TOKENS,
                label_visibility="collapsed",
                width=130,
                **LIMIT.widget(),
            )
    if not files:
        return work_on("sample", [dataset.sample()])
    with st.expander("Your data", expanded=True, icon=":material/table:"):
        parts = _parts(files)
    return work_on((files.id, [part.reading for part in parts]), parts) if parts else None


def _uploader() -> None:
    key = f"audit-upload-{st.session_state.get('audit-uploader', 0)}"

    def keep() -> None:
        held = [file for file in st.session_state[key] if isinstance(file, UploadedFile)]  # not deleted
        if sum(file.size for file in held) > MAX_FILE_BYTES:
            _back_to_sample()
            st.session_state["audit-refusal"] = (
                f"Those files are over the limit of {MAX_FILE_BYTES // 10**6} MB in all. "
                "Choose fewer, or use `tokviz audit`."
            )
            return
        uploads = [Upload(file.name, file.getvalue()) for file in held]
        _forget_files()
        session().kept["audit-files"] = _Files(uploads) if uploads else None

    label = "A table (CSV, TSV, Excel, JSON Lines) or text files"
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=keep, width=380)
    if refusal := st.session_state.pop("audit-refusal", ""):
        page.notice(refusal, "error")


def _forget_files() -> None:
    kept = session().kept
    for key in list(kept):
        if key.startswith(("audit-", "table-audit-")):
            del kept[key]


def _back_to_sample() -> None:
    _forget_files()
    st.session_state["audit-uploader"] = st.session_state.get("audit-uploader", 0) + 1  # an empty uploader


def _parts(files: _Files) -> list[Part]:
    encoding = files.chosen.get("encoding", "utf-8")
    if encoding not in files.is_table:
        files.is_table[encoding] = [dataset.is_table(upload, Choices(encoding)) for upload in files.uploads]
    kinds = list(zip(files.uploads, files.is_table[encoding], strict=True))
    tables, texts = ([upload for upload, is_table in kinds if is_table is wanted] for wanted in (True, False))
    if len(tables) > _MAX_TABLES:
        raise LimitError(
            f"That is {len(tables)} tables; the limit is {_MAX_TABLES}. Remove some, or use `tokviz audit`."
        )
    parts = [_table_part(files, upload, place, encoding) for place, upload in enumerate(tables)]
    if texts:
        parts += _text_parts(files, texts)
    return [] if None in parts else list(filter(None, parts))


def _table_part(files: _Files, upload: Upload, place: int, encoding: str) -> Part | None:
    preview, pickers = st.columns([4, 1])
    with preview:
        table: Table | None = table_input(upload, f"audit-{place}", encoding=encoding)
    if table is None:
        return None
    names = {name: inert(name) for name in table.columns}
    with pickers:
        column = files.select("Text column", f"column-{place}", names, dataset.text_column(table))
        groups = {"": "No groups", **names}
        group = files.select("Group by", f"group-{place}", groups, dataset.group_column(table) or "")
    return dataset.from_table(table, column, group or None)


def _text_parts(files: _Files, uploads: list[Upload]) -> list[Part]:
    about, rows, encodings = st.columns([3, 1, 1], vertical_alignment="center")
    with about:
        page.caption(
            f"{counted(len(uploads), 'text file')}: {', '.join(upload.name for upload in uploads[:8])}"
        )
    with rows:
        unit = files.select("One row is", "unit", _UNITS, Unit.LINE)
    with encodings:
        encoding = files.select("Encoding", "encoding", ENCODINGS, "utf-8")
    return [dataset.from_text(upload, unit, encoding) for upload in uploads]
