"""The user's files: how each is read, and the controls that change that."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import streamlit as st

from tokviz.audit import dataset, inputs
from tokviz.audit.columns import all_prose, default_column, default_id_column
from tokviz.audit.dataset import Part, Unit
from tokviz.audit.inputs import FileGroup
from tokviz.errors import LimitError
from tokviz.files import Choices, File, Files, Kind, Skipped, Table, Upload, open_files
from tokviz.files.table import SAMPLE_ROWS
from tokviz.text import counted, listed
from tokviz.ui.common import page, settings, uploads, widgets
from tokviz.ui.common.session import remembered

ENCODING = settings.kept("audit-encoding", "utf-8")
_UNIT = settings.unchosen("audit-unit")
_FOLDER_UNIT = settings.unchosen("audit-folder-unit")
_FILE_GROUP = settings.unchosen("audit-file-group")
_DOCUMENT = settings.unchosen("audit-document")

_MAX_TABLES = 5
_MOST_NAMED = 8
_TABLES = "tables"
_UNITS = {Unit.LINE: "Each line", Unit.PARAGRAPH: "Each paragraph", Unit.FILE: "Each file"}
_FILE_GROUPS = {FileGroup.FOLDER: "Folder", FileGroup.TYPE: "File type", FileGroup.FILE: "File"}


class _Columns(NamedTuple):
    text: str
    group: str | None
    id: str


def parts_of(held: Sequence[Upload]) -> tuple[list[Part], list[Skipped]]:
    """No parts while a table cannot be read."""
    question = held, ENCODING.get()
    files = remembered("audit-opened", question, lambda: open_files(held, Choices(ENCODING.get())))
    found = remembered("audit-sorted", question, lambda: inputs.sort_files(files))
    if len(found.tables) > _MAX_TABLES:
        raise LimitError(
            f"That is {len(found.tables)} tables; the limit is {_MAX_TABLES}. Remove some, or give them as a "
            "folder or a zip."
        )
    tables = [_table_part(file, place) for place, file in enumerate(found.tables)]
    parts = list(filter(None, tables)) + (_text_parts(found.texts) if found.texts else [])
    skipped = found.skipped
    if found.shards or found.documents:
        in_folder = files._replace(files=[file for file in files.files if file.in_folder])
        more, skipped = _folder_parts(in_folder, bool(found.shards), question, bool(found.texts))
        parts += more
    elif not parts and not tables:
        page.notice(f"There is no file to read in {files.name}. Choose another.", "error")
    return [] if None in tables else parts, skipped


def _table_part(file: File, place: int) -> Part | None:
    upload = cast(Upload, file.source)
    preview, pickers = st.columns([3, 1])
    with preview:
        table = uploads.table_input(upload, f"audit-{place}", encoding=file.choices.encoding, read=_read)
    if table is None:
        return None
    with pickers:
        columns = _choose_columns(table, str(place))
    part = remembered(f"audit-part-{place}", (table, columns), lambda: dataset.from_table(table, *columns))
    with preview:
        _explain(part, table)
    return part


def _read(upload: Upload, choices: Choices) -> Table:
    return File(upload, choices).table()


def _explain(part: Part, table: Table) -> None:
    """What the table's own caption and the controls do not say."""
    if part.has_remarks:
        about = part.reading.removeprefix(f"{table.summary}; ")
        page.caption(f"{about[0].upper()}{about[1:]}.")


def _choose_columns(table: Table, key: str) -> _Columns:
    text, by, own = (settings.unchosen(f"audit-{name}-{table.name}") for name in ("column", "group", "id"))
    top = remembered(f"audit-top-{key}", table, lambda: table.preview(SAMPLE_ROWS))
    usual = remembered(f"audit-usual-{key}", table, lambda: default_column(table, top))
    names = {name: name for name in table.columns}
    whole = remembered(f"audit-whole-{key}", table, lambda: all_prose(table, top, [table.column(usual)]))
    column = widgets.select("Text column", text, names | {whole: whole} if whole else names, usual)
    with st.container(horizontal=True, gap="small", wrap=False):
        group = widgets.select("Group by", by, {"": "No groups"} | names, dataset.group_column(table))
        found = default_id_column(table, top, column)
        return _Columns(column, group or None, widgets.select("ID column", own, {"": "None"} | names, found))


def _text_parts(files: list[File]) -> list[Part]:
    documents = [file for file in files if file.kind is Kind.DOCUMENT]
    about, rows, encodings = st.columns([3, 1, 1], vertical_alignment="center")
    with about:
        page.caption(f"{counted(len(files), 'file')}: {listed([file.path for file in files], _MOST_NAMED)}")
    with rows:
        unit = widgets.select("One row is", _UNIT, _UNITS, Unit.FILE if documents else Unit.LINE)
    with encodings:
        uploads.choose_encoding(ENCODING)
    extracted = remembered(
        "audit-extracted", documents, lambda: {file: file.document() for file in documents}
    )
    if documents:
        paths = {file.path: file for file in documents}
        path = (
            widgets.select("Document", _DOCUMENT, paths.keys(), width=320)
            if documents[1:]
            else documents[0].path
        )
        uploads.show_extracted(path, extracted[paths[path]])
    return [inputs.from_file(file, unit, extracted.get(file)) for file in files]


def _folder_parts(
    files: Files, is_dataset: bool, question: object, has_encoding: bool
) -> tuple[list[Part], list[Skipped]]:
    about, controls = st.container(), st.container(horizontal=True, gap="small")
    with controls:
        units = {str(unit): label for unit, label in _UNITS.items()} | {_TABLES: "A row of its tables"}
        unit = widgets.select(
            "In the folder, one row is", _FOLDER_UNIT, units, _TABLES if is_dataset else Unit.FILE
        )
        if not has_encoding:
            uploads.choose_encoding(ENCODING)
    question = question, unit
    found = remembered("audit-folder", question, lambda: inputs.sort_files(files, as_tables=unit == _TABLES))
    if unit != _TABLES:
        with about:
            page.caption(f"{files.name}: {counted(len(files.files), 'file')}.")
        with controls:
            by = widgets.select(
                "Group files by", _FILE_GROUP, _FILE_GROUPS, inputs.default_grouping(found.documents)
            )
        return inputs.from_folder(files.name, found.documents, Unit(unit), by), found.skipped
    tables, unread = remembered("audit-shards", question, lambda: inputs.open_shards(found.shards))
    if not tables:
        page.notice(f"There is no table in {files.name}. Choose “Each file”.", "error")
        return [], found.skipped
    with controls:
        columns = _choose_columns(tables[0], "shards")
    parts = remembered(
        "audit-shard-parts", (question, columns), lambda: inputs.from_shards(files.name, tables, *columns)
    )
    with about:
        page.caption(f"{files.name}: {counted(len(tables), 'table')}. {parts[0].name}: {parts[0].reading}.")
    return parts, found.skipped + unread
