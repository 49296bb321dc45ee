import gzip
import io
import os
import random
import shutil
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from tests.files.documents import zipped
from tokviz.errors import InputError, LimitError
from tokviz.files import Upload, open_files
from tokviz.limits import MAX_DEPTH

FILES = [
    *("a.py", "b.log", "keep.log", "s p.txt", "#x", "!y", "é.md", "[a].txt", "docs/a.md", "docs/api/b.md"),
    *("build/x.py", "build/keep.py", "build/sub/y.log"),
    *("src/a.py", "src/b.log", "src/build/z.py", "src/deep/build", "src/deep/c.py"),
]
PATTERNS = [
    *("*", "**", "*/", "**/", "/*", "/*/", "/**", "/", "", "# a.py", "*.log", "*.py", "**/*.py", "*/*.py"),
    *("build", "build/", "/build", "/build/", "build/*", "build/**", "build/**/", "build/*/", "**/build"),
    *("**/build/**", "build/keep.py", "keep.log", "keep.py", "sub", "src", "src/", "src/*", "src/**/c.py"),
    *("/a.py", "./a.py", "deep", "deep/", "/deep", "docs/**/*.md", "docs/*", "api/", "*.PY", "a**y"),
    *("[ab].*", "[!a].py", "[[:alpha:]].py", "?.md", r"\#x", r"\!y", r"\[a].txt", "[a"),
    *("s p.txt ", " a.py", "a.py\\"),
]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def paths(*sources, start=""):
    return sorted(file.path.removeprefix(start) for file in open_files(sources).files)


def texts(*sources):
    return {file.path: file.document().text for file in open_files(sources).files}


@pytest.fixture
def untracked(tmp_path):
    """What git lists in a folder of a new repository, with no settings of the user's."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    settings = ["-c", f"core.excludesFile={os.devnull}", "-c", "core.ignoreCase=false"]
    command = ["git", *settings, "ls-files", "-oz", "--exclude-standard"]
    return lambda folder: sorted(subprocess.check_output(command, cwd=folder).decode().split("\0")[:-1])


def test_gitignore_leaves_out_what_git_does(tmp_path, untracked):
    chance = random.Random(0)

    def rules(most):
        lines = [
            chance.choice(["", "", "!"]) + one for one in chance.sample(PATTERNS, chance.randint(0, most))
        ]
        return chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n"]).join(lines)

    write(tmp_path, files := dict.fromkeys(FILES, ""))
    for _ in range(120):
        write(tmp_path, ignores := {".gitignore": rules(5), "src/.gitignore": rules(2)})
        expected, members = untracked(tmp_path), files | ignores
        assert paths(tmp_path, start=f"{tmp_path.as_posix()}/") == expected, ignores
        assert paths(Upload("a.zip", zipped(members)), start="a.zip/") == expected, ignores
        uploads = [Upload(f"top/{name}", text.encode()) for name, text in members.items()]
        assert paths(*uploads, start="top/") == expected, ignores


def test_the_repository_around_a_folder_has_its_say(tmp_path, untracked, monkeypatch):
    write(tmp_path, dict.fromkeys([*FILES, "src/deep/d.tmp", "src/deep/e.log", "src/deep/f.log"], ""))
    ignores = {".gitignore": "*.log\n/src/deep/c.py\n/build", "src/.gitignore": "!deep/e.log"}
    write(tmp_path, ignores | {".git/info/exclude": "*.tmp"})
    monkeypatch.chdir(tmp_path / "src" / "deep")
    assert paths(Path()) == untracked(".") == ["build", "e.log"]
    assert open_files([Path()]).ignored == ["c.py", "d.tmp", "f.log"]
    # What is ignored, but was named, is read.
    assert len(paths(tmp_path / "build", tmp_path / "b.log")) == 4


def test_a_gitignore_cannot_hold_the_reader(monkeypatch):
    starry = Upload("a.zip", zipped({".gitignore": "*[ab]" * 30 + "[c]", "ab" * 100: ""}))
    assert len(paths(starry)) == 2
    with pytest.raises(LimitError, match="100 kB"):
        paths(Upload("a.zip", zipped({".gitignore": "a\n" * 60_000})))
    monkeypatch.setattr("tokviz.files.gitignore._MOST_SECONDS", 0)
    with pytest.raises(LimitError, match="too many stars"):
        paths(starry)


@pytest.mark.skipif(os.name == "nt", reason="links need rights on Windows")
def test_links_lead_to_no_loop_and_no_repeat(tmp_path):
    write(tmp_path, {"top/real.txt": "real", "outside.txt": "outside"})
    top = tmp_path / "top"
    links = {"again": "real.txt", "blob": "../outside.txt", "broken": "nowhere", "self": "self", "up": ".."}
    for name, target in links.items():
        (top / name).symlink_to(target)
    os.mkfifo(top / "pipe")
    assert texts(top) == {f"{top}/blob": "outside", f"{top}/real.txt": "real"}
    assert {path.removeprefix(f"{top}/"): reason for path, reason in open_files([top]).skipped} == {
        "again": "a link to a file that is read already",
        "broken": "a broken link",
        "pipe": "not a regular file",
        "self": "a broken link",
        "up": "a link to a folder",
    }
    assert sorted(texts(top, top / "up" / "top", top / "real.txt", top / "again").values()) == [
        "outside",
        "real",
    ]


def with_names(members):
    """A zip whose names are these bytes, with no flag to say what they are."""
    stand_ins = {name: chr(ord("A") + index) * len(name) for index, name in enumerate(members)}
    data = zipped({stand_ins[name]: text for name, text in members.items()})
    for name, stand_in in stand_ins.items():
        data = data.replace(stand_in.encode(), name)
    return data


def test_zips_from_macos_and_windows():
    mac = {"app/日本語.txt".encode(): "a", b"__MACOSX/app/._a.txt": "\0", b"app/.DS_Store": "\0"}
    assert texts(Upload("mac.zip", with_names(mac))) == {"mac.zip/app/日本語.txt": "a"}
    windows = {f"app\\caf{letter}.txt".encode("cp437"): letter for letter in "éè"} | {b"app\\sub\\": ""}
    assert texts(Upload("w.zip", with_names(windows))) == {f"w.zip/app/caf{one}.txt": one for one in "éè"}
    assert paths(Upload("tar.zip", zipped({"./a//b.txt": "", "./": ""}))) == ["tar.zip/a/b.txt"]
    assert paths(Upload("empty.zip", zipped({}))) == []


def test_no_path_leaves_a_zip():
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    leaving = ["../a", "b/../../c", "/d", "C:\\e", "..\\f"]
    found = open_files([Upload("a.zip", zipped(dict.fromkeys([*leaving, link, "..g"], "x")))])
    assert [file.path for file in found.files] == ["a.zip/..g"]
    assert sorted(one.reason for one in found.skipped) == ["a link", *["its path leaves the zip"] * 5]


def test_a_zip_in_a_zip_stays_shut():
    with pytest.raises(InputError, match=r"a\.zip/b\.zip is a zip inside"):
        texts(Upload("a.zip", zipped({"b.zip": zipped({"c.txt": "c"})})))


def stating(data, offset, layout, value):
    """A zip with one field of each member's entry in its directory changed."""
    first, *entries = data.split(b"PK\x01\x02")
    field = struct.pack(layout, value)
    changed = (entry[: offset - 4] + field + entry[offset - 4 + len(field) :] for entry in entries)
    return b"PK\x01\x02".join([first, *changed])


def overlapping():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a", "a" * 9_000)
        archive.filelist *= 20
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (stating(zipped({"a": "a"}), 8, "<H", 1), "has a password"),
        (stating(zipped({"a": "a"}), 10, "<H", 12), "with Deflate"),
        (stating(zipped({"a": "a", "b": "b"}), 24, "<I", 600_000_000), "limit of 1 GB"),
        (zipped({"a": "a" * 99})[:-30], "damaged"),
        (overlapping(), "damaged"),
        (zipped({"a/" * (MAX_DEPTH + 1) + "b": ""}), f"{MAX_DEPTH} folders deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_zip_is_refused_before_any_member_is_read(data, message):
    with pytest.raises(InputError, match=message):
        open_files([Upload("a.zip", data)])


def test_a_member_is_not_unpacked_past_the_size_that_it_states():
    lying = Upload("a.zip", stating(zipped({"a.txt": "a" * 30_000_000}), 24, "<I", 20_000))
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        texts(lying)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000
    with pytest.raises(LimitError, match="100 MB a file"):
        texts(Upload("a.zip", stating(zipped({"a": "a"}), 24, "<I", 100_000_001)))


def test_the_number_of_files_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("tokviz.files.folders.MAX_FILES", 3)
    write(tmp_path, files := dict.fromkeys(["a", "b/c", "b/d", "e"], ""))
    uploads = [Upload(f"top/{name}", b"") for name in files]
    for sources in ([tmp_path], [Upload("a.zip", zipped(files))], uploads):
        with pytest.raises(LimitError, match="limit of 3 files"):
            open_files(sources)
    write(tmp_path, {".gitignore": "b/"})
    assert len(paths(tmp_path)) == 3


def test_a_gzip_is_read_as_what_it_holds(monkeypatch):
    joined = gzip.compress(b"one\n") + gzip.compress(b"two\n")
    assert texts(Upload("a.txt.gz", joined)) == {"a.txt.gz": "one\ntwo\n"}
    assert texts(Upload("a.zip", zipped({"a.gz": joined}))) == {"a.zip/a.gz": "one\ntwo\n"}
    for damaged in (joined[:-6], joined[:-5] + b"\xff" * 5, joined[:12] + b"\xff" * 20, joined + b"more"):
        with pytest.raises(InputError, match="damaged"):
            texts(Upload("a.txt.gz", damaged))
    monkeypatch.setattr("tokviz.files.sources.MAX_FILE_BYTES", 10**6)
    with pytest.raises(LimitError, match="unpacks to over the limit of 1 MB"):
        texts(Upload("a.txt.gz", gzip.compress(b"a" * 600_000) * 2))


def test_no_readers_library_loads_before_it_is_used():
    libraries = (
        "polib javaproperties openstep_plist lxml mammoth pypdfium2 w3lib wcmatch xlrd python_calamine"
    )
    code = "import sys, tokviz.files.corpora, tokviz.ui.compare.panes, tokviz.ui.compare.shorten"
    code += ", tokviz.cli.count; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tokviz.files.reading" in loaded
    assert not {*libraries.split(), "pyarrow.parquet"} & set(loaded)
