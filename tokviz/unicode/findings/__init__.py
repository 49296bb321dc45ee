"""What is odd in a text. Findings are faults; notes are milder, and common in ordinary writing.

>>> [(str(found.kind), found.start, found.end) for found in find("pay\\u200bpal, 5 µm")]
[('invisible', 3, 4)]
"""

from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from tokviz.unicode.edits import replaced
from tokviz.unicode.findings import damage, hidden, spellings
from tokviz.unicode.findings.finding import Finding, Oddity, Rule
from tokviz.unicode.scan import Scan

__all__ = ["Finding", "Oddity", "Review", "find", "review"]

# Each character is explained once, by the first rule to claim it: a no-break space may be part of mojibake.
_FINDINGS: tuple[Rule, ...] = (
    damage.bad_bytes,
    damage.surrogates,
    hidden.terminal_codes,
    hidden.hidden_text,
    hidden.direction_controls,
    damage.mojibake,
    hidden.controls,
    spellings.stacked_marks,
    hidden.invisible,
    spellings.look_alikes,
    spellings.look_alike_domains,
    hidden.odd_spaces,
    damage.replacements,
    damage.private_use,
    damage.unassigned,
)
_NOTES: tuple[Rule, ...] = (
    hidden.byte_order_mark,
    hidden.line_ends,
    hidden.lone_returns,
    hidden.needed_spaces,
    hidden.other_spaces,
    hidden.word_breaks,
    hidden.soft_hyphens,
    hidden.direction_marks,
    spellings.loan_words,
    spellings.regional_flags,
    spellings.styled_letters,
    spellings.not_nfc,
)


class Review(NamedTuple):
    """Both lists are in order of position, and no two spans overlap."""

    findings: list[Finding]
    notes: list[Finding]


def find(text: str, special_tokens: Collection[str] = ()) -> list[Finding]:
    """The findings alone, quick enough for each keystroke. `special_tokens` adds to the well-known ones."""
    return _findings(text, special_tokens)[0]


def review(text: str, special_tokens: Collection[str] = ()) -> Review:
    findings, rest = _findings(text, special_tokens)
    return Review(findings, _apply(_NOTES, rest)[0])


def _findings(text: str, special_tokens: Collection[str]) -> tuple[list[Finding], Scan]:
    return _apply((*_FINDINGS, partial(spellings.special_tokens, spellings=special_tokens)), Scan(text))


def _apply(rules: Iterable[Rule], scan: Scan) -> tuple[list[Finding], Scan]:
    """What the rules find, and the text with that blanked out by tabs, to which no mark attaches."""
    found: list[Finding] = []
    for rule in rules:
        if claimed := list(rule(scan)):
            found += claimed
            scan = Scan(replaced(scan.text, ((f.start, f.end, "\t" * (f.end - f.start)) for f in claimed)))
    return sorted(found, key=lambda finding: finding.start), scan
