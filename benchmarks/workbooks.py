"""Workbooks: an ordinary large one against the library alone, and those with strays or too many cells."""

import json
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from pathlib import Path

import psutil
import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks.figures import Figure
from tokviz.errors import LimitError
from tokviz.files import Choices
from tokviz.files.workbook import open_workbook
from tokviz.languages.corpus import declaration

_ROWS = 60_000
_SMALL = [["key", "en", "de"], ["save", "Save", "Speichern"]]


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = _write(folder / "large.xlsx", _strings())
        (seconds, peak), (bare, bare_peak) = _cost("table", large), _cost("library", large)
        yield Figure(f"Read {_ROWS:,} rows of 5 cells", seconds, "s", bare, "calamine alone", 4)
        yield Figure("The same, peak memory", peak, "MB", bare_peak, "calamine alone", 1.5)
        far = [_stray("XFD")]
        streamed, _ = _cost("table", _with_rows(large, 1, far))
        yield Figure("The same with a cell at XFD1048576", streamed, "s", seconds, "itself without", 4)

        small = _write(folder / "small.xlsx", _SMALL, [])
        unaddressed = repeat((b"<row>" + b"<c><v>1</v></c>" * 21 + b"</row>") * 1_000, 1_000)
        for work, sheet, rows, how, most in (
            ("Read 2 rows and a cell at S1048576", 1, [_stray("S")], "table", 0.1),
            ("Read 2 rows, with a cell at XFD1048576 on another sheet", 2, far, "table", 0.1),
            ("Refuse 21 million cells without addresses", 1, unaddressed, "refusal", 5),
        ):
            seconds, peak = _cost(how, _with_rows(small, sheet, rows))
            yield Figure(work, seconds * 1000, "ms", target=most * 1000)
            yield Figure("The same, peak memory", peak, "MB", target=100)


def _strings() -> Iterator[Sequence[object]]:
    source = declaration()
    en, de = (source.text(source.find(tag).code).split() for tag in ("en", "de"))
    yield ["number", "key", "en", "de", "state"]
    for row in range(_ROWS - 1):
        texts = (" ".join([*words[row % 1_000 :][:8], str(row)]) for words in (en, de))
        yield [row, f"page.{row}", *texts, "done"]


def _write(path: Path, *sheets: Iterable[Sequence[object]]) -> Path:
    with xlsxwriter.Workbook(path) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def _stray(column: str) -> bytes:
    return f'<row r="1048576"><c r="{column}1048576"><v>1</v></c></row>'.encode()


def _with_rows(path: Path, sheet: int, rows: Iterable[bytes]) -> Path:
    changed = path.with_name("changed.xlsx")
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as after:
        for name in before.namelist():
            data = before.read(name).replace(b"<sheetData/>", b"<sheetData></sheetData>")
            head, end, tail = data.partition(b"</sheetData>")
            with after.open(name, "w") as part:
                part.write(head)
                part.writelines(rows if name.endswith(f"/sheet{sheet}.xml") else ())
                part.write(end + tail)
    return changed


def _cost(how: str, path: Path) -> tuple[float, float]:
    """Seconds and peak megabytes, in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.workbooks", how, str(path)]
    seconds, peak = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return seconds, peak


def _read(how: str, path: Path) -> None:
    if how == "library":
        CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    elif how == "table":
        assert sum(1 for _ in open_workbook(path, Choices()).rows())
    else:
        with suppress(LimitError):
            open_workbook(path, Choices())
            raise AssertionError("It was not refused.")


def _main(how: str, path: Path) -> None:
    process, peaks = psutil.Process(), [0]

    def watch() -> None:
        while True:
            peaks.append(process.memory_info().rss)
            time.sleep(0.005)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    _read(how, path)
    print(json.dumps([time.perf_counter() - started, max(*peaks, process.memory_info().rss) / 1e6]))


if __name__ == "__main__":
    _main(sys.argv[1], Path(sys.argv[2]))
