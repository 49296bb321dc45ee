"""Guess the cuts, alone or with the room. No browser is told where the cuts are before its marks are in."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tokviz.lessons import charts, guessing
from tokviz.lessons.guessing import Score
from tokviz.lessons.room import Round
from tokviz.text import counted
from tokviz.tokenization import Tokenization
from tokviz.ui.common import components, page, pickers, settings, tokenizers
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import live_token_view
from tokviz.ui.lessons import room
from tokviz.ui.lessons.navigation import Workshop
from tokviz.view.panes import Pane

AGAINST = settings.text("against", "llama3", settings.Scope.ADDRESS)
_GUESS: Setting[dict[str, Any]] = settings.kept("guess", {})
_PUT_UP: Setting[tuple[str, str] | None] = settings.kept("guess-put-up", None)
"""The phrase and tokenizer that this screen of the presenter's last showed."""
_ON_SCOREBOARD = 5


def show(workshop: Workshop) -> None:
    if workshop.is_live and not workshop.is_presenter:
        _play_along(workshop)
        return
    phrase = settings.text("phrase", workshop.course.phrases[0])
    phrase.follow_default()
    if workshop.is_live:
        _follow_other_screens(phrase)
    entry, choice = st.columns([3, 2], gap="medium", vertical_alignment="bottom")
    with choice, st.container(horizontal=True, vertical_alignment="bottom"):
        name = pickers.choose_one("Against", AGAINST)
        st.button("Another", on_click=_next_phrase, args=(list(workshop.course.phrases), phrase))
    with entry:
        text = text_box(phrase, "Phrase", lines=1, at_pauses=workshop.is_live)
    if ready := tokenizers.ready([name]):
        guessing.letters(text)
        model, result = tokenizers.marked_models(ready)[name], ready[name].encode(text)
        if workshop.is_live:
            _PUT_UP.set((text, name))
            _lead(workshop, ROOM.play(workshop.place, model, result))
        else:
            _play_alone(model, result)


def _next_phrase(phrases: list[str], phrase: Setting[str]) -> None:
    following = phrases.index(phrase.get()) + 1 if phrase.get() in phrases else 0
    phrase.set(phrases[following % len(phrases)])


def _follow_other_screens(phrase: Setting[str]) -> None:
    """Or two tabs of the presenter's would each put up their own phrase in turn, without end."""
    own, shown = (phrase.get(), AGAINST.get()), _PUT_UP.get()
    is_new = own != shown if shown else phrase.param in session().linked
    if (
        ROOM.round
        and not is_new
        and own != (playing := (ROOM.round.result.text, ROOM.round.result.tokenizer))
    ):
        phrase.set(playing[0])
        AGAINST.set(playing[1])


@st.fragment
def _play_alone(model: str, result: Tokenization) -> None:
    sent = _GUESS.get()
    marks = sent.get("marks") if sent.get("puzzle") == _puzzle(model, result) else None
    score = None if marks is None else guessing.score(result, marks)
    page.answer(
        score.sentence(model) if score else f"Where does {model} cut this? Mark the gaps, then check."
    )
    _board(model, result, score, _GUESS.set, marks=marks)
    if score:
        _tokens(model, result)


def _play_along(workshop: Workshop) -> None:
    if (played := ROOM.round) is None:
        page.answer("The presenter is choosing a phrase.")
        return
    model, result, marks = played.model, played.result, played.answers.get(workshop.nickname)
    score = guessing.score(result, marks or []) if played.revealed else None
    if score:
        page.answer(f"You sent no marks. {score.solution(model)}" if marks is None else score.sentence(model))
    elif marks is None:
        page.answer(f"Where does {model} cut this? Mark the gaps, then send.")
    else:
        page.answer(f"You sent {counted(len(marks), 'mark')}. You can send others until the reveal.")
    _board(
        model,
        result,
        score,
        room.answering(partial(_send, workshop.nickname, played)),
        marks=marks,
        live=True,
    )
    room.show_refusal()
    if score:
        _tokens(model, result)
        show_scoreboard(workshop.nickname)


def _send(nickname: str, played: Round, message: dict[str, Any]) -> None:
    if message.get("puzzle") == _puzzle(played.model, played.result):
        gaps = range(1, len(guessing.letters(played.result.text)))
        ROOM.answer(nickname, played, [gap for gap in gaps if gap in (message.get("marks") or ())])


def _lead(workshop: Workshop, played: Round) -> None:
    model, result = played.model, played.result
    cuts = guessing.score(result, guessing.score(result, []).cuts) if played.revealed else None
    if cuts:
        page.answer(cuts.solution(model))
    else:
        room.progress(workshop, played, f"Where does {model} cut this?")
    _board(model, result, cuts, None, live=True, tally=played.tally)
    with st.container(horizontal=True, vertical_alignment="center"):
        room.reopen_button(workshop, played)
        page.caption("Under each gap is how many marked it." + " A ✓ is a cut." * played.revealed)
    if cuts:
        show_scoreboard()


def show_scoreboard(own: str = "") -> None:
    """The leaders, and the learner's own row."""
    points = ROOM.scoreboard()
    places = {name: 1 + sum(other > score for other in points.values()) for name, score in points.items()}
    rows = {
        f"{places[name]}. {name}": name
        for at, name in enumerate(points)
        if at < _ON_SCOREBOARD or name == own
    }
    if rows:
        column = [(points[name], f"{points[name]:,}") for name in rows.values()]
        chart = charts.bars(list(rows), {"Total points": column}, "Scoreboard")
        st.html(charts.as_html(chart, [row for row, name in rows.items() if name == own]))


def _puzzle(model: str, result: Tokenization) -> int:
    return zlib.crc32(f"{model}\n{result.text}".encode())


def _board(
    model: str,
    result: Tokenization,
    score: Score | None,
    receive: Callable[[Any], object] | None,
    **more: object,
) -> None:
    letters = guessing.letters(result.text)
    data = {"puzzle": _puzzle(model, result), "letters": letters, "shapes": guessing.shapes(letters)}
    data |= {"score": score and score._asdict(), "marks": None, "live": False, "tally": None, **more}
    components.mount("lessons/guess", data, key="guess-board", on_message=receive)


def _tokens(model: str, result: Tokenization) -> None:
    live_token_view([Pane(result.tokenizer, result, model)], key="guess", compare=False)
