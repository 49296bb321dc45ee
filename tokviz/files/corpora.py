"""Any files as a parallel corpus: a table, a project's translation files, text files, FLORES or NTREX."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tokviz.errors import InputError
from tokviz.files.language_names import identify
from tokviz.files.localization import formats
from tokviz.files.localization.pairing import pair_files
from tokviz.files.reading import SUFFIXES as TABLE_SUFFIXES
from tokviz.files.reading import File, Files, Kind, open_files
from tokviz.files.sheets import whole_workbook
from tokviz.files.sources import Source, read_lines, suffix_of
from tokviz.files.table import SAMPLE_ROWS, Choices
from tokviz.files.translations import common_length, from_lines, from_table, language_columns, language_labels
from tokviz.languages.corpus import Corpus
from tokviz.text import counted, listed

_FLORES = re.compile(r"(?P<code>[a-z]{3}(?:_\w+)?)\.(?P<split>dev|devtest)")
_NTREX = re.compile(r"newstest2019-(?:src|ref)(?P<again>-\d)?\.(?P<code>[\w-]+)\.txt")
_NTREX_SOURCE = "newstest2019-src.eng.txt"
_TABLES = set(TABLE_SUFFIXES) - {"txt", "json"}
_NOT_READ = {"resx", "ftl", "ts", "js", "php", "ini", "toml", "mo", "stringsdict"}
# Their lines hold keys and syntax, which would be counted as text and pull every premium towards 1.
_KEYED = {*_TABLES, *formats.SUFFIXES, *_NOT_READ}
SUFFIXES = (*TABLE_SUFFIXES, *formats.SUFFIXES, "dev", "devtest", "gitignore")
"""Of the files in a folder that can matter here."""


def read_corpus(given: Files) -> Corpus:
    """The translations in what was given. Its `caveat` says what was left out.

    >>> from tokviz.files import Upload
    >>> corpus = read_corpus(open_files([Upload("en.json", b'{"ok": "Yes"}'), Upload("de.yml", b"ok: Ja")]))
    >>> corpus.keys, corpus.texts
    (['ok'], {'en': ['Yes'], 'de': ['Ja']})
    """
    if file := only_table(given):
        table = whole_workbook(file.source, file.choices)
        return from_table(table, language_columns(table))
    if benchmark := _benchmark(given):
        return benchmark
    texts = _text_files(given.files)
    if sum(bool(identify(_label(_name(file)))) for file in texts) < 2:
        if corpus := pair_files(given.name, given.files):
            return corpus
        if len(texts) < 2 or any(suffix_of(file.source) in formats.SUFFIXES for file in given.files):
            raise _no_translations(given)
    return _from_text_files(given.name, texts)


def only_table(given: Files) -> File | None:
    """The one table that was given, on its own or as all that a folder has of translations."""
    files = given.files
    if len(files) > 1 and all(file.in_folder for file in files):
        files = [file for file in files if suffix_of(file.source) in {*TABLE_SUFFIXES, *formats.SUFFIXES}]
        files = files * all(suffix_of(file.source) in _TABLES for file in files)
    if len(files) != 1 or suffix_of(files[0].source) in _KEYED - set(TABLE_SUFFIXES):
        return None
    return files[0] if files[0].kind in (Kind.TABLE, Kind.TEXT) else None


def from_folder(folder: Path, encoding: str = "utf-8") -> Corpus:
    return read_corpus(open_files([folder], Choices(encoding)))


def from_files(name: str, files: Sequence[Source], encoding: str = "utf-8") -> Corpus:
    return read_corpus(open_files(files, Choices(encoding))._replace(name=name))


def _no_translations(given: Files) -> InputError:
    names = [_name(file) for file in given.files]
    has = listed(names, 3) if len(names) < 5 else counted(len(names), "file")
    advice = "Name them like en.json and de.json, or give the folder or zip whose paths name the languages."
    if not names:
        has, advice = "an empty folder", "Choose another."
    elif (suffixes := {suffix_of(file.source) for file in given.files}) <= _NOT_READ:
        kinds = listed([f".{suffix}" for suffix in sorted(suffixes)])
        advice = f"Translations in {kinds} files are not read. Export them as XLIFF, PO or JSON."
    elif len(names) == 1:
        advice = "Add the file of another language, or give the folder or a zip of them all."
    elif sum(suffix_of(file.source) in _TABLES for file in given.files) > len(names) / 2:
        advice = "Give one table with a column for each language, or one workbook with a sheet for each."
    return InputError(
        f"A premium needs the same texts in two languages, and none were found in {has}. {advice}"
    )


def _name(file: File) -> str:
    return file.path.rpartition("/")[2]


def _text_files(files: Sequence[File]) -> list[File]:
    """Those that were named, and those of a folder that lie nearest its top."""
    plain = [file for file in files if suffix_of(file.source) not in _KEYED]
    found = [file for file in plain if file.in_folder and _may_be_text(_name(file))]
    top = min((file.path.count("/") for file in found), default=0)
    return [file for file in plain if not file.in_folder] + [
        file for file in found if file.path.count("/") == top
    ]


def _from_text_files(name: str, files: Sequence[File]) -> Corpus:
    """Files named for their languages, with a segment to a line."""
    texts: dict[str, list[str]] = {}
    for file in files:
        if (label := _label(_name(file))) in texts:
            raise InputError(f"Two files are named {label}. Name each file for its language.")
        texts[label] = _lines(file)
    kept = language_labels({label: lines[:SAMPLE_ROWS] for label, lines in texts.items()})
    if len(kept) < 2:
        raise InputError(
            f"A premium needs a text file for each of two languages, and {name} has {len(kept)}. "
            "Name them like en.txt and de.txt, or give a table or a project's translation files."
        )
    corpus = from_lines(name, {label: texts[label] for label in kept})
    others = ", ".join(label for label in texts if label not in kept)
    return replace(
        corpus, caveat=f"Left out, because their names give no language: {others}." if others else ""
    )


def _lines(file: File) -> list[str]:
    if file.kind is Kind.DOCUMENT:
        raise InputError(
            f"{file.path} is a document, whose lines need not match its translation's. "
            "Paste a few paragraphs of each, or give a table with a column for each language."
        )
    return list(read_lines(file.source, file.choices.encoding))


def _benchmark(given: Files) -> Corpus | None:
    """A download of FLORES or NTREX as it unpacks, or some of its files."""
    if flores := [(match, file) for file in given.files if (match := _FLORES.fullmatch(_name(file)))]:
        return _flores(given.name, flores)
    # NTREX has further translations in a folder of their own, with no English beside them.
    homes = [file.path.removesuffix(_NTREX_SOURCE) for file in given.files if _name(file) == _NTREX_SOURCE]
    ntrex = [file for file in given.files if _NTREX.fullmatch(_name(file))]
    ntrex = [file for file in ntrex if not file.in_folder or file.path.removesuffix(_name(file)) in homes[:1]]
    texts = {_label(_name(file)): _lines(file) for file in ntrex}
    return from_lines(given.name, texts, "sentence") if len(texts) > 1 else None


def _flores(name: str, files: list[tuple[re.Match[str], File]]) -> Corpus:
    texts: dict[str, list[str]] = {match["code"]: [] for match, _ in files}
    ends = []
    for split in sorted({match["split"] for match, _ in files}):
        given = {match["code"]: file for match, file in files if match["split"] == split}
        parts = {code: _lines(given[code]) if code in given else [] for code in texts}
        length = common_length({f"{code}.{split}": lines for code, lines in parts.items()})
        for code, lines in parts.items():
            texts[code] += lines[:length]
        ends.append(max(map(len, texts.values())) - 1)
    return replace(from_lines(name, texts, "sentence"), file_ends=tuple(ends))


def _label(file_name: str) -> str:
    if match := _NTREX.fullmatch(file_name):
        return match["code"] + (f"-x{match['again']}" if match["again"] else "")
    return re.sub(r"\.txt$", "", file_name, flags=re.IGNORECASE)


def _may_be_text(file_name: str) -> bool:
    """`de.txt`, or `corpus.de` as machine translation names its files."""
    return bool(re.fullmatch(r"[^.~].*\.(txt|(?!md|po|py|js|sh|gz|xz)[a-z]{2}([-_]\w+)?)", file_name, re.I))
