import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tiktoken
from genai_prices.data import providers

from tests.files.documents import docx, fixture, paragraph, pdf, zipped

STORED = {
    "src/big.py": "def f():\r\n    return 1\r\n" * 40,
    "notes.md": "\ufeff# Notes <|endoftext|> नमस्ते\n",
    "de.json": '{"save": "Speichern"}\n',
    "rows.csv": "a,b\n1,2\n",
    "empty.txt": "",
    ".gitignore": "build/\n*.log\n",
}
PAGE = "<script>track()</script><p>Fish &amp; chips"
EXTRACTED = {"menu.html": "Fish & chips", "terms.pdf": "Pay in time", "letter.docx": "Dear Ann"}


@pytest.fixture
def count(load):
    load("o200k")
    return lambda text: len(tiktoken.get_encoding("o200k_base").encode(text, disallowed_special=()))


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {name: text.encode() for name, text in STORED.items()} | {
        "menu.html": PAGE.encode(),
        "terms.pdf": pdf(EXTRACTED["terms.pdf"]),
        "letter.docx": docx(paragraph(EXTRACTED["letter.docx"])),
        "logo.png": b"\x89PNG\0\0",
        "latin.txt": b"caf\xe9",
        "locked.docx": fixture("locked.docx"),
        "build/out.js": b"ignored",
        "run.log": b"ignored",
    }
    monkeypatch.chdir(tmp_path)
    for name, data in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(data)
    return files


def by_path(output, name):
    return {file["path"]: file["counts"][name] for file in output["files"]}


def test_a_folder_follows_the_contract(run, project, count):
    output = run("count", "-t", "GPT-5", "-t", "chars", ".", "--json").json()
    texts = STORED | EXTRACTED
    expected = {name: count(text) for name, text in texts.items()}
    assert output["format"] == 1 and by_path(output, "GPT-5") == expected
    assert list(by_path(output, "GPT-5").values()) == sorted(expected.values(), reverse=True)
    assert output["totals"] == {"GPT-5": sum(expected.values()), "chars": sum(map(len, texts.values()))}
    assert {file["path"] for file in output["files"] if file["extracted"]} == set(EXTRACTED)
    assert output["ignored"] == ["build", "run.log"]
    reasons = {one["path"]: one["reason"] for one in output["skipped"]}
    assert list(reasons) == ["latin.txt", "locked.docx", "logo.png"] and reasons["logo.png"] == "binary"
    assert reasons["latin.txt"].startswith("not UTF-8") and "password" in reasons["locked.docx"]


def test_the_report_says_what_was_extracted_and_left_out(run, project):
    status, out, _ = run("count", "-t", "chars", ".")
    assert status == 0 and out.splitlines()[1].split() == [str(len(STORED["src/big.py"])), "src/big.py"]
    for words in ("terms.pdf  [text extracted from PDF, 1 page]", "logo.png: binary", "Ignored 2 files and"):
        assert words in out


def test_markup_and_the_extracted_text(run, project):
    assert run("count", "-t", "chars", "--markup", "--json", "menu.html").json()["totals"] == {
        "chars": len(PAGE)
    }
    assert run("count", "--extracted", "terms.pdf") == (0, "Pay in time\n", "")
    status, out, err = run("count", "--extracted", ".")
    assert status == 2 and "locked.docx is locked" in err
    assert all(f"==> {name} <==\n{text}\n" in out for name, text in EXTRACTED.items())


def test_a_file_that_is_reached_twice_counts_once(run, project, tmp_path):
    twice = ["src", "./src/big.py", tmp_path / "src", "src/../src/big.py"]
    assert len(run("count", "-t", "chars", "--json", *twice).json()["files"]) == 1


def test_zips_pipes_and_encodings(run, project):
    Path("a.zip").write_bytes(zipped({"x/a.txt": "abc", "x/.gitignore": "b*", "x/b.txt": "b"}))
    output = run("count", "-t", "chars", "--json", "a.zip", "-", "-", stdin="piped").json()
    assert by_path(output, "chars") == {"-": 5, "a.zip/x/a.txt": 3, "a.zip/x/.gitignore": 2}
    output = run("count", "-t", "chars", "--json", "--encoding", "cp1252", "latin.txt").json()
    assert output["totals"] == {"chars": 4}


def test_fail_over_is_passed_under_any_tokenizer(run, count):
    def status(limit):
        return run("count", "-t", "o200k", "-t", "chars", "-", "--fail-over", limit, stdin="Hello world")

    assert (status(11).status, status(10).status, status(0).status) == (0, 1, 1)
    assert status(10).err == "tokviz: chars: 11 tokens, 1 over 10.\n"


def test_a_long_file_is_counted_or_else_fails_the_check(run, tmp_path, count, monkeypatch):
    (tmp_path / "long.txt").write_text(text := "Some words here. " * 130_000)
    (tmp_path / "short.txt").write_text("")
    assert run("count", "-t", "o200k", "--json", tmp_path).json()["totals"] == {"o200k": count(text)}
    monkeypatch.setattr("tokviz.count.MAX_FILE_CHARACTERS", 1_000)
    status, out, err = run("count", "-t", "o200k", "--json", tmp_path, "--fail-over", 5)
    assert status == 2 and "cannot be checked" in err
    assert "limit of 1,000 characters" in json.loads(out)["skipped"][0]["reason"]


def test_windows_are_those_of_the_tokenizers_own_models(run, count):
    listed = {
        model.id: model.context_window for host in providers if host.id == "openai" for model in host.models
    }
    text = " a" * (listed["gpt-4"] + 1)
    names = ["gpt-4", "gpt-4o", "cl100k", "chars"]
    output = run("count", *(f"-t{name}" for name in names), "--json", "-", stdin=text).json()
    contexts = output["contexts"]
    assert contexts["gpt-4"] == [{"tokens": listed["gpt-4"], "model": "GPT-4 (OpenAI)", "fits": False}]
    assert contexts["gpt-4o"] == [{"tokens": listed["gpt-4o"], "model": "GPT-4o (OpenAI)", "fits": True}]
    assert {listed["gpt-4"], listed["gpt-4-turbo"]} <= {one["tokens"] for one in contexts["cl100k"]}
    assert not any("4o" in one["model"] for one in contexts["cl100k"])
    assert {one["model"] for one in contexts["chars"]} == {None}
    assert "fits, with 0 left" in run("count", "-t", "gpt-4", "-", stdin=text[2:]).out


def test_a_count_that_is_not_exact_is_marked(run):
    assert "claude-5 (reconstructed)  file" in run("count", "-t", "claude-5", "-", stdin="Hi").out
    output = run("count", "-t", "claude-5", "--json", "-", stdin="Hi").json()
    assert output["tokenizers"]["claude-5"]["basis"] == "reconstructed"


@pytest.mark.parametrize("flags", [(), ("--json",), ("--extracted",)])
def test_names_and_texts_stay_inert(run, flags):
    name = "\x1b[2J\u202e[bold]"
    members = {
        f"{name}.html": name,
        "b.html": "b",
        f"{name}.png": "\0",
        f"{name}.log": "",
        ".gitignore": "*.log",
    }
    _, out, err = run("count", "-t", "chars", "-", *flags, stdin=zipped(members))
    assert "[bold]" in out and not set(out + err) & set("\x1b\u202e")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-t", "chars", "missing.txt"], "Cannot read missing.txt"),
        (["-t", "chars", "x" * 300], "Cannot read"),
        (["-t", "chars", ""], "is empty"),
        (["-t", "chars", "locked.docx"], "password"),
        (["-t", "chars", ".", "--encoding", "nope"], "no text encoding"),
        (["-t", "chars", ".", "--fail-over", "-1"], "0 or more"),
        (["."], "with -t"),
        (["--extracted", "src"], "no PDF, Word or HTML"),
    ],
)
def test_bad_input_exits_with_2(run, project, arguments, message):
    status, _, err = run("count", *arguments)
    assert status == 2 and message in err and err.count("\n") == 1


def test_encode_extracts_documents_but_keeps_html_as_written(run, project):
    def text(*arguments, stdin=b""):
        return run("encode", "-t", "chars", "--json", *arguments, stdin=stdin).json()["text"]

    assert text("terms.pdf") == "Pay in time" and text(stdin=project["letter.docx"]) == "Dear Ann"
    assert text("menu.html") == PAGE and text(stdin="a\0b") == "a\0b"
    assert text("--no-markup", "menu.html") == text("--no-markup", stdin=PAGE) == "Fish & chips"
    assert text("--encoding", "cp1252", "latin.txt") == "café"
    assert "tokviz count" in run("encode", "-t", "chars", ".").err


@pytest.mark.parametrize(("start", "status"), [(b"\0", 0), (b"PK\x03\x04", 0), (b"text " * 2_000, 2)])
def test_a_file_over_the_limit_blocks_the_check_unless_it_is_binary(run, tmp_path, start, status):
    (tmp_path / "a.txt").write_text("Fish")
    with (tmp_path / "model.bin").open("wb") as large:
        large.write(start)
        large.truncate(101_000_000)
    assert run("count", "-t", "chars", tmp_path, "--fail-over", 4).status == status


@pytest.mark.parametrize("command", ["count", "audit"])
def test_a_check_fails_even_if_nobody_reads_its_output(tmp_path, command):
    (tmp_path / "a.txt").write_text("Fish")
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [sys.executable, "-m", "tokviz", command, "-t", "chars", tmp_path, "--fail-over", "3"]
    assert subprocess.run(arguments, stdout=writing, check=False).returncode == 1
    os.close(writing)


def test_threads_with_their_own_copies_count_alike(run, tmp_path, count, monkeypatch):
    monkeypatch.setattr("tokviz.count._BYTES_WORTH_A_COPY", 1)
    texts = [f"Größe {number} <|endoftext|> " * 12_000 for number in range(4)]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(text, encoding="utf-8")
    assert run("count", "-t", "o200k", "--json", tmp_path).json()["totals"] == {
        "o200k": sum(map(count, texts))
    }
