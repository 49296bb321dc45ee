"""How the counts move: under noise in the text, and from one tokenizer to another."""

import streamlit as st

from tokviz.audit import sentences
from tokviz.audit.figures import migrate
from tokviz.audit.report import Move, figure_rows, full_record, html_report, shift_record
from tokviz.audit.robustness import NOISES, noisy, robustness
from tokviz.audit.run import Audit
from tokviz.exports import csv_file, to_json
from tokviz.text import counted, inert
from tokviz.ui.audit import data, outliers, overview
from tokviz.ui.common import charts, page, tokenizers
from tokviz.ui.common.token_view import token_view
from tokviz.view.panes import Pane

_FIGURES = {"tokens_change": "Change in tokens", "cuts_changed": "Cuts changed"}
_EXAMPLE_CHARACTERS = 80


def noise(work: data.Work, done: Audit) -> None:
    seed, sample = data.SEED.get(), done.rows.sample
    chosen = {name: tally.tokenizer for name, tally in done.tallies.items()}
    effects = work.remember(
        "robustness",
        (chosen, seed),
        lambda: {name: robustness(sample, tokenizer, seed) for name, tokenizer in chosen.items()},
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        page.answer(title := sentences.robustness(effects))
        shown = st.segmented_control(
            "Figure",
            list(_FIGURES),
            default="tokens_change",
            format_func=_FIGURES.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
        with st.popover("Seed", icon=":material/casino:"):
            st.number_input("Seed of the typos and look-alikes", 0, data.MOST_SEED, **data.SEED.widget())
    values = {name: [getattr(effect, shown) for effect in found.values()] for name, found in effects.items()}
    spell = sentences.signed if shown == "tokens_change" else lambda share: f"{share or 0:.0%}"
    figure = overview.bar_chart([noise.label for noise in NOISES.values()], values, spell, height=300)
    figure.update_yaxes(title=_FIGURES[shown], tickformat=".0%")
    rows = [
        {"tokenizer": name, "noise": kind, **effect._asdict(), "fingerprint": chosen[name].fingerprint}
        for name, found in effects.items()
        for kind, effect in found.items()
    ]
    source = f"{data.source(done)} · over the rows that the noise alters, of {len(sample)} drawn; seed {seed}"
    charts.show(figure, key="robustness", title=title, source=source, rows=rows, announce=False)
    _example(work, done, seed)


def _example(work: data.Work, done: Audit, seed: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        kind = st.selectbox(
            "Noise",
            list(NOISES),
            format_func=lambda kind: NOISES[kind].label,
            label_visibility="collapsed",
            width=200,
        )
        name = st.selectbox(
            "Tokenizer", list(done.tallies), format_func=inert, label_visibility="collapsed", width=150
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
    old = data.OLD.get() if data.OLD.get() in names else names[0]
    others = [name for name in names if name != old] or [old]
    return old, data.NEW.get() if data.NEW.get() in others else others[0]


def migration(work: data.Work, done: Audit) -> None:
    if len(done.tallies) < 2:
        page.notice("Choose a second tokenizer above, to see what moving to it would change.")
        return
    old, new = chosen_move(done)
    pair = Audit(done.rows, {name: done.tallies[name] for name in (old, new)})
    move = migrate(pair, old, new, data.LIMIT.get())
    page.answer(title := sentences.migration(move, data.overall(pair)))
    pickers, chart = st.columns([1, 4])
    with pickers:
        for label, setting, name in (("From", data.OLD, old), ("To", data.NEW, new)):
            widget = setting.widget()
            st.session_state[widget["key"]] = name
            options = [other for other in done.tallies if other != old or setting is data.OLD]
            st.selectbox(label, options, format_func=tokenizers.label, **widget)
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
    ends |= {f"{end}_fingerprint": done.tallies[name].tokenizer.fingerprint for end, name in ends.items()}
    table = [{"group": label, **shift_record(shift), **ends} for label, shift in [("", total), *groups]]
    with chart:
        source = data.source(pair) + overview.left_out(len(groups))
        charts.show(figure, key="migration", title=title, source=source, rows=table, announce=False)
    if move.newly_over:
        st.subheader("Newly over the limit", anchor=False)
        outliers.show_rows(work, pair, move.newly_over, [old, new], "migration")


def downloads(done: Audit) -> None:
    """The whole audit, to take away."""
    limit, seed = data.LIMIT.get(), data.SEED.get()
    moves = [chosen_move(done)] if len(done.tallies) > 1 else []
    page.download("Report (HTML)", "tokviz-audit.html", lambda: html_report(done, limit, seed, moves))
    page.download(
        "Everything (JSON)", "tokviz-audit.json", lambda: to_json(full_record(done, limit, seed, moves))
    )
    page.download("Figures (CSV)", "tokviz-audit.csv", lambda: csv_file(figure_rows(done, limit)))
