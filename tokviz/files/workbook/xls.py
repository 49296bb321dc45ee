"""Excel's format of 1997. calamine would fill every sheet's rectangle on opening it, so xlrd reads it."""

import io
from collections.abc import Sequence

import xlrd
from xlrd.compdoc import CompDoc

from tokviz.errors import InputError
from tokviz.files.workbook.worksheet import SparseRow, cell_text, check_sheet, date_text

_PASSWORD = "has a password. Save a copy without one"
_OTHER_STREAMS = {
    "EncryptedPackage": _PASSWORD,
    "WordDocument": "is a Word document, not a table. Copy its table into a spreadsheet",
}


class XlsBook:
    """The format cannot hold more cells on a sheet than the limit."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._read = name, dict[str, list[SparseRow]]()
        log = io.StringIO()  # or the library prints its warnings, which quote the file
        try:
            self._book = xlrd.open_workbook(file_contents=data, logfile=log, ragged_rows=True)
        except xlrd.XLRDError as error:
            streams = {entry.name for entry in CompDoc(data, log).dirlist}
            causes = [cause for stream, cause in _OTHER_STREAMS.items() if stream in streams]
            if "encrypted" in str(error):  # the library has one class for every error
                causes.append(_PASSWORD)
            if causes:
                raise InputError(f"{name} {causes[0]}.") from error
            raise
        self.visible = {sheet.name: not sheet.visibility for sheet in self._book.sheets()}

    def sizes(self, sheets: Sequence[str]) -> list[int]:
        return [sum(len(row.cells) for row in self._rows(sheet)) for sheet in sheets]

    def check(self, sheet: str) -> None:
        check_sheet(self._name, sheet, size=sum(sum(map(len, row.cells)) for row in self._rows(sheet)))

    def rows(self, sheet: str) -> list[SparseRow]:
        self.check(sheet)
        return self._rows(sheet)

    def _rows(self, name: str) -> list[SparseRow]:
        if name not in self._read:
            sheet, rows = self._book.sheet_by_name(name), self._read.setdefault(name, [])
            for index in filter(sheet.row_len, range(sheet.nrows)):
                kinds, values = sheet.row_types(index), sheet.row_values(index)
                columns = [at for at, kind in enumerate(kinds) if kind and kind != xlrd.XL_CELL_ERROR]
                rows.append(
                    SparseRow(index + 1, columns, [self._text(kinds[at], values[at]) for at in columns])
                )
        return self._read[name]

    def _text(self, kind: int, value: str | float) -> str:
        if isinstance(value, str):
            return value
        if kind == xlrd.XL_CELL_DATE:
            return date_text(value, bool(self._book.datemode))
        return cell_text(bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value)
