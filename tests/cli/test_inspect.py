import sys
import unicodedata

import pytest

from tests.support import MARKUP

HOSTILE = (
    f"\x1b[2J\x1b]0;x\x07\x9b1m\r\u202e\x00\x08{MARKUP}\U000e001b\U000e0073 🙂\U000e010b\U000e014b".encode()
    + b"\xff"
)


def test_the_contract(run):
    record = run("inspect", "--json", stdin="\ufeffe\u0301ﬁ\r\na\u200bb").json()
    assert record["format"] == 1
    assert record["graphemes"] == ["\ufeff", "e\u0301", "ﬁ", "\r\n", "a", "\u200b", "b"]
    assert record["forms"] == {
        form: unicodedata.normalize(form, "".join(record["graphemes"]))
        for form in ("NFC", "NFD", "NFKC", "NFKD")
    }
    assert [(found["kind"], found["start"], found["end"]) for found in record["findings"]] == [
        ("invisible", 7, 8)
    ]
    assert [note["kind"] for note in record["notes"]] == [
        "byte_order_mark",
        "not_nfc",
        "styled_letters",
        "line_end",
    ]


def test_tokenizers_add_causes_and_costs(run):
    record = run("inspect", "-t", "byt5", "--json", stdin="a\u200bb").json()
    assert record["findings"][0]["cost"] == {"byt5": {"tokens": 3, "saved": 3}}
    (result,) = record["results"]
    assert (result["count"], result["causes"]["hidden"], result["round_trip"]) == (5, 3, True)


def test_each_bad_byte_is_shown_with_its_offset(run, tmp_path):
    (file := tmp_path / "log.txt").write_bytes("é\n".encode() + b"caf\xe9 \xf0\x9f")
    out = run("inspect", file).out
    assert "bad_byte at 5 (line 2): Byte 0xE9 at offset 6" in out
    assert "0xF0 at offset 8" in out
    assert "0x9F at offset 9" in out
    assert run("inspect", "--json", file).json()["lengths"]["bytes"] == 10


@pytest.mark.parametrize("flags", [[], ["--full"], ["--json"], ["--escape", "python"], ["--escape", "json"]])
def test_nothing_printed_can_act_on_a_terminal(run, flags):
    status, out, _ = run("inspect", "-t", "llama3", "-t", "words", *flags, stdin=HOSTILE)
    assert status == 0
    assert {char for char in out if unicodedata.category(char) == "Cc" or char == "\u202e"} == {"\n"}


def test_a_cut_inside_a_character_is_drawn(run):
    assert "│F0│93│80│80" in run("inspect", "-t", "mistral-7b", stdin="a\U00013000b").out


def test_escapes_are_decoded_only_on_request(run):
    assert run("inspect", "--json", stdin=r"a\u200bb").json()["findings"] == []
    assert (
        run("inspect", "--decode", "--json", stdin=r"a\u200bb").json()["findings"][0]["kind"] == "invisible"
    )
    assert "1 finding once it is decoded:\n  mojibake at 0" in run("inspect", stdin=r"caf\u00c3\u00a9").out
    assert "once it is decoded" not in run("inspect", stdin="\u200b%20").out
    assert run("inspect", "--decode", "--decode", "--clean", stdin="%2541").out == "A"


def test_decoding_keeps_the_quotes_and_names_the_other_reading(run):
    assert run("inspect", "--decode", "--clean", stdin=r"'10\xa0EUR \xc3\xa9'").out == "'10\xa0EUR é'"
    assert "Read with paths decoded too, it is: C:↵ew" in run("inspect", stdin=r"C:\new").out
    record = run("inspect", "--json", stdin=r"'\xc3\xa9'").json()
    readings = {reading["label"]: reading["text"] for reading in record["readings"]}
    assert (readings[record["likeliest_reading"]], readings["as a Python string"]) == ("é", "Ã©")


def test_clean_prints_exactly_the_text(run, monkeypatch):
    text = "\x1b[1mcafÃ©\xa0x\r\n"
    assert run("inspect", "--clean", stdin=text).out == "café\xa0x\r\n"
    assert run("inspect", "--clean", "--fix", "all", stdin=text).out == "café x\n"
    assert run("inspect", "--clean", "--fix", "line_end", stdin=text).out == "\x1b[1mcafÃ©\xa0x\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run("inspect", "--clean", "--fix", "line_end", stdin=text).out == "\\x1b[1mcafÃ©\xa0x\n"


def test_two_files(run, tmp_path):
    (other := tmp_path / "other.txt").write_bytes(b"cop")
    out = run("inspect", "-t", "byt5", "--against", other, stdin="c\u043ep").out
    assert "at 1: U+043E CYRILLIC SMALL LETTER O → U+006F LATIN SMALL LETTER O" in out
    assert "byt5: 4 tokens and 3." in out
    assert run("inspect", "--against", other, stdin="аррӏеӏа").out.count("CYRILLIC") == 7
    assert run("inspect", "--json", "--against", other, stdin="c\u043ep").json()["against"]["look_alike"]


def test_empty_input(run):
    assert run("inspect", "-t", "llama3").out.startswith("0 graphemes")
    assert run("inspect", "-t", "llama3", "--json").json()["results"][0]["count"] == 0


@pytest.mark.parametrize(
    ("flags", "stdin", "words"),
    [
        (["--clean", "--fix", "everything"], "", "no fix for “everything”"),
        (["--fix", "bidi"], "", "Add --clean"),
        (["--against", "-"], "", "Only one"),
        (["missing.txt"], "", "Cannot read"),
        ([], "a" * 2_000_001, "limit is 2,000,000"),
    ],
    ids=range(5),
)
def test_errors_are_one_line(run, flags, stdin, words):
    status, out, err = run("inspect", *flags, stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_the_xray_of_a_long_line_shows_its_first_finding(run):
    lines = run("inspect", "-t", "byt5", stdin="a" * 100 + "\u200bb").out.splitlines()
    assert lines[-3].split()[:6] == ["100", "U+200B", "E2", "80", "8B", "│E2│80│8B"]
    assert lines[-1].startswith("… and 92 more code points")
