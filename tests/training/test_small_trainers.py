import itertools
import json
import math
from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tests.support import texts
from tokviz.engines import Algorithm
from tokviz.errors import InputError, LimitError
from tokviz.training.steps import MAX_STEPS, recut
from tokviz.training.trainers import TRAINERS, narrate, train_bpe, train_unigram, train_wordpiece

HUGS = "hug " * 10 + "pug " * 5 + "pun " * 12 + "bun " * 4 + "hugs " * 5


def library_bpe(text):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.train_from_iterator([text], trainers.BpeTrainer(show_progress=False))
    return tokenizer, [tuple(pair) for pair in json.loads(tokenizer.to_str())["model"]["merges"]]


def is_tie(step):
    return len(step.candidates) > 1 and step.candidates[0].seen == step.candidates[1].seen


def test_bpe_on_abc_abcd_as_worked_on_paper():
    steps = train_bpe("abc abcd")
    assert [(pair.piece, pair.seen) for pair in steps[1].candidates] == [("ab", 2), ("bc", 2), ("cd", 1)]
    assert [step.candidates[0].parts for step in steps[1:]] == [("a", "b"), ("ab", "c"), ("abc", "d")]
    assert [step.length for step in steps] == [7, 5, 3, 2]
    assert steps[-1].vocabulary == ("a", "b", "c", "d", "ab", "abc", "abcd")
    assert recut("BPE", "abc abcd", steps[2]).pieces == ["abc", "abc", "d"]


def test_bpe_agrees_with_the_library_on_a_corpus_without_ties():
    text = HUGS + "hugs gun gun"
    steps = train_bpe(text)
    assert len(steps) == 9
    assert not any(map(is_tie, steps))
    tokenizer, merges = library_bpe(text)
    assert [step.candidates[0].parts for step in steps[1:]] == merges
    assert {piece: number for number, piece in enumerate(steps[-1].vocabulary)} == tokenizer.get_vocab()
    assert recut("BPE", text, steps[-1]).ids.tolist() == tokenizer.encode(text).ids


@given(st.dictionaries(st.text("abc", min_size=2, max_size=6), st.integers(1, 20), min_size=2, max_size=6))
def test_bpe_agrees_with_the_library_up_to_the_first_tie(words):
    text = " ".join(Counter(words).elements())
    untied = list(itertools.takewhile(lambda step: not is_tie(step), train_bpe(text)[1:]))
    assume(untied)
    assert [step.candidates[0].parts for step in untied] == library_bpe(text)[1][: len(untied)]


def test_wordpiece_prefers_a_rarer_pair_and_shows_the_commonest_beside_it():
    steps = train_wordpiece(HUGS)
    # ##g ##s: 5 / (20 x 5). Every pair with ##u scores 1/36, since ##u occurs 36 times.
    assert steps[1].candidates[0] == (("##g", "##s"), "##gs", 5, pytest.approx(1 / 20))
    assert (("##u", "##g"), "##ug", 20, pytest.approx(1 / 36)) in steps[1].candidates
    assert "seen 5 times, though “##u” with “##g” is seen 20 times" in narrate(Algorithm.WORDPIECE, steps, 1)


def every_cut(word):
    if not word:
        yield ()
    for end in range(1, len(word) + 1):
        yield from ((word[:end], *rest) for rest in every_cut(word[end:]))


@given(st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=4))
def test_unigram_prunes_the_piece_with_the_least_loss_by_brute_force(words):
    def count(piece):
        return sum(word.startswith(piece, start) for word in words for start in range(len(word)))

    def bits(pieces, total):
        cuts = ([cut for cut in every_cut(word) if set(cut) <= pieces] for word in words)
        return sum(min(sum(-math.log2(count(p) / total) for p in cut) for cut in found) for found in cuts)

    steps = train_unigram(" ".join(words))
    total = sum(map(count, steps[0].vocabulary))
    for before, after in itertools.pairwise(steps):
        pieces = set(before.vocabulary)
        losses = {p: bits(pieces - {p}, total) - bits(pieces, total) for p in pieces if len(p) > 1}
        (pruned,) = pieces - set(after.vocabulary)
        assert losses[pruned] == pytest.approx(min(losses.values()), abs=1e-9)
        assert after.candidates[0].score == pytest.approx(losses[pruned], abs=1e-9)
        spent = sum(-math.log2(count(p) / total) for word in words for p in after.cuts[word])
        assert spent == pytest.approx(bits(pieces, total) + losses[pruned])
    assert set(steps[-1].vocabulary) == set("".join(words))


@pytest.mark.parametrize("algorithm", TRAINERS)
@given(texts)
def test_every_step_spells_the_corpus(algorithm, text):
    assume(text.strip())
    steps = TRAINERS[algorithm][0](text)
    assert len(steps) <= MAX_STEPS + 1
    for index in {0, len(steps) // 2, len(steps) - 1}:
        result = recut("small", text, steps[index])
        assert "".join(text[token.start : token.end] for token in result) == "".join(text.split())
        assert all(token.piece.endswith(text[token.start : token.end]) for token in result)
        assert f"{result.count:,} token" in narrate(algorithm, steps, index)


@pytest.mark.parametrize("algorithm", TRAINERS)
def test_an_empty_or_long_corpus_is_refused_by_name(algorithm):
    train = TRAINERS[algorithm][0]
    with pytest.raises(InputError, match="The corpus is empty"):
        train(" \n")
    with pytest.raises(LimitError, match=r"1,001 characters.*the limit is 1,000"):
        train("a" * 1_001)
