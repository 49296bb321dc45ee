"""The figures, against small cases worked out by hand, and against `tokenization-scorer`."""

import math
import tracemalloc

import pytest
import tokenization_scorer

from tokviz.audit import rows, sentences, tally
from tokviz.audit.dataset import Part, sample, texts_at
from tokviz.audit.figures import figures, histogram, migrate, most_fragmented, over_limit
from tokviz.audit.report import full_record
from tokviz.audit.run import audit
from tokviz.catalog.formats import from_bytes
from tokviz.errors import InputError, LimitError

# Its pieces:  the cat ##s | the dog ##s sat | [UNK] | the [UNK] (twice [UNK] for the Chinese)
VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [MASK] the cat dog sat ##s"
ROWS = [("the cats", "a"), ("The dogs sat", "A "), (" ", "a"), ("zebra", "b"), ("the 猫猫", "b")]


def part(entries):
    return Part(
        "rows", "", lambda: ((n, *entry) for n, entry in enumerate(entries, start=2)), lambda: len(entries)
    )


@pytest.fixture(scope="module")
def small(load):
    tiny = from_bytes("tiny", VOCABULARY.replace(" ", "\n").encode(), None)
    return audit([part(ROWS)], {"tiny": tiny, "chars": load("chars"), "byt5": load("byt5")})


def test_all_rows(small):
    uses = [3, 3, 2, 1, 1, 1]  # the, [UNK], ##s, cat, dog, sat
    assert figures(small, "tiny", limit=3)._asdict() == pytest.approx(
        {
            "rows": 4,
            "tokens": 3 + 4 + 1 + 3,
            "p50": 3,
            "p95": 3.85,
            "max": 4,
            "over_limit": 1,
            "tokens_per_character": 11 / (8 + 12 + 5 + 6),
            "tokens_per_word": (3 + 4 + 1) / 6,
            "words_split": 2 / 6,
            "lost": (5 + 2) / (7 + 10 + 5 + 5),
            "rows_not_decoded": 3,
            "vocabulary_used": 6 / 10,
            "renyi_efficiency": math.log2(sum((n / 11) ** 2.5 for n in uses)) / -1.5 / math.log2(10),
        }
    )
    assert small.rows.blank == 1


def test_groups_ignore_case_and_outer_spaces(small):
    assert small.rows.group_names == ["a", "b"]
    first, second = (figures(small, "tiny", 3, group) for group in (0, 1))
    assert (first.rows, first.tokens, first.p50, first.lost, first.vocabulary_used) == (2, 7, 3.5, 0, 0.5)
    assert (second.tokens, second.words_split, second.lost, second.vocabulary_used) == (4, 0, 0.7, 0.2)


def test_labels_that_differ_only_in_normal_form_are_one_group(load):
    labels = ["caf\u00e9", "CAFE\u0301", "ｃａｆé", "cafe", "\ud55c", "\u1112\u1161\u11ab"]
    done = audit([part([("a", label) for label in labels])], {"byt5": load("byt5")})
    assert done.rows.groups.tolist() == [0, 0, 0, 1, 2, 2]


def test_past_a_thousand_groups_the_largest_are_kept_and_the_rest_pooled(load):
    entries = [("a", str(n)) for n in range(1_200)] + [("abc", "last but largest")] * 5
    done = audit([part(entries)], {"byt5": load("byt5")})
    names = done.rows.group_names
    assert len(names) == 1_001
    assert figures(done, "byt5", 1, names.index("last but largest")).tokens == 15
    assert figures(done, "byt5", 1, done.rows.pool).rows == 201
    assert figures(done, "byt5", 1).tokens == 1_215
    assert "holds the other 201 rows" in sentences.left_out(done.rows)[0]
    assert audit([part(entries[:1_000])], {"byt5": load("byt5")}).rows.pool is None


def test_outliers_and_the_histogram(small):
    assert [small.rows.place(index).row for index in over_limit(small, "byt5", 8)] == [3, 6]
    assert texts_at(small.rows.parts, [1, 3]) == {1: "The dogs sat", 3: "the 猫猫"}
    assert [word[:3] for word in small.tallies["tiny"].words] == [("cats", 2, 0), ("dogs", 2, 1)]
    assert (small.tallies["tiny"].not_decoded, small.tallies["byt5"].not_decoded) == ([1, 2, 3], [])
    assert (
        sentences.not_decoded("tiny", figures(small, "tiny", 8))
        == "With tiny, 3 of 4 rows decode to another text."
    )
    bins = histogram(small)
    assert dict(filter(lambda bin: bin[1], zip(bins.labels, bins.rows["byt5"], strict=True))) == {
        "5": 1,
        "8": 1,
        "10": 1,
        "12+": 1,
    }


def test_the_most_fragmented_rows_leave_out_very_short_ones(load):
    done = audit(
        [part([("a" * 20, ""), ("🦊", ""), ("é" * 20, ""), ("aé" * 10, "")])], {"byt5": load("byt5")}
    )
    assert most_fragmented(done, "byt5") == [2, 3, 0]


def test_migration(small):
    move = migrate(small, "chars", "byt5", limit=8)
    assert move.total == (31, 35, 1, 0)
    assert move.groups == [("a", (20, 20, 0, 0)), ("b", (11, 15, 1, 0))]
    assert move.newly_over == [3]
    assert migrate(small, "byt5", "chars", limit=8).total.newly_within == 1


def test_a_tokenizer_that_loses_text_never_wins(small):
    overall = {name: figures(small, name, 8) for name in small.tallies}
    assert sentences.verdict(overall) == (
        "4 rows take 31 tokens with chars and 13% more with byt5; tiny loses 26% of the text."
    )
    assert sentences.migration(migrate(small, "chars", "tiny", 8), overall) == (
        "Moving from chars to tiny takes 65% fewer tokens, and no row newly passes 8 tokens. "
        "But tiny loses 26% of the text."
    )


@pytest.mark.parametrize("name", ["llama3", "mistral-7b"])
def test_renyi_efficiency_agrees_with_tokenization_scorer(load, name):
    tokenizer, entries = load(name), list(sample().entries())
    done = audit([sample()], {name: tokenizer})
    for group, label in [(None, None), *enumerate(done.rows.group_names)]:
        lines = [" ".join(map(str, tokenizer.ids(text))) for _, text, of in entries if label in (None, of)]
        expected = tokenization_scorer.score("\n".join(lines), "renyi", power=2.5, vocab=tokenizer.size)
        assert figures(done, name, 1, group).renyi_efficiency == pytest.approx(expected, abs=1e-12)


def test_the_size_of_a_batch_changes_nothing(load, monkeypatch):
    monkeypatch.setattr(rows, "SAMPLE_ROWS", 10)
    chosen = {"bert": load("bert")}
    whole = full_record(audit([sample()], chosen), 20, 0, [])
    monkeypatch.setattr(rows, "BATCH_CHARACTERS", 150)
    monkeypatch.setattr(tally, "_WORTH_MERGING", 50)
    reports = []
    assert (
        full_record(audit([sample()], chosen, lambda done, total: reports.append(done / total)), 20, 0, [])
        == whole
    )
    assert len(reports) > 20 and reports == sorted(reports) and reports[-1] == 1


def test_no_text_is_kept(load):
    def kept(count):
        entries = lambda: ((n, f"row {n} " * 200, "") for n in range(count))  # noqa: E731
        tracemalloc.start()
        done = audit([Part("rows", "", entries, lambda: count)], {"byt5": load("byt5")})
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert len(done.rows) == count
        return held

    kept(1)
    assert kept(2_300) - kept(300) < 2_000 * 100  # each row has about 1,700 characters


def test_rows_that_are_all_lost_or_broken(load):
    chosen = {"bert": load("bert"), "words": load("words")}
    record = full_record(audit([part([("\u200b", "\ud800")])], chosen), 1, 0, [("bert", "words")])
    assert [(found["tokens"], found["lost"]) for found in record["results"]] == [(0, 1), (1, 0)]
    assert record["migrations"][0]["change"] is None
    assert figures(audit([part([("a\ud800", "")])], {"byt5": load("byt5")}), "byt5", 1).tokens == 4


@pytest.mark.parametrize(
    ("entries", "error", "message"),
    [
        ([("", "")], InputError, "no text to audit"),
        ([("a", ""), ("a" * 2_000_001, "")], LimitError, "Row 3 of rows has 2,000,001 characters"),
    ],
)
def test_refusals(load, entries, error, message):
    with pytest.raises(error, match=message):
        audit([part(entries)], {"byt5": load("byt5")})
