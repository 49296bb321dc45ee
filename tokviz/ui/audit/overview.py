"""The figures: the verdict with the distribution of tokens per row, and each figure by group."""

from collections.abc import Callable, Mapping, Sequence

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from tokviz.audit import sentences
from tokviz.audit.figures import CAVEAT, MEASURES, Figures, Histogram, Line, figure_lines, histogram
from tokviz.audit.report import figure_rows
from tokviz.audit.run import Audit
from tokviz.ui.audit import data
from tokviz.ui.common import charts, markup, page, settings, tokenizers, widgets

FIGURE = settings.choice("group_figure", MEASURES, "tokens_per_character")
_GROUP = settings.unchosen("audit-group")

MOST_BARS = 24
_MOST_LABELLED = 26
_HATCH = {"fillmode": "overlay", "fgcolor": "#ffffff", "fgopacity": 0.45, "solidity": 0.15, "size": 7}
_LABEL_CHARACTERS = 22
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")


def overview(work: data.Work, done: Audit) -> None:
    sentence, picker = st.columns([6, 1], vertical_alignment="center")
    with picker:
        group = _choose_group(done)
    found = data.overall(done, group)
    verdict = sentences.headline(done, found)
    with sentence:
        heading = charts.conclusion(verdict)
    if share := sentences.conversations(done, group):
        page.caption(page.by_model(share))
    bins = histogram(done, group)
    rows = [
        {"tokenizer": name, "tokens": label, "rows": count, **tally.tokenizer.identity}
        for name, tally in done.tallies.items()
        for label, count in zip(bins.labels, bins.rows[name], strict=True)
    ]
    scope = "" if group is None else f"Group “{done.rows.group_names[group]}” of "
    credits = data.credits(done, before=scope)
    if data.LIMIT.get() < bins.starts[-1]:
        credits["caption"] = f"{credits['source']} The dashed line is the limit."
    slide = _figure(bins, found)
    # On the page, the table below has the figures, and on a phone they would lie over the bars.
    figure = go.Figure(slide).for_each_annotation(lambda note: note.update(text=note.text.split("<br>")[0]))
    charts.show(
        figure, slide=slide, key="tokens-per-row", title=verdict, rows=rows, heading=heading, **credits
    )
    label = tokenizers.labeller(credits["bases"])
    _table([label(done.label(name)) for name in found], figure_lines(done, data.LIMIT.get(), group))
    page.caption(f"{CAVEAT} {sentences.blank(done.rows)}".rstrip())


def _choose_group(done: Audit) -> int | None:
    names = done.rows.group_names
    if len(names) < 2:
        return None
    options = {None: "All groups"} | {name: name for name in names}
    chosen = widgets.select("Group", _GROUP, options, placeholder="All groups", label_visibility="collapsed")
    return None if chosen is None else names.index(chosen)


def _figure(bins: Histogram, found: dict[str, Figures]) -> go.Figure:
    """A histogram for each tokenizer, one above the other on the same scales."""
    figure = make_subplots(len(found), 1, shared_xaxes=True, shared_yaxes="all", vertical_spacing=0.03)
    width, limit = bins.starts[1], data.LIMIT.get()
    for row, (name, each) in enumerate(found.items(), start=1):
        figure.add_bar(
            x=[start + (width - 1) / 2 for start in bins.starts],
            y=bins.rows[name],
            name=charts.plain(name),
            marker_color=charts.colour(name),
            customdata=bins.labels,
            hovertemplate="Rows with %{customdata} tokens: %{y:,}",
            row=row,
            col=1,
        )
        median, p95, most = (MEASURES[key].show(getattr(each, key)) for key in ("p50", "p95", "max"))
        text = f"<b>{charts.plain(name)}</b><br>median {median} · 95th percentile {p95} · max {most}"
        corner = {"xref": "x domain", "yref": "y domain", "x": 1, "y": 1, "align": "right"}
        figure.add_annotation(text=text, showarrow=False, font_size=13, row=row, col=1, **corner)
    if limit < bins.starts[-1]:
        figure.add_vline(limit + 0.5, line={"color": charts.NEUTRAL, "width": 1.5, "dash": "dash"})
    figure.update_xaxes(title=f"Tokens per row (the last bar is {bins.labels[-1]})", row=len(found), col=1)
    figure.update_yaxes(title="Rows", nticks=3, dtick=1 if max(map(max, bins.rows.values())) < 3 else None)
    return figure.update_layout(height=max(260, 60 + 68 * len(found)), showlegend=False, bargap=0.06)


def _table(labels: Sequence[str], figures: Sequence[Line]) -> None:
    lines = ([line.label, *line.values, line.meaning] for line in figures)
    markup.figures("Each figure for each model", ["Figure", *labels, "What it means"], lines, then_text=True)


def groups(work: data.Work, done: Audit) -> None:
    names = done.rows.group_names
    if len(names) < 2:
        page.caption("To compare groups of rows, choose a column under “Group by”, or add more files.")
        return
    sentence, limit = st.container(), data.LIMIT.get()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        labels = {key: measure.label for key, measure in MEASURES.items()}
        key = widgets.select("Figure", FIGURE, labels, label_visibility="collapsed", width=230)
        page.caption(MEASURES[key].meaning)
    largest = done.rows.fullest_groups(MOST_BARS)
    found = [(names[group], data.overall(done, group)) for group in largest]
    with sentence:
        heading = charts.conclusion(title := sentences.extremes(key, found, len(names)))
    values = {name: [getattr(each[name], key) for _, each in found] for name in done.tallies}
    if all(value is None for column in values.values() for value in column):
        return
    figure = bar_chart([label for label, _ in found], values, MEASURES[key].show)
    figure.update_yaxes(title=MEASURES[key].label, tickformat=".0%" if "%" in MEASURES[key].pattern else None)
    credits = data.credits(done, after=left_out(len(names)))
    rows = work.remember("figures", (done.tallies, limit), lambda: list(figure_rows(done, limit)))
    charts.show(figure, key="groups", title=title, rows=rows, heading=heading, **credits)
    if warning := sentences.losses(found):
        page.notice(page.by_model(warning), "warning")


def bar_chart(
    labels: Sequence[str],
    values: Mapping[str, Sequence[float | None]],
    spell: Callable[[float | None], str],
    height: int = 340,
) -> go.Figure:
    figure = go.Figure()
    places = list(range(len(labels)))  # labels as categories would be read as dates or numbers
    for (name, heights), pattern in zip(values.items(), _PATTERNS, strict=False):
        figure.add_bar(
            x=places,
            y=heights,
            name=charts.plain(name),
            marker={"color": charts.colour(name), "pattern": {"shape": pattern, **_HATCH}},
            text=list(map(spell, heights)),
            textposition="outside" if len(labels) * len(values) <= _MOST_LABELLED else "none",
            cliponaxis=False,
            customdata=list(map(charts.plain, labels)),
            hovertemplate="%{customdata}: %{text}",
        )
    ticks = [
        charts.plain(label[:_LABEL_CHARACTERS]) + "…" * (len(label) > _LABEL_CHARACTERS) for label in labels
    ]
    xaxis = {"tickvals": places, "ticktext": ticks}
    return figure.update_layout(height=height, showlegend=True, xaxis=xaxis, uniformtext=charts.LEGIBLE)


def left_out(groups: int) -> str:
    return f" · the {MOST_BARS} largest of {groups:,} groups; the CSV has all" if groups > MOST_BARS else ""
