"""Extended tokenizers, as the `tokenizers` library reads their files."""

import functools
import io
import json

import pytest
import regex
import sentencepiece
import tokenizers

from tests.support import given_pool, texts
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm
from tokviz.errors import InputError, LimitError
from tokviz.languages.corpus import declaration
from tokviz.languages.identification import likeliest_language
from tokviz.training.corpus import from_text, mix
from tokviz.training.extension import Extension, extend, words_of
from tokviz.training.extension_report import on_udhr, report
from tokviz.training.recipes import Recipe, train

# One of each kind: ranks with gaps and a possessive pattern, ranks after special tokens, SentencePiece, JSON.
BASES = ["cl100k", "tekken", "mistral-7b", "roberta"]
CORPUS = mix(["am", "ta", "vi"])
ODD = ["1234567 x  \n y", " a", "<s>", "ሰላም " * 3 + " " * 40 + "=" * 70]


@functools.cache
def extended(base):
    extension = extend(base, words_of(base, [*CORPUS.training, "<s> <0x41> <mask> " * 50]), 400)
    file = extension.file()
    return extension, file, tokenizers.Tokenizer.from_buffer(file)


def ids_of(backend, text, special=False):
    backend.encode_special_tokens = not special
    return backend.encode(text, add_special_tokens=False).ids


def flores(unpacked, code, part):
    return next(unpacked("flores200").rglob(f"{code}.{part}"))


@pytest.mark.parametrize(("code", "least"), [("amh_Ethi", 0.7), ("tam_Taml", 0.6)])
def test_a_thousand_tokens_for_llama_3(run, unpacked, tmp_path, code, least):
    from llama_models.llama3.tokenizer import Tokenizer

    out, meta = tmp_path / "tokenizer.json", Tokenizer.get_instance()
    done = run("extend", "-t", "llama3", "--add", 1000, "--out", out, flores(unpacked, code, "dev"))
    assert done.status == 0 and "trained further" in done.out and "4,096,000 parameters" in done.out
    backend = tokenizers.Tokenizer.from_file(str(out))
    assert backend.get_vocab_size() == meta.n_words + 1000
    assert all(backend.token_to_id(name) == token_id for name, token_id in meta.special_tokens.items())

    def saving(language):
        lines = flores(unpacked, language, "devtest").read_text(encoding="utf-8").splitlines()
        pairs = [(len(meta.encode(line, bos=False, eos=False)), len(ids_of(backend, line))) for line in lines]
        assert all(after <= before for before, after in pairs)
        before, after = map(sum, zip(*pairs, strict=True))
        return 1 - after / before

    assert saving(code) >= least
    assert saving("eng_Latn") < 0.001


@pytest.mark.parametrize("name", BASES)
@given_pool(text=texts, always=[{"text": text} for text in ODD])
def test_new_tokens_only_join_the_old_ones(load, name, text):
    base = load(name)
    extension, _, backend = extended(base)
    text += CORPUS.held_out[0][:30]
    old, new = base.ids(text).tolist(), ids_of(backend, text)
    assert len(new) < len(old)
    for token_id in new:
        if token_id < base.size:
            assert token_id == old.pop(0)
            continue
        wanted = extension.added[token_id - base.size].data
        while wanted:
            part = base.token_bytes(old.pop(0))
            assert wanted.startswith(part)
            wanted = wanted.removeprefix(part)
    assert not old


@pytest.mark.parametrize("name", BASES)
def test_old_ids_keep_their_meaning_and_new_ones_come_last(load, name):
    base = load(name)
    extension, file, backend = extended(base)
    ours = from_bytes("extended", file)
    assert sorted(backend.get_vocab().values()) == list(range(base.size + 400))
    assert all(ours.token_bytes(i) == base.token_bytes(i) for i in range(0, base.size, 37) if base.has(i))
    assert [ours.token_bytes(base.size + at) for at in range(400)] == [one.data for one in extension.added]
    assert (ours.bos_ids, ours.eos_ids) == (base.bos_ids, base.eos_ids if name == "roberta" else ())
    for spelling, token_id in list(base.special_tokens.items())[:20]:
        assert ids_of(backend, spelling, special=True) == [token_id]
    for text in CORPUS.held_out:
        assert ours.ids(text).tolist() == ids_of(backend, text)
        assert backend.decode(ids_of(backend, text)) == text


@pytest.mark.parametrize("name", ["mistral-7b", "gpt2"])
def test_each_point_of_the_curve_is_what_its_file_gives(load, name):
    base = load(name)
    whole = extend(base, words_of(base, CORPUS.training), 400)
    curve = whole.curve(words_of(base, CORPUS.held_out))
    for added in (0, 30, 400):
        backend = tokenizers.Tokenizer.from_buffer(Extension(base, whole.added[:added]).file())
        assert curve[added] == sum(len(ids_of(backend, text)) for text in CORPUS.held_out)
    assert extend(base, words_of(base, CORPUS.training), 30).added == whole.added[:30]


def test_transformers_counts_every_id(load, tmp_path):
    from transformers import PreTrainedTokenizerFast

    base = load("mistral-7b")
    (path := tmp_path / "tokenizer.json").write_bytes(extended(base)[1])
    loaded = PreTrainedTokenizerFast(tokenizer_file=str(path))
    assert len(loaded) == base.size + 400
    assert loaded.encode("Hello") == [*base.bos_ids, *base.ids("Hello")]


def test_text_is_never_merged_into_a_special_token():
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"E": 0, "N": 1, "D": 2, "a": 3, "END": 4}, []))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    backend.add_special_tokens(["END"])
    base = from_bytes("tiny", backend.to_str().encode())
    file = extend(base, words_of(base, ["END ENDa aa"] * 3), 10).file()
    assert 4 not in ids_of(tokenizers.Tokenizer.from_buffer(file), "END ENDa")
    assert json.loads(file)["model"]["vocab"]["aa"] > 4


def test_a_sentencepiece_model_keeps_its_normalizer():
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(mix(["en"]).training),
        model_writer=(model := io.BytesIO()),
        model_type="bpe",
        vocab_size=400,
        byte_fallback=True,
        minloglevel=2,
    )
    base = from_bytes("small", model.getvalue())
    sample = [" The  ﬁrst ｒｉｇｈｔ ", *mix(["de"]).held_out]
    _, built = report(base, mix(["de"]), 50).extension.build("small+50", sample)
    assert built.decode(built.ids(sample[0])) == "The first right"
    assert len(built.ids(sample[1])) < len(base.ids(sample[1]))


def test_the_report_is_of_text_that_was_not_learnt(load):
    base, source = load("gpt2"), declaration()
    found = on_udhr(base, ("am",), 200)
    backend = tokenizers.Tokenizer.from_buffer(found.extension.file())
    amharic, english = (
        [sum(len(count(article)) for article in source.segments(code)[4::5]) for count in counters]
        for code in ("amh", "eng")
        for counters in [(base.ids, functools.partial(ids_of, backend))]
    )
    assert found.premiums == [("Amharic", amharic[0] / english[0], amharic[1] / english[1])]
    assert found.sentence("GPT-2", "Amharic") == (
        f"Adding 200 tokens to GPT-2 shortens held-out Amharic by {1 - amharic[1] / amharic[0]:.0%}, "
        f"from {amharic[0]:,} to {amharic[1]:,} tokens; English is unchanged."
    )


def test_the_floor_that_the_bases_pattern_sets_is_named(load):
    parts = sum(len(regex.findall(load("llama3").pattern, text)) for text in mix(["hi"]).held_out)
    remarks = " ".join(on_udhr(load("llama3"), ("hi",), 500).remarks())
    assert f"into {parts:,} parts" in remarks and "More text" not in remarks
    assert on_udhr(load("llama3"), ("am",), 100).remarks() == []


def test_the_file_learns_from_all_of_ones_own_text(load):
    lines = [f"{number} ሰላም" for number in range(4)] + ["ቡና ቡና ቡና"]
    for whole in (False, True):
        found = report(load("gpt2"), from_text("\n".join(lines)), 50, whole=whole)
        assert ("ቡና".encode() in [one.data.strip() for one in found.extension.added]) == whole
        assert found.held_out[-1] > 9


@pytest.mark.parametrize(
    ("name", "why"),
    [("bert", "WordPiece"), ("t5", "Unigram"), ("claude", "not published"), ("patches", "no merges")],
)
def test_what_cannot_be_extended_says_why(load, name, why):
    with pytest.raises(InputError, match=f"cannot be extended: .*{why}"):
        report(load(name), CORPUS, 10)


def test_a_base_that_lacks_the_characters_is_refused():
    small = train(Recipe(Algorithm.BPE, 300, pre_tokenizer="spaces"), mix(["en"]).training)
    base = from_bytes("small", small.to_str().encode())
    with pytest.raises(InputError, match="no bytes to fall back on"):
        report(base, mix(["am"]), 10)
    assert len(report(base, mix(["en"]), 10).extension.added) == 10
    with pytest.raises(LimitError, match="from 1 to 32,000"):
        report(base, mix(["en"]), 0)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [("", "no text"), (" \n\n", "no text"), ("ሰላም ሰላም", "single line"), ("the cat\nthe dog", "occurs twice")],
)
def test_too_little_to_learn(run, tmp_path, corpus, message):
    (tmp_path / "corpus.txt").write_text(corpus, encoding="utf-8")
    done = run("extend", "-t", "gpt2", "--add", 9, "--out", tmp_path / "out.json", tmp_path / "corpus.txt")
    assert done.status == 2 and message in done.err
    assert not (tmp_path / "out.json").exists()


def test_fewer_than_were_asked_for_is_said_and_no_input_is_overwritten(run, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("ሰላም 1\nሰላም 2\nሰላም 3", encoding="utf-8")
    flags = "extend", "-t", "gpt2", "--add", 500, "--out"
    assert "only 6 tokens to teach, of the 500" in run(*flags, tmp_path / "out.json", corpus).out
    assert "one of the inputs" in run(*flags, corpus, corpus).err


@pytest.mark.parametrize(
    ("code", "tag"), [("tir_Ethi", "ti"), ("amh_Ethi", "am"), ("tur_Latn", "tr"), ("jpn_Jpan", "ja")]
)
def test_the_language_of_a_corpus_is_guessed(unpacked, code, tag):
    assert likeliest_language(flores(unpacked, code, "dev").read_text(encoding="utf-8").splitlines()) == [tag]
