"""Folders and zips as the files in them, less what their `.gitignore` files leave out.

A zip is read in memory and nothing is written, so no path in one can lead anywhere.
"""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tokviz.errors import InputError, LimitError
from tokviz.files.sources import ZIP, Member, Source, Upload, all_bytes, first_bytes, path_of, suffix_of
from tokviz.limits import MAX_DEPTH, MAX_FILES, MAX_UNPACKED_BYTES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_LITTER = re.compile(r"\.git|\.hg|\.svn|__MACOSX|\.DS_Store|\._.*")
_LEAVES = re.compile(r"^([A-Za-z]:)?/|(^|/)\.\.(/|$)")
_OFFICE = re.compile(r"\[Content_Types\]\.xml|mimetype|xl/workbook\.xml|word/document\.xml")
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Skipped(NamedTuple):
    path: str
    reason: str


Tree = Mapping[str, "Source | Skipped | Callable[[], Tree]"]
"""What a folder holds, by name. A folder in it is listed only if it is called."""
Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""The `.gitignore` files above a folder, nearest first, each with the way from it to that folder."""


@dataclass
class Listing:
    given: list[Source] = field(default_factory=list)
    """The files that were named themselves."""
    found: list[Source] = field(default_factory=list)
    """Those in folders and zips."""
    skipped: list[Skipped] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The files and folders that a `.gitignore` leaves out."""

    def walk(self, name: str, tree: Tree, rules: Rules = (), depth: int = 0) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"{name[:80]} lies over the limit of {MAX_DEPTH} folders deep. Move it up.")
        if isinstance(own := tree.get(".gitignore"), Upload | Member):
            rules = (("", _patterns(own)), *rules)
        for key, entry in sorted(tree.items(), key=lambda item: item[0]):
            path, relative = _joined(name, key), f"{key}/" if callable(entry) else key
            if _LITTER.fullmatch(key):
                continue
            if _is_ignored(relative, rules):
                self.ignored.append(path)
            elif callable(entry):
                self.walk(path, entry(), tuple((way + relative, spec) for way, spec in rules), depth + 1)
            elif isinstance(entry, Skipped):
                self.skipped.append(entry)
            else:
                self.found.append(entry)
                _check_count(len(self.found))


def list_files(sources: Iterable[Source]) -> Listing:
    """An upload whose name is a path is part of an uploaded folder. A zip in a folder or zip stays shut."""
    listing, uploaded = Listing(), {}
    for source in dict.fromkeys(sources):
        if isinstance(source, Upload) and "/" in source.name:
            uploaded[source.name] = source
        elif isinstance(source, Path) and os.path.isdir(source):  # noqa: PTH112 (it raises for no name)
            name = path_of(source)
            listing.walk(name, _on_disk(source, name), _rules_above(source.resolve()))
        elif archive := _archive(source):
            listing.walk(path_of(source), _nested(dict(_members(path_of(source), archive))))
        else:
            listing.given.append(source)
    listing.walk(".", _nested(uploaded))
    return listing


def _joined(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder.rstrip('/')}/{name}"


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise LimitError(f"That is over the limit of {MAX_FILES:,} files. Choose a folder further in.")


def _patterns(source: Source) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    lines = os.fsdecode(all_bytes(source)).removeprefix("\ufeff").splitlines()
    return GitIgnoreSpec.from_lines(filter(_is_pattern, lines), backend="simple")


def _is_pattern(line: str) -> bool:
    """Git passes over a line that makes no sense, where the library would refuse the whole file."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(name: str, rules: Sequence[tuple[str, "GitIgnoreSpec"]]) -> bool:
    verdicts = (spec.check_file(way + name).include for way, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _rules_above(folder: Path) -> Rules:
    """Those of the repository around a folder. One that they ignore was named, so it is read anyway."""
    above = [folder, *folder.parents]
    top = next((place for place, one in enumerate(above) if (one / ".git").exists()), None)
    if top is None:
        return ()
    files = [(one, one / ".gitignore") for one in above[1 : top + 1]]
    files.append((above[top], above[top] / ".git" / "info" / "exclude"))
    rules = tuple(
        ("".join(f"{part}/" for part in folder.relative_to(home).parts), _patterns(file))
        for home, file in files
        if file.is_file()
    )
    return () if _is_ignored("", [rule for rule in rules if rule[0]]) else rules


def _on_disk(folder: Path, name: str) -> Tree:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: _disk_entry(entry, _joined(name, entry.name)) for entry in entries}
    except OSError as error:
        return {"": Skipped(name, f"cannot be read: {error.strerror}")}


def _disk_entry(entry: os.DirEntry[str], name: str) -> "Member | Skipped | Callable[[], Tree]":
    try:
        if entry.is_dir(follow_symlinks=False):
            return partial(_on_disk, Path(entry.path), name)
        if entry.is_file():
            return Member(name, entry.stat().st_size, partial(open, entry.path, "rb"))
    except OSError as error:
        return Skipped(name, f"cannot be read: {error.strerror}")
    return Skipped(name, "a link that leads to no file" if entry.is_symlink() else "not a regular file")


def _archive(source: Source) -> zipfile.ZipFile | None:
    """Workbooks and Word files are zips too, but of parts and not of files."""
    if first_bytes(source, 4) not in (ZIP, b"PK\x05\x06"):
        return None
    data = all_bytes(source)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        if suffix_of(source) != "zip":
            return None
        raise InputError(f"{source.name} is damaged or cut short. Pack or download it again.") from error
    return None if any(map(_OFFICE.fullmatch, archive.namelist())) else archive


def _members(name: str, archive: zipfile.ZipFile) -> Iterator[tuple[str, Member | Skipped]]:
    """The library reads no more than the size that a member states, so the stated sizes can be trusted."""
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    _check_count(len(members))
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB. Zip a part of it."
        )
    for member in members:
        inner = member.filename.replace("\\", "/")
        if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
            inner = inner.encode("cp437", "replace").decode(errors="replace")
        path = f"{name}/{inner}"
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} has a password. Zip the files again without one.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} is compressed in a way that is not read. Zip it again, with Deflate.")
        if _LEAVES.search(inner):
            yield inner.replace("/", "\\"), Skipped(path, "its path leaves the zip")
        elif member.external_attr >> 28 == 0o12:
            yield inner, Skipped(path, "a link")
        else:
            yield inner, Member(path, member.file_size, partial(archive.open, member))


def _nested(by_path: Mapping[str, Source | Skipped]) -> Tree:
    tree: dict[str, Any] = {}
    folders: dict[str, dict[str, Source | Skipped]] = {}
    for path, entry in by_path.items():
        first, _, rest = path.removeprefix("./").partition("/")
        if rest:
            folders.setdefault(first, {})[rest] = entry
        else:
            tree[first] = entry
    return tree | {name: partial(_nested, inner) for name, inner in folders.items()}
