"""A language as a corpus holds it, and the one tag by which every corpus knows it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from tokviz.character_data import script_code
from tokviz.words import UNSPACED_SCRIPTS

UNKNOWN = "und"
# What people type, where Unicode's locale data has another name or a narrower code.
ALSO_CALLED = {
    "bengali": "bn",
    "farsi": "fa",
    "mandarin": "zh",
    "no": "nb",
    "norwegian": "nb",
    "oriya": "or",
    "slovene": "sl",
    "tagalog": "fil",
}

Parts = tuple[str, str, str]

_TAG = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?(?:-x-\d+)?", re.ASCII)
# Unicode gives a script to each letter, but these writing systems mix scripts, or share one.
_WRITTEN_AS = {"Hang": "Kore", "Hira": "Jpan", "Kana": "Jpan"}
_USE_HAN = {"Hans", "Hant", "Jpan", "Kore"}
_SCRIPT_NAMES = {"Hans": "Han", "Hant": "Han", "Kore": "Hangul", "Zzzz": "Unknown"}
_NO_SPACES = {*UNSPACED_SCRIPTS, "Hans", "Hant", "Jpan"}


@dataclass(frozen=True)
class Language:
    code: str
    """The corpus's own code, or a column's name."""
    name: str
    tag: str
    """BCP 47, such as `hi` or `zh-Hant`. It is unique in a corpus: a second German is `de-x-2`."""
    script: str
    """ISO 15924."""
    own_name: str = ""
    note: str = ""
    """What was left out of this translation, or is odd about it."""
    fault: str = ""
    """Why it gives no premium at all, such as `misaligned`."""

    @cached_property
    def parts(self) -> Parts | None:
        return parts(self.tag)

    @property
    def spellings(self) -> list[str]:
        """All that a person may search for it by."""
        others = [name.title() for name, tag in ALSO_CALLED.items() if tag == self.tag and len(name) > 2]
        tag = self.tag if self.parts and "-x-" not in self.tag else ""
        return list(dict.fromkeys(filter(None, [self.name, *others, self.own_name, self.code, tag])))

    @property
    def separates_words(self) -> bool:
        return self.script not in _NO_SPACES

    @property
    def script_name(self) -> str:
        return _SCRIPT_NAMES.get(self.script) or english().scripts.get(self.script, self.script)


@cache
def english() -> Locale:
    return Locale("en")


def parts(code: str) -> Parts | None:
    """The language, script and region of a code, with the script filled in. None if it names no language.

    >>> parts("pt_BR"), parts("cmn_Hant"), parts("notes")
    (('pt', 'Latn', 'BR'), ('zh', 'Hant', ''), None)
    """
    if not (match := _TAG.fullmatch(code.lower().replace("_", "-"))):
        return None
    language, *implied = get_global("language_aliases").get(match[1], match[1]).split("_")
    region = (match[3] or "").upper() or next((part for part in implied if part.isupper()), "")
    script = (match[2] or "").title() or next((part for part in implied if part.istitle()), "")
    usual = usual_script(language, region)
    if language == UNKNOWN or not (usual or language in english().languages):
        return None
    if (script and script not in english().scripts) or (region and region not in english().territories):
        return None
    return language, _WRITTEN_AS.get(script, script) or usual, region


def usual_script(language: str, region: str = "") -> str:
    return _likely(language, region)[1]


def usual_region(language: str) -> str:
    return _likely(language)[2]


def _likely(language: str, region: str = "") -> list[str]:
    likely = get_global("likely_subtags")
    found: str = likely.get(f"{language}_{region}") or likely.get(language) or "__"
    return found.split("_")


def tag_of(language: str, script: str, region: str) -> str:
    """The shortest spelling: a script is named only where it is not the usual one."""
    unusual = script if script not in (usual_script(language, region), "Zzzz") else ""
    return "-".join(filter(None, (language, unusual, region)))


def english_name(language: str, script: str, region: str) -> str:
    """`Portuguese (Brazil)`, or "" for a language that Unicode's locale data does not name."""
    names = english()
    if f"{language}_{region}" == "fa_AF":
        return str(names.languages["fa_AF"])
    if language not in names.languages:
        return ""
    unusual = script not in (usual_script(language, region), "Zzzz")
    details = [names.scripts.get(script) if unusual else "", names.territories.get(region)]
    detail = ", ".join(filter(None, details))
    return f"{names.languages[language]} ({detail})" if detail else str(names.languages[language])


def own_name(language: str, script: str) -> str:
    """What a language calls itself, where that is on record for this script."""
    for locale in (f"{language}_{script}", language if script == usual_script(language) else ""):
        try:
            found = Locale.parse(locale, resolve_likely_subtags=False)
        except (UnknownLocaleError, ValueError):
            continue
        return str(found.languages.get(language, ""))
    return ""


def script_of(sample: str, expected: str = "") -> str:
    """The script of most of a text's letters. `expected` settles which writing system Han belongs to."""
    tally: Counter[str] = Counter()
    for character, times in Counter(sample).items():
        if character.isalpha() and (script := script_code(character)) not in ("Zyyy", "Zinh"):
            tally[_WRITTEN_AS.get(script, script)] += times
    if not tally:
        return expected or "Zzzz"
    found = tally.most_common(1)[0][0]
    return expected if found == "Hani" and expected in _USE_HAN else found


def nearest(tag: str, languages: Iterable[Language]) -> Language | None:
    """The same language in the same script: of the same region, else of no region, else the first."""
    if not (wanted := parts(tag)):
        return None
    kin = {one: own[2] for one in languages if (own := one.parts) and own[:2] == wanted[:2]}
    return min(kin, key=lambda one: (kin[one] != wanted[2], bool(kin[one])), default=None)


def by_code(languages: Iterable[Language]) -> Mapping[str, Language]:
    """The languages by their codes, with repeated tags numbered. A code that spells a tag keeps it."""
    listed = list(languages)
    seen: Counter[str] = Counter()
    found = {language.code: language for language in listed}
    for language in sorted(listed, key=lambda language: language.code != language.tag):
        seen[language.tag] += 1
        if seen[language.tag] > 1:
            found[language.code] = replace(language, tag=f"{language.tag}-x-{seen[language.tag]}")
    return found
