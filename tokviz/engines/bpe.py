"""Byte-pair encoding of one word: join the neighbours with the lowest rank until no pair has one."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

_RIVALS = 4


class Rule(NamedTuple):
    """What a vocabulary says of a pair: the lower its rank, the earlier in training it was learnt."""

    rank: int
    id: int


class Node(NamedTuple):
    """An entry of the vocabulary, over the word's first symbols from `start` to `end`."""

    id: int
    start: int
    end: int


class Merge(NamedTuple):
    left: Node
    right: Node
    rule: Rule

    @property
    def made(self) -> Node:
        return Node(self.rule.id, self.left.start, self.right.end)


class Step(NamedTuple):
    merge: Merge
    rivals: list[Merge]
    """The pairs that came closest to being joined instead."""


@dataclass(frozen=True)
class BpeTrace:
    leaves: list[Node]
    steps: list[Step]
    roots: list[Node]
    whole: int | None = None
    """The word's own ID, where the library looks the whole word up and merges nothing."""
    missing: str = ""
    """The characters that the vocabulary lacks: spelled in bytes, unknown or dropped."""
    rule: Callable[[int, int], Rule | None] = field(
        default=lambda left, right: None, repr=False, compare=False
    )
    """The vocabulary's word on any two IDs, for replaying the word in other ways."""

    @property
    def ids(self) -> list[int]:
        return [node.id for node in self.roots] if self.whole is None else [self.whole]


def merge_all(
    symbols: Sequence[int],
    rule: Callable[[int, int], Rule | None],
    *,
    whole: int | None = None,
    missing: str = "",
) -> BpeTrace:
    """Merge a word's symbols. Of equal ranks, the leftmost goes first.

    >>> rules = {(1, 2): Rule(rank=7, id=12), (2, 3): Rule(rank=5, id=23)}
    >>> merge_all([1, 2, 3], lambda left, right: rules.get((left, right))).ids
    [1, 23]
    """
    leaves = [Node(symbol, at, at + 1) for at, symbol in enumerate(symbols)]
    row, steps = list(leaves), []
    offers: dict[int, Merge] = {}  # by the boundary that each would close

    def offer(nodes: list[Node]) -> None:
        for left, right in pairwise(nodes):
            offers.pop(left.end, None)
            if found := rule(left.id, right.id):
                offers[left.end] = Merge(left, right, found)

    offer(row)
    while offers:
        best, *rivals = heapq.nsmallest(1 + _RIVALS, offers.values(), lambda m: (m.rule.rank, m.left.start))
        steps.append(Step(offers.pop(best.left.end), rivals))
        at = row.index(best.left)
        row[at : at + 2] = [best.made]
        offer(row[max(at - 1, 0) : at + 2])
    return BpeTrace(leaves, steps, row, whole, missing, rule)
