"""Files that users take away. A cell stays text in any spreadsheet, and every format carries its version."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TextIO

from tokviz.text import inert
from tokviz.tokenization import Tokenization

FORMAT = 1

Rows = Iterable[Mapping[Any, Any]]

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
_STYLES: dict[str, dict[str, object]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#505c6b"},
    "heading": {"bold": True, "bottom": 1},
    "heading of figures": {"bold": True, "bottom": 1, "align": "right"},
    "input": {"font_color": "#0000ff", "bg_color": "#fff8dc"},
    "wrapped": {"text_wrap": True, "valign": "top"},
}
_NUMBER_WIDTH, _MOST_WIDTH = 18, 110
"""In characters. A total that has grown must not turn into ####."""


def to_json(content: Mapping[str, Any]) -> str:
    """JSON that is safe to print: scripts stay readable, and what a terminal acts on is escaped."""
    text = json.dumps({"format": FORMAT, **content}, ensure_ascii=False, allow_nan=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text)


def to_csv(rows: Rows, columns: Sequence[str] = (), *, terminal: bool = False) -> str:
    """CSV with a last column `format`. A cell that could pass for a formula gains a leading apostrophe.

    The columns are the first row's unless given. `terminal` also escapes control characters.
    """
    out = io.StringIO()
    write_csv(out, rows, columns, terminal=terminal)
    return out.getvalue()


def csv_file(rows: Rows, columns: Sequence[str] = ()) -> bytes:
    """A CSV download, with the byte-order mark that Excel needs in order to read UTF-8."""
    data = io.BytesIO()
    with io.TextIOWrapper(data, "utf-8-sig", "backslashreplace", newline="", write_through=True) as out:
        write_csv(out, rows, columns)
        return data.getvalue()


def write_csv(out: TextIO, rows: Rows, columns: Sequence[str], *, terminal: bool = False) -> None:
    """With `columns`, no more than one row is held at a time."""
    if not columns:
        rows = list(rows)
        columns = list(rows[0]) if rows else []
    writer = csv.writer(out, lineterminator="\n" if terminal else "\r\n")
    writer.writerow([*(_cell(column, terminal) for column in columns), "format"])
    writer.writerows([*(_cell(row[column], terminal) for column in columns), FORMAT] for row in rows)


class Cell(NamedTuple):
    """Only `formula` is ever calculated. `value` is then what it comes to."""

    value: object
    number_format: str = "General"
    formula: str = ""
    style: str = "plain"


def excel_file(sheets: Mapping[str, Rows]) -> bytes:
    tables = {name: list(rows) for name, rows in sheets.items()}
    headings = {
        name: [Cell(key, style="heading") for row in rows[:1] for key in row] for name, rows in tables.items()
    }
    return workbook(
        {name: [headings[name], *(list(row.values()) for row in rows)] for name, rows in tables.items()}
    )


def workbook(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    """Each sheet is rows of values, or of `Cell`s."""
    import xlsxwriter

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        book.set_custom_property("tokviz format", FORMAT)
        look = cache(lambda number, style: book.add_format({"num_format": number, **_STYLES[style]}))
        for name, rows in sheets.items():
            sheet, widths = book.add_worksheet(name), Counter[int]()
            for row, cells in enumerate(rows):
                for column, cell in enumerate(one if isinstance(one, Cell) else Cell(one) for one in cells):
                    value, form = cell.value, look(cell.number_format, cell.style)
                    if cell.formula:
                        sheet.write_formula(row, column, f"={cell.formula}", form, value)
                    elif isinstance(value, str):
                        _write_text(sheet, row, column, value, form)
                    elif not _is_missing(value):
                        sheet.write(row, column, value, form)
                    if cell.style not in ("title", "note"):
                        width = len(value) + 2 if isinstance(value, str) else _NUMBER_WIDTH
                        widths[column] = max(widths[column], min(width, _MOST_WIDTH))
                    if cell.style == "heading" and not row:
                        sheet.freeze_panes(1, 0)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            for column, width in widths.items():
                sheet.set_column(column, column, width)
    return out.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, form: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], form)
    else:
        sheet.write_string(row, column, text, form)


def _is_missing(value: object) -> bool:
    return value is None or value != value  # NaN


def _cell(value: object, terminal: bool) -> object:
    if not isinstance(value, str):
        return "" if _is_missing(value) else value
    text = inert(value) if terminal else value
    return f"'{text}" if _FORMULA.match(text) else text


def exact(text: str) -> str:
    r"""For a CSV's cell: a JSON string, which no guard, spreadsheet or change of line ends alters.

    >>> print(exact("=é\r"))
    "=\u00e9\r"
    """
    return json.dumps(text)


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
    columns = ["tokenizer", "index", "id", "piece", "kind", "start", "end", "text"]
    columns += ["fingerprint", "basis", "piece_json"]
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
            exact(piece),
        )
        for name, result in results.items()
        for index, (token_id, piece, kind, start, end) in enumerate(result)
    )
    return csv_file((dict(zip(columns, row, strict=True)) for row in rows), columns)
