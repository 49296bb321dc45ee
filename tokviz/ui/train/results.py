"""Training on a corpus: the run's progress, and how the results do on text that they have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from tokviz.errors import TokvizError
from tokviz.languages.premium import Premiums
from tokviz.text import counted, listed
from tokviz.training.corpus import (
    HOLD_OUT_EVERY,
    held_out_premiums,
    kept_tokens,
    premium_verdict,
    quotes_held_out,
)
from tokviz.training.recipes import Recipe
from tokviz.training.runs import Run, Trained
from tokviz.ui.common import charts, page, pickers, settings, tokenizers, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import TEXT
from tokviz.ui.common.text_box import draft, text_box
from tokviz.ui.common.token_view import encoder, live_token_view
from tokviz.ui.common.tokenizers import Slot
from tokviz.ui.common.training import SOURCE
from tokviz.ui.train import material, runs
from tokviz.ui.train.material import Material
from tokviz.ui.train.runs import KEPT, History, Result, history, is_own

_ALWAYS_MEASURED = ("es", "ru", "ar", "hi", "zh")
_MOST_MEASURED = 9
_MOST_SHOWN = 200

_ASKED: settings.Setting[str | None] = settings.kept("train-asked", None)
"""From a press of Train until the run starts: the result that it may replace, or "" for none."""


def show() -> None:
    past = history()
    past.collect()
    read = material.choose_corpus()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recipe = runs.choose_recipe()
        st.button("Train", type="primary", icon=":material/play_arrow:", on_click=_ASKED.set, args=("",))
        actions = st.container(horizontal=True, horizontal_alignment="right")
        pickers.ask_for_room()
    with st.container():
        _start_if_asked(past, recipe, read)
        if past.run:
            _progress(past.run, past.taken)
        if past.problem:
            page.notice(past.problem, "error")
        if past.results:
            _keep(past, actions)
    if past.results:
        _charts(past.results, measuring=bool(past.run and past.taken))
        _try_out(
            [
                Slot(one.tokenizer.name, "Your own", one.tokenizer, note=one.material.title)
                for one in past.results
            ]
        )


def _start_if_asked(past: History, recipe: Recipe, read: material.Reader) -> None:
    asked = _ASKED.get()
    if asked is None and (past.started or SOURCE.get() != "languages"):
        return
    past.problem = ""
    if widgets.is_refused(runs.SIZE):
        past.problem = "Nothing was trained. Change the vocabulary size, and press Train again."
    elif len(past.results) >= KEPT and asked not in [result.tokenizer.name for result in past.results]:
        _ask_what_to_replace(past)
        return
    else:
        try:
            past.start(recipe, read(), example=asked is None, replacing=asked or "")
        except TokvizError as error:
            past.problem = str(error)
    _ASKED.set(None)


def _ask_what_to_replace(past: History) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice(
            f"{KEPT} trained tokenizers are kept, which is the limit. Which should the new one replace?"
        )
        for name in (result.tokenizer.name for result in past.results):
            st.button(f"Replace {name}", on_click=_ASKED.set, args=(name,))
        st.button("Cancel", type="tertiary", on_click=_ASKED.set, args=(None,))


@st.fragment(run_every=0.3)
def _progress(run: Run, shown: Trained | None) -> None:
    if run.outcome is not None or run.progress.so_far is not shown:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(run.progress.share, f"{run.progress.doing}…")
        st.button("Stop", on_click=run.stop)


def _keep(past: History, actions: Container) -> None:
    result, awaited = past.results[-1], bool(past.run and not past.taken)
    tokenizer = result.tokenizer
    with actions:
        adopt = not is_own(result) and st.button("Use on every page", disabled=awaited)
        page.download("tokenizer.json", "tokenizer.json", lambda: result.trained.file, ready=not awaited)
    if adopt:
        with page.errors_shown():
            tokenizers.add_own(tokenizer)
            st.rerun()
    notes = [f"{tokenizer.name} is now one of your tokenizers on every page."] if is_own(result) else []
    if not result.material.languages:
        notes.append(_what_it_learnt(result))
    if tokenizer.size < result.recipe.size:
        notes.append(
            f"The corpus had nothing more to teach after {tokenizer.size:,} of the {result.recipe.size:,} "
            "entries that you asked for."
        )
    if result.material.languages == ("en",) and SOURCE.get() == "languages":
        notes.append("It has seen only English: add Hindi above and train again, to see the gap close.")
    if notes:
        page.notice(" ".join(notes))


def _what_it_learnt(result: Result) -> str:
    given, subject = result.material, "It" if is_own(result) else result.tokenizer.name
    corpus = given.corpus
    if not corpus.held_out:
        return f"{subject} learnt from all of your text."
    if given.whole:
        return f"{subject} learnt from all of your text; for the curve alone, {_rule(given)} is held out."
    return (
        f"{subject} learnt from {len(corpus.training):,} of your text's {len(corpus.passages):,} passages: "
        f"{_rule(given)} is held out."
    )


def _rule(given: Material) -> str:
    distinct = len(set(map(str.strip, given.corpus.passages)))
    return "every fifth passage" if distinct >= HOLD_OUT_EVERY else "the last passage"


def _charts(kept: list[Result], *, measuring: bool) -> None:
    trained_on = [tag for result in reversed(kept) for tag in result.material.spoken if tag != "en"]
    tags = list(dict.fromkeys([*trained_on[: _MOST_MEASURED - len(_ALWAYS_MEASURED)], *_ALWAYS_MEASURED]))
    measured = held_out_premiums({result.tokenizer.name: result.tokenizer for result in kept}, tags)
    seen = remembered("train-seen", (kept, tags), lambda: _that_saw_articles(kept, tags))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        labels = {result.tokenizer.name: result.label for result in kept}
        _tokens_by_language(measured, labels, seen, kept[-1].material.spoken)
    with right:
        if kept[-1].trained.curve:
            _held_out_tokens(kept[-1])
        elif not kept[-1].material.corpus.held_out:
            page.notice(
                "The corpus is a single passage, so none could be held out. Give it a few more lines."
            )
        elif not measuring:
            page.notice("The held-out text was not measured.")
    if kept[-1].material.corpus.held_out and not kept[-1].material.languages:
        _held_out_text(kept[-1].material)


def _that_saw_articles(kept: list[Result], tags: list[str]) -> list[str]:
    own = (result for result in kept if not result.material.languages)
    return [result.tokenizer.name for result in own if quotes_held_out(result.material.learnt, tags)]


def _held_out_text(given: Material) -> None:
    held_out, passages = given.corpus.held_out, given.corpus.passages
    with st.expander(f"The held-out text: {len(held_out):,} of {len(passages):,} passages"):
        part = f" These are the first {_MOST_SHOWN}." if len(held_out) > _MOST_SHOWN else ""
        page.caption(f"A passage is a line, or a part of a long one. Its repeats are held out with it.{part}")
        shown = "\n".join(passage.strip("\r\n") for passage in held_out[:_MOST_SHOWN])
        st.code(shown, language=None, wrap_lines=True, height=min(220, 60 + 24 * len(held_out)))


@st.fragment
def _try_out(slots: list[Slot]) -> None:
    st.subheader("Try it", anchor=False)
    text = text_box(lines=2)
    live_token_view(encoder().panes(text, slots), key="trained", source=draft(TEXT))


def _held_out_tokens(result: Result) -> None:
    curve = result.trained.curve
    first, last = curve[0], curve[-1]
    line = go.Scatter(
        x=[point.size for point in curve],
        y=[point.tokens for point in curve],
        mode="lines+markers",
        line_color=charts.colour(result.tokenizer.name),
        hovertemplate="%{x:,} entries: %{y:,} tokens<extra></extra>",
    )
    axes = {"xaxis_title": "Vocabulary size", "yaxis_title": "Tokens", "yaxis_rangemode": "tozero"}
    title = f"Held-out text takes {counted(last.tokens, 'token')} with {last.size:,} entries"
    if first is not last:
        title += f", against {first.tokens:,} with the alphabet alone"
    if last.lost:
        title += f"; {last.lost:.1%} of it is unknown or dropped"
    source = f"With {result.tokenizer.name}."
    if result.material.whole:
        source = f"With a tokenizer trained like {result.tokenizer.name}, but without that text."
    charts.show(
        go.Figure(line, {"height": 300, **axes}),
        key="held-out",
        title=f"{title}.",
        source=source,
        footer=[result.label],
        rows=[point._asdict() for point in curve],
    )


def _tokens_by_language(
    measured: Premiums, labels: Mapping[str, str], seen: list[str], trained_on: Sequence[str]
) -> None:
    articles = f"{measured.corpus.length} held-out articles of the UDHR"
    if seen:
        articles = f"{measured.corpus.length} articles, not held out: {listed(seen)} learnt from some"
        measured = replace(measured, corpus=replace(measured.corpus, title="a part of the UDHR"))
    charts.show(
        _bars(measured, labels),
        key="trained-premium",
        title=premium_verdict(measured, trained_on),
        source=f"{articles}.",
        footer=[measured.source],
        bases={name: measured.basis(name) for name in labels},
        rows=[
            {
                "language": row.language.name,
                "tokenizer": row.tokenizer,
                "tokens": row.tokens,
                "premium": row.premium,
                "lost": row.lost,
            }
            for row in measured.rows
        ],
    )


def _bars(measured: Premiums, labels: Mapping[str, str]) -> go.Figure:
    """A group of bars for each language, and a bar for each of up to three tokenizers, by their `labels`."""
    figure = go.Figure(layout={"height": 300, "yaxis_title": "Tokens for the same articles"})
    for (name, label), pattern in zip(labels.items(), ("", "/", "."), strict=False):
        rows = [measured.get(name, language) for language in measured.languages]
        figure.add_bar(
            name=charts.plain(label),
            x=[charts.plain(row.language.name) for row in rows],
            y=list(map(kept_tokens, rows)),
            text=[f"{row.tokens:,}" if kept_tokens(row) else row.status for row in rows],
            customdata=[f", {row.premium:.1f}× English" if row.premium else "" for row in rows],
            hovertemplate="%{x}: %{text}%{customdata}<extra></extra>",
            textposition="outside",
            constraintext="none",
            textangle=0 if len(labels) < 3 and all(row.premium for row in rows) else -90,
            cliponaxis=False,
            marker={"color": charts.colour(name), "pattern": {"shape": pattern, "fillmode": "overlay"}},
            showlegend=True,
        )
    if tallest := max(map(kept_tokens, measured.rows)):
        figure.update_yaxes(range=[0, 1.25 * tallest])  # Plotly leaves no room for the labels
    return figure
