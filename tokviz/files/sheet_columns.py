"""Which of a sheet's columns hold translations, in which languages, and which hold their keys."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from tokviz.files import Row, Table
from tokviz.files.language_names import describe, describe_all, describes_text, identify, names_source
from tokviz.files.long_form import by_language, is_key, names_text, translation_column
from tokviz.files.translations import Columns, language_labels, named_languages, sample
from tokviz.languages.tags import Parts, tag_of, usual_region

_KEY_NAME = re.compile(r"(\w+ )?(key|id|name|identifier)", re.IGNORECASE)


class Column(NamedTuple):
    """What makes columns of different sheets one column, however each spells it."""

    language: Parts
    repeat: int = 0
    """A sheet may have a language twice, as "German" and "German (formal)"."""


SOURCE, TARGET = Column(("source", "", "")), Column(("target", "", ""))


@dataclass(frozen=True)
class Sheet:
    table: Table
    columns: Mapping[Column, int]
    keys: tuple[int, ...]
    """The likeliest first."""
    language: Column | None = None
    """Of a sheet that is for one language."""
    lists_languages: bool = False
    """It has a row for each language, as a list of translators has too."""
    top: int = 0
    """The number of the row above its first."""
    unused: tuple[str, ...] = ()
    """The columns that hold something, but neither keys nor translations."""

    @property
    def title(self) -> str:
        return self.table.chosen.sheet or ""

    @property
    def has_named_key(self) -> bool:
        return any(_KEY_NAME.fullmatch(self.table.columns[place]) for place in self.keys)

    def label(self, column: Column) -> str:
        """A name that tells the language without the sheet's."""
        name = self.table.columns[self.columns[column]]
        if column == SOURCE:
            return name if names_source(name) else "Source"
        if column != self.language or identify(name):
            return name
        return tag_of(*column.language) if product(self.title) else self.title

    def rows(self) -> Iterator[Row]:
        return (row for row in self.table.rows() if row.number > self.top)

    def texts(self, row: Row) -> dict[Column, str]:
        return {column: row.cells[at] for column, at in self.columns.items() if row.cells[at].strip()}

    def with_top(self, headerless: Table) -> Self:
        """The same sheet, with what was taken for its header as its first row."""
        if len(headerless.columns) != len(self.table.columns):
            return self
        return replace(self, table=headerless, top=self.top - 1)


def read_sheet(given: Table) -> Sheet | None:
    """None for a cover, a list of notes or anything else that holds no translations."""
    table = by_language(given)
    top = sample(table)
    worded = {name: cells for name, cells in top.items() if any(map(str.isalpha, "".join(cells)))}
    described = describe_all(worded)
    plain = named_languages(worded)
    named = {
        name: _general(language.parts)
        for name, language in described.items()
        if language.parts
        and (name in plain or (describes_text(name) and name.casefold() not in ("id", "no")))
    }
    found: dict[str, Column] = {}
    for name in sorted(named, key=lambda name: (len(name), name)):
        found[name] = Column(named[name], sum(one.language == named[name] for one in found.values()))
    sources = [name for name in worded if names_source(name) and name not in named]
    found |= dict.fromkeys([name for name in sources if "lang" not in name.casefold()][:1], SOURCE)
    spare = {name: cells for name, cells in worded.items() if name not in found and name not in sources}

    if table.header_in_doubt and not found and spare:  # its "names" are a key and a text, and tell nothing
        spare = dict([spare.popitem()])
    text, own = _own_column(table.chosen.sheet or "", found, spare) if table is given else (None, None)
    if text and own:
        found[text] = own
    elif len(found) == 1 and named:
        own = next(iter(found.values()))
    elif list(found.values()) == [SOURCE] and (targets := [name for name in spare if _is_target(name)]):
        found[targets[0]] = TARGET
    if len(found) < 2 and not own:
        return None
    others = [name for name, cells in top.items() if name not in found and any(map(str.strip, cells))]
    keys = sorted(filter(is_key, others), key=_key_rank)
    if not keys and others[:1] == [table.columns[0]] and not describes_text(others[0]):
        keys = others[:1]
    is_short = len(given.preview(len(table.columns))) < len(table.columns)
    return Sheet(
        table,
        {found[name]: place for place, name in enumerate(table.columns) if name in found},
        tuple(map(table.columns.index, keys)),
        own,
        table is not given and is_short and not any(map(is_key, given.columns)),
        0 if table is not given else table.chosen.header_row or 0,
        tuple(name for name in others if name not in keys),
    )


def _own_column(title: str, found: Mapping[str, Column], spare: Columns) -> tuple[str | None, Column | None]:
    """In a sheet that is named for a language, the column in it. There may be one other: the source."""
    texts = {name: cells for name, cells in spare.items() if not (is_key(name) or describes_text(name))}
    if not (texts or found) and len(spare) == 1:
        texts = {name: cells for name, cells in spare.items() if len(name.split()) > 2}
    likeliest = {name: texts[name] for name in language_labels(texts)} or texts
    called = {name: cells for name, cells in texts.items() if names_text(name)}
    text = translation_column(called or likeliest) if texts else None
    parts = describe(title, spare[text] if text else ()).parts
    own = Column(_general(parts)) if parts else SOURCE if names_source(title) else None
    if own is None:
        return None, None
    same = next((name for name, column in found.items() if column.language[0] == own.language[0]), None)
    if len(found) - bool(same) > 1:
        return None, None
    if same:
        return same, own if own.language[2] else found[same]
    # Beside a source, a column that is not named for a translation is more likely a remark.
    return (text, own) if called or not found else (None, None)


def product(title: str) -> str:
    """What a sheet's name says besides its language.

    >>> product("iOS pt-BR"), product("German (iOS)"), product("de_Web"), product("Brazilian Portuguese")
    ('iOS', 'iOS', 'Web', '')
    """
    language = identify(title)
    words = re.findall(r"(?<![^\W_])[a-z]{2}[-_][A-Z](?:[A-Z]|an[st]|atn|yrl)\b|[^\W_]+", title)
    rests = (" ".join(words[:at] + words[at + 1 :]) for at in range(len(words)))
    return " ".join(word for word, rest in zip(words, rests, strict=True) if identify(rest) == language)


def _general(parts: Parts) -> Parts:
    """`de-DE` is `de`; `de-AT` is not."""
    code, script, region = parts
    return code, script, "" if region == usual_region(code) else region


def _is_target(name: str) -> bool:
    return names_text(name) and name.casefold().startswith(("target", "translat"))


def _key_rank(name: str) -> tuple[bool, bool, str]:
    """The same order on every sheet, whatever that of its columns."""
    return "key" not in name.casefold(), "context" in name.casefold(), name.casefold()
