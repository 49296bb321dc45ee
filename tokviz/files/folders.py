"""Folders and zips as the files in them, less what their `.gitignore` files leave out.

A zip is read in memory and nothing is written, so no path in one can lead anywhere.
"""

import io
import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from tokviz.errors import InputError, LimitError
from tokviz.files.gitignore import Rules, rules_above
from tokviz.files.sources import (
    ZIP,
    Member,
    Source,
    Upload,
    all_bytes,
    damaged_archive,
    first_bytes,
    path_of,
    suffix_of,
)
from tokviz.limits import MAX_DEPTH, MAX_FILES, MAX_UNPACKED_BYTES

_LITTER = re.compile(r"\.git|\.hg|\.svn|__MACOSX|\.DS_Store|\._.*")
_LEAVES = re.compile(r"^([A-Za-z]:)?/|(^|/)\.\.(/|$)")
_OFFICE_SUFFIX = re.compile(r"(doc|dot|xls|ppt)[xmb]|od[tsp]")
_OFFICE_PART = re.compile(r"\[Content_Types\]\.xml|mimetype|xl/workbook\.xml|word/document\.xml")
_EMPTY_ZIP = b"PK\x05\x06"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Skipped(NamedTuple):
    path: str
    reason: str

    @property
    def briefly(self) -> str:
        """The path and the cause, without the remedy, to stand in a sentence."""
        return f"{self.path} ({self.reason.partition('. ')[0].rstrip('.')})"


@dataclass(frozen=True)
class _OnDisk(Member):
    real: str = field(compare=False)
    """Its path with no links in it, which is the same however it was reached."""
    is_link: bool = field(compare=False)


Tree = Mapping[str, "Source | Skipped | Callable[[], Tree]"]
"""What a folder holds, by name. A folder in it is listed only if it is called."""


@dataclass
class Listing:
    given: list[Source] = field(default_factory=list)
    """The files that were named themselves."""
    found: list[Source] = field(default_factory=list)
    """Those in folders and zips."""
    skipped: list[Skipped] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The files and folders that a `.gitignore` leaves out."""

    def walk(self, name: str, tree: Tree, rules: Rules = Rules(), depth: int = 0) -> None:  # noqa: B008
        if depth > MAX_DEPTH:
            raise LimitError(f"{name[:80]} lies over the limit of {MAX_DEPTH} folders deep. Move it up.")
        if isinstance(own := tree.get(".gitignore"), Upload | Member):
            rules = rules.and_file(own)
        for key in sorted(tree):
            entry = tree[key]
            if _LITTER.fullmatch(key):
                continue
            if rules.ignores(key, is_folder=callable(entry)):
                self.ignored.append(_joined(name, key))
            elif callable(entry):
                self.walk(_joined(name, key), entry(), rules.inside(key), depth + 1)
            elif isinstance(entry, Skipped):
                self.skipped.append(entry)
            else:
                self.found.append(entry)
                _check_count(len(self.found))

    def drop_repeats(self, named: Iterable[str]) -> None:
        """Of the ways to one file, its own name is kept before a link's. `named` are real paths."""
        first: dict[str, Source | None] = dict.fromkeys(named)
        on_disk = [file for file in self.found if isinstance(file, _OnDisk)]
        for file in sorted(on_disk, key=lambda file: file.is_link):
            if first.setdefault(file.real, file) is not file and file.is_link:
                self.skipped.append(Skipped(file.name, "a link to a file that is read already"))
        self.found = [one for one in self.found if not isinstance(one, _OnDisk) or first[one.real] is one]
        self.skipped, self.ignored = list(dict.fromkeys(self.skipped)), list(dict.fromkeys(self.ignored))


def list_files(sources: Iterable[Source]) -> Listing:
    """An upload whose name is a path is part of an uploaded folder. A zip in a folder or zip stays shut."""
    listing, uploaded = Listing(), {}
    distinct: dict[str | Source, Source] = {}
    for source in sources:
        distinct.setdefault(_real(source) if isinstance(source, Path) else source, source)
    for real, source in distinct.items():
        name = path_of(source)
        if isinstance(source, Upload) and "/" in name:
            uploaded[name] = source
        elif isinstance(real, str) and os.path.isdir(real):  # noqa: PTH112 (Path's raises for a long name)
            listing.walk(name, _on_disk(real, name), rules_above(Path(real)))
        elif members := _archive(source):
            listing.walk(name, _nested(dict(members)))
        else:
            listing.given.append(source)
    listing.walk(".", _nested(uploaded))
    listing.drop_repeats(real for real in distinct if isinstance(real, str))
    return listing


def _real(path: Path) -> str:
    try:
        return os.path.realpath(path)
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}. Check the path.") from error


def _joined(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder.rstrip('/')}/{name}"


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise LimitError(f"That is over the limit of {MAX_FILES:,} files. Choose a folder further in.")


def _on_disk(real: str, name: str) -> Tree:
    try:
        with os.scandir(real) as entries:
            return {entry.name: _disk_entry(entry, _joined(name, entry.name)) for entry in entries}
    except OSError as error:
        return {"": Skipped(name, f"cannot be read: {error.strerror}")}


def _disk_entry(entry: os.DirEntry[str], name: str) -> "Member | Skipped | Callable[[], Tree]":
    """Like git, it follows no link to a folder, so there can be no loop."""
    try:
        if entry.is_dir(follow_symlinks=False):
            return partial(_on_disk, entry.path, name)
        about, is_link = entry.stat(), entry.is_symlink()
    except OSError as error:
        return Skipped(name, "a broken link" if entry.is_symlink() else f"cannot be read: {error.strerror}")
    if not stat.S_ISREG(about.st_mode):
        return Skipped(name, "a link to a folder" if stat.S_ISDIR(about.st_mode) else "not a regular file")
    real = os.path.realpath(entry.path) if is_link else entry.path
    return _OnDisk(name, about.st_size, lambda: Path(real).open("rb"), real, is_link)


def _archive(source: Source) -> Iterator[tuple[str, Member | Skipped]] | None:
    """A zip's members. Workbooks and Word files are zips too, but of parts and not of files."""
    is_named_zip = (suffix := suffix_of(source)) == "zip"
    try:
        if first_bytes(source, len(ZIP)) not in (ZIP, _EMPTY_ZIP) or _OFFICE_SUFFIX.fullmatch(suffix):
            return None
        data = all_bytes(source)
        archive = zipfile.ZipFile(io.BytesIO(data))
    except LimitError:
        if is_named_zip:
            raise
        return None  # whoever reads it is told, and may go on with the other files
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        if is_named_zip:
            raise damaged_archive(source) from error
        return None
    if not is_named_zip and any(map(_OFFICE_PART.fullmatch, archive.namelist())):
        return None
    if sum(member.compress_size for member in archive.infolist()) > len(data):  # its members overlap
        raise damaged_archive(source)
    return _members(path_of(source), archive)


def _members(name: str, archive: zipfile.ZipFile) -> Iterator[tuple[str, Member | Skipped]]:
    """No more is read than the size that a member states, so the stated sizes can be trusted."""
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    _check_count(len(members))
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{name} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB. Zip a part of it."
        )
    for member in members:
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} has a password. Zip the files again without one.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} is compressed in a way that is not read. Zip it again, with Deflate.")
        inner = member.filename.replace("\\", "/")
        if not member.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
                inner = inner.encode("cp437").decode()
        if _LEAVES.search(inner):
            yield inner.replace("/", "\\"), Skipped(f"{name}/{inner}", "its path leaves the zip")
            continue
        inner = "/".join(part for part in inner.split("/") if part not in ("", "."))
        if stat.S_ISLNK(member.external_attr >> 16):
            yield inner, Skipped(f"{name}/{inner}", "a link")
        else:
            yield inner, Member(f"{name}/{inner}", member.file_size, partial(_unpacked, archive, member))


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        stream = archive.open(member)
    except (ValueError, NotImplementedError) as error:
        raise zipfile.BadZipFile from error
    # Asked for all of a member, the library unpacks up to this much before it looks at the stated size.
    stream.MAX_N = member.file_size + 1  # type: ignore[attr-defined]
    return stream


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
