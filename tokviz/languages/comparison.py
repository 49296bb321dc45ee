"""Tokenizers against each other, on tokens: a premium would flatter one that is bad at the pivot."""

import statistics
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from tokviz.languages.premium import Premium, Premiums
from tokviz.languages.tags import Language


class Standing(NamedTuple):
    tokenizer: str
    per_segment: float | None
    """Tokens for an average segment in a mix of languages, if the tokenizer can encode them all."""
    unable: list[Language]

    def record(self) -> dict[str, Any]:
        tokens = self.per_segment and round(self.per_segment, 4)
        unable = "; ".join(language.name for language in self.unable)
        return {"tokenizer": self.tokenizer, "per_segment": tokens, "cannot_encode": unable}


class CountChange(NamedTuple):
    before: Premium
    after: Premium

    @property
    def change(self) -> float:
        return self.after.tokens / self.before.tokens - 1

    def record(self) -> dict[str, Any]:
        sides = {
            f"{side}_{field}": getattr(row, field)
            for side, row in self._asdict().items()
            for field in ("tokenizer", "tokens", "fingerprint", "basis")
        }
        language = self.before.language
        return {"language": language.code, "name": language.name, "change": round(self.change, 4), **sides}


class Spread(NamedTuple):
    """The premiums of one script's languages under one tokenizer."""

    tokenizer: str
    script: str
    rows: list[Premium]

    @property
    def values(self) -> list[float]:
        return [row.premium for row in self.rows if row.premium is not None]

    def record(self) -> dict[str, Any]:
        figures = {"lowest": min, "median": statistics.median, "highest": max}
        summary = {name: round(figure(self.values), 4) for name, figure in figures.items()}  # type: ignore[operator]
        return {"tokenizer": self.tokenizer, "script": self.script, "languages": len(self.rows), **summary}


def measurable(found: Premiums) -> list[Language]:
    """The languages whose translations can be compared, whether or not a tokenizer can encode them."""
    return list(dict.fromkeys(row.language for row in found.rows if row.segments and not row.language.fault))


def standings(found: Premiums, shares: Mapping[Language, float]) -> list[Standing]:
    """The tokenizers by their tokens for a mix of languages, fewest first. Shares sum to 1.

    One that cannot encode part of the mix has no figure, and comes last: skipping a language is no saving.
    """
    ranked = []
    for name in found.tokenizers:
        tokens = {one: found.get(name, one).per_segment for one, share in shares.items() if share}
        unable = [language for language, value in tokens.items() if value is None]
        total = sum(shares[language] * (value or 0) for language, value in tokens.items())
        ranked.append(Standing(name, None if unable else total, unable))
    return sorted(ranked, key=lambda standing: standing.per_segment or float("inf"))


def changes(found: Premiums, before: str, after: str) -> list[CountChange]:
    """The languages that both tokenizers can encode, the greatest saving first."""
    pairs = [
        CountChange(found.get(before, language), found.get(after, language)) for language in found.languages
    ]
    usable = [pair for pair in pairs if pair.before.per_segment and pair.after.per_segment]
    return sorted(usable, key=lambda pair: pair.change)


def by_script(found: Premiums) -> list[Spread]:
    """Every premium but the pivot's own, by tokenizer and script, the cheapest script first."""
    groups: defaultdict[tuple[str, str], list[Premium]] = defaultdict(list)
    scripts: defaultdict[str, list[float]] = defaultdict(list)
    for row in found.rows:
        if row.premium is not None and row.language != found.pivot:
            groups[row.tokenizer, row.language.script_name].append(row)
            scripts[row.language.script_name].append(row.premium)
    spreads = [Spread(*key, rows) for key, rows in groups.items()]
    return sorted(spreads, key=lambda spread: statistics.median(scripts[spread.script]))
