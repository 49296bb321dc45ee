"""A clean copy of a text. Only what a finding or note covers is ever changed."""

from collections.abc import Collection, Iterable

from tokviz.errors import InputError
from tokviz.unicode.edits import replaced
from tokviz.unicode.findings import Finding, Oddity, Review, review

# The others would hide that something is missing, or are a guess or a matter of taste.
USUAL_FIXES = (
    Oddity.MOJIBAKE,
    Oddity.TERMINAL_CODE,
    Oddity.CONTROL,
    Oddity.HIDDEN_TEXT,
    Oddity.BIDI,
    Oddity.INVISIBLE,
    Oddity.STACKED_MARKS,
    Oddity.LOOK_ALIKE,
    Oddity.ODD_SPACE,
    Oddity.SPECIAL_TOKEN,
    Oddity.SURROGATE,
    Oddity.BOM,
    Oddity.SOFT_HYPHEN,
    Oddity.DIRECTION_MARK,
)

_MOST_PASSES = 16


def kinds_named(names: Collection[str]) -> tuple[Oddity, ...]:
    """The kinds for some names in a link or command; `all` stands for every one."""
    known = {kind.value: kind for kind in Oddity if kind.remedy}
    if unknown := [name for name in names if name not in (*known, "all")]:
        raise InputError(f"There is no fix for “{unknown[0]}”. Choose from all, {', '.join(known)}.")
    return tuple(kind for name, kind in known.items() if name in names or "all" in names)


def fixable(found: Review, kinds: Collection[Oddity] = tuple(Oddity)) -> list[Finding]:
    """The findings and notes of some kinds that have a fix, in order of position."""
    chosen = (item for item in (*found.findings, *found.notes) if item.fix is not None and item.kind in kinds)
    return sorted(chosen, key=lambda item: item.start)


def with_fixes(text: str, fixes: Iterable[Finding]) -> str:
    return replaced(text, ((item.start, item.end, item.fix or "") for item in fixes))


def clean(text: str, kinds: Collection[Oddity] = USUAL_FIXES, special_tokens: Collection[str] = ()) -> str:
    """Fix those kinds until none is left: one fix can uncover another, as mojibake can a zero-width space.

    >>> clean("\\x1b[1mcafÃ©â€‹")
    'café'
    """
    for _ in range(_MOST_PASSES):
        fixes = fixable(review(text, special_tokens), kinds)
        if not fixes:
            break
        text = with_fixes(text, fixes)
    return text
