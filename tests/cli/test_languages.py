import csv
import io

import pytest

from tests.support import MARKUP

TABLE = "Key,English,de-DE,Notes\na.b,Good day,Guten Tag,Keep it short\nc.d,Green,Grün,\ne.f,Only here,,\n"


def rows(outcome):
    assert outcome.status == 0, outcome.err
    return list(csv.DictReader(io.StringIO(outcome.out)))


def test_every_pair_of_the_declaration_is_printed(run):
    outcome = run("languages", "-t", "byt5", "-t", "CHARS")
    found = rows(outcome)
    assert outcome.out.startswith("language,name,tokenizer,tokens,premium,low,high,lost,")
    assert len(found) == 2 * 532
    assert [(row["tokenizer"], row["premium"]) for row in found if row["language"] == "eng"] == [
        ("byt5", "1.0"),
        ("CHARS", "1.0"),
    ]
    assert "one short, formal text" in outcome.err


def test_a_pair_that_cannot_be_encoded_has_no_premium_to_sort_by(run, load):
    load("t5")
    chinese = rows(run("languages", "-t", "t5", "-l", "zh"))[1]
    assert (chinese["language"], chinese["status"], chinese["premium"]) == ("cmn_hans", "cannot encode", "")
    assert float(chinese["lost"]) > 0.9


def test_flores_needs_no_vocabulary_on_disk(run, monkeypatch):
    monkeypatch.setattr("tokviz.cli.languages.load", None)
    found = rows(run("languages", "-t", "gpt-4o", "--corpus", "flores200", "--pivot", "fr", "--offline"))
    assert len(found) == 204
    assert {(row["pivot"], row["segments"]) for row in found} == {("fra_Latn", "2009")}


def test_petrovs_totals_from_a_folder(run, load, unpacked, tmp_path):
    load("cl100k")
    for path in unpacked("flores200").glob("*/*/[es][nh][gn]_*"):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        (tmp_path / path.parent.name / path.name).write_bytes(path.read_bytes())
    found = rows(run("languages", "-t", "cl100k", "--corpus", tmp_path, "--as-is", "--joined"))
    assert {row["language"]: row["tokens"] for row in found} == {"eng_Latn": "52835", "shn_Mymr": "795074"}


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "Our strings;;;\n\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", "\t").replace("English", " ENGLISH ") + "\n\n",
    ],
)
def test_a_table_however_it_is_saved(run, table):
    outcome = run("languages", "-t", "byt5", "--corpus", "-", stdin=table)
    found = [(row["name"], row["tokens"], row["premium"], row["segments"]) for row in rows(outcome)]
    assert found == [("English", "22", "1.0", "3"), ("German", "14", "1.0769", "2")]
    assert "Key and Notes" in outcome.err
    assert "With as few as 2 rows" in outcome.err
    assert "Blank, and left out: 1 in de-DE." in outcome.err


def test_untranslated_cells_count_unless_they_are_left_out(run):
    table = "en,de\nYes,Jawohl\nSave,TODO\nPrint,Print\n"
    counted = run("languages", "-t", "byt5", "--corpus", "-", stdin=table)
    assert (rows(counted)[1]["premium"], "--translated-only" in counted.err) == ("1.25", True)
    left_out = run("languages", "-t", "byt5", "--corpus", "-", "--translated-only", stdin=table)
    assert [(row["premium"], row["segments"]) for row in rows(left_out)] == [("1.0", "3"), ("2.0", "1")]
    assert "made blank" in left_out.err


def test_a_region_is_named_where_it_tells_something(run):
    table = "en-US;ja-JP;de-AT;pt_BR;pt_PT;zh-TW\n" + "a;b;c;d;e;f\n" * 30
    outcome = run("languages", "-t", "byt5", "--corpus", "-", stdin=table)
    assert [row["name"] for row in rows(outcome)] == [
        *("English", "Japanese", "German (Austria)"),
        *("Portuguese (Brazil)", "Portuguese (Portugal)", "Chinese (Taiwan)"),
    ]
    assert "as few as" not in outcome.err


def test_any_column_can_be_chosen_and_stays_text(run):
    table = f'=Source,"{MARKUP}\x1b[31m",fr,de\nab,abcd,a,b\n'
    flags = "--pivot", " =SOURCE", "-l", f"{MARKUP}\x1b[31m", "-l", "German"
    found = rows(run("languages", "-t", "byt5", "--corpus", "-", *flags, stdin=table))
    assert [(row["language"], row["premium"]) for row in found] == [
        ("'=Source", "1.0"),
        (MARKUP + "\\x1b[31m", "2.0"),
        ("de", "0.5"),
    ]


@pytest.mark.parametrize(
    ("flags", "stdin", "message"),
    [
        (["--corpus", "flores"], "", "no corpus 'flores'"),
        (["--corpus", "flores200", "--joined"], "", "give its folder"),
        (["--pivot", "Elvish"], "", "no language 'Elvish'"),
        (["--corpus", "-"], "Key,de,fr\na.b,Ja,Oui\n", "Choose a baseline"),
        (["--corpus", "-"], "en,de,fr\n,Ja,Oui\n", "en has no text"),
        (["--corpus", "-"], "en,de\nGreen,Grün\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_errors_are_one_line(run, flags, stdin, message):
    outcome = run("languages", "-t", "byt5", *flags, stdin=stdin)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_notes_are_no_language_and_the_source_is_named_as_the_baseline(run):
    table = "Key,Source,Notes (EN),de\nk1,Save it,Button,Speichern\nk2,Close,Menu,Fenster zu\n"
    outcome = run("languages", "-t", "byt5", "--corpus", "-", stdin=table)
    assert [(row["language"], row["pivot"], row["tokens"]) for row in rows(outcome)] == [
        ("Source", "Source", "12"),
        ("de", "Source", "19"),
    ]
    assert "Compared with “Source”. Not taken for languages: Key and Notes (EN)." in outcome.err
    assert "“k2” in de (2.0×) and “k1” in de (1.3×)" in outcome.err


def test_translation_files_give_their_strings_and_price_a_workload(run, tmp_path):
    (tmp_path / "en.json").write_text('{"go": "Go", "stop": "Stop", "wait": "Wait"}')
    (tmp_path / "de.json").write_text('{"go": "Los", "stop": "=Anhalten"}')
    (tmp_path / "fr.json").write_text('{"wait": "Attendez"}')
    files = sorted(tmp_path.iterdir())
    found = rows(run("languages", "-t", "byt5", "--corpus", *files, "--strings", 2))
    assert [(row["key"], row["language"], row["premium"], row["text"]) for row in found] == [
        ("stop", "de", "2.25", "'=Anhalten"),
        ("wait", "fr", "2.0", "Attendez"),
    ]
    priced = run("cost", "--offline", "-m", "openai/gpt-5", "-l", "de", "--corpus", tmp_path)
    assert {row["corpus"] for row in rows(priced)} == {tmp_path.name} and "Compared with “en”" in priced.err


def test_only_a_command_names_a_flag(run):
    outcome = run("languages", "-t", "byt5", "--corpus", "-", stdin="en,de\nGreen,Grün".encode("cp1252"))
    assert outcome.err.endswith("choose its encoding, such as Windows-1252 or UTF-16. See --encoding.\n")
