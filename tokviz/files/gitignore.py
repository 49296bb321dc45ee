"""What `.gitignore` files leave out. `wcmatch` translates each glob, and git's order of precedence is here.

As in git, a pattern is held against one entry and not against its folders: a walk never enters one that is
ignored. Libraries that match whole paths differ from git where a pattern is negated.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tokviz.errors import LimitError
from tokviz.files.sources import Source, all_bytes, path_of

if TYPE_CHECKING:
    import regex

_LINE = re.compile(rb"(?P<negated>!?)(?P<glob>(?:\\.|[^\\])+?)(?P<folder>/?) *")
_A_FOLDER, _TO_LAST_NAME = rb"(?=(?s:.*)/\Z)", rb"(?:[^/]*+/(?!\Z))*+"
_MOST_BYTES = 100_000
_MOST_SECONDS = 2


@dataclass(frozen=True)
class _IgnoreFile:
    name: str
    patterns: "regex.Pattern[bytes]"
    """Its lines as alternatives, the last first. A negated one ends in the group `kept`."""
    way: str = ""
    """From its own folder to the one that is being listed."""


@dataclass(frozen=True)
class Rules:
    r"""The `.gitignore` files that apply in a folder, nearest first.

    >>> from tokviz.files import Upload
    >>> rules = Rules().and_file(Upload(".gitignore", b"*.log\n!/keep.log\n"))
    >>> rules.ignores("a.log"), rules.ignores("keep.log"), rules.inside("src").ignores("keep.log")
    (True, False, True)
    """

    files: tuple[_IgnoreFile, ...] = ()

    def and_file(self, source: Source) -> Self:
        import regex

        if len(data := all_bytes(source)) > _MOST_BYTES:
            raise LimitError(f"{path_of(source)} is over the limit of {_MOST_BYTES // 1000} kB. Shorten it.")
        lines = reversed(data.removeprefix(b"\xef\xbb\xbf").splitlines())
        patterns = regex.compile(b"|".join(part for line in lines for part in _regexes(line)) or b"(?!)")
        return replace(self, files=(_IgnoreFile(path_of(source), patterns), *self.files))

    def inside(self, folder: str) -> Self:
        return replace(self, files=tuple(replace(file, way=f"{file.way}{folder}/") for file in self.files))

    def ignores(self, name: str, *, is_folder: bool = False) -> bool:
        for file in self.files:
            path = (file.way + name + "/" * is_folder).encode(errors="surrogateescape")
            try:
                if found := file.patterns.match(path, timeout=_MOST_SECONDS):
                    return found.lastgroup != "kept"
            except TimeoutError as error:
                raise LimitError(f"{file.name} has a pattern with too many stars. Simplify it.") from error
        return False


def _regexes(line: bytes) -> Iterator[bytes]:
    """For a path that ends in a slash if it is a folder's."""
    from wcmatch import glob

    if line.startswith(b"#") or not (parts := _LINE.fullmatch(line)) or not line.strip(b"!/ "):
        return
    pattern = parts["glob"]
    before = _A_FOLDER * bool(parts["folder"]) + _TO_LAST_NAME * (b"/" not in pattern)
    pattern += b"/*" * pattern.endswith(b"/**")  # what is inside a folder, and not the folder
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    for one in glob.translate(pattern.removeprefix(b"/"), flags=flags)[0]:
        yield before + one.removeprefix(b"^") + b"(?P<kept>)" * bool(parts["negated"])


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
