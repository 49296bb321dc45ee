"""The room on the page: its connection, the presenter's controls, and what votes and games share."""

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import streamlit as st

from tokviz import hosting
from tokviz.errors import TokvizError
from tokviz.exports import csv_file
from tokviz.lessons import agendas, handout, stand_ins
from tokviz.lessons.course import Place
from tokviz.lessons.room import COLUMNS, Plan, Question
from tokviz.text import counted
from tokviz.ui.common import components, page, settings, widgets
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.lessons import navigation
from tokviz.ui.lessons.navigation import AGENDA, DRAFT, NOTES, Workshop

_REFUSAL = settings.kept("room-refusal", "")
_THRESHOLDS = gc.get_threshold()
_THRESHOLDS_IN_ROOM = *_THRESHOLDS[:2], 2_000
"""A full garbage collection holds the class up for 0.4 s, and would come every few steps."""


def connect(workshop: Workshop) -> None:
    def receive(message: dict[str, Any]) -> None:
        if "resume" in message and workshop.is_presenter and not ROOM.opened_at:
            AGENDA.set(str(message["resume"]["agenda"]))
            navigation.go(Place.parse(message["resume"]["step"]))
            _start()

    state = "open" if ROOM.is_open else "closed" if ROOM.opened_at else "unopened"
    data = {
        "revision": workshop.revision,
        "at": time.time(),  # so that every run is news
        "in_room": workshop.in_room,
        "notes": shows_notes(workshop),
        "state": state if workshop.is_presenter and DRAFT.get() is None else None,
        "plan": {"step": str(workshop.place), "agenda": workshop.agenda},
    }
    components.mount("lessons/room", data, key="room", on_message=receive)


def shows_notes(workshop: Workshop) -> bool:
    return workshop.is_presenter and NOTES.get()


def start_button(workshop: Workshop) -> None:
    if not workshop.is_presenter or workshop.in_room or not hosting.is_shared(components.host()):
        return
    look: dict[str, Any] = {"icon": ":material/groups:", "type": "primary"}
    if answers := len(ROOM.results()):
        ways = {f"Carry on, with the {counted(answers, 'answer')} so far": False, "Start afresh": True}
        widgets.menu("Start the room", ways, lambda way: _start(afresh=ways[way]), **look)
    else:
        st.button("Start the room", on_click=_start, **look)


def _start(*, afresh: bool = True) -> None:
    ROOM.open(plan := navigation.own_plan(), afresh=afresh)
    gc.set_threshold(*_THRESHOLDS_IN_ROOM)
    threading.Thread(target=_warm_up, args=(plan,), name="warm up", daemon=True).start()


def _end() -> None:
    ROOM.close()
    gc.set_threshold(*_THRESHOLDS)


def _warm_up(plan: Plan) -> None:
    """Draw each scene once while people find the QR code, so that no step waits for its tokenizers."""
    for scene in filter(None, map(plan.course.scene, agendas.route(plan.course, plan.agenda))):
        with suppress(TokvizError):
            handout.picture(scene, stand_ins.on_disk)


def notes_link(workshop: Workshop) -> None:
    if workshop.is_presenter:
        hint = "Your notes, the answer and a clock, in a new tab for a second screen."
        st.link_button("Notes", "lessons?notes=1", icon=":material/speaker_notes:", help=hint)


def controls(workshop: Workshop) -> None:
    with st.container(horizontal=True, gap="small"):
        results_button(workshop)
        if workshop.is_presenter and workshop.in_room:
            st.button("End the room", on_click=_end)


def results_button(workshop: Workshop, key: str = "room-results") -> None:
    if workshop.is_presenter and ROOM.opened_at:
        page.download("Results as CSV", "tokviz-room.csv", lambda: csv_file(ROOM.results(), COLUMNS), key=key)


def progress(workshop: Workshop, question: Question[Any], lead: str = "") -> None:
    if workshop.is_presenter:
        answered = set(question.answers)
        count = f"{len(answered)} of {len(answered | ROOM.present)} {'has' if len(answered) == 1 else 'have'}"
        with st.container(horizontal=True, vertical_alignment="center"):
            page.answer(f"{lead} {count} answered.".strip())
            if not question.revealed:
                st.button("Reveal", type="primary", on_click=ROOM.reveal, args=(question,))


def reopen_button(workshop: Workshop, question: Question[Any]) -> None:
    """Draw it away from where Reveal was, or a double click would undo itself."""
    if workshop.is_presenter and question.revealed:
        st.button(
            "Take more answers",
            icon=":material/undo:",
            type="tertiary",
            on_click=ROOM.reveal,
            args=(question, False),
        )


def answering(action: Callable[..., object]) -> Callable[..., None]:
    return page.caught(action, _REFUSAL.set)


def show_refusal() -> bool:
    """Returns whether there was one."""
    if reason := _REFUSAL.get():
        page.notice(reason, "error")
        _REFUSAL.set("")
    return bool(reason)
