"""Why this many tokens, what is wrong, and a clean copy with the fixes to tick."""

import math
from collections import Counter

import plotly.graph_objects as go
import streamlit as st

from tokviz.text import counted
from tokviz.ui.common import charts, components, page, widgets
from tokviz.ui.common.settings import Derived
from tokviz.ui.unicode import inputs, markup
from tokviz.ui.unicode.markup import marked, plain
from tokviz.unicode.causes import TokenCause, explanation
from tokviz.unicode.cleaning import fixable, kinds_named
from tokviz.unicode.edits import differences
from tokviz.unicode.findings import Oddity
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
    TokenCause.HIDDEN: ("#f4987a", "x"),
}
_MOST_KINDS = 3


def overview(inspection: Inspection) -> None:
    if not inspection.text:
        page.answer("Type or paste a text, or choose an example.")
        return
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
    narrowest = max(totals.values()) / 50  # of the parts that have room for a digit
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
                text=[
                    f"{value:,}" if value and value >= narrowest * len(str(value)) else "" for value in values
                ],
                constraintext="none",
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
        bargap=0.16,
        height=22 + 19 * math.ceil(len(figure.data) / 3) + 21 * len(counts),
        showlegend=True,
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
        xaxis={"visible": False},
        yaxis={"type": "category", "categoryorder": "array", "categoryarray": labels[::-1]},
    )
    source = "Each token has one cause." + " * Loses part of the text." * bool(lossy)
    marks = "".join(f" {name}: {one.basis}." for name, one in inspection.results.items() if one.basis.mark)
    charts.show(
        figure,
        key="token-causes",
        title=explanation(explained, counts[explained]),
        source=source,
        caption=source + marks,
        bases={name: result.basis for name, result in inspection.results.items()},
        slide=go.Figure(figure).update_traces(y=names).update_xaxes(title="Tokens, by cause"),
        rows=[
            {"tokenizer": name, "cause": cause.value, "tokens": tokens, **result.identity}
            for name, result in inspection.results.items()
            for cause, tokens in counts[name].items()
        ],
    )


def _faults(inspection: Inspection) -> None:
    findings, notes = inspection.review
    tally = counted(len(findings), "finding") if findings else "No findings"
    page.answer(tally + (f", and {counted(len(notes), 'milder note')}." if notes else "."))
    shown = sorted(findings or notes, key=lambda found: found.kind is not Oddity.HIDDEN_TEXT)
    kinds = Counter(found.kind for found in shown)
    first = {found.kind: found for found in reversed(shown)}
    lines = [
        (kind.heading + (f" × {count:,}" if count > 1 else ""), first[kind].message)
        for kind, count in list(kinds.items())[:_MOST_KINDS]
    ]
    if len(kinds) > _MOST_KINDS:
        lines.append(("Also", ", ".join(kind.heading.lower() for kind in list(kinds)[_MOST_KINDS:]) + "."))
    if lines:
        markup.briefs(lines)
    if behind := inspection.behind_escapes_sentence():
        page.caption(behind)
    elif not lines:
        page.caption("Nothing here is hidden, damaged or disguised. Examples has texts where something is.")
    cleaned = inspection.cleaned(inputs.FIXES.get())
    if cleaned.source != inspection.source:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            components.copy_button("Copy clean text", cleaned.text, key="copy-clean")
            page.caption(_saving(inspection, cleaned))


def clean_up(inspection: Inspection) -> None:
    cleaned = inspection.cleaned(inputs.FIXES.get())
    # One fix can uncover work for another.
    present = Counter(found.kind for found in fixable(inspection.review))
    present |= Counter(found.kind for found in fixable(cleaned.review))
    if not present:
        page.caption("There is nothing to clean up.")
        return
    ticks, outcome = st.columns([1, 2], gap="medium")
    with ticks:
        for kind in kinds_named(present):
            widgets.toggle(f"{kind.remedy} ({present[kind]:,})", _fix(kind), box=True)
    with outcome:
        if cleaned.source == inspection.source:
            page.caption("Tick a fix to see what it changes.")
        else:
            _preview(inspection, cleaned)


def _saving(before: Inspection, after: Inspection) -> str:
    name = inputs.explained(before)
    if name is None:
        return ""
    old, new = before.counts[name], after.counts[name]
    if old == new:
        return f"Still {counted(new, 'token')} in {name}."
    return (
        f"{'Saves' if new < old else 'Adds'} {counted(abs(old - new), 'token')} in {name}: {old:,} → {new:,}."
    )


def _fix(kind: Oddity) -> Derived[bool]:
    def tick(on: bool) -> None:
        inputs.FIXES.set(kinds_named({*inputs.FIXES.get()} - {kind} | ({kind} if on else set())))

    return Derived(f"fix-{kind}", lambda: kind in inputs.FIXES.get(), tick, inputs.FIXES.scope)


def _preview(inspection: Inspection, cleaned: Inspection) -> None:
    changes = differences(inspection.source, cleaned.source, markup.MOST_MARKED)
    saved = [f"{count - cleaned.counts[name]:,}" for name, count in inspection.counts.items()]
    markup.table(
        "The text before and after cleaning",
        ["Version", "Text", *inspection.tokenizers],
        [
            [plain("Now"), marked(inspection.source, changes, "before"), *markup.numbers(inspection.counts)],
            [plain("Clean"), marked(inspection.source, changes, "after"), *markup.numbers(cleaned.counts)],
            *([list(map(plain, ["Tokens saved", "", *saved]))] if saved else []),
        ],
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.button("Apply", type="primary", on_click=inputs.replace_text, args=(cleaned.source, "clean-up"))
        page.download("Clean text", "tokviz-clean.txt", lambda: cleaned.text.encode())
        page.caption("Apply replaces the text above, and can be undone.")
