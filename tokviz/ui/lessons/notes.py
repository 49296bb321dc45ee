"""The presenter's second screen: the step's words, its answer, a clock, and what the room has sent."""

from itertools import accumulate

import streamlit as st

from tokviz.lessons import agendas, guessing
from tokviz.lessons.course import GUESS, PREDICT, Prediction
from tokviz.lessons.predictions import choices
from tokviz.text import counted
from tokviz.ui.common import components, markup, page
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.lessons import game, room, scenes, sentences, steps
from tokviz.ui.lessons.navigation import Workshop


def show(workshop: Workshop) -> None:
    page.style("lessons/notes.css")
    words, live = st.columns([3, 2], gap="large")
    with words, page.errors_shown():
        _words(workshop)
    with live, page.errors_shown():
        components.mount("lessons/clock", {"planned": _planned(workshop)}, key="clock")
        room.start_button(workshop)
        if workshop.in_room:
            _room(workshop)
        else:
            room.results_button(workshop)


def _words(workshop: Workshop) -> None:
    course, lesson, lines = workshop.course, workshop.lesson, {}
    if scene := course.scene(workshop.place):
        lines["On screen"] = scene.note
    elif lesson and workshop.place.stage != PREDICT:
        lines["On screen"] = lesson.remember
    if lesson:
        if workshop.place.stage in (PREDICT, lesson.answer_scene.name):
            lines |= _of_prediction(lesson.prediction)
        lines["Notes on this lesson"] = lesson.notes
    elif workshop.place.part == GUESS and workshop.in_room and (played := ROOM.round):
        lines["The answer"] = guessing.with_cuts(played.result.text, guessing.score(played.result, []).cuts)
    following = workshop.neighbour(1)
    lines["Next"] = course.heading(following) if following else "The end."
    with st.container(key="lesson-notes"):
        markup.briefs((heading, text) for heading, text in lines.items() if text)


def _of_prediction(asked: Prediction) -> dict[str, str]:
    example = " / ".join(asked.opening_text.splitlines())
    return {
        "The question": f"{asked.question} {f'“{example}”' if example else ''}",
        "The answer": choices(asked, scenes.loaded).right,
    }


def _planned(workshop: Workshop) -> dict[str, int] | None:
    minutes, part = agendas.minutes(workshop.course, workshop.agenda), workshop.place.part
    ends = dict(zip(minutes, accumulate(minutes.values()), strict=True))
    if part not in ends:
        return None
    return {"from": ends[part] - minutes[part], "to": ends[part], "total": sum(minutes.values())}


def _room(workshop: Workshop) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        page.caption(f"{counted(len(ROOM.present), 'learner')} here")
        room.results_button(workshop)
    if workshop.lesson and workshop.place.stage == PREDICT:
        room.progress(workshop, vote := steps.vote_on(workshop.lesson))
        steps.show_tally(vote)
        room.reopen_button(workshop, vote)
    elif workshop.place.part == GUESS and ROOM.round:
        room.progress(workshop, ROOM.round)
        game.show_scoreboard()
    if (scene := workshop.course.scene(workshop.place)) and scene.view == "translation":
        sentences.review()
