"""The lessons' bar charts: HTML tables, which need no chart library, wrap on a phone and print."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple

from tokviz.errors import InputError
from tokviz.exports import Rows
from tokviz.languages.corpus import declaration
from tokviz.languages.premium import premiums
from tokviz.lessons.stand_ins import LessonTokenizer
from tokviz.slides.slide import COUNT, Chart, NumberFormat, Panel, Series
from tokviz.text import counted, inert, listed
from tokviz.training.extension_report import UNTRAINED, on_udhr

_ADDED = 300
_BLUE = "#2a7fc1"
_TIMES = NumberFormat(1, suffix="×")

Bar = tuple[float | None, str]
"""Its length and its label."""


class Charted(NamedTuple):
    sentence: str
    chart: Chart
    rows: Rows
    source: str = ""
    notes: Sequence[str] = ()
    """For a slide."""


def bars(
    categories: Sequence[str],
    columns: Mapping[str, Sequence[Bar]],
    title: str = "",
    number: NumberFormat = COUNT,
) -> Chart:
    """A category's second line, if it has one, is set small."""
    panels = []
    for name, column in columns.items():
        values, labels = zip(*column, strict=True)
        panels.append(Panel([Series(name, values, labels, [_BLUE] * len(column))], title=name))
    return Chart("bars", categories, panels, number, title)


def as_html(chart: Chart, marked: Collection[str] = ()) -> str:
    """For `assets/web/lessons/bars.css`. The `marked` categories stand out."""
    columns = [panel.series[0] for panel in chart.panels]
    longest = max(value or 0 for column in columns for value in column.values) or 1
    widest = max(len(label) for column in columns for label in column.labels)
    rows = []
    for at, category in enumerate(chart.categories):
        name, _, detail = (escape(inert(part)) for part in category.partition("\n"))
        cells = "".join(
            f'<td><i style="--share: {(column.values[at] or 0) / longest:.4f}"></i>'
            f"{escape(column.labels[at])}</td>"
            for column in columns
        )
        heading = f"<bdi>{name}</bdi>" + f" <small><bdi>{detail}</bdi></small>" * bool(detail)
        rows.append(
            f'<tr class="{"tv-chosen" * (category in marked)}"><th scope="row">{heading}</th>{cells}</tr>'
        )
    heads = "".join(f'<th scope="col">{escape(inert(column.name))}</th>' for column in columns)
    return (
        f'<table class="tv-bars" style="--columns: {len(columns)}; --label: {widest}">'
        f"<tr><td>{escape(chart.value_title)}</td>{heads}</tr>{''.join(rows)}</table>"
    )


def sizes(text: str, tokenizers: Sequence[LessonTokenizer]) -> Charted:
    """Vocabulary size against sequence length."""
    points = sorted((one.tokenizer.size, len(one.tokenizer.ids(text)), one.label) for one in tokenizers)
    entries, tokens, _ = zip(*points, strict=True)
    return Charted(
        f"The text takes {counted(tokens[0], 'token')} with a vocabulary of {entries[0]:,} entries, "
        f"and {tokens[-1]:,} with one of {entries[-1]:,}.",
        bars(
            [f"{name}\n{size:,} entries" for size, _, name in points],
            {"Tokens": [(count, f"{count:,}") for count in tokens]},
        ),
        [{"tokenizer": name, "entries": size, "tokens": count} for size, count, name in points],
    )


def attention(text: str, tokenizers: Sequence[LessonTokenizer]) -> Charted:
    counts = [(one.label, len(one.tokenizer.ids(text))) for one in tokenizers]
    (first, many), (second, few), *_ = counts
    if not few:
        raise InputError(f"{second} makes no tokens of this text. Type some words.")
    return Charted(
        f"With {first} there are {many / few:.1f}× the tokens of {second}, "
        f"and {(many / few) ** 2:.1f}× the pairs.",
        bars(
            [f"{name}\n{counted(count, 'token')}" for name, count in counts],
            {"Pairs of tokens": [(count**2, f"{count**2:,}") for _, count in counts]},
        ),
        [{"tokenizer": name, "tokens": count, "pairs": count**2} for name, count in counts],
        "Pairs are tokens × tokens. A chat model needs about half of them: each token with those before it.",
    )


@lru_cache(maxsize=16)  # a whole class asks for the same one at once
def language_premiums(tags: tuple[str, ...], tokenizers: tuple[LessonTokenizer, ...]) -> Charted:
    corpus = declaration()
    languages = list(dict.fromkeys(map(corpus.find, ("en", *tags))))
    if not languages[1:]:
        raise InputError("Choose a language to set beside English.")
    found = premiums(corpus, {one.name: one.tokenizer for one in tokenizers}, languages)
    columns = {}
    for one in tokenizers:
        rows = [found.get(one.name, language) for language in languages]
        columns[one.label] = [
            (row.premium, _TIMES.spell(row.premium) if row.premium else row.status) for row in rows
        ]
    model = tokenizers[0].label
    highest = next((row for row in found.ranked(tokenizers[0].name) if row.language != found.pivot), None)
    return Charted(
        f"With {model}, {highest.language.name} takes {highest.premium:.1f}× the tokens of English."
        if highest
        else f"{model} cannot encode the other languages: their characters are not in its alphabet.",
        bars([language.name for language in languages], columns, "Tokens ÷ English", _TIMES),
        found.records(),
        f"On {corpus.description}.",
        [found.source, corpus.caveat],
    )


@lru_cache(maxsize=16)
def extension(tags: tuple[str, ...], tokenizers: tuple[LessonTokenizer, ...]) -> Charted:
    """Each language's premium before and after the first tokenizer is extended for it alone."""
    one, corpus = tokenizers[0], declaration()
    languages = [language for language in dict.fromkeys(map(corpus.find, tags)) if language != corpus.english]
    reports = [on_udhr(one.tokenizer, (language.tag,), _ADDED) for language in languages]
    measured = [(found, change) for found in reports for change in found.premiums]
    if not measured:
        raise InputError("Choose a language other than English.")
    best, change = max(measured, key=lambda pair: pair[0].held_out[0] / pair[0].held_out[-1])
    capped = [row.language for found, row in measured if found.is_near_floor]
    columns = {
        one.label: [(row.before, _TIMES.spell(row.before)) for _, row in measured],
        f"With up to {_ADDED} more tokens": [(row.after, _TIMES.spell(row.after)) for _, row in measured],
    }
    return Charted(
        best.sentence(one.label, change.language),
        bars([row.language for _, row in measured], columns, "Tokens ÷ English", _TIMES),
        [{**row._asdict(), "added": len(found.extension.added)} for found, row in measured],
        "Learnt from four fifths of the UDHR, and measured on the rest, so other text would gain less."
        + f" No extension could do much more for {listed(capped)}: {one.model} splits it before merging."
        * bool(capped),
        [UNTRAINED],
    )


OF_LANGUAGES = ("premiums", "extension")
CHARTS: dict[str, Callable[..., Charted]] = {
    "sizes": sizes,
    "attention": attention,
    "premiums": language_premiums,
    "extension": extension,
}
"""Each takes a text, unless it is one `OF_LANGUAGES`."""
