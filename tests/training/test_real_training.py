import sys
from dataclasses import replace

import psutil
import pytest
import tokenizers
from hypothesis import given

from tests.support import MARKUP, texts
from tokviz.catalog.formats import from_bytes
from tokviz.engines import Algorithm
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.languages.corpus import declaration
from tokviz.training import recipes, runs
from tokviz.training.corpus import MAX_BYTES, from_text, held_out_premiums, mix, premium_verdict
from tokviz.training.recipes import NORMALIZERS, PRE_TOKENIZERS, Recipe
from tokviz.training.runs import work
from tokviz.training.trainers import TRAINERS

SAMPLES = ["Everyone has 12345 rights.\r\n", "  Déjà ﬁ हिन्दी 🦊 ##s", MARKUP, "", "a" * 500]


def trained(recipe, corpus):
    return list(work(recipe, corpus))[-1]


@pytest.fixture(scope="module")
def english():
    return mix(["en"])


@pytest.mark.parametrize("algorithm", TRAINERS)
@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS)
def test_the_downloaded_file_gives_the_same_ids_in_the_library(algorithm, pre_tokenizer, english, tmp_path):
    result = trained(Recipe(algorithm, 330, "nfkc", pre_tokenizer), english)
    (tmp_path / "tokenizer.json").write_bytes(result.file)
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    ours = from_bytes("trained", result.file)
    assert ours.algorithm is algorithm
    assert 250 < library.get_vocab_size() <= 330
    for text in SAMPLES:
        assert ours.encode(text).ids.tolist() == library.encode(text).ids
    tokens = sum(len(library.encode(article)) for article in english.held_out)
    assert result.curve[-1][:2] == (library.get_vocab_size(), tokens)
    assert result.curve[0].tokens > result.curve[-1].tokens


@pytest.mark.parametrize("algorithm", TRAINERS)
def test_a_byte_vocabulary_gives_any_text_back(algorithm, english):
    tokenizer = recipes.train(Recipe(algorithm, 400, "none"), english.training)

    @given(texts.filter(lambda text: "[UNK]" not in text))
    def check(text):
        assert tokenizer.decode(tokenizer.encode(text).ids) == text

    check()


@pytest.mark.parametrize("algorithm", [Algorithm.BPE, Algorithm.WORDPIECE])
@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS)
def test_a_point_of_the_curve_is_what_training_to_that_size_gives(algorithm, pre_tokenizer, english):
    recipe = Recipe(algorithm, 700, pre_tokenizer=pre_tokenizer)
    cut_down = recipes.smaller(recipe, english.training, recipes.train(recipe, english.training), 400)
    assert cut_down.to_str() == recipes.train(replace(recipe, size=400), english.training).to_str()


@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS)
def test_unigrams_first_point_is_what_training_to_the_alphabet_gives(pre_tokenizer, english):
    recipe = Recipe(Algorithm.UNIGRAM, 330, pre_tokenizer=pre_tokenizer)
    first = trained(recipe, english).curve[0]
    least = recipes.train(replace(recipe, size=first.size), english.training)
    assert first.tokens == sum(len(least.encode(article)) for article in english.held_out)


def test_unigram_is_shown_before_it_is_trained_again_for_its_curve(english, monkeypatch):
    trainings, train = [], recipes.train
    monkeypatch.setattr(recipes, "train", lambda *job: trainings.append(job) or train(*job))
    *news, (_, final) = [(len(trainings), item) for item in work(Recipe(Algorithm.UNIGRAM, 400), english)]
    early = [(done, progress.so_far) for done, progress in news if progress.so_far]
    first, second, _, last = final.curve
    assert early == [(1, (final.file, [first, last])), (2, (final.file, [first, second, last]))]


@pytest.mark.parametrize("pre_tokenizer", PRE_TOKENIZERS)
def test_digits_are_split_only_on_request(pre_tokenizer):
    for split, expected in ((False, ["2024"]), (True, list("2024"))):
        tokenizer = recipes.train(Recipe(pre_tokenizer=pre_tokenizer, split_digits=split), ["2024"])
        assert [p.strip("▁") for p in tokenizer.encode("2024").tokens if p != "▁"] == expected


def test_each_normalizer():
    text = "E\u0301ﬁ"
    expected = {"none": text, "nfc": "\xc9ﬁ", "nfkc": "\xc9fi", "lower": "eﬁ"}
    for name in NORMALIZERS:
        tokenizer = recipes.train(Recipe(normalizer=name), [text])
        assert tokenizer.decode(tokenizer.encode(text).ids) == expected[name]


def test_hindi_suffers_until_it_joins_the_corpus(english):
    corpora = {"english": english, "both": mix(["en", "hi"])}
    made = {name: from_bytes(name, trained(Recipe(), corpus).file) for name, corpus in corpora.items()}
    measured = held_out_premiums(made, ["hi"])
    before, after = (measured.get(name, declaration().find("hi")).premium for name in made)
    unseen = [mix([tag]).held_out for tag in ("hi", "en")]
    hindi, pivot = (sum(len(made["both"].backend.encode(line)) for line in lines) for lines in unseen)
    assert after == pytest.approx(hindi / pivot)
    assert trained(Recipe(), corpora["both"]).curve[-1].tokens == hindi + pivot
    assert before > 6
    assert after < 1.6
    assert premium_verdict(measured).startswith("From english to both, Hindi falls from ")
    assert f" to {hindi:,} tokens, and English rises" in premium_verdict(measured)
    assert not set(corpora["both"].training) & set(corpora["both"].held_out)


@pytest.mark.parametrize(("splits", "rest"), [("bytes", "rises from"), ("spaces", "cannot be encoded")])
def test_the_verdict_is_about_the_language_that_was_trained_on(english, splits, rest):
    corpora = {"first": (Recipe(), english), "second": (Recipe(pre_tokenizer=splits), mix(["am"]))}
    made = {name: from_bytes(name, trained(*run).file) for name, run in corpora.items()}
    tokens = [sum(len(one.backend.encode(line)) for line in mix(["am"]).held_out) for one in made.values()]
    assert premium_verdict(held_out_premiums(made, ["ru", "am"]), ["am"]).startswith(
        f"From first to second, Amharic falls from {tokens[0]:,} to {tokens[1]:,} tokens, and English {rest}"
    )


def test_a_language_outside_the_alphabet_gets_no_premium(english):
    tokenizer = from_bytes("words", trained(Recipe(pre_tokenizer="words"), english).file)
    assert "cannot encode" in premium_verdict(held_out_premiums({"words": tokenizer}, ["hi"]))


@given(texts)
def test_passages_keep_every_word_and_stay_short(text):
    text = ("x" + text.replace("\n", "")) * 60 + text
    corpus = from_text(text)
    passages = corpus.training + corpus.held_out
    assert sorted("".join("".join(passages).split())) == sorted("".join(text.split()))
    assert max(len(passage.rstrip("\n")) for passage in passages) <= 500


def test_an_empty_or_large_corpus_or_vocabulary_is_refused_by_name():
    for empty in (lambda: from_text(" \n"), lambda: mix([])):
        with pytest.raises(InputError, match="The corpus is empty"):
            empty()
    with pytest.raises(LimitError, match="2,000,002 bytes; the limit for training is 2,000,000"):
        from_text("é" * (MAX_BYTES // 2 + 1))
    with pytest.raises(LimitError, match="limit of 32,000"):
        Recipe(size=32_001)
    with pytest.raises(InputError, match="Nothing is left"):
        recipes.train(Recipe(normalizer="lower", pre_tokenizer="words"), ["\u0301"])


@pytest.mark.parametrize("algorithm", TRAINERS)
def test_the_vocabulary_must_hold_the_alphabet(algorithm):
    passages = ["abab abab cab"] * 3
    with pytest.raises(InputError, match=r"of 4 is smaller than the alphabet.*at least 5\."):
        recipes.train(Recipe(algorithm, 4, pre_tokenizer="spaces"), passages)
    least = recipes.train(Recipe(algorithm, 5, pre_tokenizer="spaces"), passages)
    assert set(least.get_vocab()) == {"[UNK]", "▁", "a", "b", "c"}


def test_a_run_gives_what_the_library_gives_and_passes_errors_on(english):
    run = runs.Run(Recipe(), english)
    assert run.wait() == trained(Recipe(), english)
    assert run.progress.share > 0.5
    with pytest.raises(InputError, match="smaller than the alphabet: it takes 256"):
        runs.Run(Recipe(size=100), english).wait()


def test_only_a_run_on_public_text_is_shared(english, monkeypatch):
    first = runs.Run(Recipe(size=300), english, public=True).wait()
    runs.Run(Recipe(size=301), english).wait()
    monkeypatch.setattr(runs, "_COMMAND", (sys.executable, "-c", "exit(1)"))
    assert runs.Run(Recipe(size=300), mix(["en"]), public=True).wait() is first
    for size, corpus in ((301, english), (300, mix(["fr"]))):
        with pytest.raises(TokvizError, match="The trainer stopped"):
            runs.Run(Recipe(size=size), corpus, public=True).wait()


def test_runs_queue_and_stop_and_a_small_one_passes_a_large_one(english, monkeypatch):
    monkeypatch.setattr(runs, "_COMMAND", (sys.executable, "-c", "import time; time.sleep(600)"))
    children = set(psutil.Process().children())
    large = from_text("word\n" * 50_000)
    waiting = [runs.Run(Recipe(), large) for _ in range(runs.MAX_WAITING)]
    with pytest.raises(LimitError, match="40 runs are waiting"):
        runs.Run(Recipe(), english)
    for run in waiting[2:]:
        run.stop()
    for run in waiting[2:]:
        with pytest.raises(TokvizError, match="was stopped"):
            run.wait()
    monkeypatch.undo()
    assert runs.Run(Recipe(), english).wait().curve
    assert len(set(psutil.Process().children()) - children) == 1
    for run in reversed(waiting[:2]):
        run.stop()
        with pytest.raises(TokvizError, match="was stopped"):
            run.wait()
    assert set(psutil.Process().children()) <= children


@pytest.mark.parametrize(
    ("program", "seconds", "message"),
    [("import time; time.sleep(600)", 0.1, r"limit of 0\.1 seconds"), ("exit(1)", 60, "The trainer stopped")],
)
def test_a_run_that_hangs_or_dies_says_so(program, seconds, message, english, monkeypatch):
    monkeypatch.setattr(runs, "_COMMAND", (sys.executable, "-c", program))
    monkeypatch.setattr(runs, "MAX_SECONDS", seconds)
    with pytest.raises(TokvizError, match=message):
        runs.Run(Recipe(), english).wait()
