"""Tables that list their languages down a column, as translation tools export them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tokviz.errors import InputError
from tokviz.files import Row, Table
from tokviz.files.language_names import describes_text, identify, names_source
from tokviz.files.table import folded, quoted_names, unique_names
from tokviz.files.translations import MAX_CELLS, Columns, check_size, named_languages, sample

_LOCALE = re.compile(r"locale|lang|lng|culture")
_KEY = re.compile(r"key|identifi|context|namespace|plural|\b(id|file|field|form|slug)\b|^(string )?name$")
_TEXT = ("translation", "translated", "target", "text", "value", "content", "string", "message", "sentence")
_ABOUT = re.compile(r" (by|at|on|state|type|count)$")
_LONGEST_LOCALE = 60

Entry = tuple[int, tuple[str, ...], str, str]
"""A row's number, its key, a language and the text in that language."""


def by_language(table: Table) -> Table:
    r"""The table with a column for each language. One that has them already is returned as it is.

    >>> from tokviz.files import Upload, open_table
    >>> table = by_language(open_table(Upload("a.csv", b"key,lang,text\nok,en,Yes\nno,en,No\nok,de,Ja")))
    >>> table.columns, table.preview(1)
    (('Key', 'en', 'de'), [Row(number=2, cells=['ok', 'Yes', 'Ja'])])
    """
    top = sample(table)
    if len(named_languages(top)) > 1:
        return table
    locales = [name for name, cells in top.items() if _lists_languages(name, cells)]
    others = {name: cells for name, cells in top.items() if name not in locales}
    locale = next((name for name in locales if not names_source(name)), None)
    if locale is None or not others:
        return table
    at = table.column(locale)
    rows = list(islice((row for row in table.rows() if row.cells[at].strip()), MAX_CELLS + 1))
    check_size(table.name, 1, len(rows))
    cells = {name: [row.cells[place] for row in rows] for place, name in enumerate(table.columns)}
    languages = len(set(map(_spelling, cells[locale])))
    source = next(iter([*named_languages(others), *filter(names_source, others)]), None)
    if not source and languages == 1:
        return table
    if not source and languages == len(rows):
        return _wide(table, _across(cells, locale, others), f"a row for each language in “{locale}”")

    text = translation_column({name: own for name, own in others.items() if name != source} or others)
    spare = [name for name in others if name not in (text, source)]
    named = sorted(filter(is_key, spare), key=lambda name: "key" not in name.casefold())
    keys = _keys(cells, locale, [*named, *filter(None, [source])] or spare[:1])
    if not (keys or source):
        raise InputError(
            f"{table.name} has its languages in “{locale}”, but no key that says which rows translate each "
            "other. Give it the columns key, locale and text, or a column for each language."
        )
    source_locale = next(filter(names_source, locales), None)
    if keys and not source_locale and any(map(_is_english, set(cells[locale]))):
        source = None  # the pivot has rows of its own, and "source" may well say who translated

    def entries() -> Iterator[Entry]:
        for index, (number, _) in enumerate(rows):
            key = tuple(cells[name][index].strip() for name in keys) or (str(number),)
            if source:
                language = cells[source_locale][index].strip() if source_locale else ""
                yield number, key, language or source, cells[source][index]
            yield number, key, cells[locale][index], cells[text][index]

    matched = f", matched by {quoted_names(keys)}" if keys else ""
    return _wide(table, entries(), f"a row for each translation: “{text}” in each “{locale}”{matched}")


def _across(cells: Columns, locale: str, names: Iterable[str]) -> Iterator[Entry]:
    """Where each language has one row, each column of text is a segment."""
    for number, name in enumerate(names, start=1):
        if not (describes_text(name) or name.casefold() == "name") and any(
            map(str.isalpha, "".join(cells[name]))
        ):
            yield from ((number, (name,), *pair) for pair in zip(cells[locale], cells[name], strict=True))


def _keys(cells: Columns, locale: str, candidates: Sequence[str]) -> list[str]:
    """As few as tell a language's rows apart, of those that recur in other languages. A row's ID does not."""
    languages = list(map(_spelling, cells[locale]))

    def distinct(*names: str) -> set[tuple[str, ...]]:
        return set(zip(languages, *(map(str.strip, cells[name]) for name in names), strict=True))

    keys: list[str] = []
    for name in candidates:
        values = [value for _, value in distinct(name) if value]
        if len(set(values)) < len(values) and (not keys or len(distinct(*keys, name)) > len(distinct(*keys))):
            keys.append(name)
    return keys


def _wide(table: Table, entries: Iterable[Entry], shape: str) -> Table:
    names: dict[str, str] = {}
    segments: dict[tuple[str, ...], dict[str, tuple[int, str]]] = {}
    for number, key, language, text in entries:
        name = names.setdefault(_spelling(language), language.strip())
        if not text.strip():
            continue
        earlier, other = segments.setdefault(key, {}).setdefault(name, (number, text))
        if other != text:
            raise InputError(
                f"Rows {earlier:,} and {number:,} of {table.name} give “{' / '.join(key)[:60]}” two texts in "
                f"{name[:40]}. Remove one, or give each a key of its own."
            )
    check_size(table.name, len(names), len(segments))

    def rows() -> Iterator[Row]:
        for key, found in segments.items():
            texts = (found[name][1] if name in found else "" for name in names.values())
            yield Row(min(found.values())[0], [" / ".join(key), *texts])

    columns = unique_names(["Key", *names.values()])
    shape = "; ".join(filter(None, [table.shape, shape]))
    return replace(table, columns=columns, rows=rows, header_in_doubt=False, shape=shape)


def _lists_languages(name: str, cells: Sequence[str]) -> bool:
    """One language is enough under a fitting name, since the rows may be sorted by it."""
    values = {value for cell in cells if (value := cell.strip())}
    known = [found for value in values if len(value) <= _LONGEST_LOCALE and (found := identify(value))]
    if _LOCALE.search(name.casefold()):
        return 2 * len(known) >= len(values) > 0
    return len(set(known)) > 1 and len(known) >= 0.8 * len(values)


def translation_column(columns: Columns) -> str:
    """The one that is named for it, or else the fullest."""
    names = [name for name in columns if not (is_key(name) or describes_text(name))] or list(columns)
    named = (
        name for word in _TEXT for name in names if word in _words(name) and not _ABOUT.search(_words(name))
    )
    return next(named, None) or max(names, key=lambda name: len("".join(columns[name])))


def names_text(name: str) -> bool:
    """Whether a column is called Text, Translation or the like."""
    return any(word in _words(name) for word in _TEXT) and not (is_key(name) or describes_text(name))


def is_key(name: str) -> bool:
    return bool(_KEY.search(_words(name)))


def _is_english(language: str) -> bool:
    return (identify(language) or ("",))[0] == "en"


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).casefold()


def _spelling(language: str) -> str:
    return folded(language).replace("_", "-")
