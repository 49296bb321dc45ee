"""The single strings whose translations take the most tokens for their size."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tokviz.languages.counts import CorpusCounts, TokenCounter
from tokviz.languages.premium import Premiums
from tokviz.languages.tags import Language


class SegmentPremium(NamedTuple):
    place: int
    """In the corpus, from 0."""
    key: str
    language: Language
    tokens: int
    pivot_tokens: int

    @property
    def premium(self) -> float:
        return self.tokens / self.pivot_tokens


def costliest_segments(
    found: Premiums, name: str, counter: TokenCounter, most: int, languages: Iterable[Language] = ()
) -> list[SegmentPremium]:
    """Of some languages or all that have a premium: highest first, and of equals the longer."""
    usable = [row.language for row in found.ranked(name) if row.language != found.pivot]
    chosen = [one for one in languages or usable if one in usable]
    source = CorpusCounts(found.corpus, found.as_is)
    source.prepare([counter], [one.code for one in (found.pivot, *chosen)], lambda done, total: None)
    base, has_base = source.counts(counter, found.pivot.code).tokens, source.sizes(found.pivot.code).solid > 0
    segments = []
    for language in chosen:
        own = source.counts(counter, language.code).tokens
        shared = np.flatnonzero(has_base & (base > 0) & (source.sizes(language.code).solid > 0))
        top = shared[np.lexsort((-own[shared], -own[shared] / base[shared]))[:most]].tolist()
        segments += [
            SegmentPremium(at, found.corpus.key(at), language, int(own[at]), int(base[at])) for at in top
        ]
    return sorted(segments, key=lambda one: (-one.premium, -one.tokens))[:most]


def segment_records(found: Premiums, name: str, segments: Iterable[SegmentPremium]) -> list[dict[str, Any]]:
    """Rows for a CSV file."""
    return [
        {
            "key": one.key,
            "language": one.language.code,
            "tokenizer": name,
            "premium": round(one.premium, 4),
            "tokens": one.tokens,
            "pivot_tokens": one.pivot_tokens,
            "text": found.corpus.segment(one.language.code, one.place, as_is=found.as_is),
            "pivot_text": found.corpus.segment(found.pivot.code, one.place, as_is=found.as_is),
            **found.provenance(name),
        }
        for one in segments
    ]
