"""What an audit finds: the figures for each tokenizer and group, the outliers, and a migration."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokviz.audit.run import Audit
from tokviz.audit.tally import MOST_ROWS
from tokviz.text import Ints

RENYI_POWER = 2.5
DEFAULT_LIMIT = 128
CAVEAT = (
    "None of these figures measures the quality of a model: they describe only how its tokenizer splits text."
)
SHORTEST_FRAGMENTED = 20
"""In characters. Without a floor, the list would be nothing but rows of one emoji."""
_MOST_BINS = 40


class Figures(NamedTuple):
    """`None` marks a figure that does not apply, such as one about words for Chinese."""

    rows: int
    tokens: int
    p50: float
    p95: float
    max: int
    over_limit: int
    tokens_per_character: float
    tokens_per_word: float | None
    words_split: float | None
    lost: float
    rows_not_decoded: int | None
    vocabulary_used: float | None
    renyi_efficiency: float | None


class Measure(NamedTuple):
    label: str
    meaning: str
    pattern: str

    def show(self, value: float | None) -> str:
        if value is None:
            return "–"
        shown = format(value, self.pattern).removesuffix(".0")
        return "<0.1%" if value and shown == "0.0%" else shown


MEASURES = {
    "tokens": Measure(
        "Tokens", "All rows together, with no start or end tokens: what you would pay for.", ","
    ),
    "p50": Measure("Median", "Half of the rows take this many tokens or fewer.", ",.1f"),
    "p95": Measure("95th percentile", "Nineteen rows in twenty take this many tokens or fewer.", ",.1f"),
    "max": Measure("Maximum", "The tokens of the longest row.", ","),
    "over_limit": Measure(
        "Rows over the limit", "Rows that take more tokens than the limit that you set.", ","
    ),
    "tokens_per_character": Measure(
        "Tokens per character",
        "Tokens over code points. A character says more in some scripts, so it does not rank languages.",
        ".3f",
    ),
    "tokens_per_word": Measure(
        "Tokens per word", "Tokens over words, in rows whose script has spaces.", ".2f"
    ),
    "words_split": Measure("Words split", "The share of those words that take two tokens or more.", ".1%"),
    "lost": Measure(
        "Text lost", "The share of characters, whitespace aside, that are unknown or dropped.", ".1%"
    ),
    "rows_not_decoded": Measure(
        "Rows not decoded back", "Rows whose tokens decode to another text, if only in case or spacing.", ","
    ),
    "vocabulary_used": Measure(
        "Vocabulary used", "The share of the tokenizer's IDs that occur. It rises with more text.", ".1%"
    ),
    "renyi_efficiency": Measure(
        "Rényi efficiency",
        "How evenly the full vocabulary is used, 0 to 1 (power 2.5; Zouhar et al. 2023).",
        ".3f",
    ),
}
ASSISTANT = Measure(
    "Assistant’s share",
    "Its text, calls and reasoning, without headers or end marks, over all tokens.",
    ".1%",
)
_IN_TEMPLATE = "All conversations in the chat template, with no prompt for a further reply."


def figures(audit: Audit, name: str, limit: int, group: int | None = None) -> Figures:
    """For one group, by its place in `audit.rows.group_names`, or for all rows."""
    tally = audit.tallies[name]
    chosen = slice(None) if group is None else audit.rows.groups == group
    tokens = tally.tokens[chosen]
    of_text = int(tally.text_tokens[chosen].sum(dtype=np.int64))
    totals, total, size = tally.totals(group), int(tokens.sum(dtype=np.int64)), tally.tokenizer.size
    uses = tally.uses(group) if size > 1 else None
    p50, p95 = np.percentile(tokens, [50, 95]).round(2).tolist()
    return Figures(
        rows=len(tokens),
        tokens=total,
        p50=p50,
        p95=p95,
        max=int(tokens.max()),
        over_limit=int(np.count_nonzero(tokens > limit)),
        tokens_per_character=of_text / totals.characters,
        tokens_per_word=totals.tokens_among_words / totals.words if totals.words else None,
        words_split=totals.split_words / totals.words if totals.words else None,
        lost=totals.lost / totals.solid,
        rows_not_decoded=totals.altered if tally.tokenizer.has_vocabulary else None,
        vocabulary_used=None if uses is None else len(uses) / size,
        renyi_efficiency=None if uses is None or not of_text else renyi_efficiency(uses, size),
    )


def assistant_share(audit: Audit, name: str, group: int | None = None) -> float | None:
    """None where the rows are no conversations."""
    if (framing := audit.tallies[name].framing) is None:
        return None
    chosen = slice(None) if group is None else audit.rows.groups == group
    return int(framing.assistant[chosen].sum()) / max(int(framing.tokens[chosen].sum()), 1)


class Line(NamedTuple):
    label: str
    meaning: str
    values: list[str]


def figure_lines(audit: Audit, limit: int, group: int | None = None) -> list[Line]:
    """The table of figures as it is shown, with a value for each tokenizer."""
    found = [figures(audit, name, limit, group) for name in audit.tallies]
    lines = [
        Line(measure.label, measure.meaning, [measure.show(getattr(each, key)) for each in found])
        for key, measure in MEASURES.items()
    ]
    if audit.has_conversations:
        shares = [ASSISTANT.show(assistant_share(audit, name, group)) for name in audit.tallies]
        lines[:1] = lines[0]._replace(meaning=_IN_TEMPLATE), Line(ASSISTANT.label, ASSISTANT.meaning, shares)
    return lines


def renyi_efficiency(uses: NDArray[np.int64], size: int) -> float:
    """The Rényi entropy of the tokens' frequencies, over the most that a vocabulary of this size allows.

    >>> round(renyi_efficiency(np.array([5, 5, 5, 5]), 16), 6)
    0.5
    """
    entropy = math.log(np.sum((uses / uses.sum()) ** RENYI_POWER)) / (1 - RENYI_POWER)
    return abs(entropy) / math.log(size)


class Histogram(NamedTuple):
    starts: list[int]
    """Each bin's lowest count. The last bin has no upper end, so one huge row cannot flatten the rest."""
    rows: dict[str, list[int]]

    @property
    def labels(self) -> list[str]:
        spans = zip(self.starts, self.starts[1:], strict=False)
        closed = [f"{start:,}" + (f"–{end - 1:,}" if end - start > 1 else "") for start, end in spans]
        return [*closed, f"{self.starts[-1]:,}+"]


def histogram(audit: Audit, group: int | None = None) -> Histogram:
    """Rows by their tokens, in the same bins for every tokenizer."""
    chosen = slice(None) if group is None else audit.rows.groups == group
    tokens: dict[str, Ints] = {name: tally.tokens[chosen] for name, tally in audit.tallies.items()}
    top = max(int(np.percentile(counts, 99)) for counts in tokens.values())
    rounds = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    width = next(width for width in rounds if top < width * _MOST_BINS)
    last = top // width + 1
    rows = {
        name: np.bincount(np.minimum(counts // width, last), minlength=last + 1).tolist()
        for name, counts in tokens.items()
    }
    return Histogram([index * width for index in range(last + 1)], rows)


def over_limit(audit: Audit, name: str, limit: int, most: int = MOST_ROWS) -> list[int]:
    tokens = audit.tallies[name].tokens
    return highest(tokens, tokens > limit, most)


def most_fragmented(audit: Audit, name: str, most: int = MOST_ROWS) -> list[int]:
    """By tokens per character."""
    characters = audit.rows.characters
    floor = min(SHORTEST_FRAGMENTED, characters.max())
    return highest(audit.tallies[name].text_tokens / characters, characters >= floor, most)


def highest(scores: NDArray[Any], eligible: NDArray[np.bool_], most: int) -> list[int]:
    indices = np.flatnonzero(eligible)
    order: list[int] = indices[np.argsort(-scores[indices], kind="stable")[:most]].tolist()
    return order


class Shift(NamedTuple):
    before: int
    after: int
    newly_over: int
    newly_within: int

    @property
    def change(self) -> float | None:
        return self.after / self.before - 1 if self.before else None


class Migration(NamedTuple):
    old: str
    new: str
    limit: int
    total: Shift
    groups: list[tuple[str, Shift]]
    newly_over: list[int]
    """The places of the rows that were within the limit and now pass it, longest first."""


def migrate(audit: Audit, old: str, new: str, limit: int) -> Migration:
    before, after = audit.tallies[old].tokens, audit.tallies[new].tokens
    over, within = (before <= limit) & (after > limit), (before > limit) & (after <= limit)
    sums = np.array([np.bincount(audit.rows.groups, values) for values in (before, after, over, within)], int)
    groups = list(zip(audit.rows.group_names, map(Shift._make, sums.T.tolist()), strict=True))
    total = Shift._make(sums.sum(axis=1).tolist())
    return Migration(old, new, limit, total, groups, highest(after, over, len(over)))
