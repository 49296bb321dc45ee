"""The token premium: a language's tokens over the pivot's, with a paired bootstrap for its interval."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tokviz.errors import InputError
from tokviz.languages.corpus import Corpus
from tokviz.languages.counts import CorpusCounts, Progress, TokenCounter
from tokviz.languages.tags import Language
from tokviz.text import Ints, counted
from tokviz.tokenization import LOSS_TO_REFUSE, Basis

OK = "ok"
CANNOT_ENCODE = "cannot encode"
CANNOT_ENCODE_PIVOT = "cannot encode the pivot"
NOTHING_SHARED = "empty"

FEW_SEGMENTS = 30
RESAMPLES = 1_000
_MOST_UNITS = 2_500
_SEED = 2023

Interval = tuple[float, float]


@dataclass(frozen=True)
class Premium:
    """One language under one tokenizer. Totals are over the segments that it shares with the pivot."""

    language: Language
    tokenizer: str
    fingerprint: str
    status: str
    """`ok`, or why there is no premium: `cannot encode`, or the translation's fault."""
    segments: int
    tokens: int
    pivot_tokens: int
    lost: float
    per_segment: float | None
    """Tokens for the content of the pivot's average segment. Compare tokenizers on this, not on premium."""
    byte_ratio: float | None
    character_ratio: float | None
    tokens_per_character: float | None
    tokens_per_byte: float | None
    tokens_per_word: float | None
    low: float | None = None
    high: float | None = None
    basis: Basis = Basis.OWN

    @property
    def premium(self) -> float | None:
        return self.tokens / self.pivot_tokens if self.status == OK else None


@dataclass(frozen=True)
class Premiums:
    corpus: Corpus
    pivot: Language
    languages: tuple[Language, ...]
    fingerprints: Mapping[str, str]
    """By the tokenizers' names."""
    rows: tuple[Premium, ...]
    as_is: bool = False
    joined: bool = False

    @property
    def tokenizers(self) -> list[str]:
        return list(self.fingerprints)

    def get(self, tokenizer: str, language: Language) -> Premium:
        return self._by_pair[tokenizer, language.code]

    def basis(self, tokenizer: str) -> Basis:
        return next((row.basis for row in self.rows if row.tokenizer == tokenizer), Basis.OWN)

    def ranked(self, tokenizer: str) -> list[Premium]:
        """The languages that have a premium under a tokenizer, costliest first."""
        usable = [row for row in self.rows if row.tokenizer == tokenizer and row.status == OK]
        return sorted(usable, key=lambda row: row.tokens / row.pivot_tokens, reverse=True)

    def only(self, languages: Iterable[Language] | None = None, names: Iterable[str] = ()) -> "Premiums":
        """Some of the languages, or some of the tokenizers."""
        kept = self.languages if languages is None else tuple(languages)
        fingerprints = {name: self.fingerprints[name] for name in names or self.fingerprints}
        rows = tuple(self.get(name, language) for language in kept for name in fingerprints)
        return replace(self, languages=kept, fingerprints=fingerprints, rows=rows)

    @property
    def form(self) -> str:
        return ("as stored" if self.as_is else "NFC") + (", joined" if self.joined else "")

    @property
    def source(self) -> str:
        """The corpus and the tokenizers' versions, in one line."""
        versions = ", ".join(self.basis(name).marked(name, one) for name, one in self.fingerprints.items())
        return f"Counted on {self.corpus.description}, {self.form}, with {versions}."

    @property
    def baseline(self) -> str:
        """Which of the user's own columns or files the others are compared with."""
        return "" if self.corpus.is_bundled else f"Compared with “{self.pivot.code}”."

    @property
    def caveat(self) -> str:
        """How far the corpus can be trusted."""
        fewest = min((row.segments for row in self.rows if row.status == OK), default=FEW_SEGMENTS)
        few = f"With as few as {counted(fewest, self.corpus.unit)}, a figure is less sure than it looks."
        is_few = not self.corpus.is_bundled and fewest < FEW_SEGMENTS
        return " ".join(filter(None, [self.baseline, self.corpus.caveat, few * is_few]))

    def records(self, rows: Iterable[Premium] | None = None) -> list[dict[str, Any]]:
        """Rows for a CSV file."""
        return [
            _record(row) | self.provenance(row.tokenizer) for row in (self.rows if rows is None else rows)
        ]

    def provenance(self, tokenizer: str) -> dict[str, str]:
        """The columns that say where a tokenizer's figures are from."""
        method = {"pivot": self.pivot.code, "corpus": self.corpus.name, "form": self.form}
        return method | {"fingerprint": self.fingerprints[tokenizer], "basis": self.basis(tokenizer)}

    @cached_property
    def _by_pair(self) -> dict[tuple[str, str], Premium]:
        return {(row.tokenizer, row.language.code): row for row in self.rows}


def premiums(
    corpus: Corpus,
    tokenizers: Mapping[str, TokenCounter],
    languages: Iterable[Language] | None = None,
    pivot: Language | None = None,
    *,
    as_is: bool = False,
    joined: bool = False,
    progress: Progress = lambda done, total: None,
) -> Premiums:
    """Every pair of language (by default, all) and tokenizer. The pivot is the corpus's own unless given.

    >>> from tokviz import load
    >>> from tokviz.languages.corpus import declaration
    >>> hindi = declaration().find("Hindi")
    >>> row = premiums(declaration(), {"llama3": load("llama3")}, [hindi]).get("llama3", hindi)
    >>> f"{row.premium:.2f} ({row.low:.2f} to {row.high:.2f}) on {row.segments} articles"
    '2.89 (2.80 to 3.00) on 30 articles'
    """
    pivot = _checked(corpus, pivot or corpus.default_pivot)
    chosen = tuple(corpus.languages.values() if languages is None else dict.fromkeys(languages))
    source = CorpusCounts(corpus, as_is, joined)
    counters = {name: source.counter(name, tokenizer) for name, tokenizer in tokenizers.items()}
    source.prepare(counters.values(), dict.fromkeys(one.code for one in (pivot, *chosen)), progress)
    measured = [
        _measure(source, name, counter, language, pivot)
        for language in chosen
        for name, counter in counters.items()
    ]
    rows = [
        replace(row, low=interval[0], high=interval[1]) if interval and row.status == OK else row
        for (row, _), interval in zip(measured, intervals([pair for _, pair in measured]), strict=True)
    ]
    fingerprints = {name: counter.fingerprint for name, counter in counters.items()}
    return Premiums(corpus, pivot, chosen, fingerprints, tuple(rows), as_is, joined)


def _checked(corpus: Corpus, pivot: Language | None) -> Language:
    if pivot is None:
        raise InputError(
            f"{corpus.title} has no language named as English. "
            f"Choose a baseline to compare the others with: {', '.join(list(corpus.languages)[:12])}."
        )
    if pivot.fault:
        raise InputError(f"{pivot.name} is {pivot.fault} in {corpus.title}. Choose another baseline.")
    if corpus.texts and not any(map(str.strip, corpus.texts[pivot.code])):
        raise InputError(f"{pivot.code} has no text in {corpus.title}. Fill it in, or change the baseline.")
    return pivot


def _measure(
    source: CorpusCounts, name: str, counter: TokenCounter, language: Language, pivot: Language
) -> tuple[Premium, tuple[Ints, Ints]]:
    """A row without its interval, and the paired counts from which that is drawn."""
    size, base_size = source.sizes(language.code), source.sizes(pivot.code)
    own, base = source.counts(counter, language.code), source.counts(counter, pivot.code)
    shared = (size.solid > 0) & (base_size.solid > 0)

    def total(values: Ints) -> int:
        return int(values.sum(where=shared))

    def ratio(top: Ints, bottom: Ints) -> float | None:
        return total(top) / total(bottom) if total(bottom) else None

    lost = ratio(own.lost, size.solid) or 0.0
    faults = {
        NOTHING_SHARED: not shared.any(),
        language.fault: bool(language.fault),
        CANNOT_ENCODE: lost > LOSS_TO_REFUSE,
        CANNOT_ENCODE_PIVOT: (ratio(base.lost, base_size.solid) or 0.0) > LOSS_TO_REFUSE,
    }
    status = next((fault for fault, holds in faults.items() if holds), OK)
    encoded = status in (OK, CANNOT_ENCODE_PIVOT)
    aligned = shared.any() and not language.fault
    # Scaled by the pivot's characters, so that a translation that lacks its long segments is not cheap.
    average = float(base_size.characters[base_size.solid > 0].mean()) if encoded else 0.0
    row = Premium(
        language,
        name,
        counter.fingerprint,
        status,
        segments=int(shared.sum()),
        tokens=total(own.tokens),
        pivot_tokens=total(base.tokens),
        lost=lost,
        per_segment=total(own.tokens) / total(base_size.characters) * average if encoded else None,
        byte_ratio=ratio(size.bytes, base_size.bytes) if aligned else None,
        character_ratio=ratio(size.characters, base_size.characters) if aligned else None,
        tokens_per_character=ratio(own.tokens, size.characters) if encoded else None,
        tokens_per_byte=ratio(own.tokens, size.bytes) if encoded else None,
        tokens_per_word=ratio(own.tokens, size.words) if encoded and language.separates_words else None,
        basis=counter.basis,
    )
    return row, (own.tokens[shared], base.tokens[shared])


def _record(row: Premium) -> dict[str, Any]:
    def figures(*fields: str) -> dict[str, Any]:
        values = {field: getattr(row, field) for field in fields}
        return {field: round(x, 4) if isinstance(x, float) else x for field, x in values.items()}

    return {
        "language": row.language.code,
        "name": row.language.name,
        **figures("tokenizer", "tokens", "premium", "low", "high", "lost", "status", "segments"),
        **figures("pivot_tokens", "per_segment", "byte_ratio", "character_ratio"),
        **figures("tokens_per_character", "tokens_per_byte", "tokens_per_word"),
        "script": row.language.script,
        "note": row.language.note,
    }


def intervals(pairs: Sequence[tuple[Ints, Ints]]) -> list[Interval | None]:
    """For each pair of counts on the same segments, the middle 95% of `sum(first) / sum(second)`.

    A pair's interval does not depend on the other pairs. One segment gives none.

    >>> intervals([(np.array([2, 4, 6]), np.array([1, 2, 3])), (np.array([5]), np.array([2]))])
    [(2.0, 2.0), None]
    """
    found: list[Interval | None] = [None] * len(pairs)
    alike = defaultdict(list)
    for index, (first, _) in enumerate(pairs):
        alike[len(first)].append(index)
    for length, indices in alike.items():
        if length < 2:
            continue
        units = np.array([_pooled(counts) for index in indices for counts in pairs[index]], dtype=np.float32)
        totals = (units @ _draws(units.shape[1]).T).astype(np.float64)
        ratios = totals[::2] / totals[1::2].clip(1)
        for index, (low, high) in zip(indices, np.quantile(ratios, (0.025, 0.975), axis=1).T, strict=True):
            found[index] = float(low), float(high)
    return found


def _pooled(counts: Ints) -> NDArray[np.number]:
    """A long corpus is dealt at random into groups, whose totals vary as its segments' would."""
    if len(counts) <= _MOST_UNITS:
        return counts
    return np.bincount(_groups(len(counts)), counts)


@lru_cache(maxsize=1)
def _groups(length: int) -> NDArray[np.int64]:
    return np.random.RandomState(_SEED).permutation(length) % _MOST_UNITS


@lru_cache(maxsize=8)
def _draws(units: int) -> NDArray[np.float32]:
    """How often each resample holds each unit. Only `RandomState` keeps its stream across NumPy versions."""
    random = np.random.RandomState(_SEED)
    draws = (np.bincount(random.randint(units, size=units), minlength=units) for _ in range(RESAMPLES))
    return np.fromiter(draws, dtype=(np.float32, units), count=RESAMPLES)
