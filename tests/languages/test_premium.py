import gc
import random
import unicodedata
import weakref

import numpy as np
import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st

import tokviz
from scripts import reference
from scripts.build_flores import UNCOUNTED
from tests.conftest import CACHE
from tests.support import LOADABLE, texts
from tokviz.catalog import downloads, formats, resolve
from tokviz.errors import InputError
from tokviz.files.corpora import from_files
from tokviz.files.translations import from_lines
from tokviz.languages import comparison, conclusions
from tokviz.languages.corpus import declaration, flores200
from tokviz.languages.counts import count_apart, count_joined, shipped, shipped_sizes, sizes
from tokviz.languages.premium import intervals, premiums


def measured(load, names, *languages, **options):
    corpus = declaration()
    return premiums(corpus, {name: load(name) for name in names}, map(corpus.find, languages), **options)


def test_a_worked_example(load):
    corpus = from_lines("x", {"en": ["ab cd", "efg", "left out", ""], "ru": ["да да да", "нет", " ", "тоже"]})
    row = premiums(corpus, {"bytes": load("byt5")}).get("bytes", corpus.find("ru"))
    assert (row.tokens, row.pivot_tokens, row.segments, row.premium) == (20, 8, 2, 2.5)
    assert (row.low, row.high) == (6 / 3, 14 / 5)  # a quarter of the resamples hold one segment twice
    assert (row.byte_ratio, row.character_ratio) == (2.5, 11 / 8)
    assert (row.tokens_per_byte, row.tokens_per_character, row.tokens_per_word) == (1, 20 / 11, 5)
    assert row.per_segment == pytest.approx(2.5 * 16 / 3)


def test_the_premium_is_tiktokens_own_count(load):
    row = measured(load, ["o200k"], "hi").rows[0]
    encode = tiktoken.get_encoding("o200k_base").encode
    totals = [sum(len(encode(text)) for text in declaration().segments(code)) for code in ("hin", "eng")]
    assert [row.tokens, row.pivot_tokens] == totals
    assert row.low < row.premium < row.high


def test_decomposed_text_is_counted_in_nfc_unless_asked(load):
    found = [measured(load, ["o200k"], "vi", as_is=as_is).rows[0].premium for as_is in (False, True)]
    assert [round(premium, 2) for premium in found] == [1.54, 3.55]


def test_unknown_tokens_never_look_cheap(load):
    found = measured(load, ["t5", "llama3"], "en", "zh", "de")
    chinese = found.get("t5", declaration().find("zh"))
    assert chinese.tokens < chinese.pivot_tokens / 3
    assert (chinese.status, chinese.premium, chinese.low, chinese.per_segment) == (
        "cannot encode",
        *[None] * 3,
    )
    assert chinese.lost > 0.9
    assert [row.language.name for row in found.ranked("t5")] == ["German", "English"]
    standings = comparison.standings(found, dict.fromkeys(found.languages, 1 / 3))
    assert [(one.tokenizer, one.unable) for one in standings] == [("llama3", []), ("t5", [chinese.language])]
    assert chinese.language not in [one.before.language for one in comparison.changes(found, "llama3", "t5")]
    assert {(one.tokenizer, one.script) for one in comparison.by_script(found)} == {
        ("t5", "Latin"),
        ("llama3", "Latin"),
        ("llama3", "Han"),
    }
    assert "t5 cannot encode" in conclusions.left_out(found, ["t5"])


def test_a_pivot_that_cannot_be_encoded_gives_no_premium(load):
    found = measured(load, ["t5"], "en", "de", pivot=declaration().find("zh"))
    assert {row.status for row in found.rows} == {"cannot encode the pivot"}
    assert conclusions.ranking(found, "t5").startswith("t5 cannot encode Chinese")


def test_a_misaligned_translation_is_never_ranked_or_a_pivot(load):
    found = measured(load, ["llama3"], "nym", "csw")
    assert [(row.status, row.segments) for row in found.rows[1:]] == [("ok", 23)]
    assert [row.language.code for row in found.ranked("llama3")] == ["csw"]
    assert comparison.measurable(found) == [declaration().find("csw")]
    with pytest.raises(InputError, match="misaligned"):
        measured(load, ["llama3"], "en", pivot=declaration().find("nym"))


def test_words_are_counted_only_where_the_script_separates_them(load):
    found = measured(load, ["llama3"], "zh", "ja", "th", "ko", "am")
    assert [row.tokens_per_word is None for row in found.rows] == [True, True, True, False, False]


def test_a_flattering_premium_does_not_win(load):
    found = measured(load, ["chars", "llama3"], "en", "hi")
    english, hindi = found.languages
    assert found.get("chars", hindi).premium < found.get("llama3", hindi).premium
    best = comparison.standings(found, {english: 0.75, hindi: 0.25})[0]
    tokens = [found.get("llama3", language).tokens for language in (english, hindi)]
    assert (best.tokenizer, best.per_segment) == ("llama3", pytest.approx(np.dot(tokens, [0.75, 0.25]) / 30))
    assert conclusions.fewest(found) == "llama3 needs the fewest tokens in 2 of 2 languages."


def test_sentences(load):
    corpus = from_lines("x", {"en": ["abcd"], "ru": ["абвгд"], "de": ["abcdef"]})
    found = premiums(corpus, {"bytes": load("byt5"), "chars": load("chars")})
    assert conclusions.ranking(found, "bytes") == (
        "Under bytes, Russian takes 2.50× the tokens of English for the same content; "
        "the median of 2 languages is 2.00×."
    )
    assert conclusions.change(comparison.changes(found, "bytes", "chars")) == (
        "Moving from bytes to chars saves tokens in 1 of 3 languages, most in Russian (50.0%)."
    )
    standings = comparison.standings(found, {corpus.find("en"): 0.5, corpus.find("ru"): 0.5})
    assert conclusions.best(found, standings, weighted=True) == (
        "For your traffic, chars needs the fewest tokens: 4.5 per line, 35.7% fewer than bytes."
    )
    assert conclusions.spread(found).endswith(
        "1.38× under chars (1.25 to 1.50) and 2.00× under bytes (1.50 to 2.50)."
    )


@pytest.mark.parametrize("length", [400, 20_000])
def test_the_interval_agrees_with_the_delta_method(length):
    rng = np.random.default_rng(1)
    base = rng.integers(5, 60, length)
    own = rng.poisson(base * 2.5)
    ratio = own.sum() / base.sum()
    reach = 1.96 * np.std(own - ratio * base) / base.mean() / length**0.5
    low, high = intervals([(own, base)])[0]
    assert (ratio - low, high - ratio) == pytest.approx((reach, reach), rel=0.15)
    assert intervals([(base, own), (own, base)])[1] == pytest.approx((low, high), rel=1e-6)


@pytest.mark.parametrize("name", ["llama3", "bert", "t5", "xlm-r", "smollm2", "words"])
@settings(max_examples=25)
@given(segments=st.lists(texts, min_size=1, max_size=4))
def test_counts_equal_a_plain_encode(load, name, segments):
    tokenizer = load(name)
    results = list(map(tokenizer.encode, segments))
    apart = count_apart(tokenizer, segments)
    assert apart.tokens.tolist() == [result.count for result in results]
    assert apart.lost.tolist() == [result.lost_characters for result in results]
    whole = tokenizer.encode(" ".join(text for text in segments if text.strip()))
    assert [part.sum() for part in count_joined(tokenizer, segments)] == [whole.count, whole.lost_characters]
    assert sizes(segments).bytes.tolist() == [len(text.encode()) for text in segments]


def test_counts_are_kept_and_go_with_their_corpus(load):
    corpus, steps = from_lines("x", {"en": ["a"] * 200, "de": ["b"] * 200}), []
    for _ in range(2):
        premiums(corpus, {"bytes": load("byt5")}, progress=lambda *step: steps.append(step))
    assert steps == [(1, 2), (2, 2)]
    alive = weakref.ref(corpus)
    del corpus
    gc.collect()
    assert alive() is None


def flores_files(unpacked, codes):
    return [path for code in codes for path in unpacked("flores200").glob(f"*/*/{code}.*")]


@pytest.mark.parametrize("name", reference.PETROV_COLUMNS)
def test_a_sample_of_petrovs_totals(load, unpacked, reference_data, name):
    codes = ["eng_Latn", "shn_Mymr" if name == "cl100k" else "zho_Hans", "vie_Latn"]
    corpus = from_files("flores", flores_files(unpacked, codes))
    found = premiums(corpus, {name: load(name)}, as_is=True, joined=True)
    published = reference.petrov_totals(reference_data, name)
    assert {row.language.code: row.tokens for row in found.rows} == {code: published[code] for code in codes}


IN_GGUF = {"gemini-3.5": "gemma-4.gguf", "qwen2.5": "qwen2.gguf"}


@pytest.mark.parametrize(
    "name", [*(one for one in LOADABLE if resolve(one).format not in UNCOUNTED), *IN_GGUF]
)
def test_a_sample_of_the_shipped_counts(load, unpacked, name):
    tokenizer = tokviz.load(CACHE / "gguf" / IN_GGUF[name]) if name in IN_GGUF else load(name)
    rng, found = random.Random(name), shipped(name) or shipped(tokenizer)
    for code in rng.sample(list(flores200().languages), 8):
        stored = b"".join(path.read_bytes() for path in sorted(flores_files(unpacked, [code]))).split(b"\n")
        counts = found.counts(code)
        for index in rng.sample(range(2009), 10):
            text = unicodedata.normalize("NFC", stored[index].decode())
            result = tokenizer.encode(text)
            assert (counts.tokens[index], counts.lost[index]) == (result.count, result.lost_characters)
            assert shipped_sizes(code).bytes[index] == len(text.encode())


def test_shared_counts_say_where_the_sharing_is_only_assumed():
    bases = {name: shipped(name).basis for name in ("deepseek-r1", "deepseek-v4", "gpt-6-sol", "claude")}
    assert list(bases.values()) == ["own tokenizer", "assumed", "assumed", "reconstructed"]
    assert shipped("deepseek-r1").fingerprint == shipped("deepseek-v3").fingerprint


def test_shipped_counts_belong_to_one_file_and_pattern(load):
    data = downloads.on_disk(resolve(load("cl100k").name)).read_bytes()
    assert shipped("GPT-4") == shipped(load("cl100k"))
    assert shipped("llama3") == shipped(load("llama3")) is not None
    other = formats.from_bytes("mine.tiktoken", data, "gpt2")
    assert shipped(other) is shipped("glm-5") is shipped("no such thing") is None
    with pytest.raises(InputError, match="no FLORES-200 counts for mine"):
        premiums(flores200(), {"mine": other})
    with pytest.raises(InputError, match="give its folder"):
        premiums(flores200(), {"bytes": tokviz.load("byt5")}, as_is=True)
