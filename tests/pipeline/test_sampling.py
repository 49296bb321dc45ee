import math
from collections import Counter

import pytest
import sentencepiece
import tokenizers

from tokviz.catalog import downloads, resolve
from tokviz.pipeline.sampling import most_likely, sample_count, with_dropout
from tokviz.pipeline.words import trace, words


def traced(tokenizer, text):
    return trace(tokenizer, words(tokenizer, text)[-1])


def file_of(tokenizer):
    return str(downloads.on_disk(resolve(tokenizer.name)))


@pytest.mark.parametrize("alpha", [1.0, 0.2])
@pytest.mark.parametrize("word", ["unkind", "Häuser", "a猫猫b", "tokens"])
def test_unigrams_paths_are_sentencepieces_n_best(load, word, alpha):
    library = sentencepiece.SentencePieceProcessor(model_file=file_of(load("t5")))
    every = library.nbest_encode(word, nbest_size=512)
    steps = traced(load("t5"), word)
    assert len(every) == steps.path_count < 512
    weights = [math.exp(alpha * sum(map(library.get_score, ids))) for ids in every]
    found = most_likely(steps, alpha)
    assert [list(one.ids) for one in found] == every[:5]
    assert [one.share for one in found] == pytest.approx(
        [one / sum(weights) for one in weights[:5]], rel=1e-4
    )


@pytest.mark.parametrize(("word", "dropout"), [(" unkind", 0.1), (" banana", 0.5), ("aaaaaaa", 0.7)])
def test_dropout_has_the_distribution_of_the_librarys(load, word, dropout):
    backend, samples = tokenizers.Tokenizer.from_file(file_of(load("gpt2"))), 20_000
    backend.model.dropout = dropout
    theirs = Counter(tuple(one.ids) for one in backend.encode_batch_fast([word] * samples))
    ours = dict(with_dropout(traced(load("gpt2"), word), dropout, 0, samples))
    for ids in {*theirs, *ours}:  # the library takes no seed: six standard errors of the difference
        first, second = theirs[ids] / samples, ours.get(ids, 0)
        assert abs(first - second) <= 6 * math.sqrt((first + second) / samples)


@pytest.mark.parametrize("name", ["llama3", "mistral-7b", "tekken"])
def test_dropout_is_seeded_and_keeps_the_word(load, name):
    tokenizer = load(name)
    steps = traced(tokenizer, "a Straßenbahn")
    found = with_dropout(steps, 0.3, seed=1)
    assert found == with_dropout(steps, 0.3, seed=1) != with_dropout(steps, 0.3, seed=2)
    assert {b"".join(map(tokenizer.token_bytes, one.ids)).decode() for one in found} == {" Straßenbahn"}
    assert with_dropout(steps, 0, seed=1) == [(tuple(steps.ids), 1)]
    assert with_dropout(steps, 1, seed=1) == [(tuple(leaf.id for leaf in steps.leaves), 1)]
    assert sample_count(traced(tokenizer, "ab" * 100)) < sample_count(steps) == 1000
