"""Training on a user's text: what is read from files, and what is held out."""

import io
import textwrap
import zipfile

import pytest
import tokenizers

from tokviz.errors import InputError, LimitError
from tokviz.files import Upload
from tokviz.languages.corpus import declaration
from tokviz.training.corpus import MAX_BYTES, from_text, mix, quotes_held_out
from tokviz.training.recipes import Recipe
from tokviz.training.runs import Run, work
from tokviz.training.trainers import TRAINERS
from tokviz.training.user_files import read_files


@pytest.mark.parametrize("algorithm", TRAINERS)
def test_a_tokenizer_of_the_whole_text_is_not_the_one_that_is_measured(algorithm):
    recipe, corpus = Recipe(algorithm, 60, pre_tokenizer="words"), from_text("one fine line\nzyx zyx")
    whole, part = (list(work(recipe, corpus, everything))[-1] for everything in (True, False))
    spelled = [
        "".join(tokenizers.Tokenizer.from_buffer(one.file).encode("zyx").tokens) for one in (whole, part)
    ]
    assert spelled[0].replace("#", "") == "zyx" and whole.file != part.file
    assert whole.curve == part.curve and whole.curve[-1].lost > 0.5


def test_a_run_learns_from_everything_even_if_the_rest_cannot_be_measured():
    result = Run(
        Recipe(normalizer="lower", pre_tokenizer="words"), from_text("\u0301\nzyx"), whole=True
    ).wait()
    assert (tokenizers.Tokenizer.from_buffer(result.file).encode("zyx").tokens, result.curve) == (["zyx"], [])


def test_a_line_that_recurs_is_never_both_learnt_and_held_out():
    corpus = from_text("a\nb\na\nc\na\nd\ne\nf\ne")
    assert corpus == (["a\n", "b\n", "a\n", "c\n", "a\n", "d\n", "f\n"], ["e\n", "e"])


def test_the_held_out_articles_are_found_in_a_copy_and_not_in_the_other_articles():
    hindi = " ".join(declaration().segments(declaration().find("hi").code))
    assert quotes_held_out([textwrap.fill(hindi, 50)], ["hi"])
    assert not quotes_held_out(mix(["en", "hi", "zh"]).training, ["hi", "zh"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_change_nothing(encoding, end):
    data = f"one line{end}{end}and another{end}".encode(encoding)
    assert (
        read_files([Upload("a.txt", data)], encoding.removesuffix("-sig")).text == "one line\n\nand another"
    )


def test_each_kind_of_file_gives_its_text_and_a_zip_skips_what_it_cannot_read():
    files = {
        "a.html": b"<script>x()</script><p>Fish &amp; chips",
        "b.csv": b"id,text\n1,Tea\n2,Milk",
        "de.po": b'msgid "Save"\nmsgstr "Speichern"\n',
        "latin.txt": b"fine\n" * 5_000 + b"caf\xe9",
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0",
    }
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    found = read_files([Upload("all.zip", out.getvalue())])
    assert found.text == "Fish & chips\nTea\nMilk\nSpeichern"
    assert found.read[1].reading.startswith("Column “text”")
    assert [(path, why[:9]) for path, why in found.skipped] == [
        ("all.zip/latin.txt", "not UTF-8"),
        ("all.zip/logo.png", "binary"),
    ]
    with pytest.raises(InputError, match=r"logo\.png is binary"):
        read_files([Upload("logo.png", files["logo.png"])])
    with pytest.raises(InputError, match=r"no text in site.*1 file skipped"):
        read_files([Upload("site/logo.png", files["logo.png"])])


def test_the_limit_is_on_the_text_and_reading_stops_there():
    assert read_files([Upload("a.html", b"<!--" + b"x" * MAX_BYTES + b"--><p>Hi")]).text == "Hi"
    line = "é".encode() * 499 + b".\n"
    assert len(read_files([Upload("a.md", line * 2_000)]).text.encode()) == MAX_BYTES - 1
    for data in (line * 3_000 + b"\xff", b"x" * (MAX_BYTES + 1)):
        with pytest.raises(LimitError, match=r"With a\.md, the text passes"):
            read_files([Upload("a.md", data), Upload("c.md", b"\xff")])


def test_lists_and_conversations_give_their_texts_without_the_syntax():
    chats = b'{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}'
    files = [Upload("a.jsonl", chats), Upload("b.jsonl", b'{"turns": ["one", "two"]}')]
    assert read_files(files).text == "Hi\nHello\none\ntwo"
