"""The course's editor: the fields that change the step on screen."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from tokviz.catalog import catalog
from tokviz.errors import InputError, TokvizError
from tokviz.languages.corpus import BUNDLED
from tokviz.lessons import checks, course_file, editing, stand_ins, views
from tokviz.lessons.course import GUESS, PREDICT, START, Course, Lesson, Place, Scene, Subject
from tokviz.lessons.predictions import choices
from tokviz.ui.common import page, settings, widgets
from tokviz.ui.common.settings import Derived, Setting
from tokviz.ui.common.training import language_names
from tokviz.ui.lessons import navigation, own_course, scenes
from tokviz.ui.lessons.navigation import DRAFT, Workshop, served_course

_PROBLEM = settings.kept("course-problem", "")
_REMOVED: Setting[dict[str, Lesson]] = settings.kept("course-removed", {})
"""Each lesson as it was last in the outline, so that one which is added again keeps its changes."""
_LONGEST = 1_000

Change = Callable[..., Course]
"""From the draft and some new values, by name, to a new draft."""


def controls(workshop: Workshop) -> None:
    own_course.downloads(workshop)
    st.button("Done", type="primary", on_click=_done, disabled=bool(_PROBLEM.get()))


def _done() -> None:
    DRAFT.set(None)
    navigation.moved()


def cautions(workshop: Workshop) -> None:
    if words := editing.words_to_check(workshop.course):
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(words, "warning")
            st.button("They are fine", on_click=_accept_words)
    if workshop.place.part == START:  # a later step names the model that it lacks
        for caution in editing.models_to_fetch(workshop.course):
            page.notice(caution, "warning")


def _accept_words() -> None:
    own_course.use(editing.accepted(navigation.own_plan().course))
    if draft := DRAFT.get():
        DRAFT.set(editing.accepted(draft))


def show(workshop: Workshop) -> None:
    """The fields of the step, above the step as learners will see it."""
    if (draft := DRAFT.get()) is None:
        return
    place, lesson = workshop.place, draft.lessons.get(workshop.place.part)
    with st.container(border=True, key="course-editor"):
        if place.part == START:
            _outline(draft, workshop.agenda)
        if scene := draft.scene(place):
            _scene(scene, lesson, partial(_field, place, scene, partial(editing.with_scene, place=place)))
        elif place.part == GUESS:
            phrases = _lines(_field(place, draft, replace, "phrases"))
            widgets.paragraph("Phrases, one to a line", phrases, height=190)
        elif lesson:
            _lesson(place, lesson)
        if _PROBLEM.get():
            with st.container(horizontal=True, vertical_alignment="center"):
                page.notice(f"Not applied yet: {_PROBLEM.get()}", "error")
                st.button("Take it back", on_click=_apply, args=(lambda _: navigation.own_plan().course,))
    st.markdown("**Preview.** What you change below is not saved.")


def _apply(change: Callable[[Course], Course]) -> None:
    """A draft that cannot be shown stays in the fields, and the course stays as it was."""
    if (before := DRAFT.get()) is None:
        return
    DRAFT.set(draft := change(before))
    try:
        checks.check(draft)
    except InputError as error:
        _PROBLEM.set(str(error))
    else:
        _PROBLEM.set("")
        own_course.use(draft)
        scenes.reset(draft, navigation.own_plan().place.part)


def _field(place: Place, owner: object, change: Change, name: str) -> Derived[Any]:
    return Derived(
        f"edit-{place.part}-{place.stage}-{name}",
        lambda: getattr(owner, name),
        lambda value: _apply(lambda draft: change(draft, **{name: value})),
    )


def _lines(field: Derived[Sequence[str]]) -> Derived[str]:
    return Derived(
        field.param,
        lambda: "\n".join(field.get()),
        lambda text: field.set([line for line in text.split("\n") if line.strip()]),
    )


def _outline(draft: Course, agenda: str) -> None:
    """A row for each part. Its minutes are those of the agenda that is chosen above."""
    widgets.line(
        "The course's title", _field(Place(START, "course"), draft, replace, "title"), max_chars=80, width=330
    )
    lessons = list(draft.lessons.values())
    for part, title in draft.parts.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="small", key=f"outline-{part}"):
            page.caption(title)
            if lesson := draft.lessons.get(part):
                others = [other for other in lessons if other is not lesson]
                for label, change, disabled in (
                    ("Earlier", partial(editing.placed, lesson=lesson, by=-1), lesson is lessons[0]),
                    ("Later", partial(editing.placed, lesson=lesson, by=1), lesson is lessons[-1]),
                    ("Copy", partial(editing.copied, name=part, agenda=agenda), False),
                    ("Remove", partial(editing.with_lessons, lessons=others), not others),
                ):
                    st.button(
                        label,
                        key=f"{label}-{part}",
                        type="tertiary",
                        disabled=disabled,
                        on_click=_apply,
                        args=(change,),
                    )
            if agenda in draft.agendas:
                _minutes(draft, agenda, part)
    known = {**course_file.bundled().lessons, **served_course().lessons, **_REMOVED.get()}
    _REMOVED.set({**_REMOVED.get(), **draft.lessons})
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        for lesson in (lesson for name, lesson in known.items() if name not in draft.lessons):
            add = partial(editing.placed, lesson=lesson)
            st.button(
                page.literal(lesson.title),
                key=f"add-{lesson.name}",
                icon=":material/add:",
                on_click=_apply,
                args=(add,),
            )
    timed = "The numbers are minutes on this agenda. With 0, it leaves a part out."
    page.caption(timed if agenda in draft.agendas else "Choose an agenda above to change its minutes.")


def _minutes(draft: Course, agenda: str, part: str) -> None:
    def change(minutes: int | None) -> None:
        if minutes is not None:
            _apply(partial(editing.with_minutes, agenda=agenda, part=part, minutes=minutes))

    field: Derived[int | None] = Derived(
        f"edit-minutes-{agenda}-{part}", lambda: draft.agendas[agenda].minutes.get(part, 0), change
    )
    widgets.optional_count(
        page.literal(f"Minutes for {draft.parts[part]}"), field, label_visibility="collapsed", width=70
    )


def _lesson(place: Place, lesson: Lesson) -> None:
    of_lesson = partial(_field, place, lesson, partial(editing.with_lesson, name=lesson.name))
    left, right = st.columns(2, gap="medium")
    if place.stage != PREDICT:
        with left:
            widgets.paragraph("The sentence to remember", of_lesson("remember"), max_chars=_LONGEST)
        with right:
            widgets.paragraph("Your notes on this lesson", of_lesson("notes"), max_chars=2 * _LONGEST)
        return
    asked = lesson.prediction
    field = partial(_field, place, asked, partial(editing.with_prediction, name=lesson.name))
    with left:
        widgets.line("The lesson's title", of_lesson("title"), max_chars=80)
        _example(asked, field)
    with right:
        _wording("Question", field("question"), "question" in asked.to_check)
        wrong = field("wrong")
        if editing.has_bundled_answers(asked):  # or a new example would clear the box under the typist
            wrong = replace(wrong, get=tuple)
        _wording(
            "Wrong answers, one to a line",
            _lines(wrong),
            "wrong" in asked.to_check,
            placeholder="Left empty, tokviz supplies them",
            max_chars=None,
        )
        if not _PROBLEM.get():
            with suppress(TokvizError):  # the preview shows it
                page.answer(f"The right answer, as computed: {choices(asked, scenes.loaded).right}")


def _scene(scene: Scene, lesson: Lesson | None, field: Callable[[str], Derived[Any]]) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        _example(scene, field)
    with right:
        if lesson:
            widgets.line("The step's title", field("title"), max_chars=40)
        _wording("What to say about it", field("note"), "note" in scene.to_check)


def _wording(label: str, field: Derived[str], is_outdated: bool, **look: Any) -> None:
    widgets.paragraph(label, field, height="content", **{"max_chars": _LONGEST, **look})
    if is_outdated:
        page.notice("These words were written for another example. Check that they still hold.", "warning")


def _example(subject: Subject, field: Callable[[str], Derived[Any]]) -> None:
    corpus = checks.corpus_of(subject)
    if subject.passage or (subject.languages and not corpus):
        _choose_passage(subject, field)
    if not corpus:
        widgets.paragraph("Example", field("text"), height="content")
    fewest, most = checks.models_needed(subject)
    if most:
        known = [*subject.tokenizers, *catalog().tokenizers, *stand_ins.SMALL]
        models = {name: f"{stand_ins.title(name)} · {name}" for name in known}
        _choose("Model", field("tokenizers"), models, most if fewest == most else None)
    if corpus:
        names = language_names(corpus) | {tag: corpus.find(tag).name for tag in subject.languages}
        exactly = {"premium": 1, "kept": 2}.get(checks.kind_of(subject))
        _choose("Language", field("languages"), names, exactly)


def _choose_passage(subject: Subject, field: Callable[[str], Derived[Any]]) -> None:
    """A bundled sentence, or else the teacher's own text, which starts as the sentence that was there."""
    given = subject.passage or {"corpus": "everyday", "segment": 0}

    def choose(segment: int) -> None:
        if not segment and not subject.text:
            field("text").set(subject.opening_text)
        field("passage").set({**given, "segment": segment} if segment else None)

    corpus = BUNDLED[given["corpus"]]()
    sentences = ["Your own text", *(text[:90] for text in corpus.segments(corpus.find("en").code))]
    segment = Derived(field("passage").param, lambda: given["segment"], choose)
    widgets.select("Sentence: choose one, or “Your own text” to type it", segment, dict(enumerate(sentences)))


def _choose(noun: str, field: Derived[Any], options: dict[str, str], exactly: int | None) -> None:
    """A list for each where their number is fixed, so that changing one never leaves too few."""
    if exactly is None:
        widgets.picker(f"{noun}s", field, options, label_visibility="visible", max_selections=views.MAX_LINES)
        return
    chosen = list(field.get())

    def put(at: int, value: str) -> None:
        field.set([*chosen[:at], value, *chosen[at + 1 :]])

    for at, column in enumerate(st.columns(exactly)):
        with column:
            one = Derived(f"{field.param}-{at}", partial(chosen.__getitem__, at), partial(put, at))
            widgets.select(f"Second {noun.lower()}" if at else noun, one, options)
