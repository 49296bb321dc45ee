"""What vocabularies hold, by script and by length, and what they share."""

from collections import Counter
from itertools import permutations
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from tokviz.tokenization import Basis
from tokviz.ui.common import charts, page, settings, tokenizers, widgets
from tokviz.ui.vocabulary import lists
from tokviz.vocabulary.index import FRAGMENT, NOT_SCRIPTS, SPECIAL, by_length, by_script, index, mean_length
from tokviz.vocabulary.overlap import Overlap, only_in, overlap

CHART = settings.choice("chart_by", ("script", "length"))

_SCRIPTS_SHOWN = 16
_LONGEST_SHOWN = 16
_HEIGHT = 400
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "cross", "triangle-down", "star")

ONLY_IN = settings.text("only_in", scope=settings.Scope.ADDRESS)
NOT_IN = settings.text("not_in", scope=settings.Scope.ADDRESS)

_MEASURE = (
    "Jaccard index: entries in both, over entries in either. “Ġthe”, “▁the” and WordPiece's "
    "word-initial “the” are one entry; special tokens are left out."
)
_NOT_COUNTED = "Special tokens and the space before a word are not counted."
_LIGHTEST, _DARKEST, _INK = "#eef4fb", "#62a8e0", "#1b2430"


def contents() -> None:
    if not (chosen := lists.vocabularies()):
        return
    widgets.segments("Chart", CHART, {"script": "By script", "length": "By length"})
    (_by_script if CHART.get() == "script" else _by_length)(chosen)


def _by_script(chosen: lists.Vocabularies) -> None:
    counts = {name: by_script(tokenizer) for name, tokenizer in chosen.items()}
    totals = sum(map(Counter, counts.values()), Counter[str]())
    scripts = [script for script, _ in totals.most_common() if script != SPECIAL][:_SCRIPTS_SHOWN]
    figure = go.Figure()
    for place, (name, found) in enumerate(counts.items()):
        figure.add_scatter(
            x=[found.get(script) for script in scripts],
            y=scripts,
            customdata=[found.get(script, 0) / sum(found.values()) for script in scripts],
            mode="markers",
            hovertemplate="%{x:,} entries (%{customdata:.1%})",
            **_series(name, place, size=12),
        )
    figure.update_layout(height=_HEIGHT, hovermode="y unified", showlegend=True)
    figure.update_xaxes(type="log", dtick=1, tickformat=",", showgrid=True, title="Entries (log scale)")
    figure.update_yaxes(autorange="reversed", dtick=1, showgrid=True)
    charts.show(
        figure,
        key="vocabulary-scripts",
        title=_script_sentence(counts),
        source="The largest groups of entries in each vocabulary.",
        caption="The largest groups; the CSV has all. No mark means no entry.",
        footer=[lists.source(chosen)],
        bases=_bases(chosen),
        rows=_rows(chosen, "script", counts),
    )


def _script_sentence(counts: dict[str, dict[str, int]]) -> str:
    sizes = {name: sum(found.values()) for name, found in counts.items()}
    shares = {
        name: sum(n for script, n in found.items() if script not in ("Latin", *NOT_SCRIPTS)) / sizes[name]
        for name, found in counts.items()
    }
    parts = [f"{shares[name]:.1%} of {name}'s {sizes[name]:,} entries" for name in lists.extremes(shares)]
    return f"Scripts other than Latin take {' and '.join(parts)}."


def _by_length(chosen: lists.Vocabularies) -> None:
    counts = {name: by_length(tokenizer) for name, tokenizer in chosen.items()}
    labels = [*map(str, range(1, _LONGEST_SHOWN)), f"{_LONGEST_SHOWN}+"]
    figure = go.Figure()
    for place, (name, found) in enumerate(counts.items()):
        binned = [found.get(length, 0) for length in range(1, _LONGEST_SHOWN)]
        binned.append(sum(count for length, count in found.items() if length >= _LONGEST_SHOWN))
        figure.add_scatter(
            x=labels,
            y=[count / max(1, sum(binned)) for count in binned],
            customdata=binned,
            mode="lines+markers",
            hovertemplate="%{customdata:,} entries (%{y:.1%})",
            **_series(name, place, size=9),
        )
    figure.update_layout(height=_HEIGHT, hovermode="x unified", showlegend=True)
    figure.update_xaxes(type="category", title="Characters in the entry")
    figure.update_yaxes(tickformat=".0%", rangemode="tozero", title="Share of entries")
    means = {name: mean_length(tokenizer) for name, tokenizer in chosen.items()}
    parts = [f"{means[name]:.1f} in {name}" for name in lists.extremes(means)]
    charts.show(
        figure,
        key="vocabulary-lengths",
        title=f"The average length of an entry, in characters, is {' and '.join(parts)}.",
        source=_NOT_COUNTED,
        footer=[lists.source(chosen)],
        bases=_bases(chosen),
        rows=_rows(chosen, "length", counts),
    )


def _bases(chosen: lists.Vocabularies) -> dict[str, Basis]:
    return {name: tokenizer.basis for name, tokenizer in chosen.items()}


def _series(name: str, place: int, size: int) -> dict[str, Any]:
    marker = {"color": charts.colour(name), "symbol": _SYMBOLS[place], "size": size}
    return {"name": charts.plain(name), "marker": marker}


def _rows(chosen: lists.Vocabularies, by: str, counts: dict[str, dict[Any, int]]) -> list[dict[str, object]]:
    return [
        {"tokenizer": name, by: group, "entries": count, "fingerprint": chosen[name].fingerprint}
        for name, found in counts.items()
        for group, count in found.items()
    ]


def overlaps() -> None:
    chosen = lists.vocabularies()
    if len(chosen) == 1:
        page.answer("Choose a second tokenizer above to compare vocabularies.")
    if len(chosen) < 2:
        return
    pairs = {(a, b): overlap(chosen[a], chosen[b]) for a, b in permutations(chosen, 2)}
    (a, b), closest = max(pairs.items(), key=lambda item: item[1].jaccard)
    title = f"{a} and {b} share {closest.shared:,} entries, {closest.jaccard:.0%} of those in either"
    title += ": the most alike here." if len(chosen) > 2 else "."
    heading = charts.conclusion(title)
    left, right = st.columns(2, gap="medium")
    with left:
        rows = [
            {"first": a, "second": b, **found._asdict(), "jaccard": found.jaccard}
            | {"first_fingerprint": chosen[a].fingerprint, "second_fingerprint": chosen[b].fingerprint}
            for (a, b), found in pairs.items()
        ]
        charts.show(
            _matrix(list(chosen), pairs),
            key="vocabulary-overlap",
            title=title,
            source=_MEASURE,
            footer=[lists.source(chosen)],
            bases=_bases(chosen),
            rows=rows,
            heading=heading,
        )
    with right:
        _difference(chosen, pairs)


def _matrix(names: list[str], pairs: dict[tuple[str, str], Overlap]) -> go.Figure:
    cells = [[pairs.get((row, column)) for column in names] for row in names]
    labels = [charts.plain(name) for name in names]
    heatmap = go.Heatmap(
        x=labels,
        y=labels,
        z=[[cell.jaccard if cell else None for cell in row] for row in cells],
        text=[
            [f"<b>{cell.jaccard:.0%}</b><br>{cell.shared:,}" if cell else "" for cell in row] for row in cells
        ],
        texttemplate="%{text}",
        textfont={"color": _INK, "size": 15 if len(names) <= 5 else 11},
        colorscale=[_LIGHTEST, _DARKEST],
        zmin=0,
        showscale=False,
        hoverinfo="skip",
        xgap=3,
        ygap=3,
    )
    axis = {"type": "category", "showgrid": False}
    figure = go.Figure(heatmap, {"height": 350, "xaxis": axis, "yaxis": axis | {"autorange": "reversed"}})
    return figure.update_layout(
        meta={"values": "Entries in both, as a share of those in either (and their number)"}
    )


def _difference(chosen: lists.Vocabularies, pairs: dict[tuple[str, str], Overlap]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        models = tokenizers.model_names(chosen)
        first = widgets.select("Entries of", ONLY_IN, models, width=150)
        others = {name: model for name, model in models.items() if name != first}
        second = widgets.select("That are not in", NOT_IN, others, width=150)
        script = lists.choose_script(chosen)
    rows = only_in(chosen[first], chosen[second])
    found = index(chosen[first])
    if script:
        rows = rows[found.in_script(script)[rows]]
    rows = rows[found.in_script(FRAGMENT)[rows].argsort(kind="stable")]  # what can be read comes first
    note = f"{models[second]} has {pairs[first, second].of_first:.0%} of {models[first]}."
    lists.show(chosen, {first: rows}, key="only-in", note=note)
