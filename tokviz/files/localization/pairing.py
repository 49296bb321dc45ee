"""A project's translation files as a parallel corpus: a row for each key that has a source text."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.files.localization.bundles import Bundle, Texts, filled, read_bundles
from tokviz.files.localization.formats import left_out
from tokviz.files.localization.locale_paths import is_english, tag_for
from tokviz.files.localization.strings import Omitted
from tokviz.files.reading import File
from tokviz.files.translations import check_size, corpus_of
from tokviz.languages import tags
from tokviz.languages.corpus import Corpus
from tokviz.languages.tags import UNKNOWN, Language
from tokviz.text import counted

SOURCE = "Source"
"""The code of a source that does not say its language, and is plainly not English."""

_WORD = re.compile(r"\b[^\W\d_]{2,}\b")
_ENGLISH = re.compile(r"the|of|to|and|is|are|your?|for|not|this|with|be|all|new|add|show|\w\w+(ing|ed)")
_WORDS_TO_JUDGE_BY = 40
_ENGLISH_SHARE = 0.06
_MOST_NAMED = 2


class _Sides(NamedTuple):
    """A bundle's texts by code, the source's first. `source` is empty if it has none."""

    source: str
    texts: Mapping[str, Texts]


def pair_files(name: str, files: Sequence[File]) -> Corpus | None:
    """None, if they hold no translations. `caveat` says what was left out, and names any damaged file."""
    bundles, damaged = read_bundles(files)
    guess = _source_language(bundles)
    sides = [_sides(bundle, guess) for bundle in bundles]
    pivot = next((one.source for one in sides if one.source), "")
    if damaged and not pivot:
        raise InputError(damaged[0])
    codes, omitted = _codes(sides, pivot), Counter[Omitted]()
    rows = [
        (label + key, {codes[code]: text for code, text in texts.items()})
        for label, one in zip(_labels(bundles), sides, strict=True)
        for key, texts in _rows(one, omitted, needs_source=bool(pivot)).items()
    ]
    used = sorted({code for _, texts in rows for code in texts}, key=lambda code: (code != pivot, code))
    if len(used) < 2:
        return None
    check_size(name, len(used), len(rows))
    columns = {code: [texts.get(code, "") for _, texts in rows] for code in used}
    languages = [_language(code, texts, columns.get(pivot, texts)) for code, texts in columns.items()]
    others = len(files) - len(damaged) - sum(bundle.files for bundle in bundles)
    notes = [
        "The source names no language, and is taken for English." * (guess == "en"),
        f"Entries left out: {left_out(omitted)}." * bool(omitted),
        *(f"Not read: {reason}" for reason in damaged[:_MOST_NAMED]),
        f"In all, {len(damaged):,} files were not read." * (len(damaged) > _MOST_NAMED),
        f"Passed over: {counted(others, 'other file')}." * bool(others),
    ]
    corpus = corpus_of(name, "string", columns, languages)
    return replace(corpus, caveat=" ".join(filter(None, notes)), keys=[key for key, _ in rows], source=pivot)


def _source_language(bundles: Iterable[Bundle]) -> str:
    """Of the sources that do not say, if there are any. A few words in Latin letters pass for English."""
    unnamed = [bundle for bundle in bundles if not bundle.source_language]
    if not (texts := [text for bundle in unnamed for text in filled(bundle.source)]):
        return ""
    into_english = sum(
        isinstance(text, str) and text != bundle.source.get(key, text)
        for bundle in unnamed
        for key, text in bundle.translations.get("en", {}).items()
    )
    if 2 * into_english > len(texts):
        return SOURCE
    sample = " ".join(texts)
    words = _WORD.findall(sample.lower())
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    may_be = len(words) < _WORDS_TO_JUDGE_BY or english > _ENGLISH_SHARE * len(words)
    return "en" if may_be and tags.script_of(sample, "Latn") == "Latn" else SOURCE


def _sides(bundle: Bundle, guess: str) -> _Sides:
    """A file in the source's own language overrides it, as it does in the app."""
    others = dict(bundle.translations)
    if not bundle.source:
        english = sorted(filter(is_english, others), key=lambda code: (len(code) > 2, -len(others[code])))
        return _Sides(english[0], {english[0]: {}} | others) if english else _Sides("", others)
    code = bundle.source_language or guess
    own = others.pop(next((one for one in others if _spelling(one) == _spelling(code)), ""), {})
    overrides = {key: text for key, text in own.items() if isinstance(text, str)}
    return _Sides(code, {code: bundle.source | overrides} | others)


def _codes(sides: Sequence[_Sides], pivot: str) -> dict[str, str]:
    """One platform's `de` and another's `de-DE` are one language, unless some bundle has both."""

    def kin(code: str) -> object:
        language, script, region = tags.parts(tag_for(code)) or (code, "", "")
        return language, script, region or tags.usual_region(language)

    twins = {one for own in sides for one, times in Counter(map(kin, own.texts)).items() if times > 1}
    firsts: dict[object, str] = {}
    codes = dict.fromkeys([pivot, *(code for own in sides for code in own.texts)])
    return {code: firsts.setdefault(code if kin(code) in twins else kin(code), code) for code in codes}


def _rows(sides: _Sides, omitted: Counter[Omitted], *, needs_source: bool) -> dict[str, dict[str, str]]:
    """Each key's texts by code. The entries that do not count are added to `omitted`."""
    rows: dict[str, dict[str, str]] = {}
    originals = sides.texts.get(sides.source, {})
    for code, texts in sides.texts.items():
        for key, text in texts.items():
            original = originals.get(key, Omitted.UNPAIRED) if needs_source else text
            if isinstance(text, Omitted):
                omitted[text] += 1
            elif isinstance(original, Omitted):
                omitted[Omitted.UNPAIRED if original is Omitted.EMPTY else original] += 1
            else:
                rows.setdefault(key, {})[code] = text
    return rows


def _labels(bundles: Sequence[Bundle]) -> list[str]:
    """What goes before a key: nothing in the only bundle, else as little of its path as tells it apart."""
    if len(bundles) < 2:
        return [""] * len(bundles)
    paths = [bundle.name.rpartition(".")[0].strip("/").split("/") for bundle in bundles]
    for length in range(1, max(map(len, paths)) + 1):
        if len(set(labels := [f"{'/'.join(path[-length:])}: " for path in paths])) == len(paths):
            return labels
    return [f"{bundle.name}: " for bundle in bundles]


def _language(code: str, texts: Sequence[str], originals: Sequence[str]) -> Language:
    """Its script is that of the strings that are really translated."""
    translated = (text for text, original in zip(texts, originals, strict=True) if text != original)
    sample = ("".join(translated) or "".join(texts))[:20_000]
    if not (parts := tags.parts(tag := tag_for(code))):
        return Language(code, code, UNKNOWN, tags.script_of(sample))
    name, own_name = tags.english_name(*parts), tags.own_name(*parts[:2])
    return Language(code, name or code, tag, tags.script_of(sample, parts[1]), own_name)


def _spelling(code: str) -> str:
    return code.casefold().replace("_", "-")
