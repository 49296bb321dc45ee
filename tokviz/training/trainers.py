"""Three small trainers to read, and each of their steps in a sentence.

- BPE starts from characters, and merges the commonest pair of neighbours, again and again.
- WordPiece merges too, but chooses the pair whose parts are least often seen apart.
- Unigram starts with too many pieces, and prunes the one that the corpus would miss least.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tokviz.engines import Algorithm
from tokviz.text import counted
from tokviz.training.steps import (
    MAX_CANDIDATES,
    MAX_STEPS,
    Candidate,
    Cuts,
    TrainingStep,
    alphabet,
    count_words,
)

BPE_SIMPLIFIES = (
    "It starts from characters, not bytes, and drops the spaces between words. It counts every pair afresh "
    "at each step, and of two pairs that tie it takes the one that it met first."
)

CONTINUATION = "##"
WORDPIECE_SIMPLIFIES = (
    "The score stands for the gain in likelihood; Google's own trainer was never published, and the one in "
    "the tokenizers library merges by plain frequency. The corpus is shown as the merges leave it, "
    "whereas a finished WordPiece cuts by longest match."
)

SEED_PIECES = 24
LONGEST_PIECE = 8
UNIGRAM_SIMPLIFIES = (
    f"It starts from at most {SEED_PIECES} longer pieces and prunes one at a time, where a real trainer "
    "starts from up to a million and prunes a quarter at once. A piece's probability comes from how often "
    "it occurs and then stays, with no expectation-maximisation. Only a word's best cut counts."
)


def train_bpe(text: str) -> list[TrainingStep]:
    """
    >>> [step.cuts["abcd"] for step in train_bpe("abc abcd")]
    [('a', 'b', 'c', 'd'), ('ab', 'c', 'd'), ('abc', 'd'), ('abcd',)]
    """
    words = count_words(text)
    cuts = {word: tuple(word) for word in words}
    steps = [TrainingStep(words, alphabet(cuts), cuts)]
    while len(steps) <= MAX_STEPS and (pairs := count_pairs(words, cuts)):
        ranked = [Candidate(pair, "".join(pair), seen, seen) for pair, seen in pairs.most_common()]
        steps.append(merged(steps[-1], ranked[:MAX_CANDIDATES]))
        cuts = steps[-1].cuts
    return steps


def count_pairs(words: Counter[str], cuts: Cuts) -> Counter[tuple[str, str]]:
    """How often each pair of pieces stands side by side. No pair reaches across two words."""
    pairs: Counter[tuple[str, str]] = Counter()
    for word, count in words.items():
        for pair in pairwise(cuts[word]):
            pairs[pair] += count
    return pairs


def merged(before: TrainingStep, candidates: list[Candidate]) -> TrainingStep:
    """The step that adds the first candidate to the vocabulary, and uses it in every word."""
    best = candidates[0]
    vocabulary = tuple(dict.fromkeys([*before.vocabulary, best.piece]))
    cuts = {word: _merge(pieces, best) for word, pieces in before.cuts.items()}
    return TrainingStep(before.words, vocabulary, cuts, tuple(candidates), before.continuation)


def _merge(pieces: tuple[str, ...], pair: Candidate) -> tuple[str, ...]:
    result: list[str] = []
    for piece in pieces:
        if result and (result[-1], piece) == pair.parts:
            result[-1] = pair.piece
        else:
            result.append(piece)
    return tuple(result)


def train_wordpiece(text: str) -> list[TrainingStep]:
    """A pair's score is its count over the product of its parts' counts. `##` marks a piece inside a word.
    Here `a ##b` is the commonest pair, but `q` and `##u` never part, so they go first:

    >>> train_wordpiece("ab ab ab ac qu")[1].candidates[0]
    Candidate(parts=('q', '##u'), piece='qu', seen=1, score=1.0)
    """
    words = count_words(text)
    cuts = {word: (word[0], *(CONTINUATION + char for char in word[1:])) for word in words}
    steps = [TrainingStep(words, alphabet(cuts), cuts, continuation=CONTINUATION)]
    while len(steps) <= MAX_STEPS and (scored := _score_pairs(steps[-1])):
        leaders = sorted(scored, key=lambda pair: -pair.score)[:MAX_CANDIDATES]
        commonest = max(scored, key=lambda pair: pair.seen)
        if commonest not in leaders:  # always show what BPE would have chosen
            leaders[-1] = commonest
        steps.append(merged(steps[-1], leaders))
    return steps


def _score_pairs(step: TrainingStep) -> list[Candidate]:
    alone: Counter[str] = Counter()
    for word, count in step.words.items():
        for piece in step.cuts[word]:
            alone[piece] += count
    return [
        Candidate((left, right), _join(left, right), seen, seen / (alone[left] * alone[right]))
        for (left, right), seen in count_pairs(step.words, step.cuts).items()
    ]


def _join(left: str, right: str) -> str:
    return left + right.removeprefix(CONTINUATION)


class Cut(NamedTuple):
    """A word as the vocabulary spells it most cheaply."""

    pieces: tuple[str, ...]
    losses: dict[str, float]
    """For each of its longer pieces: how many more bits the word would cost without it."""


def train_unigram(text: str) -> list[TrainingStep]:
    """A piece costs -log2 of its probability, in bits, and a word takes its cheapest cut.

    A piece's loss is how much more the corpus would cost without it. Single characters are never pruned,
    so every word can still be spelled.

    >>> [step.cuts["abcd"] for step in train_unigram("abc abcd")]
    [('abcd',), ('abc', 'd'), ('a', 'b', 'c', 'd')]
    """
    words = count_words(text)
    seen = seed(words)
    total = sum(seen.values())
    costs = {piece: math.log2(total / count) for piece, count in seen.items()}
    cuts = {word: cut(word, costs) for word in words}
    steps = [TrainingStep(words, tuple(costs), _pieces(cuts))]
    while losses := corpus_losses(words, cuts, costs):
        ranked = sorted(losses, key=lambda piece: (losses[piece], seen[piece]))[:MAX_CANDIDATES]
        del costs[pruned := ranked[0]]
        cuts |= {word: cut(word, costs) for word in words if pruned in word}  # no other word can tell
        candidates = tuple(Candidate((piece,), piece, seen[piece], losses[piece]) for piece in ranked)
        steps.append(TrainingStep(words, tuple(costs), _pieces(cuts), candidates))
    return steps


def seed(words: Counter[str]) -> dict[str, int]:
    """Every character, and the longer substrings that cover the most text, with how often each occurs."""
    seen: Counter[str] = Counter()
    for word, count in words.items():
        for start in range(len(word)):
            for end in range(start + 1, min(start + LONGEST_PIECE, len(word)) + 1):
                seen[word[start:end]] += count
    characters = sorted(piece for piece in seen if len(piece) == 1)
    # A substring that only ever occurs inside one longer substring would never be used.
    idle = {part for piece in seen for part in (piece[1:], piece[:-1]) if seen[part] == seen[piece]}
    longer = [piece for piece in seen if piece[1:] and piece not in idle]
    longer.sort(key=lambda piece: -seen[piece] * len(piece))
    return {piece: seen[piece] for piece in characters + longer[:SEED_PIECES]}


def corpus_losses(
    words: Counter[str], cuts: Mapping[str, Cut], costs: Mapping[str, float]
) -> dict[str, float]:
    """Each longer piece's loss: that of every word which uses it, as often as the word occurs."""
    losses = {piece: 0.0 for piece in costs if len(piece) > 1}
    for word, count in words.items():
        for piece, loss in cuts[word].losses.items():
            losses[piece] += count * loss
    return losses


def cut(word: str, costs: Mapping[str, float]) -> Cut:
    bits, pieces = best_cut(word, costs)
    longer = [piece for piece in pieces if len(piece) > 1]
    return Cut(pieces, {piece: best_cut(word, costs, without=piece)[0] - bits for piece in longer})


def best_cut(word: str, costs: Mapping[str, float], without: str = "") -> tuple[float, tuple[str, ...]]:
    """Viterbi's method: the cheapest cut of each prefix is that of a shorter prefix, plus one piece."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for end in range(1, len(word) + 1):
        options = [
            (best[start][0] + costs[piece], (*best[start][1], piece))
            for start in range(max(0, end - LONGEST_PIECE), end)
            if (piece := word[start:end]) in costs and piece != without
        ]
        best.append(min(options))
    return best[-1]


def _pieces(cuts: Mapping[str, Cut]) -> Cuts:
    return {word: best.pieces for word, best in cuts.items()}


TRAINERS = {
    Algorithm.BPE: (train_bpe, BPE_SIMPLIFIES),
    Algorithm.WORDPIECE: (train_wordpiece, WORDPIECE_SIMPLIFIES),
    Algorithm.UNIGRAM: (train_unigram, UNIGRAM_SIMPLIFIES),
}


def narrate(algorithm: Algorithm, steps: Sequence[TrainingStep], index: int) -> str:
    """
    >>> narrate(Algorithm.BPE, train_bpe("abc abcd"), 1)
    'Step 1 merges “a” with “b”, seen 2 times. The corpus goes from 7 to 5 tokens.'
    """
    step = steps[index]
    if not index:
        pieces, length = counted(len(step.vocabulary), "piece"), counted(step.length, "token")
        return f"{algorithm} starts with {pieces}, and the corpus takes {length}."
    chosen, before = step.candidates[0], steps[index - 1].length
    if algorithm is Algorithm.UNIGRAM:
        move = f"prunes {_quoted(chosen)}, with the least loss: {chosen.score:.1f} bits"
    else:
        move = f"merges {_quoted(chosen)}, seen {counted(chosen.seen, 'time')}"
        commonest = max(step.candidates, key=lambda pair: pair.seen)
        if commonest.seen > chosen.seen:
            move += f", though {_quoted(commonest)} is seen {commonest.seen:,} times"
    change = "stays at" if before == step.length else f"goes from {before:,} to"
    return f"Step {index} {move}. The corpus {change} {counted(step.length, 'token')}."


def _quoted(candidate: Candidate) -> str:
    # A word between the two, unlike a plus sign, keeps right-to-left pieces from changing places.
    return " with ".join(f"“{part}”" for part in candidate.parts)
