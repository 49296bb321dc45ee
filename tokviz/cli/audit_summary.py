"""An audit as tables for a terminal."""

from tokviz.audit import sentences
from tokviz.audit.figures import CAVEAT, MEASURES, Figures, figures, migrate, most_fragmented, over_limit
from tokviz.audit.report import moves_from_first
from tokviz.audit.robustness import NOISES, Effect, robustness
from tokviz.audit.run import Audit
from tokviz.cli.common import print_table
from tokviz.text import counted, inert, listed
from tokviz.tokenization import LOSS_TO_WARN

_LISTED = 3
_ROWS_NAMED = 5
_WORD_CHARACTERS = 24


def print_summary(audit: Audit, limit: int, seed: int) -> None:
    overall = {name: figures(audit, name, limit) for name in audit.tallies}
    for part in audit.rows.parts:
        print(inert(f"{part.name}: {part.reading}."))
    if audit.rows.blank:
        print(f"Left out for having no text: {counted(audit.rows.blank, 'row')}.")

    _heading(sentences.verdict(overall))
    lines = [
        [measure.label, *(measure.show(getattr(found, key)) for found in overall.values())]
        for key, measure in MEASURES.items()
    ]
    prints = ["Fingerprint", *(tally.tokenizer.fingerprint[:8] for tally in audit.tallies.values())]
    print_table(["", *overall], [*lines, prints])
    if len(audit.rows.group_names) > 1:
        _print_groups(audit, limit)

    print()
    for name in overall:
        print(inert(longest_rows(audit, name, limit)))
    for old, new in moves_from_first(audit):
        print(inert(sentences.migration(migrate(audit, old, new, limit), overall)))
    print()
    print_table(["Fragmented", "Rows", "Words (tokens)"], [_fragmented(audit, name) for name in overall])

    effects = {name: robustness(audit.rows.sample, t.tokenizer, seed) for name, t in audit.tallies.items()}
    _heading(sentences.robustness(effects))
    noises = [[noise.label, *(_effect(e[kind]) for e in effects.values())] for kind, noise in NOISES.items()]
    print_table(["Tokens, cuts changed", *effects], noises)
    print(f"\n{CAVEAT}")


def longest_rows(audit: Audit, name: str, limit: int) -> str:
    """How many rows pass the limit, and where the longest are."""
    places = map(audit.rows.place, over_limit(audit, name, limit, _ROWS_NAMED))
    rows = listed([f"{place.file}:{place.row}" for place in places])
    return sentences.over_limit(name, figures(audit, name, limit), limit) + f" See {rows}." * bool(rows)


def _heading(sentence: str) -> None:
    print(f"\n{inert(sentence)}\n")


def _print_groups(audit: Audit, limit: int) -> None:
    lines = []
    for group, label in enumerate(audit.rows.group_names):
        found = [figures(audit, name, limit, group) for name in audit.tallies]
        cells = [_group_cell(each, found[0]) for each in found]
        lines.append([label, f"{found[0].rows:,}", *cells])
    print()
    print_table(["Tokens by group", "Rows", *audit.tallies], lines)


def _group_cell(found: Figures, first: Figures) -> str:
    notes = [sentences.signed(found.tokens / first.tokens - 1)] if found is not first and first.tokens else []
    notes += [f"{found.lost:.0%} lost"] * (found.lost > LOSS_TO_WARN)
    return f"{found.tokens:,}" + f" ({', '.join(notes)})" * bool(notes)


def _fragmented(audit: Audit, name: str) -> list[str]:
    places = map(audit.rows.place, most_fragmented(audit, name, _LISTED))
    rows = (f"{place.file}:" * (len(audit.rows.parts) > 1) + str(place.row) for place in places)
    words = (
        f"{word.text[:_WORD_CHARACTERS]}{'…' * (len(word.text) > _WORD_CHARACTERS)} ({word.tokens:,})"
        for word in audit.tallies[name].words[:_LISTED]
    )
    return [name, ", ".join(rows), ", ".join(words)]


def _effect(effect: Effect) -> str:
    return f"{sentences.signed(effect.tokens_change)}, {effect.cuts_changed:.0%}" if effect.rows else "–"
