"""Files that users take away. A cell stays text in any spreadsheet, and every format carries its version."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from tokviz.text import inert
from tokviz.tokenization import Tokenization

FORMAT = 1

Rows = Iterable[Mapping[Any, Any]]

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")


def to_json(content: Mapping[str, Any]) -> str:
    """JSON that is safe to print: scripts stay readable, and what a terminal acts on is escaped."""
    text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, allow_nan=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text)


def to_csv(rows: Rows, columns: Sequence[str] = (), *, terminal: bool = False) -> str:
    """CSV with a last column `format`. A cell that could pass for a formula gains a leading apostrophe.

    The columns are the first row's unless given. `terminal` also escapes control characters.
    """
    out = io.StringIO()
    _write_csv(out, rows, columns, terminal)
    return out.getvalue()


def csv_file(rows: Rows, columns: Sequence[str] = ()) -> bytes:
    """A CSV download, with the byte-order mark that Excel needs in order to read UTF-8."""
    data = io.BytesIO()
    with io.TextIOWrapper(data, "utf-8-sig", "backslashreplace", newline="", write_through=True) as out:
        _write_csv(out, rows, columns, terminal=False)
        return data.getvalue()


def _write_csv(out: TextIO, rows: Rows, columns: Sequence[str], terminal: bool) -> None:
    if not columns:
        rows = list(rows)
        columns = list(rows[0]) if rows else []
    writer = csv.writer(out, lineterminator="\n" if terminal else "\r\n")
    writer.writerow([*(_cell(column, terminal) for column in columns), "format"])
    writer.writerows([*(_cell(row[column], terminal) for column in columns), FORMAT] for row in rows)


def excel_file(sheets: Mapping[str, Rows]) -> bytes:
    import xlsxwriter

    out = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(out, options) as book:
        book.set_custom_property("tokviz format", FORMAT)
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet, table = book.add_worksheet(name), list(rows)
            # Without this, a text of the form {=...} would still be written as a formula.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, list(table[0]) if table else [], bold)
            for index, row in enumerate(table, start=1):
                sheet.write_row(index, 0, [None if _is_missing(value) else value for value in row.values()])
            sheet.freeze_panes(1, 0)
            sheet.autofit()
    return out.getvalue()


def _is_missing(value: object) -> bool:
    return value is None or value != value  # NaN


def _cell(value: object, terminal: bool) -> object:
    if not isinstance(value, str):
        return "" if _is_missing(value) else value
    text = inert(value) if terminal else value
    return f"'{text}" if _FORMULA.match(text) else text


def result_record(name: str, result: Tokenization) -> dict[str, Any]:
    """One entry of `results` in `tokviz encode --json`."""
    return {
        "tokenizer": name,
        **result.identity,
        "count": result.count,
        "lost": result.lost,
        "tokens": [token._asdict() | {"id": result.shown_id(token.id)} for token in result],
        "dropped": result.dropped.tolist(),
    }


def tokens_json(text: str, results: Mapping[str, Tokenization]) -> str:
    return to_json({"text": text, "results": [result_record(*item) for item in results.items()]})


def tokens_csv(results: Mapping[str, Tokenization]) -> bytes:
    columns = ("tokenizer", "index", "id", "piece", "kind", "start", "end", "text", "fingerprint", "basis")
    rows = (
        (
            name,
            index,
            result.shown_id(token_id),
            piece,
            kind,
            start,
            end,
            result.text[start:end],
            *result.identity.values(),
        )
        for name, result in results.items()
        for index, (token_id, piece, kind, start, end) in enumerate(result)
    )
    return csv_file((dict(zip(columns, row, strict=True)) for row in rows), columns)
