"""The index, search, overlap and odd entries, against the libraries' own lists and small cases."""

import gc
import random
import weakref
from collections import Counter
from contextlib import suppress

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, pre_tokenizers

from tests.support import texts
from tests.tiny_model import word_tokenizer
from tokviz.catalog.formats import from_bytes
from tokviz.errors import InputError, TokvizError
from tokviz.text import readable
from tokviz.vocabulary import search
from tokviz.vocabulary.index import Packed, by_length, by_script, entries, index, mean_length
from tokviz.vocabulary.odd import ODDITIES
from tokviz.vocabulary.one_token import Verdict, word_tokens
from tokviz.vocabulary.overlap import only_in, overlap
from tokviz.vocabulary.search import as_meant, id_ranges, visible


def built(model, pre_tokenizer):
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = pre_tokenizer
    return from_bytes("tiny", backend.to_str().encode())


def numbered(pieces):
    return {piece: i for i, piece in enumerate(pieces.split())}


def word_pieces(pieces):
    return built(models.WordPiece(numbered(pieces), unk_token="[UNK]"), pre_tokenizers.BertPreTokenizer())


def pieces(tokenizer, rows):
    return [entry.piece for entry in entries(tokenizer, rows)]


def odd(tokenizer, kind):
    return pieces(tokenizer, ODDITIES[kind].find(tokenizer))


@given(st.lists(st.text("ab\0", max_size=4).map(str.encode)), st.text("ab\0", min_size=1, max_size=5))
def test_packed_search_is_a_plain_search(items, needle):
    packed = Packed(items)
    assert list(packed) == items
    assert packed.containing(needle.encode()).tolist() == [
        i for i, x in enumerate(items) if needle.encode() in x
    ]


@given(texts, st.integers(0, 3))
def test_what_is_shown_can_be_typed_back(text, cut):
    data = text.encode()[cut:]
    if not set(text) & set("·↵⇥\\⟨"):
        assert as_meant(visible(readable(data))) == data


def test_scripts_and_lengths_of_a_small_vocabulary():
    tokenizer = word_pieces("[UNK] the ##ing 42 ! кот 猫 食べ ##a猫 x1")
    assert by_script(tokenizer) == {
        "Latin": 3,
        "Han": 2,
        "Hiragana": 1,
        "Cyrillic": 1,
        "Digits": 1,
        "Punctuation and symbols": 1,
        "Special tokens": 1,
    }
    assert by_length(tokenizer) == {1: 2, 2: 4, 3: 3}
    assert mean_length(tokenizer) == pytest.approx(19 / 9)


def test_gaps_and_parts_of_characters(load):
    o200k = load("o200k")
    partial = sum(data.decode(errors="ignore").encode() != data for data in o200k.ranks)
    counts = by_script(o200k)
    assert (sum(counts.values()), counts["Part of a character"]) == (len(o200k.ranks) + 2, partial)
    found = entries(o200k, search.by_id(o200k, id_ranges("200018, 199997-199999 200018 999999999")))
    assert [entry.id for entry in found] == [200018, 199997, 199999]


@pytest.fixture(scope="module")
def folded(load):
    return {i: data.decode(errors="replace").casefold() for data, i in load("o200k").ranks.items()}


@pytest.mark.parametrize("query", ["berry", "Привет", " the", "STRASSE", "\n\n", "猫", "##", "·"])
def test_search_finds_what_a_plain_loop_finds(load, folded, query):
    o200k = load("o200k")
    wanted = {query.casefold(), query.replace("·", " ").casefold()}
    expected = {i for part in wanted for i, text in folded.items() if part in text}
    assert set(index(o200k).ids[search.by_text(o200k, query)].tolist()) == expected != set()


@pytest.mark.parametrize(
    ("name", "query", "first"),
    [
        ("gpt2", "The", "The"),
        ("gpt2", "Ġthe", "Ġthe"),
        ("gpt2", "·the", "Ġthe"),
        ("gpt2", "ĊĊ", "ĊĊ"),
        ("gpt2", "é", "Ã©"),
        ("gpt2", r"\xe2\x80", "âĢ"),
        ("gpt2", "⟨ZWSP⟩", "âĢĭ"),
        ("bert", "##ing", "##ing"),
        ("bert", "▁the", "the"),
        ("bert", "the", "the"),
        ("bert", "Café", "cafe"),
        ("bert", "cafe\u0301", "cafe"),
        ("bert", "中", "中"),
        ("t5", "ｃａｆé", "▁café"),
        ("o200k", "cafe\u0301", " café"),
        ("mistral-7b", "Ġthe", "▁the"),
    ],
)
def test_the_exact_entry_comes_first_however_it_is_spelled(load, name, query, first):
    assert pieces(load(name), search.by_text(load(name), query)[:1]) == [first]


@pytest.mark.parametrize(
    ("name", "word", "verdict"),
    [
        ("bert", "Cafe\u0301", Verdict.YES),
        ("bert", "🦊", Verdict.NO),  # one token, but the unknown one
        ("bert", "\u200b", Verdict.NO),
        ("smollm2", "a\x04", Verdict.NO),  # one token, and a dropped byte
        ("mistral-7b", " the", Verdict.YES),
        ("o200k", "café", Verdict.AFTER_SPACE),
        ("o200k", " café", Verdict.YES),
        ("o200k", "cafe\u0301", Verdict.NO),
        ("o200k", "123", Verdict.ALONE),
        ("claude-5", "the", Verdict.YES),
    ],
)
def test_whether_a_word_is_one_token(load, name, word, verdict):
    assert word_tokens(load(name), word).verdict is verdict


@given(st.integers(256, 199_000))
def test_a_words_verdict_is_tiktokens(load, token_id):
    o200k = load("o200k")
    if word := o200k.encoding.decode([token_id]).strip():
        expected = [len(o200k.encoding.encode_ordinary(text)) == 1 for text in (word, f" {word}")]
        assert [form.is_one_token for form in word_tokens(o200k, word)] == expected


def test_a_script_narrows_any_search():
    tokenizer = word_pieces("[UNK] cat кот ##кот 猫")
    assert pieces(tokenizer, search.by_text(tokenizer, "", "Cyrillic")) == ["кот", "##кот"]
    assert pieces(tokenizer, search.by_id(tokenizer, [range(3)], "Cyrillic")) == ["кот"]
    assert pieces(tokenizer, search.by_text(tokenizer, "cat", "Klingon")) == []


def test_any_query_raises_only_our_error():
    tokenizer, chance, answered = word_pieces("[UNK] a"), random.Random(0), 0
    parts = [*"019-–, [\\\0#Ġ▁·⟨⟩\ud800٣", r"\x", "ff", "⟨U+D800⟩", "⟨U+10FFFF⟩", "⟨U+110000⟩", "9" * 12]
    for _ in range(1500):
        query = "".join(chance.choices(parts, k=chance.randint(0, 4)))
        assert len(search.by_text(tokenizer, query)) <= 2
        with suppress(TokvizError):
            answered += len(search.by_id(tokenizer, id_ranges(query))) > 0
    assert answered


def test_three_spellings_of_a_word_start_are_one_entry():
    byte_level = built(models.BPE(numbered("Ġthe the ing Ã©"), []), pre_tokenizers.ByteLevel())
    marked = built(models.BPE(numbered("▁the ing é ▁cat"), []), pre_tokenizers.Metaspace())
    word_piece = word_pieces("[UNK] the ##ing ing")
    assert overlap(byte_level, marked) == (3, 1, 1)
    assert overlap(byte_level, marked).jaccard == 3 / 5
    assert overlap(marked, word_piece) == (2, 2, 1)
    assert pieces(byte_level, only_in(byte_level, word_piece)) == ["the", "Ã©"]
    assert pieces(word_piece, only_in(word_piece, marked)) == ["ing"]


def test_llama3_holds_all_of_cl100k(load):
    # Meta's paper: 100K tokens from tiktoken, and 28K more.
    assert overlap(load("cl100k"), load("llama3")) == (100_256, 0, 128_000 - 100_256)


def test_a_byte_and_its_letter_count_once(load):
    mistral = load("mistral-7b")
    processor = mistral.processor
    ordinary = [i for i in range(mistral.size) if not (processor.is_control(i) or processor.is_unknown(i))]
    twice = [data for data, n in Counter(map(mistral.token_bytes, ordinary)).items() if n > 1]
    assert overlap(mistral, mistral) == (len(ordinary) - len(twice), 0, 0)
    assert sorted(odd(mistral, "unreachable")) == sorted(f"<0x{data[0]:02X}>" for data in twice)


def test_odd_entries_of_a_small_vocabulary():
    words = [
        "?",
        "cafÃ©",
        "ÃÂÃÂ",
        "café",
        "NÃO",
        "</div>",
        "https",
        "awww",
        ".com",
        ".command",
        "a\x07",
        "\u200b",
    ]
    tokenizer = from_bytes("tiny", word_tokenizer(words))
    assert odd(tokenizer, "longest")[:2] == [".command", "</div>"]
    assert odd(tokenizer, "markup") == ["</div>", "https", ".com"]
    assert odd(tokenizer, "mojibake") == ["cafÃ©", "ÃÂÃÂ"]
    assert odd(tokenizer, "controls") == ["a\x07", "\u200b"]


def test_gpt2s_famous_mojibake_is_found(load):
    gpt2 = load("gpt2")
    assert entries(gpt2, ODDITIES["mojibake"].find(gpt2))[0].text == "ÃÂ" * 32


def test_an_entry_that_an_earlier_merge_cuts_off_is_never_produced():
    # b+c is merged first, and no rule joins a to bc.
    merges = [("b", "c"), ("a", "b"), ("ab", "c")]
    plain = built(models.BPE(numbered("a b c z bc ab abc"), merges), None)
    marked = built(
        models.BPE(numbered("▁ a b c z bc ab abc ▁ab"), [*merges, ("▁", "ab")]), pre_tokenizers.Metaspace()
    )
    assert odd(plain, "unreachable") == odd(marked, "unreachable") == ["abc"]


def test_the_inside_of_a_word_is_reachable_but_not_punctuation_there():
    assert odd(word_pieces("[UNK] z ##z ing ##ing , ##, [unused0]"), "unreachable") == ["##,", "[unused0]"]


def test_a_vocabulary_of_only_special_tokens_breaks_nothing():
    tokenizer = word_pieces("[UNK]")
    assert [odd(tokenizer, kind) for kind in ODDITIES] == [[]] * len(ODDITIES)
    assert (overlap(tokenizer, tokenizer).jaccard, mean_length(tokenizer)) == (0, 0)


@pytest.mark.parametrize("name", ["chars", "words"])
def test_a_rule_has_no_entries(load, name):
    with pytest.raises(InputError, match="no stored vocabulary"):
        index(load(name))


def test_an_uploads_index_is_freed_with_it():
    tokenizer = word_pieces("[UNK] a ##a")
    search.by_text(tokenizer, "a"), overlap(tokenizer, tokenizer), [odd(tokenizer, kind) for kind in ODDITIES]
    kept = weakref.ref(tokenizer), weakref.ref(index(tokenizer))
    del tokenizer
    gc.collect()
    assert [reference() for reference in kept] == [None, None]
