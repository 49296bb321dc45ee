"""Columns of text as a parallel corpus: which are languages, and which language each is."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from tokviz.errors import InputError, LimitError
from tokviz.files.language_names import describe, describe_all, describes_text, identify, names_source
from tokviz.files.table import SAMPLE_ROWS, Table
from tokviz.languages.corpus import Corpus
from tokviz.languages.tags import Language, by_code, english_name, usual_region
from tokviz.text import counted, listed

MAX_LANGUAGES = 1_000
MAX_CELLS = 2_000_000

_IDENTIFIER = re.compile(r"[\d\W]+|[!-~]*(\d|\w[_./:-]\w|[a-z][A-Z])[!-~]*|[a-z]+")
_KEY = re.compile(r"(?i:key|identifier|(?<![a-z])id\b|^name$|^slug$)|[a-z]Id\b")
_IN_CAPITALS = re.compile(r"[A-Z\d_]+")

Columns = Mapping[str, Sequence[str]]


def language_labels(columns: Columns) -> list[str]:
    """The columns or files that hold translations: those that name a language, else all that may be text.

    >>> language_labels({"id": ["home.title"], "en": ["Home"], "pt_BR": ["Início"], "Notes": ["Keep short"]})
    ['en', 'pt_BR']
    """
    named = named_languages(columns)
    if len(named) > 1:
        has_english = any(describe(label, columns[label]).tag.split("-")[0] == "en" for label in named)
        return [label for label in columns if label in named or (names_source(label) and not has_english)]
    return [
        label
        for label, cells in columns.items()
        if label in named or not (describes_text(label) or _identifiers(cells))
    ]


def named_languages(columns: Columns) -> list[str]:
    return [
        label for label, one in describe_all(columns).items() if one.parts and _is_text(label, columns[label])
    ]


def _is_text(label: str, cells: Sequence[str]) -> bool:
    """`id` may be Indonesian and `no` Norwegian, but not over identifiers; nor is `DE chars` over numbers."""
    if label.strip().casefold() in ("id", "no"):
        return not _identifiers(cells)
    return label.strip().isalpha() or not "".join(map(str.strip, cells)).isdecimal()


def _identifiers(cells: Sequence[str]) -> bool:
    filled = [text for cell in cells if (text := cell.strip()[:200])]
    alike = sum(bool(_IDENTIFIER.fullmatch(text) or _IN_CAPITALS.fullmatch(text)) for text in filled)
    return alike >= 0.8 * len(filled)


def sample(table: Table) -> Columns:
    rows = table.preview(SAMPLE_ROWS)
    return {name: [row.cells[i] for row in rows] for i, name in enumerate(table.columns)}


def language_columns(table: Table) -> list[str]:
    return language_labels(sample(table))


def column_languages(table: Table) -> dict[str, Language]:
    """What each column would be taken for, if it were chosen."""
    return describe_all(sample(table))


def column_for(table: Table, name: str) -> str:
    """The column of this name, else one in the language that it names: `German` for `de`."""
    try:
        return table.columns[table.column(name)]
    except InputError:
        named = [(column, one.parts) for column, one in column_languages(table).items() if one.parts]
        wanted = identify(name) or ()
        for exactness in (3, 2):
            if same := [column for column, parts in named if parts[:exactness] == wanted[:exactness]]:
                return same[0]
        raise


def from_table(table: Table, columns: Collection[str]) -> Corpus:
    """A corpus of some of a table's columns, named in any case."""
    places = sorted({table.column(name) for name in columns})
    texts: dict[str, list[str]] = {table.columns[place]: [] for place in places}
    others = (place for place, name in enumerate(table.columns) if name not in texts and _KEY.search(name))
    key_at, keys = next(others, None), []
    for number, row in enumerate(table.rows(), start=1):
        check_size(table.name, len(places), number)
        if any(row.cells[place].strip() for place in places):
            keys.append((key_at is not None and row.cells[key_at].strip()) or f"row {row.number}")
            for cells, place in zip(texts.values(), places, strict=True):
                cells.append(row.cells[place])
    if len(texts) < 2:
        raise InputError(
            f"A premium needs two columns of translations, and {table.name} has {len(texts)} among "
            f"{listed(table.columns[:12])}. Give each language a column under its name or code, "
            "or choose the columns and the separator."
        )
    return replace(corpus_of(table.name, "row", texts), keys=keys)


def from_lines(name: str, texts: Columns, unit: str = "line") -> Corpus:
    """A corpus of texts whose lines translate each other."""
    if len(texts) < 2:
        raise InputError(f"A premium needs two languages, and {name} has {len(texts)}. Add a translation.")
    length = common_length(texts)
    check_size(name, len(texts), length)
    return corpus_of(name, unit, {label: lines[:length] for label, lines in texts.items()})


def common_length(texts: Columns) -> int:
    """How many lines the texts have, if they agree. Blank lines at the end count for nothing."""
    filled = {label: _filled_length(lines) for label, lines in texts.items()}
    longest = max(filled, key=filled.__getitem__)
    if short := [label for label, lines in texts.items() if len(lines) < filled[longest]]:
        raise InputError(
            f"{longest} has {counted(filled[longest], 'line')} and {short[0]} has {filled[short[0]]:,}. "
            "Each line must translate the same line of the others: leave one blank where it is missing."
        )
    return filled[longest]


def check_size(name: str, languages: int, segments: int) -> None:
    if languages > MAX_LANGUAGES or languages * segments > MAX_CELLS:
        raise LimitError(
            f"{name} is over the limit of {MAX_LANGUAGES:,} languages and {MAX_CELLS:,} translations in all. "
            "Use a sample: a few thousand segments give a narrow interval."
        )


def corpus_of(name: str, unit: str, texts: Columns, languages: Sequence[Language] = ()) -> Corpus:
    """Without `languages`, the columns' names say which they are."""
    length = len(next(iter(texts.values())))
    if not length:
        raise InputError(f"{name} has no translations in it. Add a {unit} of text for each language.")
    found = languages or list(describe_all(texts).values())
    variants = Counter(one.parts[0] for one in found if one.parts)
    found = [_plainly(one) if one.parts and variants[one.parts[0]] == 1 else one for one in found]
    times = Counter(language.name for language in found)
    distinct = [_with_code(one) if times[one.name] > 1 else one for one in found]
    source = next(filter(names_source, texts), "")
    return Corpus(name, name, unit, length, by_code(distinct), texts, is_bundled=False, source=source)


def _plainly(language: Language) -> Language:
    """`German` for `de-DE`, whose region goes without saying; `de-AT` keeps its own."""
    code, script, region = language.parts or ("", "", "")
    plain = english_name(code, script, "") if region and region == usual_region(code) else ""
    return replace(language, name=plain or language.name)


def _with_code(language: Language) -> Language:
    name, code = language.name, language.code
    return replace(language, name=code if name.casefold() in code.casefold() else f"{name} ({code})")


def _filled_length(lines: Sequence[str]) -> int:
    return next((end for end in range(len(lines), 0, -1) if lines[end - 1].strip()), 0)
