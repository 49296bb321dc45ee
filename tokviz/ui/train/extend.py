"""Extending a real tokenizer: what the new tokens save and cost, and the tokenizer to take away."""

import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakValueDictionary

import plotly.graph_objects as go
import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.exports import csv_file
from tokviz.text import counted, readable
from tokviz.training.extension import MAX_ADDED
from tokviz.training.extension_report import UNTRAINED, USUAL_WIDTH, Report, on_udhr, report
from tokviz.ui.common import charts, markup, page, pickers, settings, tokenizers, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import remembered, session
from tokviz.ui.common.token_view import token_view
from tokviz.ui.common.training import EXTEND_BASE, EXTEND_LANGUAGES, SOURCE, language_names
from tokviz.ui.train import material
from tokviz.ui.train.material import Material
from tokviz.view.panes import Pane

ADD = settings.number("add", 500, 1, MAX_ADDED)
WIDTH = settings.number("width", USUAL_WIDTH, 1, 100_000)

_MOST_LISTED = 300
_IN_TURN = threading.Lock()
"""For work that takes the server seconds and much memory: a long corpus, and writing a large vocabulary."""
_BUILT: WeakValueDictionary[tuple[Report, str], Tokenizer] = WeakValueDictionary()


@dataclass(frozen=True)
class Result:
    material: Material
    report: Report
    is_guess: bool = False
    """Whether the language of its premium is."""
    form: object = field(default=None, repr=False)
    """What the controls held."""

    @cached_property
    def name(self) -> str:
        """The base and the number of new tokens."""
        return f"{self.report.extension.base.name}+{len(self.report.extension.added)}"

    def build(self, name: str) -> tuple[bytes, Tokenizer]:
        with _IN_TURN:
            return self.report.extension.build(name, self.report.sample)


_OWN: settings.Setting[Result | None] = settings.kept("extend-result", None)
"""Of the user's own text, which is extended only when they ask."""
_SPOKEN = settings.kept("extend-language", "")
_ADOPTED: settings.Setting[dict[str, Report]] = settings.kept("extend-adopted", {})


def show() -> None:
    read, is_own_text = material.choose_corpus(EXTEND_LANGUAGES), SOURCE.get() != "languages"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=280):
            name = pickers.choose_one("Tokenizer to extend", EXTEND_BASE)
        add = widgets.number("Tokens to add", ADD, step=250, width=160)
        with st.popover("Options", icon=":material/tune:"):
            widgets.number("Width of the model’s embeddings", WIDTH, step=1024, help="Its hidden size.")
            if is_own_text:
                widgets.select(
                    "Your text’s language, for the premium", _SPOKEN, {"": "Guess"} | language_names()
                )
        asked = is_own_text and st.button("Extend", type="primary", icon=":material/play_arrow:")
        actions = st.container(horizontal=True, horizontal_alignment="right")
        pickers.ask_for_room()
    result, form = _OWN.get() if is_own_text else None, (name, add, _SPOKEN.get(), material.entered())
    with st.container(), page.errors_shown():
        base = tokenizers.ready([name]).get(name)
        if base and not widgets.is_refused(ADD) and (asked or not is_own_text):
            with st.spinner("Learning new tokens…"):
                result = replace(_extended(base, read(), add), form=form)
            if is_own_text:
                _OWN.set(result)
        elif base and not result and is_own_text:
            page.caption("Give it your text, and press Extend.")
        elif result and result.form != form:
            page.notice(f"Below is the last result, for {result.material.title}. Press Extend for a new one.")
    if result:
        with st.container(), page.errors_shown():
            _keep(result, actions)
        _results(result)


def _keep(result: Result, actions: Container) -> None:
    adopted = _adopted_as(result)
    with actions:
        pressed = not adopted and st.button("Use on every page")
        page.download("tokenizer.json", "tokenizer.json", lambda: result.build(result.name)[0])
    if pressed:
        _adopt(result)
    if adopted:
        page.notice(f"{adopted} is now one of your tokenizers on every page.")


def _extended(base: Tokenizer, given: Material, add: int) -> Result:
    if given.languages and tokenizers.entry_of(base.name):
        return Result(given, on_udhr(base, given.languages, add))

    told = "" if given.languages else _SPOKEN.get()

    def work() -> Report:
        with _IN_TURN:
            return report(base, given.corpus, add, [told] if told else given.spoken, whole=given.whole)

    found = remembered("extend", (base, given, add, told), work)
    return Result(given, found, is_guess=not (given.languages or told))


def _adopted_as(result: Result) -> str:
    adopted = _ADOPTED.get()
    return next((name for name in session().own if adopted.get(name) is result.report), "")


def _adopt(result: Result) -> None:
    names = (f"{result.name} ({number})" if number > 1 else result.name for number in range(1, 99))
    name = next(name for name in names if name not in session().own)
    with st.spinner("Building the tokenizer…"):
        built = _BUILT.get((result.report, name)) or result.build(name)[1]
    built.learnt_from = "udhr" if result.material.languages else result.report.extension.base.learnt_from
    _BUILT[result.report, name] = built
    tokenizers.add_own(built)
    _ADOPTED.set(
        {one: made for one, made in _ADOPTED.get().items() if one in session().own} | {name: result.report}
    )
    st.rerun()


def _results(result: Result) -> None:
    found, given = result.report, result.material
    base = found.extension.base
    model = tokenizers.marked_models({base.name: base})[base.name]
    title = found.sentence(model, given.title if given.languages else "text")
    heading = charts.conclusion(title)
    left, right = st.columns([3, 2], gap="medium")
    guess = [f"Your text looks like {one.language}. " for one in found.premiums if result.is_guess]
    facts = [
        ("Premium", "".join([*guess, found.premium_sentence()])),
        ("Size", found.embedding_sentence(WIDTH.get())),
    ]
    with left:
        source = "Every fifth line of your text is held out. English is the UDHR’s."
        if given.languages:
            source = (
                "Every fifth article of the UDHR is held out. Other text saves less, and often much less."
            )
        charts.show(
            _figure(found, given.title if given.languages else "Your text"),
            key="extension",
            title=title,
            source=source,
            footer=[*(text for _, text in facts if text), *found.remarks(), UNTRAINED],
            rows=[row | {"base": base.name, **base.identity} for row in found.curve()],
            heading=heading,
        )
    with right:
        markup.briefs(fact for fact in facts if fact[1])
        page.notice(UNTRAINED, "warning")
        if remarks := found.remarks():
            page.caption(" ".join(remarks))
    if name := _adopted_as(result):
        _before_and_after(base, session().own[name], given.corpus.held_out[0].strip())
    _new_tokens(found)


def _figure(found: Report, subject: str) -> go.Figure:
    rows = found.curve()
    layout = {
        "height": 280,
        "xaxis_title": "Tokens added",
        "yaxis_title": "Tokens saved",
        "yaxis_tickformat": ".1~%",
    }
    figure = go.Figure(layout=layout)
    lines = [(f"{subject}, held out", "held_out_tokens", "solid"), ("English", "english_tokens", "dash")]
    for (name, column, dash), colour in zip(lines, charts.PALETTE, strict=False):
        figure.add_scatter(
            name=charts.plain(name),
            x=[row["added"] for row in rows],
            y=[1 - row[column] / rows[0][column] for row in rows],
            customdata=[row[column] for row in rows],
            mode="lines",
            line={"color": colour, "dash": dash, "width": 3},
            hovertemplate="%{x:,} added: %{customdata:,} tokens, %{y:.1%} saved<extra></extra>",
        )
    return figure


def _before_and_after(base: Tokenizer, extended: Tokenizer, passage: str) -> None:
    panes = [
        Pane(one.name, one.encode(passage), title) for one, title in ((base, "Before"), (extended, "After"))
    ]
    token_view(panes, key="extended", height=130)


def _new_tokens(found: Report) -> None:
    page.style("train.css")
    added, first = found.extension.added, found.extension.base.size
    with st.container(horizontal=True, vertical_alignment="center"):
        part = f" These are the first {_MOST_LISTED}." * (len(added) > _MOST_LISTED)
        page.caption(
            f"{counted(len(added), 'new token')}, the most useful first, with IDs from {first:,}. "
            f"Bytes that are only part of a character are in hex.{part}"
        )
        page.download("New tokens (CSV)", "tokviz-new-tokens.csv", lambda: csv_file(found.new_tokens()))
    items = "".join(
        f'<li title="ID {token_id}">{chip_html(readable(one.data))}</li>'
        for token_id, one in enumerate(added[:_MOST_LISTED], first)
    )
    st.html(f'<ul class="tv-pieces" tabindex="0" aria-label="New tokens">{items}</ul>')
