"""An audit's conclusions, each in one sentence: the same on the page, in the report and in the terminal."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter

from tokviz.audit.figures import MEASURES, Figures, Migration, assistant_share
from tokviz.audit.framing import Counted
from tokviz.audit.robustness import NOISES, Effect
from tokviz.audit.rows import Rows
from tokviz.audit.run import Audit
from tokviz.audit.tally import MAX_GROUPS, Word
from tokviz.chat.rules import Rule
from tokviz.errors import TokvizError, UnavailableError
from tokviz.text import counted, listed
from tokviz.tokenization import LOSS_TO_WARN

_MOST_NAMED = 3
_MOST_READINGS = 20


def verdict(overall: Mapping[str, Figures]) -> str:
    ranked = {name: found.tokens for name, found in overall.items() if found.lost <= LOSS_TO_WARN}
    lossy = listed([f"{name} loses {overall[name].lost:.0%}" for name in overall if name not in ranked])
    rows = next(iter(overall.values())).rows
    if not ranked:
        return f"No tokenizer here keeps the text of {counted(rows, 'row')}: {lossy} of it."
    fewest, most = min(ranked, key=ranked.__getitem__), max(ranked, key=ranked.__getitem__)
    sentence = (
        f"{counted(rows, 'row')} {'takes' if rows == 1 else 'take'} {counted(ranked[fewest], 'token')} with "
    )
    if fewest == most or not ranked[fewest]:
        sentence += listed([name for name in ranked if ranked[name] == ranked[fewest]])
    else:
        sentence += f"{fewest} and {_percent(ranked[most] / ranked[fewest] - 1)} more with {most}"
    return sentence + (f"; {lossy} of the text." if lossy else ".")


def headline(audit: Audit, overall: Mapping[str, Figures]) -> str:
    """The verdict. A count of conversations without a template is not ranked against one with it."""
    framed = [
        name
        for name, tally in audit.tallies.items()
        if tally.framing and tally.framing.kind is not Counted.TEXT
    ]
    return verdict({audit.label(name): overall[name] for name in framed or overall})


def readings(rows: Rows) -> list[str]:
    """How each file is read. A folder's files that are read alike share a line."""
    parts = rows.counted_parts
    alike = Counter((part.folder, part.reading) for part in parts)
    lines = (
        f"{part.folder}, {counted(files, 'file')}: {part.reading}."
        if part.folder and (files := alike[part.folder, part.reading]) > 1
        else f"{part.name}: {part.reading}."
        for part in parts
    )
    distinct = list(dict.fromkeys(lines))
    more = [f"The JSON says how each of the {len(parts):,} files is read."] * (len(distinct) > _MOST_READINGS)
    return distinct[:_MOST_READINGS] + more


def blank(rows: Rows) -> str:
    return f"Left out for having no text: {counted(rows.blank, 'row')}." * bool(rows.blank)


def left_out(rows: Rows) -> list[str]:
    """The files that are not counted, and the groups that are not counted apart."""
    notes = []
    if rows.skipped:
        alike = Counter(reason for _, reason in rows.skipped)  # a locked PDF must not hide among pictures
        rarest_first = sorted(rows.skipped, key=lambda file: alike[file.reason])
        files = listed([file.briefly for file in rarest_first], _MOST_NAMED)
        notes.append(f"Skipped {counted(len(rows.skipped), 'file')}: {files}.")
    if rows.pool is not None:
        pooled = counted(int((rows.groups == rows.pool).sum()), "row")
        notes.append(
            f"There are over {MAX_GROUPS:,} groups, so the {MAX_GROUPS:,} largest are kept, and "
            f"“{rows.group_names[rows.pool]}” holds the other {pooled}."
        )
    return notes


def conversations(audit: Audit, group: int | None = None) -> str:
    """Empty unless the rows hold some."""
    if not audit.has_conversations:
        return ""
    shares = [f"{assistant_share(audit, name, group):.0%} with {audit.label(name)}" for name in audit.tallies]
    return f"The assistant’s share of the tokens is {listed(shares)}."


def framing_warnings(audit: Audit) -> list[str]:
    """Wherever a conversation's count is not that of the model's own template."""
    framings = {name: tally.framing for name, tally in audit.tallies.items() if tally.framing}
    frames = {name: framing.frame for name, framing in framings.items()}
    notes = []
    if ruled := [name for name, frame in frames.items() if isinstance(frame, Rule)]:
        notes.append(
            f"No chat template is published for {listed(ruled)}, so the tokens around the messages are an "
            "estimate, by a rule that follows the API’s counts."
        )
    bare = {name: frame for name, frame in frames.items() if isinstance(frame, TokvizError)}
    if lacking := [name for name, error in bare.items() if not isinstance(error, UnavailableError)]:
        notes.append(
            f"No chat template was found for {listed(lacking)}, so only the messages’ text is counted."
        )
    notes += [
        f"{error} Until then, only the messages’ text is counted."
        for name, error in bare.items()
        if name not in lacking
    ]
    alike: dict[tuple[int, int, str], list[str]] = {}
    for name, framing in framings.items():
        if refused := framing.refused:
            alike.setdefault((len(refused), refused[0], framing.first_refusal), []).append(name)
    for (rows, first, reason), names in alike.items():
        place = audit.rows.place(first)
        notes.append(
            f"With {listed(names)}, {counted(rows, 'row')} cannot be put in a template, and "
            f"{'counts as its' if rows == 1 else 'count as their'} text alone. "
            f"See {place.file}:{place.row}: {reason}"
        )
    for what in dict.fromkeys(what for framing in framings.values() for what in framing.left_out):
        names = [name for name, framing in framings.items() if what in framing.left_out]
        notes.append(f"Not counted with {listed(names)}: {what}.")
    return notes


def over_limit(name: str, found: Figures, limit: int) -> str:
    if not found.over_limit:
        return f"No row passes {counted(limit, 'token')} with {name}: the longest takes {found.max:,}."
    verb = "passes" if found.over_limit == 1 else "pass"
    return (
        f"{found.over_limit:,} of {counted(found.rows, 'row')} {verb} {counted(limit, 'token')} with {name}; "
        f"the longest takes {found.max:,}."
    )


def not_decoded(name: str, found: Figures) -> str:
    if found.rows_not_decoded is None:
        return f"{name} has no fixed IDs to decode."
    if not found.rows_not_decoded:
        return f"With {name}, every row decodes back to its own text."
    verb = "decodes" if found.rows_not_decoded == 1 else "decode"
    return f"With {name}, {found.rows_not_decoded:,} of {counted(found.rows, 'row')} {verb} to another text."


def fragmented_rows(name: str, found: Figures, worst: float) -> str:
    return (
        f"With {name}, the worst row takes {worst:.2f} tokens a character, "
        f"against {found.tokens_per_character:.2f} for all rows."
    )


def fragmented_words(name: str, found: Figures, words: Sequence[Word]) -> str:
    if found.words_split is None:
        return "These rows have no words that spaces separate."
    if not words:
        return f"{name} splits none of these words."
    share = _percent(found.words_split)
    return f"{name} splits {share} of the words, the worst into {words[0].tokens:,} tokens."


def extremes(key: str, groups: Sequence[tuple[str, Mapping[str, Figures]]], out_of: int = 0) -> str:
    """Where one figure is highest, among groups and tokenizers. These may be the largest `out_of` more."""
    measure = MEASURES[key]
    label = measure.label + f" in the {len(groups)} largest groups" * (out_of > len(groups))
    values = [
        (getattr(found, key), group, name)
        for group, by_name in groups
        for name, found in by_name.items()
        if getattr(found, key) is not None
    ]
    if not values:
        return f"{measure.label} does not apply to these rows and tokenizers."
    value, group, name = max(values, key=itemgetter(0))
    if all(other == value for other, *_ in values):
        return f"{label}: {measure.show(value)} in every group."
    return f"{label}: highest for “{group}” with {name}, at {measure.show(value)}."


def losses(groups: Sequence[tuple[str, Mapping[str, Figures]]]) -> str:
    """Empty unless some tokenizer's figures for some group are flattered by text that it lost."""
    clauses = []
    for name in groups[0][1]:
        lost = sorted(((found[name].lost, group) for group, found in groups), reverse=True)
        shares = [f"{share:.0%} of “{group}”" for share, group in lost if share > LOSS_TO_WARN]
        if shares:
            more = [f"some of {len(shares) - _MOST_NAMED} more"] * (len(shares) > _MOST_NAMED)
            clauses.append(f"{name} loses {listed(shares[:_MOST_NAMED] + more)}")
    return f"Lost text takes few tokens, which flatters a count: {'; '.join(clauses)}." if clauses else ""


def migration(move: Migration, overall: Mapping[str, Figures], label: Callable[[str], str] = str) -> str:
    total = move.total
    change = "leaves the total as it is"
    if total.after != total.before:
        amount = _percent(abs(total.change)) if total.change else f"{total.after:,}"
        change = f"takes {amount} {'more' if total.after > total.before else 'fewer'} tokens"
    rows = counted(total.newly_over, "row") if total.newly_over else "no row"
    lossy = [name for name in dict.fromkeys([move.old, move.new]) if overall[name].lost > LOSS_TO_WARN]
    warning = listed([f"{name} loses {overall[name].lost:.0%}" for name in lossy])
    return (
        f"Moving from {label(move.old)} to {label(move.new)} {change}, and {rows} newly "
        f"{'pass' if total.newly_over > 1 else 'passes'} {counted(move.limit, 'token')}."
    ) + (f" But {warning} of the text." if lossy else "")


def robustness(effects: Mapping[str, Mapping[str, Effect]]) -> str:
    changes = [
        (effect.tokens_change, name, kind, effect.rows)
        for name, by_kind in effects.items()
        for kind, effect in by_kind.items()
        if effect.tokens_change and effect.tokens_change > 0
    ]
    if not changes:
        return "No kind of noise adds tokens to these rows."
    change, name, kind, rows = max(changes)
    return (
        f"The costliest noise is {NOISES[kind].label.lower()}: {_percent(change)} more tokens with {name}, "
        f"in the {counted(rows, 'row')} that it altered."
    )


def signed(share: float | None) -> str:
    return "–" if share is None else f"{share:+.1%}"


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.{0 if share >= 0.1 else 1}%}"
