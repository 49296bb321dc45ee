"""Characters that look alike (UTS #39), and why two strings that look the same differ."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any, NamedTuple

from tokviz.text import counted, listed
from tokviz.tokenization import Change, Tokenization
from tokviz.unicode.edits import differences
from tokviz.unicode.forms import FORMS, normalize
from tokviz.unicode.scan import pattern

MOST_DIFFERENCES = 200

_IGNORABLE = pattern(r"\p{Default_Ignorable_Code_Point}")
_UNSEEN = pattern(r"[\p{Default_Ignorable_Code_Point}\p{Cc}--\s]")

_PALOCHKA = "\u04cf"
"""The data has it look like `i`, but most fonts draw it as `l`, which is how `аррӏе.com` uses it."""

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

    found = {
        ord(text): max(text, *others, key=standing) for text, others in partners.items() if len(text) == 1
    }
    return found | {ord(_PALOCHKA): "l"}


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
    alike = not forms and _equal_without([_NFKC, _INVISIBLE, _LOOKS], first, second)
    if not changes:
        return Comparison(changes, forms, alike, "The two are the same, code point for code point.")
    places = counted(len(changes), "place") + " or more" * (len(changes) == MOST_DIFFERENCES)
    if forms:
        reason = f"and are equal under {listed(forms)}"
    else:
        reason = f"and no normal form alone makes them equal: {_reason(first, second)}"
    return Comparison(changes, forms, alike, f"They differ in {places}, {reason}.")


def same_tokens(first: Tokenization, second: Tokenization) -> bool:
    """By piece, because some baselines number their tokens afresh for each text."""
    return first.count == second.count and first.pieces == second.pieces


def _reason(first: str, second: str) -> str:
    """Each cause is left out if the others explain all of the difference."""
    needed = list(_CAUSES)
    if not _equal_without(needed, first, second):
        return "they are different texts"
    for cause in reversed(_CAUSES):
        if _equal_without(others := [other for other in needed if other != cause], first, second):
            needed = others
    if needed == [_LOOKS]:
        return "they are only look-alikes"
    return f"{listed(needed)} {'set' if needed[1:] or needed == [_INVISIBLE] else 'sets'} them apart"


def _equal_without(causes: Sequence[str], first: str, second: str) -> bool:
    """In either order, since `I` is both a capital `i` and a look-alike of `l`."""

    def without(order: Sequence[str], text: str) -> str:
        text = reduce(lambda text, cause: _CAUSES[cause](text), order, text)
        return text.replace("i", "l") if _LOOKS in order and _PALOCHKA in first + second else text

    return any(without(order, first) == without(order, second) for order in (causes, causes[::-1]))


def _caseless(text: str) -> str:
    """`casefold` alone would also take `ﬁ` apart, which is a matter of normal form."""
    text = text.lower()
    plain = (char for char in set(text) if normalize("NFKD", char) == normalize("NFD", char))
    return text.translate({ord(char): char.casefold() for char in plain})


def _as_it_looks(text: str) -> str:
    """A character at a time, so that no difference in normal form goes with it."""
    return text.translate({ord(char): normalize("NFC", skeleton(char)) or char for char in set(text)})


_INVISIBLE, _NFKC, _LOOKS = "invisible characters", "a normal form (NFKC)", "look-alike characters"
_CAUSES: dict[str, Callable[[str], str]] = {
    _INVISIBLE: partial(_UNSEEN.sub, ""),
    "a normal form (NFC)": partial(normalize, "NFD"),
    _NFKC: partial(normalize, "NFKD"),
    "whitespace": lambda text: "".join(text.split()),
    "case": _caseless,
    _LOOKS: _as_it_looks,
}
"""What can set two strings apart, and what does away with it. Of two that would do, the earlier is named."""
