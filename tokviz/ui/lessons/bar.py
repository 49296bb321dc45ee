"""What stands above a step: the ways to move, and the teacher's controls."""

from functools import partial
from typing import Any, Literal

import streamlit as st

from tokviz.lessons import agendas
from tokviz.lessons.course import GUESS, START, Place
from tokviz.text import uncapitalized
from tokviz.ui.common import addresses, components, links, page, shell, widgets
from tokviz.ui.common.room_server import ROOM, WANDERING
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Derived
from tokviz.ui.lessons import editor, navigation, own_course, room, scenes
from tokviz.ui.lessons.navigation import AGENDA, DRAFT, PART, PROJECTOR, STAGE, Workshop, go


def show(workshop: Workshop) -> None:
    page.style("lessons/bars.css", "lessons/page.css")
    if room.shows_notes(workshop):
        _title_row(workshop)
    elif PROJECTOR.get() and DRAFT.get() is None:
        page.style("lessons/projector.css")
        _short_bar(workshop)
    elif workshop.is_learner:  # most are on phones, and have come for the step
        _short_bar(workshop)
    else:
        _header(workshop)
        _laptop_bar(workshop)
    with st.container(key="lesson-status"):
        _status(workshop)
    with st.container(key="lesson-unseen"):
        _keys(workshop)
        room.connect(workshop)
        if not workshop.is_learner:
            own_course.keep_in_browser(workshop)


def _header(workshop: Workshop) -> None:
    is_editing = DRAFT.get() is not None
    if workshop.course != navigation.served_course():
        session().on_page.add(links.OWN_COURSE)
    with shell.header("Lessons", "Go to any step to change it." if is_editing else "Predict, look, try."):
        if is_editing:
            editor.controls(workshop)
        else:
            room.start_button(workshop)
            if workshop.in_room:
                with st.popover(
                    f"Room: {len(ROOM.present)} here", icon=":material/qr_code_2:", key="room-menu"
                ):
                    room.controls(workshop)
                    links.join_code(300, "/lessons")
            room.notes_link(workshop)
            own_course.menu(workshop)
            st.button("Projector", icon=":material/co_present:", on_click=PROJECTOR.set, args=(True,))


def _laptop_bar(workshop: Workshop) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        _choose_lesson(workshop, 330)
        _choose_agenda(workshop, 290)
        with st.container(horizontal=True, horizontal_alignment="right", gap="small"):
            _buttons(workshop)
    if lesson := workshop.lesson:
        stages = {step.stage: page.literal(lesson.stages[step.stage]) for step in _steps_of_lesson(workshop)}
        stage = Derived(STAGE.param, lambda: workshop.place.stage, lambda to: go(Place(lesson.name, to)))
        widgets.segments("Step", stage, stages)


def _title_row(workshop: Workshop) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.title(page.literal(workshop.course.heading(workshop.place)), anchor=False)
        _moves(workshop)


def _short_bar(workshop: Workshop) -> None:
    course, place = workshop.course, workshop.place
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="lesson-bar"):
        st.title(
            page.literal(course.title if place.part == START else course.parts[place.part]), anchor=False
        )
        steps = _steps_of_lesson(workshop)
        facts = [f"{len(ROOM.present)} here"] * (workshop.in_room and workshop.is_presenter)
        facts += [f"{steps.index(place) + 1} of {len(steps)}"] * bool(steps[1:])
        st.html(f'<p class="tv-caption">{" · ".join(facts)}</p>', width="content")
        with st.container(horizontal=True, gap="small", width="content"):  # on a phone, a row of their own
            if place.part == START:
                room.start_button(workshop)
            _buttons(workshop)
            # Each step has a menu of its own, so that a move closes it.
            with (menu := st.popover("Menu", key=f"lesson-menu-{place}", on_change="rerun")):
                if menu.open:
                    _menu(workshop)


def _menu(workshop: Workshop) -> None:
    controls, code = st.columns([3, 2]) if addresses.class_urls() else (st.container(), None)
    with controls:
        _choose_lesson(workshop, "stretch")
        if not workshop.is_learner:
            _choose_agenda(workshop, "stretch")
        with st.container(horizontal=True, gap="small"):
            if PROJECTOR.get():
                st.button("Leave projector mode", on_click=PROJECTOR.set, args=(False,))
            room.notes_link(workshop)
            if workshop.place.part != START:
                room.start_button(workshop)
        room.controls(workshop)
    if code:
        with code:
            links.join_code(400, "/lessons")


def _steps_of_lesson(workshop: Workshop) -> list[Place]:
    return [step for step in workshop.route if step.part == workshop.place.part]


def _choose_lesson(workshop: Workshop, width: int | str) -> None:
    lesson = Derived(PART.param, lambda: workshop.place.part, lambda part: go(Place(part)))
    widgets.select("Lesson", lesson, workshop.course.parts, label_visibility="collapsed", width=width)


def _choose_agenda(workshop: Workshop, width: int | str) -> None:
    def choose(name: str) -> None:
        AGENDA.set(name)
        navigation.moved()

    agenda, labels = Derived(AGENDA.param, lambda: workshop.agenda, choose), agendas.labels(workshop.course)
    labels = {name: f"Agenda: {uncapitalized(label)}" for name, label in labels.items()}
    widgets.select("Agenda", agenda, labels, label_visibility="collapsed", width=width)


def _buttons(workshop: Workshop) -> None:
    if DRAFT.get() is None:
        reset = partial(scenes.reset, workshop.course, workshop.place.part)
        st.button("Reset", key="lesson-reset", disabled=workshop.place.part == GUESS, on_click=reset)
    _moves(workshop)


def _moves(workshop: Workshop) -> None:
    back, following = workshop.neighbour(-1), workshop.neighbour(1)
    st.button("Back", key="lesson-back", disabled=not back, on_click=go, args=(back,))
    look: Literal["primary", "secondary"] = "secondary" if workshop.is_learner else "primary"
    st.button("Next", key="lesson-next", type=look, disabled=not following, on_click=go, args=(following,))


def _status(workshop: Workshop) -> None:
    if workshop.notice:
        page.notice(workshop.notice, "warning")
    if not workshop.is_learner and not PROJECTOR.get() and (DRAFT.get() or workshop.place.part == START):
        editor.cautions(workshop)
    if workshop.wandering and (plan := ROOM.plan):
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(f"The presenter is at {plan.course.heading(plan.place)}.")
            st.button("Follow the presenter", type="primary", on_click=WANDERING.set, args=(0,))
    elif workshop.is_learner and workshop.nickname:
        page.caption(f"Following the presenter, as {workshop.nickname}.")


def _keys(workshop: Workshop) -> None:
    def receive(message: dict[str, Any]) -> None:
        go(Place.parse(message["step"]))

    session().entry = str(workshop.place)
    data = {
        "route": list(map(str, workshop.route)) if DRAFT.get() is None else [],
        "at": str(workshop.place),
        "arrows": PROJECTOR.get() or room.shows_notes(workshop),
        "forget": scenes.FORGOTTEN.get(),
    }
    scenes.FORGOTTEN.set(())
    components.mount("lessons/keys", data, key="lesson-keyboard", on_message=receive)
