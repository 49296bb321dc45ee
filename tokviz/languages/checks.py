"""Faults in a corpus: `gaps` finds blank and untranslated segments, and `check_alignment` shifted ones."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.languages.corpus import Corpus
from tokviz.languages.tags import Language
from tokviz.text import listed

_MOST_NAMED = 12
_PLACEHOLDER = re.compile(r"[\[<(]?(TODO|TB[CD]|(?i:n/a|null|tb[cd]|x{3,})|#[A-Z/0]+[!?]?|[-–—?]+)[])>]?")
_LEFT_OUT = "Placeholders and untranslated text were made blank."
_ODD_LENGTH = 4
_SHORTEST_JUDGED = 20

# For alignment, as logarithms of a ratio of lengths.
_ODD = np.log(3)
_SWOLLEN = np.log(1.5)
_SHIFT_EVIDENCE = np.log(9)
_MOST_ODD = 2

Floats = NDArray[np.float64]


class Gaps(NamedTuple):
    sentences: list[str]
    """One on each kind of segment that bends a premium, if the corpus has any."""
    untranslated: int
    """How many segments `translated_only` would leave out."""


def gaps(corpus: Corpus, languages: Iterable[Language], pivot: Language) -> Gaps:
    base = [text.strip() for text in corpus.texts[pivot.code]]
    blank, same, placeholders, odd, padded = (Counter[str]() for _ in range(5))
    example = ""
    for code in (language.code for language in languages):
        translated = []
        for text, other in zip(corpus.texts[code], base, strict=True):
            if not (bare := text.strip()):
                blank[code] += 1
                continue
            padded[code] += bare != text
            if bare == other:
                same[code] += code != pivot.code
            elif other and _PLACEHOLDER.fullmatch(bare):
                placeholders[code] += 1
                example = example or bare[:20]
            elif len(other) >= _SHORTEST_JUDGED:
                translated.append(len(bare) / len(other))
        odd[code] = _outliers(translated)
    findings = {
        f"Blank{' or untranslated' * (_LEFT_OUT in corpus.caveat)}, and left out": blank,
        f"Untranslated (the same as in {pivot.code}), and still counted": same,
        f"Placeholders such as “{example}”, and still counted": placeholders,
        f"Over {_ODD_LENGTH} times too short or too long for a translation, and still counted": odd,
        "With spaces at either end, which are counted too": padded,
    }
    sentences = [f"{finding}: {_where(+tally)}." for finding, tally in findings.items() if tally.total()]
    return Gaps(sentences, same.total() + placeholders.total())


def translated_only(corpus: Corpus, pivot: Language) -> Corpus:
    """With placeholders and copies of the pivot made blank."""
    base = [text.strip() for text in corpus.texts[pivot.code]]

    def kept(texts: Sequence[str]) -> list[str]:
        pairs = zip(texts, map(str.strip, texts), base, strict=True)
        return ["" if bare == other or _PLACEHOLDER.fullmatch(bare) else text for text, bare, other in pairs]

    texts = {code: own if code == pivot.code else kept(own) for code, own in corpus.texts.items()}
    return replace(corpus, texts=texts, caveat=f"{corpus.caveat} {_LEFT_OUT}".strip())


def _outliers(ratios: Sequence[float]) -> int:
    usual = median(ratios) if ratios else 1
    return sum(not usual / _ODD_LENGTH <= ratio <= usual * _ODD_LENGTH for ratio in ratios)


def _where(tally: Counter[str]) -> str:
    places = [f"{times:,} in {code}" for code, times in tally.most_common(_MOST_NAMED)]
    return listed(places + [f"some in {len(tally) - len(places)} more"] * (len(tally) > len(places)))


class Verdict(NamedTuple):
    left_out: list[int]
    """The segments that are missing, or cannot be trusted."""
    fault: str
    """`misaligned` or `too short` if the translation cannot be trusted at all, else ""."""


def check_alignment(translations: Mapping[str, Sequence[str]]) -> dict[str, Verdict]:
    """A segment that is long in one language is long in all.

    So each is compared with the median length of that segment, scaled to its own translation's usual length.
    """
    lengths = np.array([[len(text) or np.nan for text in texts] for texts in translations.values()])
    sizes = np.log(lengths)
    typical = np.nanmedian(sizes, axis=0)
    return {code: _verdict(own, typical) for code, own in zip(translations, sizes, strict=True)}


def _verdict(sizes: Floats, typical: Floats) -> Verdict:
    missing = np.isnan(sizes)
    if missing.mean() > 0.5:
        return Verdict(np.flatnonzero(missing).tolist(), "too short")
    sizes = sizes - np.nanmedian(sizes - typical)
    excess = sizes - typical
    odd = np.abs(excess) > _ODD
    # The text of a missing or shrunken segment may have been merged into its neighbour.
    shrunken = missing | (excess < -_ODD)
    swollen = (excess > _SWOLLEN) & (np.convolve(shrunken, [1, 0, 1], "same") > 0)
    misaligned = odd.sum() > _MOST_ODD or _shift_evidence(sizes, typical) > _SHIFT_EVIDENCE
    return Verdict(np.flatnonzero(missing | odd | swollen).tolist(), "misaligned" if misaligned else "")


def _shift_evidence(sizes: Floats, typical: Floats) -> float:
    """How much better the best run of segments fits the places one or two before or after its own."""
    best = 0.0
    for shift in (-2, -1, 1, 2):
        gain = np.nan_to_num(np.abs(sizes - typical) - np.abs(sizes - np.roll(typical, shift)))
        so_far = np.cumsum(np.insert(gain, 0, 0))
        best = max(best, float((so_far - np.minimum.accumulate(so_far)).max()))
    return best
