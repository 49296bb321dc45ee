"""An audit to take away: as plain data for JSON and CSV, and as one HTML file that needs no other.

The data names rows by file and number, and leaves their text out.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import jinja2
import numpy as np

from tokviz.audit import sentences
from tokviz.audit.figures import (
    CAVEAT,
    Migration,
    Shift,
    assistant_share,
    figure_lines,
    figures,
    histogram,
    migrate,
    most_fragmented,
    over_limit,
)
from tokviz.audit.framing import Counted
from tokviz.audit.robustness import NOISES, robustness
from tokviz.audit.rows import RowLocation
from tokviz.audit.run import Audit
from tokviz.errors import TokvizError
from tokviz.exports import FORMAT
from tokviz.paths import asset
from tokviz.text import counted, inert, renamed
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
    over = {name: over_limit(audit, name, limit, len(audit.rows)) for name in audit.tallies}
    ids = ids_of(audit, chain.from_iterable(over.values()))
    results = []
    for name, tally in audit.tallies.items():
        groups = [
            {
                "group": label,
                **figures(audit, name, limit, group)._asdict(),
                **_share(audit, name, group),
                "histogram": {"starts": by_group[group].starts, "rows": by_group[group].rows[name]},
            }
            for group, label in enumerate(audit.rows.group_names)
        ]
        effects = robustness(audit.rows.sample, tally.tokenizer, seed)
        results.append(
            {
                **_identity(audit, name),
                **figures(audit, name, limit)._asdict(),
                **_share(audit, name),
                **_conversations(audit, name),
                "histogram": {"starts": bins.starts, "rows": bins.rows[name]},
                "groups": groups,
                "longest_over_limit": _rows(audit, over[name], ids, tokens=name),
                "fragmented_rows": _rows(
                    audit, most_fragmented(audit, name, _MOST_FRAGMENTED), {}, tokens=name
                ),
                "first_not_decoded": _rows(audit, tally.not_decoded, {}, tokens=name),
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
        "files": [
            {"name": part.name, "read_as": part.reading, "id_column": part.id_column or None}
            for part in audit.rows.counted_parts
        ],
        "skipped": [one._asdict() for one in audit.rows.skipped],
        "pooled_group": None if audit.rows.pool is None else audit.rows.group_names[audit.rows.pool],
        "limit": limit,
        "seed": seed,
        "results": results,
        "migrations": [_migration(audit, migrate(audit, old, new, limit), ids) for old, new in moves],
    }


def figure_rows(audit: Audit, limit: int) -> Iterator[Record]:
    """For each tokenizer, a line for all rows (with no group), then one for each of several groups."""
    names = audit.rows.group_names
    scopes = [(None, ""), *(enumerate(names) if len(names) > 1 else [])]
    for name in audit.tallies:
        for group, label in scopes:
            found = figures(audit, name, limit, group)._asdict()
            line = {"tokenizer": name, "group": label, **found, "limit": limit, **_identity(audit, name)}
            if framing := audit.tallies[name].framing:
                line |= {**_share(audit, name, group), "counted_as": framing.kind.name.lower()}
            yield line


def row_columns(audit: Audit) -> list[str]:
    """The IDs' column keeps its own name, so that the two files can be joined on it."""
    fields = ["tokens", "over_limit", *["assistant_tokens", "counted_as"] * audit.has_conversations]
    by_tokenizer = [
        f"{name} {field}" for name in audit.tallies for field in (*fields, "fingerprint", "basis")
    ]
    columns = ["file", "row", "group", "characters", *by_tokenizer, "limit"]
    own = audit.rows.id_column
    return [f"{own} (ID)" if own.lower() in (*columns, "format") else own] * bool(own) + columns


def row_records(audit: Audit, limit: int) -> Iterator[Record]:
    """Every row's counts, in the files' order, under `row_columns`."""
    rows, columns = audit.rows, row_columns(audit)
    characters, has_ids = rows.characters, bool(rows.id_column)
    for index, own in enumerate(rows.ids(range(len(rows)))):
        cells: list[object] = [*[own] * has_ids, *rows.place(index), int(characters[index])]
        for tally in audit.tallies.values():
            cells += (count := int(tally.tokens[index])), int(count > limit)
            if framing := tally.framing:
                cells += int(framing.assistant[index]), Counted(framing.counted[index]).name.lower()
            cells += tally.tokenizer.fingerprint[:8], tally.tokenizer.basis
        yield dict(zip(columns, [*cells, limit], strict=True))


def ids_of(audit: Audit, indices: Iterable[int]) -> dict[int, str]:
    """Empty where the files have no IDs."""
    wanted = sorted(set(indices)) if audit.rows.id_column else []
    return dict(zip(wanted, audit.rows.ids(wanted), strict=True))


def _share(audit: Audit, name: str, group: int | None = None) -> Record:
    return {"assistant_share": assistant_share(audit, name, group)} if audit.has_conversations else {}


def _conversations(audit: Audit, name: str) -> Record:
    if (framing := audit.tallies[name].framing) is None:
        return {}
    found = {
        "counted_as": framing.kind.name.lower(),
        "source": None if isinstance(framing.frame, TokvizError) else framing.frame.source,
        "text_tokens": int(audit.tallies[name].text_tokens.sum()),
        "assistant_tokens": int(framing.assistant.sum()),
        "not_counted": list(framing.left_out),
        "first_refusal": framing.first_refusal or None,
        "refused": _rows(audit, framing.refused, ids_of(audit, framing.refused), tokens=name),
    }
    return {"conversations": found}


def shift_record(shift: Shift) -> Record:
    return {**shift._asdict(), "change": shift.change}


def _identity(audit: Audit, name: str) -> Mapping[str, str]:
    return {"tokenizer": name, **audit.tallies[name].tokenizer.identity}


def _rows(audit: Audit, indices: Sequence[int], ids: Mapping[int, str], **counts: str) -> list[Record]:
    """`counts` gives each field of tokens the name of its tokenizer."""
    places = list(map(audit.rows.place, indices))
    columns = {field: [place[at] for place in places] for at, field in enumerate(RowLocation._fields)}
    if ids:
        columns["id"] = [ids[index] for index in indices]
    columns["characters"] = audit.rows.characters[list(indices)].tolist()
    columns |= {field: audit.tallies[name].tokens[list(indices)].tolist() for field, name in counts.items()}
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _migration(audit: Audit, move: Migration, ids: Mapping[int, str]) -> Record:
    return {
        "from": move.old,
        "to": move.new,
        **shift_record(move.total),
        "groups": [{"group": group, **shift_record(shift)} for group, shift in move.groups],
        "longest_newly_over": _rows(audit, move.newly_over, ids, before=move.old, after=move.new),
    }


def html_report(
    audit: Audit, limit: int, seed: int, moves: Sequence[Move], models: Mapping[str, str] = {}
) -> str:
    """`models` has what to call each tokenizer, if not by its name."""
    names, groups = list(audit.tallies), audit.rows.group_names
    marked = {name: audit.tallies[name].tokenizer.basis.marked(models.get(name, name)) for name in names}
    overall = {name: figures(audit, name, limit) for name in names}
    sizes = np.bincount(audit.rows.groups)
    over = {name: over_limit(audit, name, limit, _LISTED) for name in names}
    fragmented = {name: most_fragmented(audit, name, _LISTED) for name in names}
    migrations = [migrate(audit, old, new, limit) for old, new in moves]
    lists = [*over.values(), *fragmented.values(), *(move.newly_over[:_LISTED] for move in migrations)]
    texts = audit.rows.texts(chain.from_iterable(lists))

    def token_view(index: int) -> str:
        text = texts[index][:_DRAWN_CHARACTERS]
        note = f"The first {_DRAWN_CHARACTERS} characters." if text != texts[index] else ""
        panes = [
            Pane(name, tally.tokenizer.encode(text), models.get(name, ""), note)
            for name, tally in audit.tallies.items()
        ]
        return standalone.placeholder(panes)

    return _template().render(
        format=FORMAT,
        audit=audit,
        named=lambda text: inert(renamed(text, marked)),
        limit=limit,
        seed=seed,
        overall=overall,
        verdict=sentences.headline(audit, overall),
        names=list(map(audit.label, names)),
        lines=figure_lines(audit, limit),
        by_group=[
            (label, int(sizes[group]), figure_lines(audit, limit, group))
            for group, label in enumerate(groups if len(groups) > 1 else [])
        ],
        ids=ids_of(audit, texts),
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
