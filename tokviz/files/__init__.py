r"""The one table reader: CSV, TSV, workbooks and JSON. Cells stay text.

>>> table = open_table(Upload("strings.csv", b"Our strings;\n\nKey;English\n007;NA\n"))
>>> table.summary
'Separated by semicolons, header in row 3, UTF-8'
>>> table.columns, table.preview(1)
(('Key', 'English'), [Row(number=4, cells=['007', 'NA'])])
"""

import re
from itertools import islice
from pathlib import PurePath

from tokviz.errors import InputError
from tokviz.files.delimited import open_delimited
from tokviz.files.records import open_records
from tokviz.files.sources import Source, Upload, first_bytes, read_lines
from tokviz.files.table import SEPARATORS, Choices, Format, Row, Table
from tokviz.files.workbook import open_workbook

__all__ = [
    "SEPARATORS",
    "SUFFIXES",
    "Choices",
    "Format",
    "Row",
    "Source",
    "Table",
    "Upload",
    "open_table",
    "read_lines",
]

_DELIMITED = ("csv", "tsv", "tab")
_WORKBOOKS = ("xlsx", "xlsm", "xlsb", "xls", "ods")
_RECORDS = ("jsonl", "ndjson", "json")
SUFFIXES = (*_DELIMITED, "txt", *_WORKBOOKS, *_RECORDS)

_OPENS_JSON = re.compile(r'\[?\s*\{\s*"')
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def open_table(source: Source, choices: Choices = Choices()) -> Table:  # noqa: B008 (it is frozen)
    """Work out whatever `choices` leaves open. Rows are read only when asked for."""
    if first_bytes(source, 4) in (_ZIP, _OLE):
        return open_workbook(source, choices)
    suffix = PurePath(source.name).suffix.lower().removeprefix(".")
    opening = "".join(islice(filter(None, map(str.strip, read_lines(source, choices.encoding))), 3))
    if suffix in _WORKBOOKS and opening.startswith("<"):
        raise InputError(
            f"{source.name} holds HTML or XML, not a workbook. Open it in a spreadsheet and save it as .xlsx."
        )
    if suffix in _RECORDS or (suffix not in _DELIMITED and _OPENS_JSON.match(opening)):
        return open_records(source, choices)
    return open_delimited(source, choices)
