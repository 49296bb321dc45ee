"""A scene: the learner's text, the lesson's remark, and a view that follows each keystroke."""

import html
from collections.abc import Callable, Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from tokviz.engines import Algorithm
from tokviz.errors import InputError, TokvizError
from tokviz.exports import Rows
from tokviz.languages import premium
from tokviz.languages.corpus import declaration
from tokviz.lessons import views
from tokviz.lessons.course import Scene
from tokviz.lessons.views import LessonTokenizer, Shown
from tokviz.text import counted
from tokviz.training.corpus import costliest
from tokviz.training.trainers import narrate
from tokviz.ui.common import charts, page, training, widgets
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import fragment
from tokviz.ui.common.text_box import Draft, draft
from tokviz.ui.common.token_view import Viewer, viewer
from tokviz.ui.lessons import navigation
from tokviz.ui.lessons.navigation import PROJECTOR, SceneInputs

_ROOM_FOR_LARGE_TYPE = 42

_Look = Callable[[str], Shown]


@fragment
def show(scene: Scene, entered: SceneInputs, verdict: str = "") -> None:
    entry, remark = st.columns(2, gap="medium")
    with remark:
        lead = "Try it" if scene.name == "try" else verdict
        heading = f"<strong>{html.escape(lead)}</strong>" if lead else ""
        st.html(f'<p class="tv-remark">{heading}{html.escape(scene.note)}</p>')
        if scene.source:
            page.caption(scene.source)
    with page.errors_shown():
        if scene.view == "premiums":
            with entry:
                languages = training.choose_languages("Languages", entered.languages, most=8)
            _premiums(list(languages), _tokenizers(scene))
        elif scene.view in views.WITH_ALL or scene.view in views.WITH_ONE:
            _panes(scene, entered, entry, remark)
        else:
            with entry:
                text = entered.box(scene)
            views.check(text)
            if scene.view == "training":
                _training(Algorithm(scene.algorithm), entered, text)
            else:
                _CHARTS_OF_TEXT[scene.view](text, _tokenizers(scene))
    if scene.credit:
        page.caption(scene.credit)


def _tokenizers(scene: Scene) -> list[LessonTokenizer]:
    """For a chart, which has no pane in which to own up to a stand-in."""
    shown = [navigation.lesson_tokenizer(name) for name in scene.tokenizers]
    for name, one in zip(scene.tokenizers, shown, strict=True):
        if one.name != name:
            page.caption(f"{one.name}: {one.note}")
    return shown


def _training(algorithm: Algorithm, entered: SceneInputs, text: str) -> None:
    steps = training.trained(algorithm, text)
    with st.container(horizontal=True, vertical_alignment="center"):
        # Back and Next are taken: they move through the lesson.
        index = training.choose_step(entered.step, len(steps) - 1, ("Step back", "Step on"))
    page.answer(narrate(algorithm, steps, index))
    left, right = st.columns(2, gap="medium")
    with left:
        training.corpus(algorithm, text, steps[index])
    with right:
        training.candidates(algorithm, steps, index)


def _panes(scene: Scene, entered: SceneInputs, entry: Container, remark: Container) -> None:
    if scene.view in views.WITH_ALL:
        look: _Look = partial(
            views.WITH_ALL[scene.view], tokenizers=list(map(navigation.lesson_tokenizer, scene.tokenizers))
        )
    else:
        with remark:
            look = partial(
                views.WITH_ONE[scene.view], tokenizer=_choose_tokenizer(scene, entered), scene=scene
            )
    opening = look(scene.opening_text)
    shows = viewer(entered.text.param)
    with entry:
        # The slider's range follows the text, so there a keystroke must run the script.
        text = entered.box(scene, None if scene.view == "limit" else partial(_frame, scene, shows, look))
    if scene.view == "limit":
        views.check(text)
        with remark:
            look = _choose_limit(entered, look(text))
    with st.container(key=f"lesson-{_style(scene, len(opening.panes))}"):
        shows.show(_frame(scene, shows, look, draft(entered.text)))
    if opening.source:
        page.caption(opening.source)


def _frame(scene: Scene, shows: Viewer, look: _Look, typed: Draft) -> bytes:
    try:
        views.check(typed.text)
        shown, problem = look(typed.text), ""
    except TokvizError as error:
        shown, problem = Shown("", []), str(error)
    return shows.frame(
        shown.panes,
        view="tokens" if scene.show_ids else "text",
        height=290,
        compare=False,
        source=typed,
        answer=shown.sentence,
        problem=problem,
    )


def _choose_tokenizer(scene: Scene, entered: SceneInputs) -> LessonTokenizer:
    if len(scene.tokenizers) > 1:
        widgets.segments("Tokenizer", entered.tokenizer, scene.tokenizers)
    one = navigation.lesson_tokenizer(entered.tokenizer.get())
    if one.note:
        page.caption(f"{one.name}: {one.note}")
    return one


def _choose_limit(entered: SceneInputs, shown: Shown) -> _Look:
    counts = [pane.result.count for pane in shown.panes if pane.result is not None]
    limit = entered.limit.get() or max(counts[0], 1)
    widgets.slider("Limit, in tokens", entered.limit, 1, max(*counts, limit, 2), limit)
    return lambda _: views.limited(shown, limit)


def _style(scene: Scene, panes: int) -> str:
    """Judged by the lesson's own text, so that the type does not jump while the learner types."""
    longest = max(map(len, scene.opening_text.split("\n")))
    if longest * panes <= _ROOM_FOR_LARGE_TYPE and not scene.show_ids:
        return "short"
    return "bytes" if scene.show_bytes else "panes"


def _sizes(text: str, shown: Sequence[LessonTokenizer]) -> None:
    """Vocabulary size against sequence length."""
    points = sorted((one.tokenizer.size, len(one.tokenizer.ids(text)), one.name) for one in shown)
    entries, tokens, names = zip(*points, strict=True)
    bars = go.Bar(
        x=[f"{size:,}<br>{name}" for size, name in zip(entries, names, strict=True)],
        y=tokens,
        texttemplate="%{y:,}",
        marker_color=charts.PALETTE[0],
    )
    _show_chart(
        go.Figure(bars, {"xaxis_title": "Entries in the vocabulary", "yaxis_title": "Tokens"}),
        key="vocabulary-sizes",
        title=f"The text takes {counted(tokens[0], 'token')} with {entries[0]:,} entries, "
        f"and {tokens[-1]:,} with {entries[-1]:,}.",
        source=" ".join(f"{one.name}: {one.note}" for one in shown if one.note),
        shown=shown,
        rows=[{"tokenizer": name, "entries": size, "tokens": count} for size, count, name in points],
    )


def _attention(text: str, shown: Sequence[LessonTokenizer]) -> None:
    counts = {one.name: len(one.tokenizer.ids(text)) for one in shown}
    (first, many), (second, few), *_ = counts.items()
    bars = go.Bar(
        x=[f"{name}<br>{counted(count, 'token')}" for name, count in counts.items()],
        y=[count**2 for count in counts.values()],
        texttemplate="%{y:,}",
        marker_color=charts.PALETTE[0],
    )
    _show_chart(
        go.Figure(bars, {"yaxis_title": "Pairs of tokens"}),
        key="attention",
        title=f"With {first} there are {many / few:.1f}× the tokens of {second}, "
        f"and {(many / few) ** 2:.1f}× the pairs.",
        source="Pairs are tokens × tokens. A model that only looks back needs about half of them.",
        shown=shown,
        rows=[{"tokenizer": name, "tokens": count, "pairs": count**2} for name, count in counts.items()],
    )


def _premiums(tags: Sequence[str], shown: Sequence[LessonTokenizer]) -> None:
    if not set(tags) - {"en"}:
        raise InputError("Choose a language to set beside English.")
    corpus, tokenizers = declaration(), {one.name: one.tokenizer for one in shown}
    found = premium.premiums(corpus, tokenizers, map(corpus.find, ("en", *tags)))
    _show_chart(
        training.premium_bars(found, {one.name: f"{one.title} · {one.name}" for one in shown}),
        slide=training.premium_bars(found, {one.name: one.name for one in shown}),
        key="lesson-premium",
        title=costliest(found, shown[0].name),
        source=f"On {corpus.description}.",
        footer=[found.source, corpus.caveat],
        shown=shown,
        rows=found.records(),
    )


def _show_chart(
    figure: go.Figure,
    *,
    key: str,
    title: str,
    source: str,
    shown: Sequence[LessonTokenizer],
    rows: Rows,
    footer: Sequence[str] = (),
    slide: go.Figure | None = None,
) -> None:
    font = {"size": 22 if PROJECTOR.get() else 14}
    axis = {"tickfont": font, "title_font": font}
    figure.update_layout(height=330, font=font, legend_font=font, xaxis=axis, yaxis=axis)
    figure.update_traces(textposition="outside", cliponaxis=False, textfont=font)
    # Room for the label over the tallest bar.
    figure.update_yaxes(range=[0, 1.2 * max(max(trace.y) for trace in figure.data)])
    bases = {one.name: one.tokenizer.basis for one in shown}
    charts.show(
        figure, key=key, title=title, source=source, rows=rows, footer=footer, bases=bases, slide=slide
    )


_CHARTS_OF_TEXT = {"sizes": _sizes, "attention": _attention}
