"""Which language a translation file is in, by its path and those of the files around it.

>>> paths = ["de/nav.json", "en/nav.json", "res/values-pt-rBR/a.xml", "res/values/b.xml"]
>>> for place in places(paths).values():
...     print(place)
Place(bundle='nav.json', language='de', has_siblings=True)
Place(bundle='nav.json', language='en', has_siblings=True)
Place(bundle='res/strings.xml', language='pt-BR', has_siblings=True)
Place(bundle='res/strings.xml', language='', has_siblings=True)
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from tokviz.files.language_names import identify
from tokviz.languages import tags

_ANDROID = re.compile(r"(.*/)?values(?:-([^/]+))?/[^/]+\.xml")
_ANDROID_LOCALE = re.compile(r"(?!car$)([a-z]{2,3})(?:-r([A-Z]{2}|\d{3}))?|b((?:\+\w+)+)")
_CODE = re.compile(
    r"(?P<code>[A-Za-z]{2,3}(?:[-_][A-Za-z]{4})?(?:[-_]r?(?:[A-Za-z]{2}|\d{3}))?)"
    r"(?:@(?P<modifier>\w+)|[-_](?:(?:in)?formal|valencia|tarask))?"
)
_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl"}
_UNMARKED = ("base", "default", "source", "template", "templates", "root")
_WORD = re.compile(r"[^._-]+")
_MOST_WORDS = 4


class Place(NamedTuple):
    bundle: str
    """The path less its language, which is what a file shares with its translations."""
    language: str
    """As the path spells it, or empty if the file has no marker."""
    has_siblings: bool = False
    """Whether its bundle has files in other languages."""


def places(paths: Collection[str]) -> dict[str, Place]:
    """`nav` is a language's code too. Of a path's parts that could be one, the one that varies most is."""
    options = {path: list(_options(path)) for path in paths}
    languages: defaultdict[str, set[str]] = defaultdict(set)
    for own in options.values():
        for bundle, language in own:
            if not _is_rare(language):
                languages[bundle].add(language)
    options = {
        path: [(bundle, code) for bundle, code in own if not _is_rare(code) or len(languages[bundle]) > 1]
        for path, own in options.items()
    }

    def likelihood(option: tuple[str, str]) -> tuple[bool, bool, int]:
        together = languages[option[0]]
        has_source = any(code == "" or is_english(code) for code in together)
        return len(together) > 1, has_source and (len(together) > 1 or option[1] != ""), len(together)

    chosen = {path: max(own, key=likelihood) for path, own in options.items() if own}
    return {path: Place(*one, len(languages[one[0]]) > 1) for path, one in chosen.items()}


@lru_cache(maxsize=4096)
def _is_rare(code: str) -> bool:
    """Nearly any three letters, such as `app`, are some language's code. One counts only among others."""
    return bool(re.match("[A-Za-z]{3}([-_]|$)", code)) and not identify(code[:3])


def _options(path: str) -> Iterator[tuple[str, str]]:
    """Each way to read a path as a bundle and a language, the likeliest first."""
    if android := _ANDROID.fullmatch(path):
        # Android joins a folder's files. Other qualifiers, such as `-night`, mark variants of a few strings.
        if (language := _android_language(android[2] or "")) is not None:
            yield f"{android[1] or ''}strings.xml", language
        return
    *folders, name = path.split("/")
    stem, dot, suffix = name.rpartition(".")
    suffix = {"pot": "po", "yaml": "yml", "xliff": "xlf"}.get(suffix.lower(), suffix.lower())
    folders = [folder for folder in folders if folder != "LC_MESSAGES"]

    def bundle(folders: list[str], stem: str) -> str:
        return "/".join([*folders, f"{stem}{dot}{suffix}"])

    if (language := _language(stem)) is not None:
        yield bundle(folders, ""), language
    for at, folder in reversed(list(enumerate(folders))):
        if (language := _language(folder.removesuffix(".lproj").removesuffix(".xcloc"))) is not None:
            # Some exports name both: `de/messages.de.xlf`.
            bare = next((rest for rest, code in _in_name(stem) if code == language), stem)
            yield bundle([*folders[:at], *folders[at + 1 :]], "" if stem == language else bare), language
    for rest, language in _in_name(stem):
        yield bundle(folders, rest), language
    yield bundle(folders, stem), ""


def _in_name(stem: str) -> Iterator[tuple[str, str]]:
    """A language among other words, as in `firebase_ui_es_419`: longer ones first, then later ones."""
    words = list(_WORD.finditer(stem))
    for count in range(min(_MOST_WORDS, len(words) - 1), 0, -1):
        for first in range(len(words) - count, -1, -1):
            start, end = words[first].start(), words[first + count - 1].end()
            is_region = first and stem[start:end].isupper() and tag_for(words[first - 1][0])
            if not is_region and (language := _language(stem[start:end])):
                yield stem[: start - 1] + stem[end:] if start else stem[end + 1 :], language


def _android_language(qualifiers: str) -> str | None:
    if not (match := _ANDROID_LOCALE.fullmatch(qualifiers)):
        return None if qualifiers else ""
    return _language("-".join(filter(None, [*(match[3] or "").split("+"), match[1], match[2]])))


def _language(word: str) -> str | None:
    """The word if it names a language, "" if it marks the source, and else None."""
    if word.lower() in _UNMARKED:
        return ""
    return word if tag_for(word) else None


@lru_cache(maxsize=4096)
def tag_for(word: str) -> str:
    """
    >>> [tag_for(word) for word in ("zh_TW", "sr@latin", "de_formal", "iw", "German", "mul", "menu")]
    ['zh-TW', 'sr-Latn', 'de', 'he', 'de', '', '']
    """
    if match := _CODE.fullmatch(word):
        word = re.sub(r"[-_]r(?=[A-Z]{2}$)", "-", match["code"])
    elif not word.isalpha():
        return ""
    if not (found := tags.parts(word) if match else identify(word)) or found[0] in ("mul", "zxx"):
        return ""
    script = _SCRIPTS.get(((match and match["modifier"]) or "").lower(), found[1])
    return tags.tag_of(found[0], script, found[2])


def is_english(word: str) -> bool:
    return tag_for(word).partition("-")[0] == "en"
