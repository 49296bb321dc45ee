"""Where in which course a visitor is: their own way through it, or the presenter's."""

import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import streamlit as st

from tokviz import hosting
from tokviz.errors import LimitError
from tokviz.lessons import agendas, course_file
from tokviz.lessons.course import GUESS, START, Course, Lesson, Place
from tokviz.lessons.room import Plan
from tokviz.ui.common import room_server, settings
from tokviz.ui.common.room_server import ROOM, WANDERING
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Scope, Setting

PART = settings.text("lesson", START, Scope.ADDRESS)
STAGE = settings.text("stage", scope=Scope.ADDRESS)
AGENDA = settings.text("agenda", agendas.EVERYTHING, Scope.ADDRESS)
PROJECTOR = settings.switch("projector")
NOTES = settings.switch("notes")
COURSE: Setting[Course | None] = settings.kept("course", None)
"""None for the one that the server was started with."""
DRAFT: Setting[Course | None] = settings.kept("course-draft", None)
"""What is in the editor, while that is open. It becomes the course whenever it can be shown."""

_MOVED: Setting[bool | None] = settings.kept("lesson-moved", None)
"""Whether the visitor has changed the step, agenda or course since the last run. None before the first."""
_WAS_LEARNER = settings.kept("lesson-was-learner", False)
"""From being in a room, until the first move after it has ended."""
_ENDED = "The presenter has ended the room. You can go on by yourself."
_NO_COOKIES = "This browser blocks cookies, so you can follow, but not answer. Allow them, and reload."


@dataclass(frozen=True)
class Workshop:
    """What one run of the page shows, and to whom."""

    course: Course
    agenda: str
    place: Place
    revision: int
    is_presenter: bool
    in_room: bool = False
    """Whether a room is open, and this visitor is in it."""
    wandering: bool = False
    nickname: str = ""
    notice: str = ""

    @property
    def lesson(self) -> Lesson | None:
        return self.course.lessons.get(self.place.part)

    @property
    def is_learner(self) -> bool:
        return self.in_room and not self.is_presenter

    @property
    def is_live(self) -> bool:
        """Whether this is the step that the room is at."""
        return self.in_room and not self.wandering

    @cached_property
    def route(self) -> list[Place]:
        return agendas.route(self.course, self.agenda, self.place)

    def neighbour(self, by: int) -> Place | None:
        index = self.route.index(self.place) + by
        return self.route[index] if 0 <= index < len(self.route) else None


@cache
def served_course() -> Course:
    path = os.environ.get(hosting.COURSE)
    return course_file.read_path(Path(path)) if path else course_file.bundled()


def own_plan() -> Plan:
    """A step that the course lacks stays in the settings, since the browser may yet bring its course."""
    course, place = COURSE.get() or served_course(), Place(PART.get(), STAGE.get())
    steps = course.steps(place.part if place.part in course.parts else START)
    agenda = AGENDA.get() if AGENDA.get() in course.agendas else agendas.EVERYTHING
    return Plan(course, agenda, place if place in steps else steps[0])


def go(place: Place) -> None:
    """A place without a stage is the start of its lesson."""
    PART.set(place.part)
    STAGE.set(place.stage)
    moved()


def moved() -> None:
    """The next run has the room follow a presenter, or lets a learner wander."""
    _MOVED.set(True)


def current() -> Workshop:
    state, presenter = session(), room_server.is_presenter(st.context.cookies)
    revision = ROOM.revision(presenter=presenter)  # first, so that no change goes unseen
    if "phrase" in state.params and not {PART.param} & {*state.params, *state.values}:
        go(Place(GUESS))  # a link needs no more than the phrase
    own, shared, is_open, has_moved = own_plan(), ROOM.plan, ROOM.is_open, _MOVED.get()
    if DRAFT.get() is not None:
        return Workshop(*own, revision, presenter)
    _MOVED.set(False)
    _WAS_LEARNER.set(not presenter and (is_open or (_WAS_LEARNER.get() and not has_moved)))
    if presenter:
        _present(shared, has_moved)
    elif is_open and shared:
        return _learn(shared, revision, has_moved)
    lacks = PART.get() not in (own := own_plan()).course.parts
    notice = f"This course has no lesson “{PART.get()[:60]}”. Open the course that it is from." * lacks
    notice = _ENDED if _WAS_LEARNER.get() else notice
    return Workshop(*own, revision, presenter, in_room=presenter and is_open, notice=notice)


def _present(shared: Plan | None, has_moved: bool | None) -> None:
    """All of the presenter's screens show one step, for as long as a room or the notes are open."""
    if shared and not has_moved and (ROOM.is_open or NOTES.get() or ROOM.is_watched_by(room_server.NOTES)):
        is_linked = has_moved is None and PART.param in session().linked and not NOTES.get()
        _adopt(shared, with_place=not is_linked)
        if not is_linked:
            return
    ROOM.lead(own_plan())


def _learn(shared: Plan, revision: int, has_moved: bool | None) -> Workshop:
    _adopt(shared, with_place=not has_moved and WANDERING.get() != ROOM.opened_at)
    own, nickname, notice = own_plan(), "", _NO_COOKIES
    wandering = own.place != shared.place
    WANDERING.set(ROOM.opened_at * wandering)
    if visitor := room_server.visitor(st.context.cookies):
        try:
            nickname, notice = ROOM.join(visitor), ""
        except LimitError as error:
            notice = str(error)
    return Workshop(
        *own, revision, False, in_room=True, wandering=wandering, nickname=nickname, notice=notice
    )


def _adopt(shared: Plan, *, with_place: bool) -> None:
    COURSE.set(shared.course)
    AGENDA.set(shared.agenda)
    if with_place:
        PART.set(shared.place.part)
        STAGE.set(shared.place.stage)
