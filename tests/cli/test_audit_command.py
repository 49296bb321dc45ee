import csv
import gzip
import io
import json
import re
import zipfile
from html.parser import HTMLParser

import pytest

from tests.support import MARKUP

TABLE = "id,Text,lang\n1,ab,en\n2,äbc,de\n3,,en\n4,abcdef,en\n"


@pytest.fixture
def file(tmp_path):
    def file(content=TABLE, name="rows.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


def test_json_keeps_the_contract(run, file, load):
    found = run(
        "audit", "-t", "chars", "-t", "ByT5", file(), "--column", " text", "--group", "LANG", "--json"
    ).json()
    assert (found["format"], found["rows"], found["blank_rows"]) == (1, 3, 1)
    result = found["results"][1]
    assert [result[key] for key in ("tokenizer", "tokens", "p50", "p95", "max")] == ["ByT5", 12, 4, 5.8, 6]
    assert result["fingerprint"] == load("byt5").fingerprint
    assert [(group["group"], group["tokens"]) for group in result["groups"]] == [("en", 8), ("de", 4)]
    assert [found["migrations"][0][key] for key in ("from", "to", "before", "after")] == [
        "chars",
        "ByT5",
        11,
        12,
    ]


def test_fail_over(run, file):
    assert run("audit", "-t", "byt5", file(), "--fail-over", 6)[::2] == (0, "")
    listed = run("audit", "-t", "byt5", file(), "--limit", 3)
    assert listed.status == 0 and "See rows.csv:5 and rows.csv:3." in listed.out
    status, out, err = run("audit", "-t", "byt5", file(), "--fail-over", 3, "--json")
    assert status == 1 and json.loads(out)["results"][0]["over_limit"] == 2
    assert (
        err == "tokviz: 2 of 3 rows pass 3 tokens with byt5; the longest takes 6. "
        "See rows.csv:5 and rows.csv:3.\n"
    )
    assert run("audit", "-t", "byt5", file(), "--fail-over", 0).status == 1


@pytest.mark.parametrize(
    ("content", "name", "flags", "expected"),
    [
        ("\ufeffone, 1\r\ntwo\r\n\r\nsix\r\n", "a.txt", [], (3, 12)),
        ("one\ntwo\n\nsix\n", "a.md", ["--each", "paragraph"], (2, 10)),
        ("one\ntwo\n\nsix\n", "a.txt", ["--each", "file"], (1, 13)),
        ("id\tnote\r\n1\tcafé\r\n".encode("utf-16"), "a.txt", ["--encoding", "utf-16"], (1, 5)),
        ('{"id": 1, "prompt": "hi"}\n', "a.jsonl", [], (1, 2)),
        ("hi, you\nho\n", "a.csv", ["--header-row", 0, "--separator", "none"], (2, 9)),
    ],
)
def test_kinds_of_input(run, file, content, name, flags, expected):
    found = run("audit", "-t", "byt5", file(content, name), *flags, "--json").json()
    assert (found["rows"], found["results"][0]["tokens"]) == expected


def test_several_files_are_groups_and_a_pipe_is_a_file(run, file):
    found = run("audit", "-t", "byt5", file("one\n", "a.txt"), "-", "--json", stdin=TABLE).json()
    groups = [(group["group"], group["tokens"]) for group in found["results"][0]["groups"]]
    assert groups == [("a.txt", 3), ("The input", 12)]


def test_files_of_one_name_stay_apart(run, file, tmp_path):
    (tmp_path / "test").mkdir()
    paths = file("one\n", "a.txt"), file("three\n", "test/a.txt")
    found = run("audit", "-t", "byt5", *paths, "--fail-over", 4, "--json")
    groups = json.loads(found.out)["results"][0]["groups"]
    assert [(group["group"], group["tokens"]) for group in groups] == [(str(paths[0]), 3), (str(paths[1]), 5)]
    assert f"See {paths[1]}:1." in found.err


def test_the_summary_gives_the_change_by_group(run, file):
    out = run("audit", "-t", "chars", "-t", "byt5", file(), "--group", "lang").out
    assert ["de", "1", "3", "4", "(+33.3%)"] in [line.split() for line in out.splitlines()]


def test_csv_comes_with_word_of_the_column_that_was_chosen(run, file):
    chat = file('{"id": 1, "messages": [{"role": "user", "content": "hi"}]}\n', "chat.jsonl")
    assert "conversations from “messages”" in run("audit", "-t", "byt5", chat, "--csv").err
    assert run("audit", "-t", "byt5", file(), "--csv", "--column", "text").err == ""


def test_formulas_and_markup_stay_text_in_every_export(run, file, tmp_path, load):
    out = io.StringIO()
    csv.writer(out).writerows([["text", "group"], [MARKUP, "=1+1"], ["</script>\x1b[31m{{ 7*7 }}", MARKUP]])
    command = "audit", "-t", "byt5", "-t", "chars", file(out.getvalue()), "--group", "group", "--limit", 5
    lines = list(csv.DictReader(io.StringIO(run(*command, "--csv", "--html", tmp_path / "r.html").out)))
    assert [line["group"] for line in lines[:3]] == ["", "'=1+1", MARKUP]
    assert lines[0]["fingerprint"] == load("byt5").fingerprint
    assert [group["group"] for group in run(*command, "--json").json()["results"][0]["groups"]] == [
        "=1+1",
        MARKUP,
    ]
    assert MARKUP in run(*command).out

    tags, words, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, attributes: tags.append(tag), words.append
    parser.feed((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "img" not in tags and tags.count("script") == 2
    assert {MARKUP, r"</script>\x1b[31m{{ 7*7 }}", load("byt5").fingerprint} <= set(words)


def test_the_report_names_models_and_marks_a_count_that_is_not_exact(run, file, tmp_path):
    run("audit", "-t", "llama3", "-t", "claude-5", file(), "--html", tmp_path / "r.html")
    body = (tmp_path / "r.html").read_text(encoding="utf-8").partition("<h2>Tokenizers")[0]
    shown = re.sub(r"(?s)<[^>]*>", " ", body)
    assert "From Llama 3 to Claude 5 (reconstructed)" in shown
    assert not re.findall("llama3|claude-5", shown)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--column", "body"], "no column “body”. Choose from “id”, “Text” and “lang”"),
        (["--fail-over", "-1"], "not a number of tokens"),
        (["--encoding", "ascii"], "is not ASCII: byte 0xC3"),
        (["--each", "line", "--column", "text"], "has no columns"),
    ],
)
def test_errors_are_one_line(run, file, flags, message):
    status, out, err = run("audit", "-t", "byt5", file(), *flags)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_the_report_never_overwrites_the_input(run, file):
    path = file()
    assert "would overwrite" in run("audit", "-t", "byt5", path, "--html", path).err
    assert path.read_text(encoding="utf-8") == TABLE


def test_a_first_row_that_is_left_out_is_reported(run, tmp_path):
    (file := tmp_path / "a.csv").write_text("Where is my order?,en\nThanks,de\n")
    doubted = run("audit", "-t", "chars", "--json", file)
    assert "Row 1 of a.csv reads like data" in doubted.err and "--header-row 0" in doubted.err
    settled = run("audit", "-t", "chars", "--header-row", 0, file)
    assert settled.err == "" and "2 rows take 24 tokens" in settled.out


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"), newline="")))


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "-"])
def test_gzip_is_read_from_a_file_or_a_pipe(run, file, name):
    data = gzip.compress((TABLE if "csv" in name else lines({"text": "äbcd"}, {"text": "abcdefg"})).encode())
    found = run("audit", "-t", "byt5", "-" if name == "-" else file(data, name), "--json", stdin=data).json()
    assert found["results"][0]["tokens"] == 12


def test_a_list_counts_as_its_strings_in_one_row(run, file, load):
    turns = ["Name a fish.", "And a bird?", "\n"]
    data = lines({"id": 1, "turns": turns}, {"id": 2, "turns": []}, {"id": 3, "turns": [["ab"], None]})
    found = run("audit", "-t", "o200k", "-t", "bert", file(data, "a.jsonl"), "--limit", 1, "--json").json()
    assert (found["rows"], found["blank_rows"]) == (2, 1)
    longest = found["results"][0]["longest_over_limit"][0]
    assert longest["tokens"] == sum(len(load("o200k").encoding.encode(turn)) for turn in turns)
    assert longest["characters"] == len("".join(turns))
    assert found["results"][1]["rows_not_decoded"] == 1  # two of its strings lose a capital


def test_text_that_looks_like_a_list_is_text(run, file):
    found = run("audit", "-t", "byt5", file("id,text\n1,['ab']\n"), "--json").json()
    assert found["results"][0]["tokens"] == 6
    assert "brackets and quotes are counted" in found["files"][0]["read_as"]


def test_a_translation_file_is_a_row_to_a_string(run, file):
    found = run("audit", "-t", "byt5", file('msgid "Save"\nmsgstr "Speichern"\n', "de.po"), "--json").json()
    assert (found["rows"], found["results"][0]["tokens"]) == (1, len("Speichern"))


def test_every_row_over_the_limit_is_found_by_its_id(run, file, tmp_path):
    records = [{"user_id": 7, "ticket_id": f"=T{n}", "text": "a" * n} for n in range(250)]
    exports = "--rows", tmp_path / "out.csv", "--html", tmp_path / "r.html"
    command = "audit", "-t", "byt5", file(lines(*records), "a.jsonl"), "--limit", 9, "--json", *exports
    over = run(*command).json()["results"][0]["longest_over_limit"]
    assert [row["id"] for row in over] == [f"=T{n}" for n in range(249, 9, -1)]
    assert "the 10 longest of 240" in (tmp_path / "r.html").read_text(encoding="utf-8")
    fields = "ticket_id", "row", "byt5 tokens", "byt5 over_limit", "format"
    assert [[row[field] for field in fields] for row in read_rows(tmp_path / "out.csv")] == [
        [f"'=T{n}", str(n + 1), str(n), str(int(n > 9)), "1"] for n in range(1, 250)
    ]
    run(*command, "--id-column", "user_id")
    assert {row["user_id"] for row in read_rows(tmp_path / "out.csv")} == {"7"}
    assert "would overwrite" in run(*command, "--rows", tmp_path / "a.jsonl").err


FOLDER = {
    "a.md": "\ufeffone\r\ntwo".encode(),
    "data.csv": b"a,b\n",
    "site/b.html": b"<p>Fish &amp; chips</p>",
    "site/logo.png": b"\x89PNG\0\0\0\0",
    "site/old.txt": "café".encode("cp1252"),
}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_is_a_file_to_a_row(run, tmp_path, zipped):
    with zipfile.ZipFile(tmp_path / "docs.zip", "w") as archive:
        for name, data in FOLDER.items():
            archive.writestr(name, data)
        archive.extractall(tmp_path / "docs")
    path = tmp_path / ("docs.zip" if zipped else "docs")
    found = run("audit", "-t", "chars", path, "--limit", 0, "--json", "--html", tmp_path / "r.html").json()
    rows = found["results"][0]["longest_over_limit"]
    assert [(row["file"].removeprefix(path.as_posix()), row["group"], row["tokens"]) for row in rows] == [
        ("/site/b.html", "site/", 12),
        ("/a.md", "(top folder)", 8),
        ("/data.csv", "(top folder)", 4),
    ]
    assert [one["reason"][:9] for one in found["skipped"]] == ["binary", "not UTF-8"]
    by_type = run("audit", "-t", "chars", path, "--group", "type").out
    assert "3 files: one row a file, grouped by type" in by_type and "Skipped 2 files" in by_type


def test_a_rare_reason_for_skipping_is_named_before_the_usual_one(run, file, tmp_path):
    for name in "abcde":
        file(FOLDER["site/logo.png"], f"{name}.png")
    file(FOLDER["site/old.txt"], "z.txt")
    file("Fish", "fish.md")
    assert "z.txt (not UTF-8" in run("audit", "-t", "chars", tmp_path).out


def test_a_folder_of_shards_is_a_dataset(run, file, tmp_path):
    file("# About\n" * 50, "README.md")
    file(lines({"text": "one"}, {"text": "two"}), "train-0.jsonl")
    file(gzip.compress(lines({"text": "three"}, {"text": "four"}).encode()), "train-1.json.gz")
    file(b"PAR1\x15 cut short", "train-2.parquet")
    found = run("audit", "-t", "byt5", tmp_path, "--json").json()
    assert (found["rows"], found["results"][0]["tokens"], len(found["skipped"])) == (4, 15, 2)
    assert run("audit", "-t", "byt5", tmp_path, "--each", "file", "--json").json()["rows"] == 3


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ((lines({"text": "one"}) * 9, "a.jsonl"), ('{"text": "two"}\n{"text": "thr', "b.jsonl")),
        ((lines({"text": "one"}) * 9, "a.jsonl"), (b"PAR1\x15 cut short", "b.parquet")),
        (("one", "a.md"), ("long " * 400_001, "b.md")),
    ],
    ids=["cut off", "damaged", "too long"],
)
def test_a_check_does_not_pass_without_some_of_the_rows(run, file, tmp_path, good, bad):
    file(*good)
    file(b"\x89PNG\0\0", ".logo.png")
    assert run("audit", "-t", "chars", tmp_path, "--fail-over", 9).status == 0
    file(*bad)
    status, _, err = run("audit", "-t", "chars", tmp_path, "--fail-over", 9)
    assert status == 2 and bad[1] in err
    assert run("audit", "-t", "chars", tmp_path, "--limit", 9).status == 0


def test_text_in_other_columns_is_named_and_can_be_counted(run, file):
    record = {"instruction": "Name a fish.", "input": "", "output": "A pike is a fish.", "level": "easy"}
    path = file(lines(record, record | {"input": "Be brief."}), "alpaca.jsonl")
    assert "“instruction” and “input” is not counted unless you choose “instruction + input + output”" in (
        run("audit", "-t", "chars", path).out
    )
    found = run("audit", "-t", "chars", path, "--column", "instruction+input+output", "--json").json()
    assert found["results"][0]["tokens"] == 2 * (12 + 17) + 9


def test_numbers_are_not_taken_for_the_text(run, file):
    path = file(lines({"question": "Why?", "embedding": [0.25, -1e-5] * 9}), "a.jsonl")
    assert run("audit", "-t", "chars", path, "--json").json()["results"][0]["tokens"] == 4
