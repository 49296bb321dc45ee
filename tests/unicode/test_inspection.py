"""Causes, costs, normalizers, two strings and the X-ray, with real tokenizers."""

import pytest
from hypothesis import given, settings

from tests.support import texts
from tokviz.exports import to_json
from tokviz.unicode import xray
from tokviz.unicode.causes import TokenCause, explanation
from tokviz.unicode.confusables import compare_strings
from tokviz.unicode.graphemes import boundaries
from tokviz.unicode.inspection import Inspection

SECRET = "Hello world" + "".join(chr(0xE0000 + ord(char)) for char in "secret")


@pytest.fixture
def inspect(load):
    return lambda text, *names: Inspection(text, {name: load(name) for name in names})


def causes(inspection):
    (breakdown,) = inspection.breakdowns.values()
    return {cause.name.lower(): count for cause, count in breakdown.counts.items() if count}


@pytest.mark.parametrize("name", ["llama3", "mistral-7b", "gpt2", "bert", "t5", "byt5", "words"])
@settings(max_examples=30)
@given(text=texts)
def test_causes_sum_to_the_count_and_the_xray_holds_every_token(load, name, text):
    inspection = Inspection(text, {name: load(name)})
    ids = load(name).ids(text).tolist()
    assert sum(inspection.breakdowns[name].counts.values()) == len(ids)
    cells = xray.cells(inspection.results[name], 0, len(text))
    assert [token_id for cell in cells for token_id in cell.ids] == ids
    edges = [edge for cell in cells for edge in cell[:2]]
    assert edges == sorted(edges)
    assert to_json(inspection.record()).encode()


@given(text=texts)
def test_xray_cuts_are_the_tokens_own_bytes(load, text):
    tokenizer = load("gpt2")
    cells = xray.cells(tokenizer.encode(text), 0, len(text))
    assert [text.encode()[cell.start : cell.end] for cell in cells] == list(
        map(tokenizer.token_bytes, tokenizer.ids(text))
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi, 42\n", {"words": 2, "punctuation": 1, "digits": 2, "whitespace": 2}),
        ("user_id getName", {"identifiers": 14, "whitespace": 1}),
        ("9f86d081 iPhone 21st", {"identifiers": 8, "words": 8, "digits": 2, "whitespace": 2}),
        (r"a\n%20", {"words": 1, "escapes": 5}),
        ("👨\u200d👩1\ufe0f\u20e3©", {"emoji": 6, "punctuation": 1}),
        ("a\u200db\x1b[0m", {"words": 2, "hidden": 5}),
        ("می\u200cشد", {"words": 5}),
    ],
)
def test_causes_of_single_characters(inspect, text, expected):
    assert causes(inspect(text, "chars")) == expected


def test_causes_of_real_tokens(inspect):
    assert causes(inspect("a\U00013000b", "mistral-7b")) == {"words": 2, "parts": 4}
    assert causes(inspect("한글", "bert")) == {"parts": 6}
    assert causes(inspect("of\xadfer", "bert")) == {"words": 1}
    assert causes(inspect("猫", "xlm-r")) == {"whitespace": 1, "words": 1}
    assert list(causes(inspect("Привет мир".encode().decode("cp1252"), "o200k"))) == ["mojibake"]
    hidden = inspect(SECRET, "o200k")
    assert causes(hidden) == {"words": 2, "hidden": 24}
    assert hidden.breakdowns["o200k"].costliest == [(11, 17, 24, TokenCause.HIDDEN)]


def test_the_sentence_accounts_for_every_token():
    counts = {TokenCause.WORDS: 1200, TokenCause.DIGITS: 3, TokenCause.EMOJI: 2, TokenCause.HIDDEN: 1}
    assert (
        explanation("x", counts)
        == "x needs 1,206 tokens: 2 for emoji, 1 for hidden characters and 1,203 for ordinary text."
    )
    counts = {TokenCause.WORDS: 4, TokenCause.DIGITS: 3, TokenCause.PUNCTUATION: 2, TokenCause.WHITESPACE: 1}
    assert explanation("x", counts).endswith(
        "4 for words, 3 for digits, 2 for punctuation and 1 for whitespace."
    )
    assert explanation("x", {TokenCause.WORDS: 0}) == "x needs 0 tokens."


@pytest.mark.parametrize(
    "text", [SECRET, "go to p\u0430ypal now", "in fer\u200bment we trust", "a cafÃ© here"]
)
def test_a_fix_saves_what_cleaning_the_whole_text_saves(inspect, load, text):
    inspection = inspect(text, "o200k")
    (found,) = inspection.review.findings
    fixed = text[: found.start] + found.fix + text[found.end :]
    (cost,) = inspection.costs([found], "o200k")
    assert cost.saved == len(load("o200k").ids(text)) - len(load("o200k").ids(fixed)) > 0
    assert cost.tokens == sum(
        t.start < found.end and t.end > found.start for t in inspection.results["o200k"]
    )


def test_the_grid_of_forms(inspect):
    grid = inspect("cafe\u0301", "o200k", "bert").form_counts
    assert [cell.same_ids for cell in grid["o200k"].values()] == [False, True, False, True]
    assert grid["o200k"]["NFD"].tokens == 3
    assert all(cell.same_ids for cell in grid["bert"].values())


@pytest.mark.parametrize(
    ("name", "text", "effects", "decoded"),
    [
        ("llama3", "É  ａ", {}, "É  ａ"),
        ("bert", "Café", {"folds case": 1, "strips accents": 1}, "cafe"),
        (
            "xlm-r",
            "ａ  ﬁ",
            {"folds width": 1, "drops whitespace": 1, "expands compatibility characters": 1},
            "a fi",
        ),
        ("t5", "a\u200cb", {"turns characters into spaces": 1}, "a b"),
        ("words", "a", {}, None),
    ],
)
def test_a_tokenizers_own_normalizer(inspect, name, text, effects, decoded):
    assert inspect(text, name).normalizers[name] == (effects, decoded, decoded and decoded == text)


@pytest.mark.parametrize(
    ("first", "second", "forms", "alike", "words"),
    [
        ("é", "é", ["NFC", "NFD", "NFKC", "NFKD"], False, "the same"),
        ("cafe\u0301", "café", ["NFC", "NFD", "NFKC", "NFKD"], False, "1 place"),
        ("ﬁn", "fin", ["NFKC", "NFKD"], False, "equal under NFKC and NFKD"),
        ("\u0441\u043e\u0440", "cop", [], True, "only look-alikes"),
        ("a\u200bb", "ab", [], True, "invisible"),
        ("ab ", "ab", [], False, "whitespace"),
        ("Ab", "ab", [], False, "case"),
        ("аррӏе.com", "apple.com", [], True, "only look-alikes"),
        ("CAFE\u0301", "café", [], False, "a normal form (NFC) and case set them apart"),
        ("ﬁle", "FILE", [], False, "a normal form (NFKC) and case set them apart"),
        ("p\u0430\u200by", "pay", [], True, "invisible characters and look-alike characters set"),
        ("PayPaI", "paypal", [], False, "case and look-alike characters set"),
        ("cat", "dog", [], False, "different texts"),
    ],
)
def test_two_strings(first, second, forms, alike, words):
    comparison = compare_strings(first, second)
    assert (comparison.equal_under, comparison.look_alike) == (forms, alike)
    assert words in comparison.verdict


def test_lengths_and_the_table():
    inspection = Inspection("e\u0301🦊e\udce9")
    assert inspection.lengths == (4, 5, 6, 9)
    assert [(row["code_point"], row["count"], row["first_at"]) for row in inspection.characters[:3]] == [
        ("U+0065", 2, 0),
        ("U+0301", 1, 1),
        ("U+1F98A", 1, 2),
    ]
    for query, expected in {"fox": "🦊", "u+0301": "\u0301", "e": "e", "Latin": "e"}.items():
        assert [row["character"] for row in xray.matching(inspection.characters, query)] == [expected]


def test_windows_cover_a_text_even_with_a_huge_grapheme():
    edges = boundaries("ab" + "e\u0301" * 20 + "z" + "\u0301" * 50 + "end")
    start, seen = 0, set()
    while start < edges[-1]:
        first, start = xray.window(edges, start, 9)
        assert 0 < start - first <= 9
        seen.update(range(first, start))
    assert seen == set(range(edges[-1]))


def test_escapes_are_counted_both_ways(inspect):
    inspection = inspect(r"\\u00e9%20", "byt5")
    assert [(reading.text, reading.counts["byt5"]) for reading in inspection.readings] == [
        (r"\u00e9 ", 7),
        ("é ", 3),
        (r"\u00e9%20", 9),
        (r"\\u00e9 ", 8),
    ]
    assert (inspection.findings_once_decoded, Inspection(r"a\\u200bb").findings_once_decoded) == (0, 1)
    assert "10 tokens as pasted, 7 decoded and 3 decoded twice" in inspection.escapes_sentence("byt5")
