"""Tokenizers against each other: a heat map, the spread by script, the best, a change, and the causes."""

import math

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from tokviz.languages import comparison, conclusions
from tokviz.languages.premium import Premium, Premiums
from tokviz.text import inert
from tokviz.ui.common import charts, language_pickers, page, settings, tokenizers, widgets
from tokviz.ui.common.languages import RANK_BY, entered_shares, traffic_shares
from tokviz.ui.languages import figures

_HEAT = ("#f3f8fc", "#b9d7ee", "#fbd98e", "#f0a05a", "#e2714b")  # all light enough for dark figures
_COLUMNS = {
    "name": "Language",
    "tokenizer": "Model",
    "tokens": "Tokens",
    "premium": "Premium",
    "low": "Low",
    "high": "High",
    "segments": "Segments",
    "byte_ratio": "× bytes",
    "character_ratio": "× characters",
    "tokens_per_character": "Per character",
    "tokens_per_byte": "Per byte",
    "tokens_per_word": "Per word",
    "lost": "Lost",
    "status": "Status",
}

BEFORE = settings.text("before", scope=settings.Scope.ADDRESS)
AFTER = settings.text("after", scope=settings.Scope.ADDRESS)


def heat_map(found: Premiums) -> None:
    unit = found.corpus.unit
    grid = [[found.get(name, language) for name in found.tokenizers] for language in found.languages]
    grid.sort(key=lambda rows: -min((row.per_segment for row in rows if row.per_segment), default=0))
    cells = go.Heatmap(
        z=[[math.log(row.per_segment) if row.per_segment else None for row in rows] for rows in grid],
        customdata=[[row.per_segment or None for row in rows] for rows in grid],
        text=[[_cell(row) if row.per_segment else "" for row in rows] for rows in grid],
        hovertext=[[figures.hover(row, unit) for row in rows] for rows in grid],
        texttemplate="%{text}",
        textfont={"color": "#1b2430", "size": 12},
        hoverinfo="text",
        colorscale=_HEAT,
        showscale=False,
        xgap=2,
        ygap=1,
    )
    holes = [(x, y, row) for y, rows in enumerate(grid) for x, row in enumerate(rows) if not row.per_segment]
    reasons = go.Scatter(
        x=[x for x, _, _ in holes],
        y=[y for _, y, _ in holes],
        text=[row.status for _, _, row in holes],
        hovertext=[figures.hover(row, unit) for _, _, row in holes],
        hoverinfo="text",
        mode="text",
    )
    figure = charts.rows_figure([cells, reasons], [rows[0].language.name for rows in grid], "", side="top")
    names = [charts.plain(name) for name in found.tokenizers]
    columns = {"tickvals": list(range(len(names))), "ticktext": names, "range": [-0.5, len(names) - 0.5]}
    figure.update_xaxes(**columns, showgrid=False, zeroline=False)
    figure.update_layout(
        meta={"values": charts.plain(f"Tokens per {unit} (premium over {found.pivot.name})")}
    )
    note = (
        f"Each cell gives tokens per {unit}, which sets its colour, and the premium over {found.pivot.name}."
    )
    figures.show(
        figure, found, key="heat-map", title=conclusions.fewest(found), rows=found.records(), note=note
    )


def _cell(row: Premium) -> str:
    return f"<b>{row.per_segment:,.1f}</b>" + (f"   {row.premium:.2f}×" if row.premium else "")


def spread(found: Premiums) -> None:
    groups = comparison.by_script(found)
    if not groups:
        page.notice(f"No language here has a premium over {found.pivot.name}. Choose others above.")
        return
    traces = []
    for name in found.tokenizers:
        rows = [row for group in groups if group.tokenizer == name for row in group.rows]
        box = go.Box(
            x=[row.language.script_name for row in rows],
            y=[row.premium for row in rows],
            name=charts.plain(name),
            hovertext=[figures.hover(row, found.corpus.unit) for row in rows],
            marker={"color": charts.colour(name), "size": 6 if len(rows) < 50 else 4},
        )
        traces.append(
            box.update(boxpoints="all", pointpos=0, hoveron="points", hoverinfo="text", line_width=1)
        )
    ticks = [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 15, 20]
    scripts = list(dict.fromkeys(group.script for group in groups))
    figure = go.Figure(traces, {"boxmode": "group", "height": 440, "showlegend": True})
    figure.update_xaxes(categoryorder="array", categoryarray=scripts, showgrid=True, tickson="boundaries")
    axis = charts.plain(f"Premium over {found.pivot.name}")
    figure.update_yaxes(type="log", tickvals=ticks, ticksuffix="×", title=axis)
    note = "Each dot is a language. A narrow spread is even, but not always cheap: see Best model."
    figures.show(
        figure,
        found,
        key="spread",
        title=conclusions.spread(found),
        rows=[group.record() | found.provenance(group.tokenizer) for group in groups],
        note=note,
        left_out=conclusions.left_out(found, found.tokenizers),
    )


def causes(found: Premiums) -> None:
    """How much of a premium is the script, and how much the tokenizer; then every figure."""
    with st.container(width=360):
        name = figures.choose_among("Tokenizer", RANK_BY, found.tokenizers)
    if ranked := found.ranked(name):
        places = list(range(len(ranked)))
        tokens = go.Bar(x=[row.premium for row in ranked], y=places, orientation="h", name="Tokens")
        traces = [tokens.update(marker_color=charts.colour(name), marker_opacity=0.55)]
        for label, symbol, colour, values in (
            ("UTF-8 bytes", "diamond", "#d55e00", [row.byte_ratio for row in ranked]),
            ("Characters", "circle", "#6b7785", [row.character_ratio for row in ranked]),
        ):
            marker = {"symbol": symbol, "color": colour, "size": 9}
            traces.append(go.Scatter(x=values, y=places, name=label, mode="markers", marker=marker))
        axis = f"Size of the same content, relative to {found.pivot.name}"
        figure = charts.rows_figure(traces, [row.language.name for row in ranked], axis, ticksuffix="×")
        figures.show(
            figure.update_traces(hovertemplate="%{x:.2f}×"),
            found.only(names=[name]),
            key="causes",
            title=conclusions.causes(found, name),
            rows=found.records(ranked),
            left_out=conclusions.left_out(found, [name]),
        )
    else:
        page.answer(conclusions.ranking(found, name))
    widgets.fold("Every figure", lambda: _every_figure(found), key="every-figure")


def _every_figure(found: Premiums) -> None:
    frame = pd.DataFrame(found.records(), columns=list(_COLUMNS)).rename(columns=_COLUMNS)
    frame["Model"] = frame["Model"].map(tokenizers.model_names(found.tokenizers))
    frame[["Language", "Model"]] = frame[["Language", "Model"]].map(inert)
    lost = {"Lost": st.column_config.NumberColumn(format="percent")}
    st.dataframe(frame, hide_index=True, row_height=28, placeholder="", column_config=lost)


def best(found: Premiums) -> None:
    languages = comparison.measurable(found)
    shares = traffic_shares(languages)
    standings = comparison.standings(found, shares)
    title = conclusions.best(found, standings, weighted=any(entered_shares(languages).values()))
    heading = charts.conclusion(title)
    chart, side = st.columns([3, 2], gap="medium")
    with side:
        language_pickers.edit_shares(languages)
    able = [(one.tokenizer, one.per_segment) for one in standings if one.per_segment]
    with chart:
        if not able:
            page.caption(conclusions.unable(standings))
            return
        fewest = able[0][1]
        bars = go.Bar(
            x=[tokens for _, tokens in able],
            text=[f"{n:,.1f}" + (f" ({n / fewest - 1:+.0%})" if n > fewest else "") for _, n in able],
            marker_color=[charts.colour(name) for name, _ in able],
            orientation="h",
            hoverinfo="text",
        )
        axis = f"Tokens per {found.corpus.unit}, for the same content"
        mix = " ".join(f"{language.code}={share:.4g}" for language, share in shares.items() if share)
        figures.show(
            charts.rows_figure([bars], [name for name, _ in able], axis).update_layout(height=320),
            found.only(names=[name for name, _ in able]),
            key="best",
            title=title,
            rows=[one.record() | {"shares": mix} | found.provenance(one.tokenizer) for one in standings],
            left_out=conclusions.unable(standings),
            footer=conclusions.mix(shares),
            heading=heading,
        )


def change(found: Premiums) -> None:
    if len(found.tokenizers) < 2:
        page.caption("Choose a second model above, to see what moving to it would change.")
        return
    with st.container(horizontal=True, width=740):
        before = figures.choose_among("From", BEFORE, found.tokenizers, default=1)
        after = figures.choose_among("To", AFTER, found.tokenizers)
    changes = comparison.changes(found, before, after)
    note = conclusions.left_out(found, [before, after])
    if before == after or not changes:
        page.notice("Choose two different tokenizers." if before == after else note)
        return
    bars = go.Bar(
        x=[one.change for one in changes],
        hovertext=[f"{one.before.tokens:,} → {one.after.tokens:,} tokens" for one in changes],
        marker_color=[charts.colour(after if one.change < 0 else before) for one in changes],
    )
    bars.update(orientation="h", hoverinfo="text", texttemplate="%{x:+.1%}", constraintext="none")
    axis = f"Change in tokens for the same content, from {before} to {after}"
    figures.show(
        charts.rows_figure([bars], [one.before.language.name for one in changes], axis, tickformat="+.0%"),
        found.only(names=[before, after]),
        key="change",
        title=conclusions.change(changes),
        rows=[one.record() | {"corpus": found.corpus.name, "form": found.form} for one in changes],
        left_out=note,
    )
