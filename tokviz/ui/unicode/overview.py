"""Why this many tokens, and what is wrong."""

import math
from collections import Counter
from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from tokviz.text import counted
from tokviz.ui.common import charts, markup, page
from tokviz.ui.unicode import inputs
from tokviz.unicode.causes import TokenCause, explanation
from tokviz.unicode.findings import Finding, Oddity
from tokviz.unicode.inspection import Inspection

# Light enough for dark labels in either theme. The ordinary causes are quiet, and the others hatched.
_LOOKS = {
    TokenCause.WORDS: ("#a9cdee", ""),
    TokenCause.DIGITS: ("#9bdcc6", ""),
    TokenCause.PUNCTUATION: ("#c3cad3", ""),
    TokenCause.WHITESPACE: ("#e3e7ec", ""),
    TokenCause.IDENTIFIERS: ("#c5b5ee", "|"),
    TokenCause.ESCAPES: ("#ecb6d6", "\\"),
    TokenCause.EMOJI: ("#f0e27a", "."),
    TokenCause.PARTS: ("#f5c064", "/"),
    TokenCause.MOJIBAKE: ("#d8bf9a", "+"),
    TokenCause.HIDDEN: ("#f4987a", "x"),
}
_MOST_KINDS = 3


def overview(inspection: Inspection) -> None:
    why, what = st.columns([3, 2], gap="medium")
    with why, st.spinner("Counting tokens…"):
        if name := inputs.explained(inspection):
            _causes(inspection, name)
        else:
            page.answer("Choose a tokenizer above to see what this text costs.")
    with what, st.spinner("Looking for faults…"):
        _faults(inspection)


def _causes(inspection: Inspection, explained: str) -> None:
    counts = {name: breakdown.counts for name, breakdown in inspection.breakdowns.items()}
    totals = {name: result.count for name, result in inspection.results.items()}
    lossy = {name for name, result in inspection.results.items() if result.lost_characters}
    names = [charts.plain(name) + "*" * (name in lossy) for name in counts]
    labels = [f"{name} · {totals[own]:,}" for name, own in zip(names, counts, strict=True)]
    figure = go.Figure(
        [
            go.Bar(
                name=cause.value,
                x=values,
                y=labels,
                orientation="h",
                marker={
                    "color": colour,
                    "pattern": {
                        "shape": hatch,
                        "fgcolor": "#ffffff",
                        "fgopacity": 0.55,
                        "fillmode": "overlay",
                    },
                },
                text=[f"{value:,}" if value else "" for value in values],
                texttemplate="\u2009%{text}\u2009",  # or two numbers side by side read as one
                textposition="inside",
                insidetextanchor="middle",
                textangle=0,
                textfont={"color": "#1b2430", "size": 13},
                hovertemplate=f"%{{x:,}} for {cause}<extra></extra>",
            )
            for cause, (colour, hatch) in _LOOKS.items()
            if any(values := [by_cause[cause] or None for by_cause in counts.values()])
        ]
    )
    figure.update_layout(
        barmode="stack",
        bargap=0.1,
        uniformtext=charts.LEGIBLE,
        height=22 + 19 * math.ceil(len(figure.data) / 2) + 20 * len(counts),
        showlegend=True,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"visible": False},
        yaxis={"type": "category", "categoryorder": "array", "categoryarray": labels[::-1]},
    )
    source = "Each token has one cause." + " * Loses part of the text." * bool(lossy)
    charts.show(
        figure,
        key="token-causes",
        title=explanation(explained, counts[explained]),
        source=source,
        bases={name: result.basis for name, result in inspection.results.items()},
        slide=go.Figure(figure).update_traces(y=names).update_xaxes(title="Tokens, by cause"),
        rows=[
            {"tokenizer": name, "cause": cause.value, "tokens": tokens, **result.identity}
            for name, result in inspection.results.items()
            for cause, tokens in counts[name].items()
        ],
    )


def _faults(pasted: Inspection) -> None:
    decoded = inputs.decoded(pasted)
    findings, notes = decoded.review
    tally = counted(len(findings), "finding") if findings else "No findings"
    tally += f", and {counted(len(notes), 'minor note')}" * bool(notes)
    page.answer(f"{tally}." if decoded is pasted else f"Once it is decoded: {tally.lower()}.")
    if shown := findings or notes:
        briefs(shown)
    elif decoded is pasted:
        page.caption("Nothing here is hidden, damaged or disguised. Examples has texts where something is.")


def briefs(findings: Sequence[Finding], most: int = _MOST_KINDS) -> None:
    """A line for each kind."""
    shown = sorted(findings, key=lambda found: found.kind is not Oddity.HIDDEN_TEXT)
    kinds = Counter(found.kind for found in shown)
    first = {found.kind: found for found in reversed(shown)}
    lines = [
        (kind.heading + (f" × {count:,}" if count > 1 else ""), first[kind].message)
        for kind, count in list(kinds.items())[:most]
    ]
    if len(kinds) > most:
        lines.append(("Also", ", ".join(kind.heading.lower() for kind in list(kinds)[most:]) + "."))
    markup.briefs(lines)
