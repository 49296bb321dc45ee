"""An uploaded table: how it was read, a way to overrule that, and its first rows."""

from collections.abc import Callable
from typing import TypeVar

import pandas as pd
import streamlit as st

from tokviz.errors import TokvizError
from tokviz.files import SEPARATORS, Choices, Format, Table, Upload, open_table
from tokviz.files.table import unique_names
from tokviz.text import inert
from tokviz.ui.common import page
from tokviz.ui.common.session import session

T = TypeVar("T")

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


class _Reading:
    """What a visitor chose for one file. It outlasts a reload, which a widget's state does not."""

    def __init__(self, upload: Upload, encoding: str) -> None:
        self.upload = upload
        self.chosen: dict[str, object] = {"encoding": encoding}
        self.choices: Choices | None = None
        self.table: Table | None = None
        self.problem = ""
        self.format = Format.DELIMITED
        self.sheets: tuple[str, ...] = ()

    def refresh(self) -> None:
        choices = Choices(**self.chosen)  # type: ignore[arg-type]
        if choices == self.choices:
            return
        self.choices, self.table, self.problem = choices, None, ""
        try:
            table = open_table(self.upload, choices)
            self.format, self.sheets = table.format, table.sheets
            table.preview(_PREVIEW_ROWS)
            self.table = table
        except TokvizError as error:
            self.problem = str(error)


def table_input(upload: Upload, key: str, *, encoding: str = "utf-8") -> Table | None:
    """The table, or `None` with the reason shown. It is one object until the file or a choice changes."""
    reading: _Reading | None = session().kept.get(f"table-{key}")
    if reading is None or reading.upload != upload:
        reading = session().kept[f"table-{key}"] = _Reading(upload, encoding)
    reading.refresh()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.caption(f"{upload.name}: {reading.table.summary}" if reading.table else upload.name)
        popover = st.popover(
            "Change how it is read", icon=":material/tune:", key=f"table-{key}-popover", on_change="rerun"
        )
        if popover.open:  # a widget in a closed one would miss the answer about the header, and undo it
            with popover:
                _overrule(reading, f"table-{key}")
    if reading.table is None:
        page.notice(reading.problem, "error")
    else:
        if reading.table.warning:
            _ask_about_header(reading, reading.table, f"table-{key}")
        _preview(reading.table)
    return reading.table


def encoding_picker(key: str) -> str:
    return st.selectbox("Encoding", ENCODINGS, format_func=ENCODINGS.__getitem__, key=key)


def _ask_about_header(reading: _Reading, table: Table, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.notice(table.warning, "warning")
        for label, row in (("There is no header", 0), ("It is the header", table.chosen.header_row)):
            st.button(
                label, key=f"{key}-row-{row}", on_click=reading.chosen.update, args=({"header_row": row},)
            )


def _overrule(reading: _Reading, key: str) -> None:
    def tied(choice: str, default: object = None) -> dict[str, object]:
        widget = f"{key}-{choice}"
        st.session_state[widget] = reading.chosen.get(choice, default)
        return {"key": widget, "on_change": lambda: reading.chosen.update({choice: st.session_state[widget]})}

    def select(label: str, choice: str, options: list[T], spell: Callable[[T], str], default: T) -> None:
        st.selectbox(label, options, format_func=spell, placeholder="Automatic", **tied(choice, default))  # type: ignore[call-overload]

    if reading.format is Format.WORKBOOK:
        select("Sheet", "sheet", [None, *reading.sheets], lambda name: inert(name or "Automatic"), None)
    else:
        select("Encoding", "encoding", list(ENCODINGS), ENCODINGS.__getitem__, "utf-8")
    if reading.format is Format.DELIMITED:
        select("Separator", "separator", list(_SEPARATORS), _SEPARATORS.__getitem__, None)
        select("Quotation marks", "quotes", list(_QUOTES), _QUOTES.__getitem__, None)
    if reading.format is not Format.RECORDS:
        label = "Header row (0 for none)"
        st.number_input(label, min_value=0, value=None, placeholder="Automatic", **tied("header_row"))  # type: ignore[call-overload]


def _preview(table: Table) -> None:
    rows = table.preview(_PREVIEW_ROWS)
    frame = pd.DataFrame(
        [[inert(cell[:_PREVIEW_CHARACTERS]) for cell in row.cells] for row in rows],
        index=pd.Index([row.number for row in rows]),
        columns=list(unique_names(map(inert, table.columns))),
    )
    st.dataframe(frame, row_height=26, placeholder="", alt="The table’s first rows")
