"""Excel workbooks. calamine reads a sheet that is compact and written as Excel writes it.

It sets aside memory for a sheet's whole rectangle, copies a shared string for each cell that uses it, and
ends the process if there is too little. So the bytes are looked over first, and any other sheet is streamed.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import BinaryIO
from urllib.parse import unquote

from python_calamine import CalamineWorkbook

from tokviz.errors import InputError, LimitError
from tokviz.files.workbook.worksheet import MAX_SHEET_CELLS, SparseRow, blocks, cell_text, check_sheet, parse
from tokviz.files.workbook.xlsx_cells import Lookups, column_index, date_styles, shared_strings, stream_rows
from tokviz.limits import MAX_UNPACKED_BYTES, check_file

_SMALL_RECTANGLE = 100_000
_MOST_SLOTS_A_CELL = 8
_USUAL_SHEET = re.compile(r"xl/worksheets/\w+\.xml")
_ATTRIBUTES = rb'(?: (?:s|t|cm|vm|ph)="\w*")*'
# A cell with content gives its address, an empty one does not match, and one in any other form gives nothing.
_CELL = re.compile(
    rb'<c(?: r="([A-Z]{1,3})([1-9]\d{0,6})"%b>|(?! r="\w+"%b ?/>)[\s>])' % (_ATTRIBUTES, _ATTRIBUTES)
)
# An empty cell with a format, unless the next cell's place may depend on it.
_BLANK = re.compile(rb'<c r="\w+"(?: s="\d+")?/>(?=<c r="|</row>)')
_PREFIXED_CELL = re.compile(rb":c[\s>]")
_VAST_COUNT = re.compile(rb"""uniqueCount\s*=\s*["']\+?\d{8}""")  # calamine makes room for as many
_PADDING = b" \t\r\n\0"
"""Without these, a tag is spelled one way, in UTF-16 too."""

Element = tuple[str, dict[str, str]]


class XlsxBook:
    def __init__(self, name: str, stream: BinaryIO, archive: zipfile.ZipFile) -> None:
        self._name, self._stream, self._archive = name, stream, archive
        self._parts = {_part_key(part): part for part in archive.namelist()}
        self._counts: dict[str, int] = {}
        self._unpacked = 0
        main = _of_type(self._related(""), "officeDocument") or self._parts["xl/workbook.xml"]
        if main.endswith(".bin"):
            raise InputError(f"{name} is a binary workbook, which is not read. Save it as .xlsx or CSV.")
        related, elements = self._related(main), self._elements(main)
        self._strings, self._styles = _of_type(related, "sharedStrings"), _of_type(related, "styles")
        self._strings = self._strings or self._parts.get("xl/sharedstrings.xml", "")
        self._since_1904 = any(found.get("date1904") in ("1", "true") for _, found in elements)
        self._sheets: dict[str, str] = {}
        self.visible: dict[str, bool] = {}
        listed = [found for tag, found in elements if tag == "sheet"]
        for sheet in listed:
            kind, part = related.get(sheet.get("id", ""), ("", ""))
            if kind == "worksheet":
                self._sheets[sheet["name"]] = part
                self.visible[sheet["name"]] = sheet.get("state", "visible") == "visible"
        # calamine finds the parts by rules of its own, and must come to those that were looked over.
        self._is_usual = (
            main == "xl/workbook.xml"
            and self._strings == self._parts.get("xl/sharedstrings.xml", "")
            and self._styles == self._parts.get("xl/styles.xml", "")
            and len(self._parts) == len(archive.namelist())
            and len({sheet["name"] for sheet in listed}) == len(listed)
            and "content.xml" not in self._parts
            and not any(
                b"\0" in next(blocks(archive, part), b"")
                for part in (main, self._styles, self._parts.get("xl/_rels/workbook.xml.rels"))
                if part
            )
        )

    def sizes(self, sheets: Sequence[str]) -> list[int]:
        stated = [self._size(self._sheets[sheet]) for sheet in sheets]
        if sum(stated) > MAX_UNPACKED_BYTES:  # too much to look through
            return stated
        return [self._count(self._sheets[sheet], b"v", b"is") for sheet in sheets]

    def check(self, sheet: str) -> None:
        part = self._sheets[sheet]
        check_sheet(self._name, sheet, size=self._size(part) + self._size(self._strings))
        if self._size(part) > MAX_SHEET_CELLS * len("<c><v>1</v></c>"):
            check_sheet(self._name, sheet, cells=self._count(part, b"v", b"is"))
        if self._size(self._strings) > MAX_SHEET_CELLS * len("<si/>") and (
            self._count(self._strings, b"si") > MAX_SHEET_CELLS
        ):
            raise LimitError(
                f"{self._name} has over the limit of {MAX_SHEET_CELLS:,} different texts. Save it as CSV."
            )

    def rows(self, sheet: str) -> list[SparseRow]:
        self.check(sheet)
        part = self._sheets[sheet]
        check_sheet(self._name, sheet, size=self._unpacked + self._size(part))  # with those read before it
        self._unpacked += self._size(part)
        if not (self._is_usual and _USUAL_SHEET.fullmatch(part) and self._is_compact(part)):
            rows = stream_rows(self._name, _without_blanks(blocks(self._archive, part)), self._lookups)
            check_sheet(self._name, sheet, size=sum(sum(map(len, row.cells)) for row in rows))
            return rows
        values = self._calamine.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
        columns = range(len(values[0]) if values else 0)
        return [
            SparseRow(number, columns, [value if type(value) is str else cell_text(value) for value in row])
            for number, row in enumerate(values, start=1)
        ]

    @cached_property
    def _calamine(self) -> CalamineWorkbook:
        self._stream.seek(0)
        return CalamineWorkbook.from_filelike(self._stream)

    @cached_property
    def _lookups(self) -> Lookups:
        strings = shared_strings(self._name, blocks(self._archive, self._strings)) if self._strings else []
        return Lookups(strings, date_styles(self._elements(self._styles)), self._since_1904)

    def _is_compact(self, part: str) -> bool:
        """Whether the rectangle and the copies of strings are surely small. In doubt, they are not."""
        letters, height, cells, shared, is_whole = {b"A"}, 0, 0, 0, False
        for block in _whole_tags(blocks(self._archive, part)):
            if _is_unusual(block) or _PREFIXED_CELL.search(block):
                return False
            if found := _CELL.findall(block):
                columns, numbers = zip(*found, strict=True)
                letters.update(columns)
                if b"" in letters:
                    return False
                height, cells = max(height, *map(int, set(numbers))), cells + len(found)
            shared += block.count(b't="s"')
            is_whole = is_whole or b"</sheetData>" in block
        slots = height * (1 + max(column_index(one.decode()) for one in letters))
        return (
            is_whole
            and slots <= min(max(_SMALL_RECTANGLE, _MOST_SLOTS_A_CELL * cells), MAX_SHEET_CELLS)
            and self._longest_string is not None
            and self._longest_string * shared <= MAX_UNPACKED_BYTES // 2
        )

    @cached_property
    def _longest_string(self) -> int | None:
        """In bytes, tags and all. None if the shared strings are not written as usual."""
        longest, unended, is_whole = 0, 0, not self._strings
        for block in _whole_tags(blocks(self._archive, self._strings)) if self._strings else ():
            if _is_unusual(block) or _VAST_COUNT.search(block):
                return None
            lengths = list(map(len, block.split(b"</si>")))
            lengths[0] += unended
            longest, unended = max(longest, *lengths), lengths[-1]
            is_whole = is_whole or b"</sst>" in block
        return longest if is_whole or self._size(self._strings) < 1_000 else None

    def _count(self, part: str, *tags: bytes) -> int:
        """How many such elements a part has, or a number past the limit. No parser is quick enough for it."""
        if part not in self._counts:
            count = 0
            for block in _whole_tags(blocks(self._archive, part)):
                tight = block.translate(None, _PADDING)
                for tag in (tag for tag in tags if tag[:1] in tight):  # one byte is found much sooner
                    count += tight.count(b"/%b>" % tag)
                    if tag == b"si":  # an empty string takes room too
                        count += tight.count(b"si/>")
                    if b":" in tight and b":%b" % tag in tight:
                        count += _prefixed(tight, tag)
                if count > MAX_SHEET_CELLS:
                    break
            self._counts[part] = count
        return self._counts[part]

    def _size(self, part: str) -> int:
        return self._archive.getinfo(part).file_size if part else 0

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by ID."""
        folder, name = posixpath.split(part)
        listing = self._parts.get(_part_key(posixpath.join(folder, "_rels", f"{name}.rels")), "")
        related = {}
        for _, found in self._elements(listing):
            path = posixpath.join("/", _part_key(folder), _part_key(found.get("Target", ""), keep_root=True))
            if "Id" in found and (target := self._parts.get(_part_key(posixpath.normpath(path)))):
                related[found["Id"]] = found.get("Type", "").rpartition("/")[2], target
        return related

    def _elements(self, part: str) -> list[Element]:
        """Those of one of the small parts, in order and without their namespaces."""
        elements: list[Element] = []

        def start(tag: str, found: dict[str, str]) -> None:
            elements.append((_local(tag), {_local(key): value for key, value in found.items()}))

        if part:
            check_file(f"{part[:40]} in {self._name}", self._size(part))
            parse(self._name, blocks(self._archive, part), start)
        return elements


def _prefixed(tight: bytes, tag: bytes) -> int:
    """An opening tag ends as its closing one does, unless it has attributes. So those are counted apart."""
    ends = tight.count(b":%b>" % tag)
    if (usual := re.search(rb"</[\w.-]+:%b>" % tag, tight)) and 2 * (count := tight.count(usual[0])) >= ends:
        return count
    return len(re.findall(rb"</[^<>]+:%b>" % tag, tight))


def _whole_tags(data: Iterator[bytes]) -> Iterator[bytes]:
    """The same bytes, cut only before a tag."""
    pending: list[bytes] = []
    for block in data:
        before, mark, after = block.rpartition(b"<")
        if mark:
            yield b"".join([*pending, before])
            pending = []
        pending.append(mark + after)
    yield b"".join(pending)


def _without_blanks(data: Iterator[bytes]) -> Iterator[bytes]:
    """A formatted sheet may have millions, and the parser takes several times as long over each."""
    is_usual = True
    for block in data:
        is_usual = is_usual and not _is_unusual(block)
        yield _BLANK.sub(b"", block) if is_usual else block


def _is_unusual(block: bytes) -> bool:
    """UTF-16, or a comment or the like, in which what looks like a tag is none."""
    return b"\0" in block or b"<!" in block


def _of_type(related: dict[str, tuple[str, str]], kind: str) -> str:
    return next((part for other, part in related.values() if other == kind), "")


def _part_key(path: str, *, keep_root: bool = False) -> str:
    key = unquote(path).replace("\\", "/").lower()
    return key if keep_root else key.lstrip("/")


def _local(name: str) -> str:
    return name.rpartition(" ")[2]
