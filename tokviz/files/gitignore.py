"""What `.gitignore` files leave out. `wcmatch` translates each glob, and git's order of precedence is here.

As in git, a pattern is held against one entry and not against its folders: a walk never enters one that is
ignored. Libraries that match whole paths differ from git where a pattern is negated.

Git's index and its global ignore file are not read, so a tracked file that matches is left out.
"""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tokviz.errors import LimitError
from tokviz.files.sources import Source, all_bytes, path_of

if TYPE_CHECKING:
    import regex

_LINE = re.compile(rb"(?P<negated>!?)(?P<glob>(?:\\.|[^\\])+?)(?P<folder>/?) *")
_MOST_BYTES = 100_000
_MOST_SECONDS = 2


class _Line(NamedTuple):
    regexes: list[bytes]
    is_negated: bool
    only_folders: bool
    is_anchored: bool
    """Whether it is held against the path from its file's folder, and not against a name alone."""


class _IgnoreFile:
    def __init__(self, source: Source) -> None:
        self._name = path_of(source)
        if len(data := all_bytes(source)) > _MOST_BYTES:
            raise LimitError(f"{self._name} is over the limit of {_MOST_BYTES // 1000} kB. Shorten it.")
        self._lines = list(filter(None, map(_parsed, data.removeprefix(BOM_UTF8).splitlines())))
        self._patterns = {kind: self._joined(*kind) for kind in product((False, True), repeat=2)}

    def _joined(self, is_folder: bool, is_anchored: bool) -> "regex.Pattern[bytes]":
        """The lines as alternatives, the last first. Each ends in a group that has its number."""
        import regex

        alternatives = [
            one + b"(?P<line%d>)" % number
            for number, line in enumerate(self._lines)
            if line.is_anchored == is_anchored and (is_folder or not line.only_folders)
            for one in line.regexes
        ]
        return regex.compile(b"|".join(reversed(alternatives)) or b"(?!)")

    def verdict(self, way: str, name: str, is_folder: bool) -> bool | None:
        """Whether the last line that matches ignores it. `way` leads from this file's folder to its own."""
        numbers = []
        for is_anchored, subject in ((False, name), (True, way + name)):
            pattern = self._patterns[is_folder, is_anchored]
            try:
                found = pattern.match(subject.encode(errors="surrogateescape"), timeout=_MOST_SECONDS)
            except TimeoutError as error:
                raise LimitError(f"{self._name} has a pattern with too many stars. Simplify it.") from error
            if found and found.lastgroup:
                numbers.append(int(found.lastgroup.removeprefix("line")))
        return not self._lines[max(numbers)].is_negated if numbers else None


def _parsed(line: bytes) -> _Line | None:
    from wcmatch import glob

    if line.startswith(b"#") or not (parts := _LINE.fullmatch(line)) or not line.strip(b"!/ "):
        return None
    pattern = parts["glob"]
    pattern += b"/*" * pattern.endswith(b"/**")  # what is inside a folder, and not the folder
    regexes, _ = glob.translate(
        pattern.removeprefix(b"/"), flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    )
    return _Line(regexes, bool(parts["negated"]), bool(parts["folder"]), b"/" in pattern)


@dataclass(frozen=True)
class Rules:
    r"""The `.gitignore` files that apply in a folder, nearest first.

    >>> from tokviz.files import Upload
    >>> rules = Rules().and_file(Upload(".gitignore", b"*.log\n!/keep.log\n"))
    >>> rules.ignores("a.log"), rules.ignores("keep.log"), rules.inside("src").ignores("keep.log")
    (True, False, True)
    """

    files: tuple[tuple[_IgnoreFile, str], ...] = ()
    """Each with the way from its own folder to this one."""

    def and_file(self, source: Source) -> "Rules":
        return Rules(((_IgnoreFile(source), ""), *self.files))

    def inside(self, folder: str) -> "Rules":
        return Rules(tuple((file, f"{way}{folder}/") for file, way in self.files))

    def ignores(self, name: str, *, is_folder: bool = False) -> bool:
        for file, way in self.files:
            if (verdict := file.verdict(way, name, is_folder)) is not None:
                return verdict
        return False


def rules_above(folder: Path) -> Rules:
    """Those of the repository around a folder. One that they ignore was named, so it is read anyway."""
    folder = folder.resolve()
    top = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)
    if top is None:
        return Rules()
    rules = _with_file(Rules(), top / ".git" / "info" / "exclude")
    for part in folder.relative_to(top).parts:
        rules = _with_file(rules, top / ".gitignore")
        if rules.ignores(part, is_folder=True):
            return Rules()
        rules, top = rules.inside(part), top / part
    return rules


def _with_file(rules: Rules, path: Path) -> Rules:
    return rules.and_file(path) if path.is_file() else rules
