"""What every format is read into: texts by key, or the reason why an entry does not count.

Plural forms are left out, since languages have different numbers of them. Those that a framework writes into
one string with `|`, as Symfony and Vue do, count as written.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

from tokviz.errors import InputError, LimitError
from tokviz.files.sources import decoded
from tokviz.limits import MAX_DEPTH

_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_FENCED = re.compile(r"```\w*(.*)```\s*", re.DOTALL)  # as a chat gives a translation
_ICU_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal|choice)\s*,")


class Omitted(Enum):
    """Why an entry is not counted."""

    EMPTY = "empty"
    FUZZY = "fuzzy"
    OBSOLETE = "obsolete"
    PLURAL = "plural"
    UNTRANSLATABLE = "untranslatable"
    UNPAIRED = "with no source text"


Text = str | Omitted


class Strings(NamedTuple):
    """What one file holds in one language."""

    texts: dict[str, Text]
    language: str = ""
    """As the file itself states it."""
    is_source: bool = False
    """Whether these are the texts that the file's others translate."""


class Resource(NamedTuple):
    """A translation file, before it is parsed."""

    name: str
    data: bytes
    encoding: str
    language: str
    """What its path says, if anything."""

    @property
    def text(self) -> str:
        """These formats let a file mark itself as UTF-16, and Xcode saves many so."""
        marked = json.detect_encoding(self.data)
        text = decoded(self.name, self.data, self.encoding if marked == "utf-8" else marked)
        return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text

    def malformed(self, kind: str, cause: object) -> InputError:
        return InputError(f"{self.name} is not {kind}: {str(cause).rstrip('.')[:200]}. Mend it there.")

    def too_deep(self) -> LimitError:
        return LimitError(f"{self.name} is nested over the limit of {MAX_DEPTH} levels deep. Flatten it.")


def strings(
    entries: Iterable[tuple[str, Text]], language: object = "", *, is_source: bool = False
) -> Strings:
    return Strings({key: _judged(text) for key, text in entries}, str(language or ""), is_source)


def _judged(text: Text) -> Text:
    if isinstance(text, Omitted):
        return text
    if _ICU_CHOICE.search(text):
        return Omitted.PLURAL
    # An escape such as \uD83D\uDE00 gives the two halves of a character.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole if whole.strip() else Omitted.EMPTY


def leaves(file: Resource, tree: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Text]]:
    """The strings by their dotted paths. Numbers, booleans and nulls are settings, not text."""
    if depth > MAX_DEPTH:
        raise file.too_deep()
    if isinstance(tree, str):
        yield path, tree
    elif isinstance(tree, list):
        for place, value in enumerate(tree):
            yield from leaves(file, value, f"{path}.{place}", depth + 1)
    elif isinstance(tree, dict):
        if path and "other" in tree and all(key in _CATEGORIES or key.isdecimal() for key in tree):
            yield path, Omitted.PLURAL
            return
        for key, value in tree.items():
            inner = f"{path}.{key}" if path else key
            if isinstance(value, str) and _is_plural_form(key, tree):
                yield inner, Omitted.PLURAL
            else:
                yield from leaves(file, value, inner, depth + 1)


def without_lone_other(tree: dict[str, Any]) -> dict[str, Any]:
    """go-i18n, and so Hugo, writes every text under `other`. It is plural only beside another form."""
    known = {*_CATEGORIES, "description", "hash"}
    if not all(isinstance(entry, dict) and {"other"} <= entry.keys() <= known for entry in tree.values()):
        return tree
    forms = {key: {name: entry[name] for name in _CATEGORIES if name in entry} for key, entry in tree.items()}
    return {key: entry["other"] if len(entry) == 1 else entry for key, entry in forms.items()}


def _is_plural_form(key: str, siblings: Mapping[str, Any]) -> bool:
    """i18next's `item_one` and `item_other`, or its older `item` and `item_plural`. Not a lone `step_one`."""
    stem, _, form = key.rpartition("_")
    if form in _CATEGORIES and (other := siblings.get(f"{stem}_other")) is not None:
        return f"{stem}_one" in siblings or "count" in str(other)
    return f"{key}_plural" in siblings or (form == "plural" and stem in siblings)
