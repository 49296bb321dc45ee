"""Unigram on one word: of all the ways to spell it in entries, take the one whose scores add up highest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

UNKNOWN_PENALTY = 10.0
"""How far below the rarest entry both libraries score a character that has none."""
_PATHS = 5


class ScoredPiece(NamedTuple):
    id: int
    score: float
    """The log of the entry's probability."""


class Edge(NamedTuple):
    """An entry that spells the word's characters from `start` to `end`."""

    start: int
    end: int
    id: int
    score: float


class Segmentation(NamedTuple):
    total: float
    """With the score of the text before the word, as the library keeps it."""
    edges: tuple[Edge, ...]

    @property
    def score(self) -> float:
        return sum(edge.score for edge in self.edges)


@dataclass(frozen=True)
class UnigramTrace:
    word: str
    arrivals: list[list[Segmentation]]
    """For each place after a character: the best path that ends in each edge there, the winner first."""
    paths: list[Segmentation]
    """The best path through the whole word, then the runners-up."""
    path_count: int
    ids: list[int]
    ids_of: Callable[[Segmentation], list[int]] = field(
        default=lambda path: [edge.id for edge in path.edges], repr=False, compare=False
    )
    """Any path's tokens, with unknown characters as the library gives them."""


@dataclass(frozen=True)
class Unigram:
    lookup: Callable[[str], ScoredPiece | None]
    longest: int
    unknown: ScoredPiece
    """What stands for a character that has no entry."""
    spell_unknown: Callable[[str], list[int]]
    """The IDs for a run of such characters: one unknown token, or their bytes."""
    rounded: Callable[[float], float] = float
    """The precision of the library's sums, which settles ties."""

    def trace(self, word: str, before: str = "") -> UnigramTrace:
        """Viterbi's search. `before` is what the library has read in the same pass; it only affects rounding.

        >>> entries = {"a": ScoredPiece(1, -2.0), "b": ScoredPiece(2, -2.0), "ab": ScoredPiece(3, -3.0)}
        >>> trace = Unigram(entries.get, 2, ScoredPiece(0, -13.0), lambda run: [0]).trace("ab")
        >>> trace.ids, [path.score for path in trace.paths]
        ([3], [-3.0, -4.0])
        """
        best = [[Segmentation(self.trace(before).paths[0].total if before else 0.0, ())]]
        arrivals, counts = [], [1]
        for end in range(1, len(word) + 1):
            edges = list(self._edges_to(word, end))
            ways = [[self._extended(path, edge) for path in best[edge.start]] for edge in edges]
            arrivals.append(_ranked([paths[0] for paths in ways]))
            best.append(_ranked([path for paths in ways for path in paths])[:_PATHS])
            counts.append(sum(counts[edge.start] for edge in edges))
        ids_of = partial(self._ids, word)
        return UnigramTrace(word, arrivals, best[-1], counts[-1], ids_of(best[-1][0]), ids_of)

    def _edges_to(self, word: str, end: int) -> Iterator[Edge]:
        """Longest first: in a tie, the libraries keep the edge that they met first."""
        for start in range(max(0, end - self.longest), end):
            if entry := self.lookup(word[start:end]) or (self.unknown if start == end - 1 else None):
                yield Edge(start, end, *entry)

    def _extended(self, path: Segmentation, edge: Edge) -> Segmentation:
        return Segmentation(self.rounded(path.total + edge.score), (*path.edges, edge))

    def _ids(self, word: str, path: Segmentation) -> list[int]:
        ids = []
        for is_unknown, run in groupby(path.edges, lambda edge: edge.id == self.unknown.id):
            if is_unknown:
                ids += self.spell_unknown("".join(word[edge.start : edge.end] for edge in run))
            else:
                ids += [edge.id for edge in run]
        return ids


def _ranked(paths: list[Segmentation]) -> list[Segmentation]:
    return sorted(paths, key=lambda path: -path.total)
