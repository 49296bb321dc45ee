import csv
import io
from itertools import accumulate

import pytest
import tokenizers

from tokviz.audit.morpheme_lists import Gold, Word, read_gold, sample
from tokviz.audit.morphemes import score, verdict
from tokviz.catalog import downloads, resolve
from tokviz.errors import InputError
from tokviz.exports import workbook
from tokviz.files import Upload

WORDS = [Word("unkindness", (2, 6)), Word("café", ()), Word("cats", (3,))]


def read(text, encoding="utf-8"):
    return read_gold(Upload("gold.txt", text.encode(encoding)), encoding.removesuffix("-sig"))


@pytest.mark.parametrize(
    "text",
    [
        "un|kind|ness\ncafé\ncat|s",
        "\ufeffun | kind | ness \r\n\r\ncafe\u0301\r\n|cat||s\r\n",
        "unkindness\tun @@kind @@ness\t110\ncafé\tcafé\t000\ncats\tcat @@s\t100\n",
        "unkindness un|kind|ness\ncafé\ncats,cat @@s",
        "#my list\nunkindness\tun|kind|ness\ncafé\tcafé\ncats\tcat|s\t\n",
    ],
)
def test_each_way_of_writing_a_list(text):
    gold = read(text)
    assert (gold.words, gold.left_out) == (WORDS, [])


def test_rows_that_do_not_join_are_left_out_and_counted():
    gold = read("word\tsegments\nsubsidy\tsubside @@y\ncats\tcat @@s\n", "utf-16")
    assert gold.description == (
        "gold.txt: 1 word; 2 rows left out, whose segments do not join to the word "
        "letter for letter, as on line 1"
    )


def test_a_title_above_two_columns_is_no_word():
    gold = read('Words\n"unkindness"\t"un|kind|ness"\ncafé\tcafé\ncats\tcat|s')
    assert (gold.words, gold.left_out) == (WORDS, [1])


def test_a_spreadsheet_is_read_as_its_rows():
    rows = [["word", "segments"], ["unkindness", "un|kind|ness"], ["café", "café"], ["cats", "cat @@s"]]
    files = {
        "gold.xlsx": workbook({"Words": rows}),
        "gold.csv": "\r\n".join(map(";".join, rows)).encode("utf-8-sig"),
    }
    assert all(read_gold(Upload(*file)).words == WORDS for file in files.items())
    assert read_gold(Upload("gold.csv", "un|kind|ness\ncafé|\ncat|s".encode())).words == WORDS


def test_a_tie_has_no_winner(load):
    scores = {name: score(load(name), sample()) for name in ("chars", "byt5", "words")}
    assert verdict(scores).startswith("chars and byt5 follow the morphemes equally well")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("un-kind-ness\ncat-s", "no word in it is divided"),
        ("unkindness\tun kind ness\n", "no word in it is divided"),
        ("cat|s\nev|ler (houses)", "line 2 holds more than a word"),
        ("ran run @@ed", "line 1 holds more than a word"),
        ('{"unkindness": "un|kind|ness"}', "line 1 holds more than a word"),
        ("A long paragraph. " * 20, "line 1 has more than 200 characters"),
    ],
)
def test_another_format_is_refused_with_the_two_that_are_read(run, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
    (tmp_path / "gold.txt").write_text(text)
    done = run("morphemes", "-t", "chars", "--gold", tmp_path / "gold.txt")
    assert done.status == 2 and "un|kind|ness" in done.err and "SIGMORPHON" in done.err and not done.out


def test_boundaries_are_pooled_and_lie_inside_the_word(load):
    gold = Gold("three", WORDS)
    found = score(load("chars"), gold)
    assert (found.precision, found.recall) == (3 / (9 + 3 + 3), 1)
    assert score(load("byt5"), gold).precision == found.precision  # the cut inside é is no boundary
    whole = score(load("words"), gold)
    assert (whole.precision, whole.recall, whole.f1, whole.tokens_per_word) == (0, 0, 0, 1)


@pytest.mark.parametrize("name", ["mistral-7b", "claude-5", "llama3"])
def test_a_common_word_is_one_token_as_in_running_text(load, name):
    assert score(load(name), Gold("one", [Word("words", (4,))])).tokens_per_word == 1


def test_the_best_and_worst_words(load):
    found = score(load("llama3"), sample())
    best, worst = found.best(3), found.worst(3)
    assert all(one.boundaries == one.word.boundaries for one in best) and len(best) == len(worst) == 3
    assert worst[0].wrong - worst[0].right == max(one.wrong - one.right for one in found.attempts)


def test_the_czech_figures_equal_those_from_the_librarys_offsets(run, load, reference_data):
    path = reference_data / "sigmorphon2022" / "ces.word.test.gold.tsv"
    backend = tokenizers.Tokenizer.from_file(str(downloads.on_disk(resolve(load("xlm-r").name))))
    right = found = wanted = tokens = 0
    for word, segments in csv.reader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        pieces = backend.encode(f"a {word}", add_special_tokens=False).tokens[1:]
        ours = set(accumulate(len(piece.lstrip("▁")) for piece in pieces)) - {0, len(word)}
        gold = set(accumulate(map(len, segments.split(" @@")))) - {len(word)}
        right, found, wanted = right + len(ours & gold), found + len(ours), wanted + len(gold)
        tokens += len(pieces)
    (row,) = csv.DictReader(io.StringIO(run("morphemes", "-t", "xlm-r", "--gold", path).out))
    assert list(row)[:5] == ["tokenizer", "words", "precision", "recall", "f1"]
    precision, recall = right / found, right / wanted
    expected = [4000, precision, recall, 2 / (1 / precision + 1 / recall), tokens / 4000]
    assert list(map(float, list(row.values())[1:6])) == pytest.approx(expected, abs=1e-6)
