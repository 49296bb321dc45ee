"""An audit to take away: as plain data for JSON and CSV, and as one HTML file that needs no other.

The data names rows by file and number, and leaves their text out.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import jinja2

from tokviz.audit import sentences
from tokviz.audit.dataset import texts_at
from tokviz.audit.figures import (
    CAVEAT,
    MEASURES,
    Migration,
    Shift,
    figures,
    histogram,
    migrate,
    most_fragmented,
    over_limit,
)
from tokviz.audit.robustness import NOISES, robustness
from tokviz.audit.run import Audit
from tokviz.exports import FORMAT
from tokviz.paths import asset
from tokviz.text import counted, inert
from tokviz.view import standalone
from tokviz.view.panes import Pane

Record = dict[str, Any]
Move = tuple[str, str]

_MOST_FRAGMENTED = 25  # in the data
_LISTED = 10  # in each list of the HTML report
_DRAWN_CHARACTERS = 600


def moves_from_first(audit: Audit) -> list[Move]:
    first, *others = audit.tallies
    return [(first, other) for other in others]


def full_record(audit: Audit, limit: int, seed: int, moves: Sequence[Move]) -> Record:
    """What `tokviz audit --json` prints."""
    bins = histogram(audit)
    by_group = [histogram(audit, group) for group in range(len(audit.rows.group_names))]
    results = []
    for name, tally in audit.tallies.items():
        groups = [
            {
                "group": label,
                **figures(audit, name, limit, group)._asdict(),
                "histogram": {"starts": by_group[group].starts, "rows": by_group[group].rows[name]},
            }
            for group, label in enumerate(audit.rows.group_names)
        ]
        effects = robustness(audit.rows.sample, tally.tokenizer, seed)
        results.append(
            {
                **_identity(audit, name),
                **figures(audit, name, limit)._asdict(),
                "histogram": {"starts": bins.starts, "rows": bins.rows[name]},
                "groups": groups,
                "longest_over_limit": _rows(audit, over_limit(audit, name, limit), tokens=name),
                "fragmented_rows": _rows(audit, most_fragmented(audit, name, _MOST_FRAGMENTED), tokens=name),
                "first_not_decoded": _rows(audit, tally.not_decoded, tokens=name),
                "fragmented_words": [
                    {"word": word.text, "tokens": word.tokens, **audit.rows.place(word.row)._asdict()}
                    for word in tally.words
                ],
                "robustness": {kind: effect._asdict() for kind, effect in effects.items()},
            }
        )
    return {
        "rows": len(audit.rows),
        "blank_rows": audit.rows.blank,
        "files": [{"name": part.name, "read_as": part.reading} for part in audit.rows.parts],
        "limit": limit,
        "seed": seed,
        "results": results,
        "migrations": [_migration(audit, migrate(audit, old, new, limit)) for old, new in moves],
    }


def figure_rows(audit: Audit, limit: int) -> Iterator[Record]:
    """For each tokenizer, a line for all rows (with no group), then one for each of several groups."""
    names = audit.rows.group_names
    scopes = [(None, ""), *(enumerate(names) if len(names) > 1 else [])]
    for name in audit.tallies:
        for group, label in scopes:
            found = figures(audit, name, limit, group)._asdict()
            yield {"tokenizer": name, "group": label, **found, "limit": limit, **_identity(audit, name)}


def shift_record(shift: Shift) -> Record:
    return {**shift._asdict(), "change": shift.change}


def _identity(audit: Audit, name: str) -> Mapping[str, str]:
    return {"tokenizer": name, **audit.tallies[name].tokenizer.identity}


def _rows(audit: Audit, indices: Sequence[int], **counts: str) -> list[Record]:
    """`counts` gives each field of tokens the name of its tokenizer."""
    return [
        {
            **audit.rows.place(index)._asdict(),
            "characters": int(audit.rows.characters[index]),
            **{field: int(audit.tallies[name].tokens[index]) for field, name in counts.items()},
        }
        for index in indices
    ]


def _migration(audit: Audit, move: Migration) -> Record:
    return {
        "from": move.old,
        "to": move.new,
        **shift_record(move.total),
        "groups": [{"group": group, **shift_record(shift)} for group, shift in move.groups],
        "longest_newly_over": _rows(audit, move.newly_over, before=move.old, after=move.new),
    }


def html_report(audit: Audit, limit: int, seed: int, moves: Sequence[Move]) -> str:
    names, groups = list(audit.tallies), audit.rows.group_names
    overall = {name: figures(audit, name, limit) for name in names}
    over = {name: over_limit(audit, name, limit, _LISTED) for name in names}
    fragmented = {name: most_fragmented(audit, name, _LISTED) for name in names}
    migrations = [migrate(audit, old, new, limit) for old, new in moves]
    lists = [*over.values(), *fragmented.values(), *(move.newly_over[:_LISTED] for move in migrations)]
    texts = texts_at(audit.rows.parts, [index for indices in lists for index in indices])

    def token_view(index: int) -> str:
        text = texts[index][:_DRAWN_CHARACTERS]
        note = f"The first {_DRAWN_CHARACTERS} characters." if text != texts[index] else ""
        panes = [Pane(name, tally.tokenizer.encode(text), note=note) for name, tally in audit.tallies.items()]
        return standalone.placeholder(panes)

    return _template().render(
        format=FORMAT,
        audit=audit,
        limit=limit,
        seed=seed,
        overall=overall,
        by_group={
            label: {name: figures(audit, name, limit, group) for name in names}
            for group, label in enumerate(groups if len(groups) > 1 else [])
        },
        histogram=histogram(audit),
        over=over,
        fragmented=fragmented,
        effects={name: robustness(audit.rows.sample, audit.tallies[name].tokenizer, seed) for name in names},
        migrations=migrations,
        texts=texts,
        listed=_LISTED,
        token_view=token_view,
        token_view_script=standalone.script(),
        sentences=sentences,
        measures=MEASURES,
        noises=NOISES,
        caveat=CAVEAT,
    )


@cache
def _template() -> jinja2.Template:
    """Compiling it takes longer than a small audit."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(asset("audit")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "inert": inert,
        "counted": counted,
        "signed": sentences.signed,
        "n": "{:,}".format,
    }
    return environment.get_template("report.html.jinja")
