"""The user's translations as a parallel corpus: a table's columns, text files, or a folder of them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tokviz.errors import InputError, LimitError
from tokviz.files import SUFFIXES, Source, Table, read_lines
from tokviz.files.language_names import describe, describes_text, identify, names_source
from tokviz.files.table import SAMPLE_ROWS
from tokviz.languages.corpus import Corpus
from tokviz.languages.tags import Language, by_code, english_name, usual_region
from tokviz.text import counted, listed

MAX_LANGUAGES = 1_000
MAX_CELLS = 2_000_000

_IDENTIFIER = re.compile(r"[\d\W]+|[!-~]*(\d|\w[_./:-]\w|[a-z][A-Z])[!-~]*|[a-z]+")
_IN_CAPITALS = re.compile(r"[A-Z\d_]+")

_FLORES = re.compile(r"(?P<code>[a-z]{3}(?:_\w+)?)\.(?P<split>dev|devtest)")
_NTREX = re.compile(r"newstest2019-(?:src|ref)(?P<again>-\d)?\.(?P<code>[\w-]+)\.txt")
# Their lines hold keys and syntax, which would be counted as text and pull every premium towards 1.
_KEYED = {*SUFFIXES, "po", "xlf", "xliff", "xml", "resx", "strings", "properties", "yaml", "yml"} - {"txt"}
_DEPTHS = ("*", "*/*", "*/*/*")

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
        label for label, cells in columns.items() if describe(label, cells).parts and _is_text(label, cells)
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
    return {name: describe(name, cells) for name, cells in sample(table).items()}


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
    for number, row in enumerate(table.rows(), start=1):
        check_size(table.name, len(places), number)
        if any(row.cells[place].strip() for place in places):
            for cells, place in zip(texts.values(), places, strict=True):
                cells.append(row.cells[place])
    if len(texts) < 2:
        raise InputError(
            f"A premium needs two columns of translations, and {table.name} has {len(texts)} among "
            f"{listed(table.columns[:12])}. Give each language a column under its name or code, "
            "or choose the columns and the separator."
        )
    return _corpus(table.name, "row", texts)


def from_lines(name: str, texts: Columns, unit: str = "line") -> Corpus:
    """A corpus of texts whose lines translate each other."""
    if len(texts) < 2:
        raise InputError(f"A premium needs two languages, and {name} has {len(texts)}. Add a translation.")
    length = common_length(texts)
    check_size(name, len(texts), length)
    return _corpus(name, unit, {label: lines[:length] for label, lines in texts.items()})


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


def _corpus(name: str, unit: str, texts: Columns) -> Corpus:
    length = len(next(iter(texts.values())))
    if not length:
        raise InputError(f"{name} has no translations in it. Add a {unit} of text for each language.")
    found = [describe(label, cells) for label, cells in texts.items()]
    variants = Counter(one.parts[0] for one in found if one.parts)
    found = [_plainly(one) if one.parts and variants[one.parts[0]] == 1 else one for one in found]
    times = Counter(language.name for language in found)
    distinct = [_with_code(one) if times[one.name] > 1 else one for one in found]
    return Corpus(name, name, unit, length, by_code(distinct), texts, is_bundled=False)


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


def from_folder(folder: Path, encoding: str = "utf-8") -> Corpus:
    """A folder of text files, or a download of FLORES or NTREX as it unpacks."""
    name = folder.resolve().name
    try:
        plain = sorted(path for path in folder.iterdir() if path.is_file() and _may_be_text(path.name))
        if sum(path.suffix.lower() == ".txt" for path in plain) < 2:
            for depth in _DEPTHS:
                paths = sorted(folder.glob(depth))
                if known := [path for path in paths if _FLORES.fullmatch(path.name) or _is_ntrex(path)]:
                    return from_files(name, known, encoding)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check the path.") from error
    return from_files(name, plain, encoding)


def from_files(name: str, files: Sequence[Source], encoding: str = "utf-8") -> Corpus:
    """Files named for their languages. `caveat` names those that were taken for something else."""
    if flores := [(match, file) for file in files if (match := _FLORES.fullmatch(file.name))]:
        return _flores(name, flores, encoding)
    texts: dict[str, list[str]] = {}
    for file in files:
        if Path(file.name).suffix[1:].lower() in _KEYED:
            raise InputError(
                f"{file.name} is not plain text with a segment to a line. "
                "Give one table with a column for each language, or a .txt file for each language."
            )
        if (label := _label(file.name)) in texts:
            raise InputError(f"Two files are named {label}. Name each file for its language.")
        texts[label] = list(read_lines(file, encoding))
    if all(_NTREX.fullmatch(file.name) for file in files) and len(files) > 1:
        return from_lines(name, texts, "sentence")
    kept = language_labels({label: lines[:SAMPLE_ROWS] for label, lines in texts.items()})
    if len(kept) < 2:
        raise InputError(
            f"A premium needs a text file for each of two languages, and {name} has {len(kept)}. "
            "Name them like en.txt and de.txt, or give a table, or a FLORES or NTREX folder."
        )
    corpus = from_lines(name, {label: texts[label] for label in kept})
    others = ", ".join(label for label in texts if label not in kept)
    return replace(
        corpus, caveat=f"Left out, because their names give no language: {others}." if others else ""
    )


def _flores(name: str, files: list[tuple[re.Match[str], Source]], encoding: str) -> Corpus:
    texts: dict[str, list[str]] = {match["code"]: [] for match, _ in files}
    ends = []
    for split in sorted({match["split"] for match, _ in files}):
        given = {match["code"]: file for match, file in files if match["split"] == split}
        parts = {code: list(read_lines(given[code], encoding)) if code in given else [] for code in texts}
        length = common_length({f"{code}.{split}": lines for code, lines in parts.items()})
        for code, lines in parts.items():
            texts[code] += lines[:length]
        ends.append(max(map(len, texts.values())) - 1)
    return replace(from_lines(name, texts, "sentence"), file_ends=tuple(ends))


def _label(file_name: str) -> str:
    if match := _NTREX.fullmatch(file_name):
        return match["code"] + (f"-x{match['again']}" if match["again"] else "")
    return re.sub(r"\.txt$", "", file_name, flags=re.IGNORECASE)


def _is_ntrex(path: Path) -> bool:
    """The download has further translations in a folder of their own, with no English beside them."""
    return bool(_NTREX.fullmatch(path.name)) and (path.parent / "newstest2019-src.eng.txt").exists()


def _may_be_text(file_name: str) -> bool:
    """`de.txt`, or `corpus.de` as machine translation names its files."""
    return bool(re.fullmatch(r"[^.~].*\.(txt|(?!md|po|py|js|sh|gz|xz)[a-z]{2}([-_]\w+)?)", file_name, re.I))
