"""Characters that look alike (UTS #39), and why two strings that look the same differ."""

from functools import cache
from typing import Any, NamedTuple

from tokviz.text import counted, listed
from tokviz.tokenization import Change, Tokenization
from tokviz.unicode.edits import differences
from tokviz.unicode.forms import FORMS, normalize
from tokviz.unicode.scan import pattern

MOST_DIFFERENCES = 40

_IGNORABLE = pattern(r"\p{Default_Ignorable_Code_Point}")
_UNSEEN = pattern(r"[\p{Default_Ignorable_Code_Point}\p{Cc}--\s]")

# The letters that a repair may write, the likeliest first. Rare ones would make a twin for anything.
_EVERYDAY = {
    "Latin": "abcdefghijklmnopqrstuvwxyzəɛɔɵ",
    "Cyrillic": "абвгдежзиклмнопрстуфхцчшщъыьэюяіјѕєәө",
    "Greek": "αβγδεζηθικλμνξοπρστυφχψω",
}


def skeleton(text: str) -> str:
    """What a text looks like. Two texts with one skeleton can be mistaken for each other.

    >>> skeleton("p\\u0430ypa1") == skeleton("paypal")
    True
    """
    return normalize("NFD", _IGNORABLE.sub("", normalize("NFD", text)).translate(_prototypes()))


def twin(letter: str, script: str) -> str | None:
    """The everyday letter of Latin, Cyrillic or Greek that looks like this one, if there is one.

    >>> twin("\\u0430", "Latin"), twin("я", "Latin")
    ('a', None)
    """
    parts = normalize("NFD", letter)
    base, marks = parts[0], parts[1:]
    alike = _letters_by_look(script).get((skeleton(base), base.isupper()))
    return alike and normalize("NFC", alike + marks)


@cache
def _letters_by_look(script: str) -> dict[tuple[str, bool], str]:
    letters = _EVERYDAY[script] + _EVERYDAY[script].upper()
    return {(skeleton(letter), letter.isupper()): letter for letter in reversed(letters)}


@cache
def _prototypes() -> dict[int, str]:
    """The package lists each pair both ways round, so a prototype is the side with more partners."""
    from confusable_homoglyphs.confusables import confusables_data

    # It wraps right-to-left characters in direction marks.
    partners = {
        text.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for text, others in confusables_data.items()
    }

    def standing(text: str) -> tuple[int, int, int]:
        return len(partners.get(text, ())), len(text), -ord(text[0])

    return {
        ord(text): max(text, *others, key=standing) for text, others in partners.items() if len(text) == 1
    }


class Comparison(NamedTuple):
    differences: list[Change]
    """What turns the first into the second, up to `MOST_DIFFERENCES`."""
    equal_under: list[str]
    """The normal forms in which they are one string."""
    look_alike: bool
    """Whether Unicode's confusables data gives them one appearance, though no form makes them equal."""
    verdict: str

    def record(self) -> dict[str, Any]:
        return self._asdict() | {"differences": [change._asdict() for change in self.differences]}


def compare_strings(first: str, second: str) -> Comparison:
    changes = differences(first, second, MOST_DIFFERENCES)
    forms = [form for form in FORMS if normalize(form, first) == normalize(form, second)]
    alike = not forms and _appearance(first) == _appearance(second)
    if not changes:
        return Comparison(changes, forms, alike, "The two are the same, code point for code point.")
    places = counted(len(changes), "place") + " or more" * (len(changes) == MOST_DIFFERENCES)
    if forms:
        reason = f"and are equal under {listed(forms)}"
    else:
        reason = f"and no normal form makes them equal: {_reason(first, second, alike)}"
    return Comparison(changes, forms, alike, f"They differ in {places}, {reason}.")


def same_tokens(first: Tokenization, second: Tokenization) -> bool:
    """By piece, because some baselines number their tokens afresh for each text."""
    return first.count == second.count and first.pieces == second.pieces


def _appearance(text: str) -> str:
    return skeleton(normalize("NFKC", text))


def _reason(first: str, second: str, alike: bool) -> str:
    first, second = normalize("NFKC", first), normalize("NFKC", second)
    if _UNSEEN.sub("", first) == _UNSEEN.sub("", second):
        return "invisible characters set them apart"
    if "".join(first.split()) == "".join(second.split()):
        return "whitespace sets them apart"
    if first.casefold() == second.casefold():
        return "case sets them apart"
    return "they are only look-alikes" if alike else "they are different texts"
