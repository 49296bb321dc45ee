"""How the counts move: under noise in the text, and from one tokenizer to another."""

import streamlit as st

from tokviz.audit import sentences
from tokviz.audit.figures import migrate
from tokviz.audit.report import (
    Move,
    figure_rows,
    full_record,
    html_report,
    row_columns,
    row_records,
    shift_record,
)
from tokviz.audit.robustness import NOISES, noisy, robustness
from tokviz.audit.run import Audit
from tokviz.exports import csv_file, to_json
from tokviz.text import counted
from tokviz.ui.audit import data, outliers, overview
from tokviz.ui.common import charts, page, settings, tokenizers, widgets
from tokviz.ui.common.token_view import token_view
from tokviz.view.panes import Pane

_FIGURES = {"tokens_change": "Change in tokens", "cuts_changed": "Boundaries changed"}
_EXAMPLE_CHARACTERS = 80

SEED = settings.number("seed", 0, 0, 999_999)
FIGURE = settings.choice("noise_figure", _FIGURES)
NOISE = settings.choice("noise", NOISES)
TOKENIZER = settings.text("noise_of", scope=settings.Scope.ADDRESS)
OLD = settings.text("old", scope=settings.Scope.ADDRESS)
NEW = settings.text("new", scope=settings.Scope.ADDRESS)


def noise(work: data.Work, done: Audit) -> None:
    seed, sample = SEED.get(), done.rows.sample
    chosen = {name: tally.tokenizer for name, tally in done.tallies.items()}
    effects = work.remember(
        "robustness",
        (chosen, seed),
        lambda: {name: robustness(sample, tokenizer, seed) for name, tokenizer in chosen.items()},
    )
    heading = charts.conclusion(title := sentences.robustness(effects))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        shown = widgets.segments("Figure", FIGURE, _FIGURES)
        with st.popover("Seed", icon=":material/casino:"):
            widgets.number("Seed of the typos and look-alikes", SEED)
    values = {name: [getattr(effect, shown) for effect in found.values()] for name, found in effects.items()}
    spell = sentences.signed if shown == "tokens_change" else lambda share: f"{share or 0:.0%}"
    figure = overview.bar_chart([noise.label for noise in NOISES.values()], values, spell, height=300)
    figure.update_yaxes(title=_FIGURES[shown], tickformat=".0%")
    rows = [
        {"tokenizer": name, "noise": kind, **effect._asdict(), **chosen[name].identity}
        for name, found in effects.items()
        for kind, effect in found.items()
    ]
    credits = data.credits(
        done, after=f" · over the rows that the noise alters, of {len(sample)} drawn; seed {seed}"
    )
    charts.show(figure, key="robustness", title=title, rows=rows, heading=heading, **credits)
    _example(work, done, seed)


def _example(work: data.Work, done: Audit, seed: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        labels = {kind: one.label for kind, one in NOISES.items()}
        kind = widgets.select("Noise", NOISE, labels, label_visibility="collapsed", width=200)
        name = widgets.select(
            "Tokenizer",
            TOKENIZER,
            tokenizers.model_names(done.tallies),
            label_visibility="collapsed",
            width=150,
        )
        sample = done.rows.sample
        altered = work.remember("noisy", (kind, seed), lambda: list(map("".join, noisy(sample, kind, seed))))
        pairs = zip(sample, altered, strict=True)
        changed = [(clean, other) for clean, other in pairs if clean != other]
        page.caption(f"{NOISES[kind].meaning} It alters {len(changed)} of {counted(len(sample), 'row')}.")
    if changed:
        texts = min(changed, key=lambda pair: abs(len(pair[0]) - _EXAMPLE_CHARACTERS))
        encode = done.tallies[name].tokenizer.encode
        titles = "As written", NOISES[kind].label
        panes = [Pane(name, encode(text), title=title) for text, title in zip(texts, titles, strict=True)]
        token_view(panes, key="audit-noise", height=160, compare=False)


def chosen_move(done: Audit) -> Move:
    """Two of the audited tokenizers: those that the user chose, or else the first two."""
    names = list(done.tallies)
    old = OLD.get() if OLD.get() in names else names[0]
    others = [name for name in names if name != old] or [old]
    return old, NEW.get() if NEW.get() in others else others[0]


def migration(work: data.Work, done: Audit) -> None:
    if len(done.tallies) < 2:
        page.notice("Choose a second tokenizer above, to see what moving to it would change.")
        return
    old, new = chosen_move(done)
    pair = Audit(done.rows, {name: done.tallies[name] for name in (old, new)})
    move = migrate(pair, old, new, data.LIMIT.get())
    heading = charts.conclusion(title := sentences.migration(move, data.overall(pair), pair.label))
    pickers, chart = st.columns([1, 4])
    with pickers:
        labels = {name: tokenizers.label(name) for name in done.tallies}
        widgets.select("From", OLD, labels, old)
        widgets.select("To", NEW, {name: labels[name] for name in labels if name != old}, new)
        total = move.total
        page.caption(f"{total.before:,} tokens become {total.after:,}.")
        page.caption(f"Newly within the limit: {counted(total.newly_within, 'row')}.")

    groups = move.groups if len(move.groups) > 1 else []
    largest = sorted(groups, key=lambda group: -group[1].before)[: overview.MOST_BARS]
    shown = [("All rows", total), *sorted(largest, key=lambda group: -(group[1].change or 0))]
    changes = {new: [shift.change for _, shift in shown]}
    figure = overview.bar_chart([label for label, _ in shown], changes, sentences.signed, height=300)
    figure.update_layout(showlegend=False, yaxis={"title": "Change in tokens", "tickformat": "+.0%"})
    ends = {"from": old, "to": new}
    ends |= {
        f"{end}_{field}": done.tallies[name].tokenizer.identity[field]
        for field in ("fingerprint", "basis")
        for end, name in ends.items()
    }
    table = [{"group": label, **shift_record(shift), **ends} for label, shift in [("", total), *groups]]
    with chart:
        credits = data.credits(pair, after=overview.left_out(len(groups)))
        charts.show(figure, key="migration", title=title, rows=table, heading=heading, **credits)
    if move.newly_over:
        st.subheader("Newly over the limit", anchor=False)
        outliers.show_rows(work, pair, move.newly_over, [old, new], "migration")


def downloads(done: Audit) -> None:
    """The whole audit, to take away."""
    limit, seed = data.LIMIT.get(), SEED.get()
    moves = [chosen_move(done)] if len(done.tallies) > 1 else []
    models = tokenizers.model_names(done.tallies)
    page.download("Report (HTML)", "tokviz-audit.html", lambda: html_report(done, limit, seed, moves, models))
    page.download(
        "Everything (JSON)", "tokviz-audit.json", lambda: to_json(full_record(done, limit, seed, moves))
    )
    page.download("Figures (CSV)", "tokviz-audit.csv", lambda: csv_file(figure_rows(done, limit)))
    page.download(
        "Every row (CSV)",
        "tokviz-audit-rows.csv",
        lambda: csv_file(row_records(done, limit), row_columns(done)),
    )
