"""The teacher's own course: opening and saving it, its handout, and the copy that the browser keeps."""

import zlib
from functools import cache
from typing import Any

import streamlit as st

from tokviz.files import Upload
from tokviz.lessons import course_file
from tokviz.lessons.course import START, Course, Place
from tokviz.lessons.handout import handout
from tokviz.text import counted
from tokviz.ui.common import components, page, settings, uploads
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Setting
from tokviz.ui.lessons import navigation, room
from tokviz.ui.lessons.navigation import COURSE, DRAFT, Workshop, served_course

_CHANGES: Setting[tuple[int, int]] = settings.kept("course-changes", (0, 0))
"""How many there have been, and how many of them the browser has kept."""
_BEFORE: Setting[Course | None] = settings.kept("course-before", None)
"""What opening a file, or starting again, has replaced."""
_NOT_KEPT = "This browser has no room to keep your course. Save it as a file before you close the tab."


def menu(workshop: Workshop) -> None:
    with (popover := st.popover("Course", icon=":material/school:", key="course-menu", on_change="rerun")):
        if not popover.open:
            return
        with st.container(width=440):
            page.answer(f"{workshop.course.title}: {counted(len(workshop.course.lessons), 'lesson')}")
            with st.container(horizontal=True, gap="small"):
                st.button(
                    "Edit the course", icon=":material/edit:", on_click=DRAFT.set, args=(workshop.course,)
                )
                downloads(workshop)
                room.results_button(workshop, "course-results")
            uploads.uploader(
                "Open a course, or lesson files", _open, key="course-files", most=course_file.MAX_BYTES
            )
            if workshop.course != served_course():
                st.button(
                    "Go back to the original course",
                    type="tertiary",
                    on_click=_replace,
                    args=(served_course(),),
                )
            if before := _BEFORE.get():
                st.button(
                    "Undo: bring back the course before", type="tertiary", on_click=_replace, args=(before,)
                )


def downloads(workshop: Workshop) -> None:
    page.download("Save the course", "tokviz-course.toml", lambda: course_file.write_course(workshop.course))
    page.download("Handout", "tokviz-handout.html", lambda: handout(workshop.course, workshop.agenda))


def _open(files: list[Upload]) -> None:
    _replace(course_file.read_course(files))


def _replace(course: Course) -> None:
    before = navigation.own_plan().course
    _BEFORE.set(None if before == served_course() else before)
    use(course)
    navigation.go(Place(START))


def use(course: Course) -> None:
    COURSE.set(course)
    made, kept = _CHANGES.get()
    _CHANGES.set((made + 1, kept))
    navigation.moved()


def keep_in_browser(workshop: Workshop) -> None:
    def receive(message: dict[str, Any]) -> None:
        if "saved" in message:
            _CHANGES.set((_CHANGES.get()[0], int(message["saved"])))
            _warn("" if message["fits"] else _NOT_KEPT)
        elif COURSE.get() is None:
            COURSE.set(served_course())  # so that one which cannot be read is not sent again
            COURSE.set(course_file.read_text("The course that this browser kept", str(message["course"])))
            if not ROOM.is_open:
                navigation.moved()

    made, kept = _CHANGES.get()
    own = (
        ""
        if made == kept or workshop.course == served_course()
        else course_file.write_course(workshop.course)
    )
    data = {
        "name": _storage_name(),
        "unsaved": own if made > kept else None,
        "serial": made,
        "wanted": COURSE.get() is None,
    }
    components.mount("lessons/course", data, key="course-store", on_message=page.caught(receive, _warn))


def _warn(problem: str) -> None:
    if problem:
        session().problems.append(problem)


@cache
def _storage_name() -> str:
    """A course from `--course` has a place of its own, so that no older edit hides it."""
    if served_course() is course_file.bundled():
        return "course"
    return f"course-{zlib.crc32(course_file.write_course(served_course()).encode())}"
