"""Which of the UDHR's languages a text is in, by its trigrams."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from tokviz.languages.corpus import declaration, flores200, presets
from tokviz.languages.tags import Language, script_of

_TRIGRAMS = 600
_COMPARED = 5_000
_LEAST_LIKENESS = 0.1
_FEWEST_WORDS = 15
_PROSE = 0.9
"""The least share of its characters that are letters, or the spaces between words."""
_BETTER_KNOWN = 1.05  # of two near twins, such as Turkish and South Azerbaijani
_LETTERS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+")


def likeliest_language(passages: Sequence[str]) -> list[str]:
    """The tag of the UDHR's translation whose trigrams are most like the text's, unless none is much like it.

    >>> likeliest_language(["Der Hund schläft unter dem Tisch, und die Katze wird ihn nicht wecken."])
    ['de']
    """
    sample = "".join(passages[:: len(passages) // 200 + 1])[:20_000]
    return _likeliest(sample, declaration().languages.values(), _LEAST_LIKENESS)


def common_language(text: str) -> list[str]:
    """The same among the presets' languages, for a text that may be short or no prose.

    So many languages use Latin letters that those count only in a sentence or more.

    >>> common_language("मुझे अपना पासवर्ड बदलना है"), common_language("How many r in strawberry?")
    (['hi'], [])
    """
    sample = text[:_COMPARED]
    words, is_latin = _LETTERS.findall(sample), script_of(sample) == "Latn"
    if is_latin and (len(words) < _FEWEST_WORDS or len(" ".join(words)) < _PROSE * len(sample)):
        return []
    tags = dict.fromkeys(tag for preset in presets().values() for tag in preset.tags)
    return _likeliest(sample, filter(None, map(declaration().match, tags)), _LEAST_LIKENESS * is_latin)


def _likeliest(sample: str, among: Iterable[Language], least: float) -> list[str]:
    source, own = declaration(), _trigrams(sample)
    scripts = {one: script_of(sample, one) for one in ("Hans", "Hant", "Jpan", "Kore", "")}
    likeness, well_known = {}, {language.tag for language in flores200().languages.values()}
    for language in among:
        if not language.fault and language.script in scripts.values():
            theirs = _trigrams(" ".join(source.texts[language.code])[:_COMPARED])
            cosine = sum(weight * theirs.get(trigram, 0) for trigram, weight in own.items())
            likeness[language.tag] = cosine * (_BETTER_KNOWN if language.tag in well_known else 1)
    return [tag for tag in sorted(likeness, key=likeness.__getitem__)[-1:] if likeness[tag] > least]


def _trigrams(text: str) -> dict[str, float]:
    """The commonest, as a vector of length 1. Roots keep a few short words from deciding."""
    words = f" {' '.join(_LETTERS.findall(unicodedata.normalize('NFC', text).casefold()))} "
    common = Counter(words[at : at + 3] for at in range(len(words) - 2)).most_common(_TRIGRAMS)
    total = sum(times for _, times in common)
    return {trigram: (times / total) ** 0.5 for trigram, times in common}
