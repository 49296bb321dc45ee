"""What the premiums show, in sentences that can title a chart."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tokviz.languages.comparison import CountChange, Standing
from tokviz.languages.premium import CANNOT_ENCODE, CANNOT_ENCODE_PIVOT, OK, Premium, Premiums
from tokviz.languages.tags import Language
from tokviz.text import counted, listed

_MOST_NAMED = 6


def ranking(found: Premiums, name: str) -> str:
    if not (others := _others(found, name)):
        if any(row.tokenizer == name and row.status == CANNOT_ENCODE_PIVOT for row in found.rows):
            return f"{name} cannot encode {found.pivot.name}, so it gives no premium. Change the baseline."
        return f"No language here has a premium over {found.pivot.name} under {name}."
    top = others[0]
    sentence = f"Under {name}, {top.language.name} takes {top.premium:.2f}× the tokens of {found.pivot.name}"
    if len(others) == 1:
        return f"{sentence} for the same content."
    median = statistics.median(row.premium or 0 for row in others)
    return f"{sentence} for the same content; the median of {len(others)} languages is {median:.2f}×."


def in_translation(found: Premiums, name: str, tokens: int) -> str:
    """What follows the name of a text in the baseline: its lowest, median and highest estimates."""
    sentence = f"takes {counted(tokens, 'token')} with {found.basis(name).marked(name)}."
    if not (others := _others(found, name)):
        return f"{sentence} Choose other languages to estimate its translations."
    rows = {row.language: row for row in (others[-1], others[len(others) // 2], others[0])}
    sizes = [f"{tokens * (row.premium or 0):,.0f} in {language.name}" for language, row in rows.items()]
    return f"{sentence} By the premiums, a translation would take about {listed(sizes)}."


def causes(found: Premiums, name: str) -> str:
    if not (others := _others(found, name)):
        return ranking(found, name)
    top = others[0]
    return (
        f"{top.language.name} has {top.character_ratio:.2f}× the characters of {found.pivot.name} and "
        f"{top.byte_ratio:.2f}× the bytes; {name} turns that into {top.premium:.2f}× the tokens."
    )


def fewest(found: Premiums) -> str:
    """Which tokenizer needs the fewest tokens in the most languages. A tie counts for each."""
    wins: Counter[str] = Counter()
    encoded = 0
    for language in found.languages:
        rows = [row for name in found.tokenizers if (row := found.get(name, language)).per_segment]
        least = min((row.tokens for row in rows), default=0)
        wins.update(row.tokenizer for row in rows if row.tokens == least)
        encoded += bool(rows)
    if not wins:
        return "None of these tokenizers can encode these languages."
    if len(found.tokenizers) == 1:
        return ranking(found, found.tokenizers[0])
    most = max(wins.values())
    best = [name for name in found.tokenizers if wins[name] == most]
    verb = "each need" if best[1:] else "needs"
    return f"{listed(best)} {verb} the fewest tokens in {most} of {counted(encoded, 'language')}."


def spread(found: Premiums) -> str:
    """The tokenizers with the lowest and highest median, among those that encode the most languages."""
    values = {name: [row.premium or 0 for row in _others(found, name)] for name in found.tokenizers}
    most = max(map(len, values.values()))
    medians = {name: statistics.median(own) for name, own in values.items() if len(own) == most}
    order = sorted(medians, key=medians.__getitem__)
    ends = [
        f"{medians[name]:.2f}× under {name} ({min(values[name]):.2f} to {max(values[name]):.2f})"
        for name in dict.fromkeys([order[0], order[-1]])
    ]
    return (
        f"Across {counted(most, 'language')}, the median premium over {found.pivot.name} is {listed(ends)}."
    )


def best(found: Premiums, standings: Sequence[Standing], *, weighted: bool) -> str:
    able = [(one.tokenizer, one.per_segment) for one in standings if one.per_segment]
    whose = "your traffic" if weighted else "these languages in equal shares"
    if not able:
        return (
            f"None of these tokenizers can encode all of {'your traffic' if weighted else 'these languages'}."
        )
    least = able[0][1]
    level = [name for name, tokens in able if tokens == least]
    sentence = f"For {whose}, {listed(level)} {'need' if level[1:] else 'needs'}"
    amount = f"{least:,.1f} per {found.corpus.unit}"
    if len(level) == len(able):
        return f"{sentence} {least:,.1f} tokens per {found.corpus.unit}."
    second, tokens = able[len(level)]
    return f"{sentence} the fewest tokens: {amount}, {1 - least / tokens:.1%} fewer than {second}."


def change(changes: Sequence[CountChange]) -> str:
    first, last = changes[0], changes[-1]
    gains = sum(one.change < 0 for one in changes)
    sentence = (
        f"Moving from {first.before.tokenizer} to {first.after.tokenizer} saves tokens "
        f"in {gains} of {counted(len(changes), 'language')}"
    )
    if gains:
        sentence += f", most in {first.before.language.name} ({-first.change:.1%})"
    if last.change > 0:
        sentence += f"; {last.before.language.name} needs {last.change:.1%} more"
    return f"{sentence}."


def unable(standings: Sequence[Standing]) -> str:
    return " ".join(f"{one.tokenizer} cannot encode {_named(one.unable)}." for one in standings if one.unable)


def mix(shares: Mapping[Language, float]) -> str:
    largest = sorted((one for one in shares if shares[one]), key=lambda language: -shares[language])
    return f"Traffic: {listed([f'{language.name} {shares[language]:.1%}' for language in largest], 24)}."


def left_out(found: Premiums, names: Sequence[str]) -> str:
    """The languages that these tokenizers give no premium for, and why."""
    reasons: defaultdict[str, dict[Language, None]] = defaultdict(dict)
    for row in found.rows:
        if row.tokenizer in names and row.status not in (OK, CANNOT_ENCODE_PIVOT):
            reason = (
                f"{row.tokenizer} cannot encode"
                if row.status == CANNOT_ENCODE
                else f"Left out as {row.status}:"
            )
            reasons[reason][row.language] = None
    return " ".join(f"{reason} {_named(languages)}." for reason, languages in reasons.items())


def _others(found: Premiums, name: str) -> list[Premium]:
    return [row for row in found.ranked(name) if row.language != found.pivot]


def _named(languages: Iterable[Language]) -> str:
    return listed([language.name for language in languages], _MOST_NAMED)
