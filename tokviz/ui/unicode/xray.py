"""The Characters tab: the strip of bytes and tokens, the characters, and each fault in its place."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import streamlit as st

from tokviz.exports import csv_file
from tokviz.text import counted, inert
from tokviz.ui.common import components, page, settings, widgets
from tokviz.ui.common.settings import FOCUS, FOCUS_TOKENIZER
from tokviz.ui.unicode import inputs, overview
from tokviz.unicode import xray
from tokviz.unicode.characters import label, spelled_out
from tokviz.unicode.findings import Finding, Oddity
from tokviz.unicode.inspection import Inspection

_WINDOW = 300
_TO_PIPELINE = settings.kept("unicode-to-pipeline", False)
_SEARCH = settings.kept("character-search", "")

_MOST_OF_A_KIND = 20


def x_ray(inspection: Inspection) -> None:
    name = inputs.explained(inspection)
    if _TO_PIPELINE.get() and name:
        _TO_PIPELINE.set(False)
        FOCUS_TOKENIZER.set(name)
        inputs.TEXT.set(inspection.text)  # it may be this page's own example
        page.go("pipeline")
    components.mount("unicode/xray", _strip(inspection, name), key="xray", on_message=_receive)


def _receive(message: dict[str, Any]) -> None:
    if "span" in message:
        inputs.look_at(*message["span"])
    elif "start" in message:
        inputs.inspected().start = message["start"]
    elif "tokenizer" in message:
        FOCUS_TOKENIZER.set(message["tokenizer"])
    elif "pipeline" in message:
        FOCUS.set(message["pipeline"])
        _TO_PIPELINE.set(True)


def _strip(inspection: Inspection, explained: str | None) -> dict[str, Any]:
    """What `assets/web/unicode/xray.js` draws: one window of the text."""
    shown, edges = inputs.inspected(), inspection.boundaries
    start, end = xray.window(edges, shown.start, _WINDOW)
    inner = edges[(edges > start) & (edges < end)].tolist()
    costliest = inspection.breakdowns[explained].costliest if explained else []
    return {
        "start": start,
        "end": end,
        "length": len(inspection.text),
        "step": _WINDOW,
        "graphemes": [inspection.text[first:last] for first, last in pairwise([start, *inner, end])],
        "names": [label(char) for char in inspection.source[start:end]],
        "flagged": [
            [found.start, found.end]
            for found in inspection.review.findings
            if found.start < end and found.end > start
        ],
        "chosen": shown.chosen,
        "explained": explained,
        "costliest": [
            {"span": [first, last], "text": inspection.text[first : min(last, first + 24)], "tokens": tokens}
            for first, last, tokens, _ in costliest
        ],
        "rows": [
            {
                "name": name,
                "model": page.by_model(name),
                "cells": [cell._asdict() for cell in xray.cells(result, start, end)],
            }
            for name, result in inspection.results.items()
        ],
    }


def characters(inspection: Inspection) -> None:
    page.caption(inspection.lengths_sentence())
    widgets.fold("Every character, with its name", lambda: _table(inspection), key="every-character")


def _table(inspection: Inspection) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        query = widgets.line(
            "Search the characters",
            _SEARCH,
            type="search",
            placeholder="A character, name, script or U+ code",
            label_visibility="collapsed",
            live=True,
            width=300,
        )
        rows = xray.matching(inspection.characters, query)
        page.download("CSV", "tokviz-characters.csv", lambda: csv_file(rows, xray.COLUMNS), key="characters")
    if not rows:
        page.caption(f"None of the {counted(len(inspection.characters), 'distinct character')} matches.")
        return
    st.dataframe(
        [row | {"character": spelled_out(str(row["character"])).replace(" ", "·")} for row in rows],
        column_config={column: column.replace("_", " ").capitalize() for column in xray.COLUMNS},
        alt="The distinct characters of the text",
    )


def findings(inspection: Inspection) -> None:
    findings, notes = inspection.review
    decoded = inputs.decoded(inspection)
    if behind := [] if decoded is inspection else decoded.review.findings:
        page.caption(
            "These show once the text is decoded. For their places and costs, choose Options, Decode only."
        )
        overview.briefs(behind, len(Oddity))
    if findings:
        _listing(inspection, findings, "Finding")
    elif not behind:
        page.caption(
            "No hidden text, invisible or control characters, look-alikes, mojibake, stacked marks, "
            "odd spaces or special tokens."
        )
    if notes:
        _listing(inspection, notes, "Minor note")


def _listing(inspection: Inspection, findings: Sequence[Finding], heading: str) -> None:
    """The first few of each kind, so that a thousand of one cannot bury another."""
    seen: Counter[Oddity] = Counter()
    shown = []
    for found in findings:
        seen[found.kind] += 1
        if seen[found.kind] <= _MOST_OF_A_KIND:
            shown.append(found)
    name = inputs.explained(inspection)
    costs = list(map(str, inspection.costs(shown, name))) if name else [""] * len(shown)
    rows = [
        {
            "span": found[1:3],
            "kind": found.kind.heading,
            "place": place,
            "message": inert(found.message),
            "cost": cost,
        }
        for found, place, cost in zip(shown, inspection.places(shown), costs, strict=True)
    ]
    components.mount(
        "unicode/findings",
        {
            "header": [heading, "At", "What it is", page.by_model(f"Cost in {name}") if name else "Cost"],
            "rows": rows,
        },
        key=f"findings-{heading}",
        on_message=lambda message: inputs.look_at(*message["span"]),
    )
    if rest := len(findings) - len(shown):
        page.caption(f"{rest:,} more of the same kinds: Export has them all.")
