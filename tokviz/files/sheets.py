"""A workbook of translations as one table: platforms' sheets are stacked, and languages' are joined."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tokviz.errors import InputError, LimitError
from tokviz.files import Choices, Format, Row, Source, Table, open_table
from tokviz.files.language_names import identify, names_source
from tokviz.files.long_form import by_language, names_text
from tokviz.files.sheet_columns import SOURCE, Column, Sheet, product, read_sheet
from tokviz.files.sources import OLE, ZIP, first_bytes
from tokviz.files.table import folded, quoted_names, unique_names
from tokviz.files.translations import check_size
from tokviz.text import counted

_NO_TRANSLATIONS = "no translations"
_MOSTLY = 0.8

Segment = tuple[str, dict[Column, str]]
"""A key, and its text in each column that has it."""


@dataclass(frozen=True)
class _Joined(Table):
    @property
    def summary(self) -> str:
        """It has no one sheet or header to speak of."""
        return self.shape


def whole_workbook(source: Source, choices: Choices = Choices()) -> Table:  # noqa: B008 (it is frozen)
    """A table with a column for each language, from every visible sheet that holds translations.

    Its `name` and `summary` say which sheets those are. A chosen sheet, or any other file, is read alone.
    """
    if choices.sheet is not None or not first_bytes(source, 8).startswith((ZIP, OLE)):
        return _named(by_language(open_table(source, choices)))
    from tokviz.files.workbook import opened_workbook

    with opened_workbook(source) as workbook:
        name, visible = workbook.name, workbook.visible
        reasons = {title: _NO_TRANSLATIONS if title in visible else "hidden" for title in workbook.sheets}
        sheets: list[Sheet] = []
        for title in visible if len(visible) > 1 else ():
            try:
                sheets += filter(None, [read_sheet(workbook.table(title, choices))])
            except LimitError:
                reasons[title] = "too large"
            except InputError:
                reasons[title] = "empty" if workbook.is_empty(title) else "unreadable; choose it to see why"
        groups = _groups(sheets)
        if not groups:
            table = by_language(workbook.main_table(choices))
            return _alone(table, {title: why.replace(_NO_TRANSLATIONS, "") for title, why in reasons.items()})
        for group in groups:
            if choices.header_row is None and _lacks_headers(group):
                group[:] = [
                    one.with_top(workbook.table(one.title, replace(choices, header_row=0))) for one in group
                ]
        reasons |= {sheet.title: "no sheet to pair it with" for sheet in sheets if len(sheet.columns) == 1}
        if len(groups) == len(groups[0]) == 1 and not groups[0][0].language:
            return _alone(groups[0][0].table, reasons)
        return _together(name, groups, reasons, choices)


def _named(table: Table) -> Table:
    return replace(table, name=f"{table.name} (sheet “{table.chosen.sheet}”)") if table.sheets[1:] else table


def _alone(table: Table, reasons: dict[str, str]) -> Table:
    others = _not_counted({title: why for title, why in reasons.items() if title != table.chosen.sheet})
    return _named(replace(table, shape="; ".join(filter(None, [table.shape, others]))))


def _not_counted(reasons: dict[str, str]) -> str:
    """
    >>> _not_counted({"Read me": "no translations", "Old": "hidden", "Notes": "no translations"})
    'not counted: “Read me” and “Notes” (no translations), “Old” (hidden)'
    """
    kinds = [
        quoted_names([title for title, own in reasons.items() if own == why]) + (f" ({why})" if why else "")
        for why in dict.fromkeys(reasons.values())
    ]
    return f"not counted: {', '.join(kinds)}" if kinds else ""


def _groups(sheets: Sequence[Sheet]) -> list[list[Sheet]]:
    """The sheets of a group translate each other's rows. A sheet with all its languages is a group alone."""
    sheets = [sheet for sheet in sheets if not sheet.lists_languages] or sheets
    single = [sheet for sheet in sheets if sheet.language]
    groups = [[sheet] for sheet in sheets if not sheet.language]
    pairs = [frozenset(group[0].columns) for group in groups]
    if len(pairs) == len(set(pairs)) > 1 and {*map(len, pairs)} == {2} and frozenset.intersection(*pairs):
        groups = [[group[0] for group in groups]]  # each has the source and a language of its own
    repeated = len({sheet.language for sheet in single}) < len(single)
    by_product: dict[str, list[Sheet]] = {}
    for sheet in single:
        by_product.setdefault(product(sheet.title).casefold() if repeated else "", []).append(sheet)
    groups += [
        group for group in by_product.values() if len({one for sheet in group for one in sheet.columns}) > 1
    ]
    order = [sheet.title for sheet in sheets]
    return sorted(groups, key=lambda group: order.index(group[0].title))


def _lacks_headers(group: Sequence[Sheet]) -> bool:
    """Whether the sheets' first rows are translations of each other, rather than names of columns."""
    if any(len(sheet.columns) > 1 or sheet.has_named_key for sheet in group):
        return False
    names = [sheet.table.columns[place] for sheet in group for place in sheet.columns.values()]
    is_name = any(
        identify(name) or names_source(name) or (names_text(name) and " " not in name) for name in names
    )
    return not is_name and len(set(map(folded, names))) > 1


def _together(name: str, groups: list[list[Sheet]], reasons: dict[str, str], choices: Choices) -> Table:
    sheets = [sheet for group in groups for sheet in group]
    labels: dict[Column, str] = {}
    for sheet in sheets:
        labels = labels | {column: sheet.label(column) for column in sheet.columns if column not in labels}
    segments: list[Segment] = []
    ways = []
    for group in groups:
        found, way = _joined(name, group) if len(group) > 1 else (list(_segments(group[0])), "stacked")
        part = group[0].title if len(group) == 1 else product(group[0].title)
        prefix = f"{part} / " if part and len(groups) > 1 else ""
        segments += [(prefix + key, texts) for key, texts in found]
        ways.append(way)
        check_size(name, len(labels), len(segments))
    if same := _same_as_source(labels, segments, sheets):
        del labels[SOURCE]
        segments = [(key, {same: texts.get(SOURCE, "")} | texts) for key, texts in segments]

    def rows() -> Iterator[Row]:
        for number, (key, texts) in enumerate(segments, start=1):
            yield Row(number, [key, *(texts.get(column, "") for column in labels)])

    titles = [title for title in reasons if title in {sheet.title for sheet in sheets}]
    others = _not_counted({title: why for title, why in reasons.items() if title not in titles})
    how = " and ".join(dict.fromkeys([*sorted(set(ways) - {"stacked"}), *["stacked"] * (len(groups) > 1)]))
    what = f"Sheets {quoted_names(titles)}, {how}" if how else f"Sheet {quoted_names(titles)}"
    if unused := list(dict.fromkeys(column for sheet in sheets for column in sheet.unused)):
        what += f", without the column{'s' * (len(unused) > 1)} {quoted_names(unused)}"
    return _Joined(
        f"{name} ({counted(len(titles), 'sheet') if how else f'sheet “{titles[0]}”'})",
        Format.WORKBOOK,
        unique_names(["Key", *labels.values()]),
        replace(choices, separator=None, quotes=None),
        rows,
        lambda: len(segments),
        sheets=tuple(reasons),
        shape="; ".join(filter(None, [what, others])),
    )


def _segments(sheet: Sheet) -> Iterator[Segment]:
    for row in sheet.rows():
        if texts := sheet.texts(row):
            yield next((row.cells[at].strip() for at in sheet.keys), "") or f"row {row.number}", texts


def _joined(name: str, group: Sequence[Sheet]) -> tuple[list[Segment], str]:
    """By key, else by the text that all of them translate, else by place."""
    shared = [column for column in group[0].columns if all(column in sheet.columns for sheet in group)][:1]
    depth = _key_depth(group)
    if not depth and not shared:
        _check_lengths(name, group)
    joined: dict[tuple[object, ...], Segment] = {}
    for sheet in group:
        seen = Counter[tuple[str, ...]]()
        for row in sheet.rows():
            if not (texts := sheet.texts(row)):
                continue
            key = [row.cells[at].strip() for at in sheet.keys[:depth]]
            # A translation of an older source text stays beside the text that it translates.
            match = (*key, *(texts.get(column, "").strip() for column in shared))
            if not match:
                match = (f"row {row.number - sheet.top}",)
            elif not any(match):
                match = (f"{sheet.title} / row {row.number}",)
            seen[match] += 1
            shown = " / ".join(filter(None, key)) or match[-1]
            joined.setdefault((*match, seen[match]), (shown, {}))[1].update(texts)
            check_size(name, len(group), len(joined))
    return list(joined.values()), f"joined by {'key' if depth else 'source text' if shared else 'row'}"


def _key_depth(group: Sequence[Sheet]) -> int:
    """As few of the key columns as tell each sheet's rows apart."""
    most = min(len(sheet.keys) for sheet in group)
    for depth in range(1, most):
        keys = ([tuple(row.cells[at] for at in one.keys[:depth]) for row in one.rows()] for one in group)
        if all(len(set(own)) == len(own) for own in keys):
            return depth
    return most


def _check_lengths(name: str, group: Sequence[Sheet]) -> None:
    ends = {one.title: max(row.number for row in one.rows() if one.texts(row)) - one.top for one in group}
    short, long = min(ends, key=ends.__getitem__), max(ends, key=ends.__getitem__)
    if ends[short] != ends[long]:
        raise InputError(
            f"In {name}, sheet “{long}” has {counted(ends[long], 'row')} and “{short}” has {ends[short]:,}. "
            "No key says which translate each other: give each sheet a column called Key, or the same rows."
        )


def _same_as_source(
    labels: dict[Column, str], segments: Sequence[Segment], sheets: Sequence[Sheet]
) -> Column | None:
    """The language that some sheets name where others only say Source."""
    for column in labels if SOURCE in labels else ():
        both = [
            texts[column] == texts[SOURCE] for _, texts in segments if column in texts and SOURCE in texts
        ]
        if column == SOURCE or any({column, SOURCE} <= sheet.columns.keys() for sheet in sheets):
            continue
        if sum(both) >= _MOSTLY * len(both) and (both or column.language == ("en", "Latn", "")):
            return column
    return None
