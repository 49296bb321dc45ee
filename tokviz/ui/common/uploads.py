"""The one uploader, and how an uploaded table is read.

Streamlit's widget forgets its files when the user leaves the page, so it only takes them in. What is to last
goes into a setting, and is listed from there.
"""

import io
import itertools
import json
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import streamlit as st
from rich import filesize

from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import SEPARATORS, Choices, Document, Format, Table, Upload, open_table
from tokviz.files.table import unique_names
from tokviz.limits import MAX_FILE_BYTES, MAX_FILES
from tokviz.text import counted, inert
from tokviz.ui.common import components, page, settings, widgets
from tokviz.ui.common.internals import free_uploads, stored
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import Derived, Setting

Files = tuple[Upload, ...]
Reader = Callable[[Upload, Choices], Table]

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16 (Excel’s “Unicode Text”)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "mac_roman": "Western European (Mac)",
    "utf-16-le": "UTF-16 with no byte-order mark",
}
_SEPARATORS = {None: "Automatic"} | {char: name.capitalize() for name, char in SEPARATORS.items()}
_QUOTES = {None: "Automatic", True: "Enclose cells", False: "Are part of the text"}
_PREVIEW_ROWS = 4
_PREVIEW_CHARACTERS = 200
_MOST_LISTED = 12
_SHOWN_CHARACTERS = 50_000
_UNSENT = (".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__")
_FOLDER = "The folder’s files"
"""The name of the one upload that `assets/web/folder_button.js` makes of a folder."""


def uploader(
    label: str, take: Callable[[list[Upload]], object], *, key: str, most: int = MAX_FILE_BYTES
) -> None:
    """Hand each new file to `take` once, before the run, and show its error if it has one."""
    seen: set[str] = remembered(f"uploaded-{key}", None, set)
    problem = settings.kept(f"upload-problem-{key}", "")

    def receive() -> None:
        new = [file for file in stored(key, ()) if file.file_id not in seen]
        seen.update(file.file_id for file in new)
        files = [Upload(file.name, file.getvalue()) for file in new if hasattr(file, "getvalue")]
        free_uploads(file.file_id for file in new)
        if files:
            take(files)
        if len(files) < len(new):
            raise InputError("An upload expired before the server could read it. Choose the file again.")

    st.file_uploader(
        label,
        accept_multiple_files=True,
        max_upload_size=most // 10**6,
        key=key,
        on_change=page.caught(receive, problem.set),
    )
    if problem.get():
        page.notice(problem.get(), "error")


def only_file(files: list[Upload], why: str = "the box holds one text") -> Upload:
    if files[1:]:
        raise InputError(f"That is {len(files)} files, and {why}. Open one at a time.")
    return files[0]


def open_popover(label: str, opened: Callable[[Upload], object]) -> None:
    """The Open button of a page's header, for a file that replaces the text."""

    with st.popover("Open", icon=":material/folder_open:"), st.container(width=340):
        uploader(label, lambda files: opened(only_file(files)), key=f"open-{label}")


def files_setting(name: str) -> Setting[Files]:
    return settings.kept(name, (), lambda files: list(dict.fromkeys(map(_top, files))))


def held_files(
    label: str,
    setting: Setting[Files],
    *,
    most: int = MAX_FILE_BYTES,
    folders: bool = False,
    suffixes: Collection[str] | None = None,
) -> Files:
    """An uploader that adds to a setting, and the list of what that holds. `most` is in bytes, for all.

    With `folders` it takes those too, or their files with these `suffixes`, and names each by its path.
    """

    def add(new: list[Upload]) -> None:
        held = {file.name: file for file in setting.get()}
        for file in itertools.chain.from_iterable(map(_unbundled, new)):
            names = (numbered(file.name, number) for number in itertools.count(1))
            name = next(name for name in names if "/" in name or held.get(name, file).data == file.data)
            held[name] = replace(file, name=name)
        if sum(len(file.data) for file in held.values()) > most:
            raise LimitError(f"That would be over the limit of {most // 10**6} MB in all. Remove some files.")
        setting.set(tuple(held.values()))

    def remove(names: list[str]) -> None:  # not the files, since Streamlit holds on to a callback
        setting.set(tuple(file for file in setting.get() if _top(file) not in names))

    with st.container():
        uploader(label, add, key=setting.param, most=most)
        if folders:
            rules = {"bundle": _FOLDER, "suffixes": suffixes and list(suffixes), "unsent": _UNSENT}
            limits = {"mostFiles": MAX_FILES, "mostBytes": most}
            components.mount("folder_button", {**rules, **limits}, key=f"folder-{setting.param}")
    sizes: dict[str, list[int]] = {}
    for file in setting.get():
        sizes.setdefault(_top(file), []).append(len(file.data))
    for name, own in itertools.islice(sizes.items(), _MOST_LISTED):
        about = [name, *[counted(len(own), "file")] * name.endswith("/"), filesize.decimal(sum(own))]
        removable(", ".join(about), partial(remove, [name]), key=f"{setting.param}-{name}")
    if rest := list(sizes)[_MOST_LISTED:]:
        removable(f"{len(rest):,} more", partial(remove, rest), key=f"{setting.param}/rest")
    return setting.get()


def _unbundled(upload: Upload) -> list[Upload]:
    if upload.name != _FOLDER:
        return [upload]
    stream = io.BytesIO(upload.data)
    try:
        return [Upload(str(path), stream.read(size)) for path, size in json.loads(stream.readline())]
    except (ValueError, TypeError) as error:
        raise InputError("The folder did not arrive whole. Choose it again.") from error


def _top(file: Upload) -> str:
    """The file's name, or that of the uploaded folder that it is in, with a slash."""
    return "".join(file.name.partition("/")[:2])


def show_extracted(name: str, document: Document) -> None:
    """A fold with the text that was taken from a file, since that is what is counted."""
    with st.expander("The text that was extracted", icon=":material/description:"):
        text = document.text[:_SHOWN_CHARACTERS]
        part = f" These are the first {len(text):,}." if len(text) < len(document.text) else ""
        page.caption(f"{name}: {document.reading}; {counted(len(document.text), 'character')}.{part}")
        st.code(text, language=None, wrap_lines=True, height=220)


def numbered(name: str, number: int) -> str:
    """
    >>> numbered("data.csv", 1), numbered("data.csv", 2)
    ('data.csv', 'data (2).csv')
    """
    suffix = PurePath(name).suffix
    return name if number == 1 else f"{name.removesuffix(suffix)} ({number}){suffix}"


def removable(name: str, remove: Callable[[], None], *, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        page.caption(name)
        st.button("Remove", key=f"remove-{key}", type="tertiary", on_click=remove)


def choose_encoding(setting: Setting[str], **look: Any) -> str:
    return widgets.select("Encoding", setting, ENCODINGS, **look)


class _Reading(NamedTuple):
    table: Table | None
    problem: str = ""


def table_input(
    upload: Upload, key: str, *, encoding: str = "utf-8", read: Reader = open_table
) -> Table | None:
    """The table, or `None` with the reason shown. It is one object until the file or a choice changes."""
    chosen = settings.kept(f"table-{key}-{upload.name}-{hash(upload.data)}", Choices(encoding))
    table, problem = remembered(
        f"{key}-table", (upload, chosen.get()), lambda: _read(read, upload, chosen.get())
    )
    # Where a choice has made it unreadable, the last reading still says which choices there are.
    shape: Setting[tuple[Format, tuple[str, ...]]] = settings.kept(
        f"{chosen.param}-shape", (Format.DELIMITED, ())
    )
    if table:
        shape.set((table.format, table.sheets))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(f"{upload.name}: {table.summary}" if table else upload.name)
        with st.popover("Change how it is read", icon=":material/tune:", key=f"{key}-popover"):
            _overrule(chosen, *shape.get())
    if table is None:
        page.notice(problem, "error")
        return None
    if table.warning:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            page.notice(table.warning, "warning")
            for label, row in (("There is no header", 0), ("It is the header", table.chosen.header_row)):
                st.button(
                    label, key=f"{key}-row-{row}", on_click=_part(chosen, "header_row").set, args=(row,)
                )
    _preview(table)
    return table


def _read(read: Reader, upload: Upload, choices: Choices) -> _Reading:
    try:
        table = read(upload, choices)
        table.preview(_PREVIEW_ROWS)
    except TokvizError as error:
        return _Reading(None, f"{error}{' See “Change how it is read”.' * bool(error.flags)}")
    return _Reading(table)


def _part(chosen: Setting[Choices], name: str) -> Derived[Any]:
    return Derived(
        f"{chosen.param}-{name}",
        lambda: getattr(chosen.get(), name),
        lambda value: chosen.set(replace(chosen.get(), **{name: value})),
    )


def _overrule(chosen: Setting[Choices], kind: Format, sheets: tuple[str, ...]) -> None:
    automatic = {"placeholder": "Automatic"}
    if kind is Format.WORKBOOK:
        options = {None: "Automatic"} | {name: name for name in sheets}
        widgets.select("Sheet", _part(chosen, "sheet"), options, **automatic)
    elif kind is not Format.PARQUET:
        widgets.select("Encoding", _part(chosen, "encoding"), ENCODINGS)
    if kind is Format.DELIMITED:
        widgets.select("Separator", _part(chosen, "separator"), _SEPARATORS, **automatic)
        widgets.select("Quotation marks", _part(chosen, "quotes"), _QUOTES, **automatic)
    if kind in (Format.DELIMITED, Format.WORKBOOK):
        widgets.optional_count("Header row (0 for none)", _part(chosen, "header_row"), **automatic)


def _preview(table: Table) -> None:
    import pandas as pd  # every page has an uploader, and few need the memory that pandas takes

    rows = table.preview(_PREVIEW_ROWS)
    frame = pd.DataFrame(
        [[inert(cell[:_PREVIEW_CHARACTERS]) for cell in row.cells] for row in rows],
        index=pd.Index([row.number for row in rows]),
        columns=list(unique_names(map(inert, table.columns))),
    )
    st.dataframe(frame, row_height=26, placeholder="", alt="The table’s first rows")
