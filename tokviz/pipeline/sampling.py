"""Subword sampling: the other ways in which a word may be tokenized while a model is trained."""

import heapq
import math
import random
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from tokviz.engines.bpe import BpeTrace, Node, Rule
from tokviz.engines.unigram import UnigramTrace

SAMPLES = 1_000
_MOST_SYMBOLS = 40_000
"""Over all samples, so a very long word gets fewer."""


class Alternative(NamedTuple):
    ids: tuple[int, ...]
    share: float
    """Its probability, or its share of the samples."""


def most_likely(trace: UnigramTrace, alpha: float = 1.0) -> list[Alternative]:
    """The best paths, with their probabilities among all. Kudo (2018) raises those to the power `alpha`.

    >>> from tokviz.engines.unigram import ScoredPiece, Unigram
    >>> entries = {"a": ScoredPiece(1, math.log(0.5)), "aa": ScoredPiece(2, math.log(0.25))}
    >>> trace = Unigram(entries.get, 2, ScoredPiece(0, -99.0), lambda run: [0]).trace("aaa")
    >>> [round(one.share, 3) for one in most_likely(trace)]
    [0.333, 0.333, 0.333]
    """
    totals = [0.0]  # the forward algorithm: the log of the sum over every path to each place
    for ways in trace.arrivals:
        edges = [path.edges[-1] for path in ways]
        totals.append(float(np.logaddexp.reduce([totals[edge.start] + alpha * edge.score for edge in edges])))
    return [
        Alternative(tuple(trace.ids_of(path)), math.exp(alpha * path.score - totals[-1]))
        for path in trace.paths
    ]


def sample_count(trace: BpeTrace) -> int:
    return min(SAMPLES, _MOST_SYMBOLS // max(len(trace.leaves), 1))


def with_dropout(trace: BpeTrace, dropout: float, seed: int, samples: int | None = None) -> list[Alternative]:
    """What BPE-dropout (Provilkov et al., 2020) makes of a word, the commonest first."""
    if not dropout:
        return [Alternative(tuple(trace.ids), 1.0)]
    chance, rule, samples = random.Random(seed), cache(trace.rule), samples or sample_count(trace)
    drawn = Counter(
        _dropped_out(trace.leaves, rule, lambda: chance.random() < dropout) for _ in range(samples)
    )
    return [Alternative(ids, times / samples) for ids, times in drawn.most_common()]


def _dropped_out(
    leaves: list[Node], rule: Callable[[int, int], Rule | None], drops: Callable[[], bool]
) -> tuple[int, ...]:
    """As in `tokenizers`, a dropped merge is offered again once another is taken, even an outdated one."""
    starting, ending = {node.start: node for node in leaves}, {node.end: node for node in leaves}
    offers: list[tuple[int, int, int]] = []
    dropped: list[tuple[int, int, int]] = []

    def pair_at(start: int) -> Rule | None:
        left = starting.get(start)
        return rule(left.id, starting[left.end].id) if left and left.end in starting else None

    def offer(start: int) -> None:
        if found := pair_at(start):
            heapq.heappush(offers, (found.rank, start, found.id))

    for node in leaves:
        offer(node.start)
    while offers:
        _, start, made = best = heapq.heappop(offers)
        if drops():
            dropped.append(best)
            continue
        while dropped:
            heapq.heappush(offers, dropped.pop())
        if (found := pair_at(start)) and found.id == made:
            end = starting.pop(starting[start].end).end
            starting[start] = ending[end] = Node(made, start, end)
            offer(start)
            if start:
                offer(ending[start].start)
    return tuple(node.id for node in starting.values())
