"""Where in the workshop the learner is and what they have entered there, and the ways to move."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import streamlit as st

from tokviz.lessons.course import Lesson, Scene, course
from tokviz.lessons.views import MAX_LIMIT, SMALL, STAND_INS, LessonTokenizer, small
from tokviz.paths import asset
from tokviz.training.steps import MAX_STEPS
from tokviz.ui.common import components, links, settings, shell, tokenizers, widgets
from tokviz.ui.common.session import session
from tokviz.ui.common.settings import Derived, Scope, Setting
from tokviz.ui.common.text_box import Frame, text_box

PREDICTIONS: Setting[dict[str, str]] = settings.kept("lesson-predictions", {})
"""What the learner predicted, by lesson."""
FORGOTTEN: Setting[tuple[str, ...]] = settings.kept("lesson-forgotten", ())
"""The boxes whose texts the browser is still to forget."""

START, GUESS = "start", "guess"
PARTS = {
    START: "Start",
    **{name: f"{lesson.number}. {lesson.title}" for name, lesson in course().lessons.items()},
    GUESS: "Guess the cuts",
}

PART = settings.choice("lesson", PARTS)
STAGE = settings.text("stage", scope=settings.Scope.ADDRESS)
PROJECTOR = settings.switch("projector")
PHRASE = settings.text("phrase", course().phrases[0])


def lesson_tokenizer(name: str) -> LessonTokenizer:
    if name in SMALL:
        return LessonTokenizer(
            small(name), f"Small {SMALL[name].algorithm}", "Trained here on the Declaration."
        )
    slot = tokenizers.slot(name)
    if slot.tokenizer:
        return LessonTokenizer(slot.tokenizer, tokenizers.title(name))
    if name not in STAND_INS:
        assert slot.error  # it comes with a package, so it is never pending
        raise slot.error
    other = lesson_tokenizer(STAND_INS[name])
    why = "is still downloading" if slot.pending else "is not on this computer"
    return other._replace(note=f"Stands in for {name}, which {why}. {other.note}".strip())


def first_available(names: Sequence[str]) -> str:
    """The first that needs no stand-in, if there is one."""
    return next((name for name in names if name not in STAND_INS or tokenizers.slot(name).tokenizer), "")


class SceneInputs(NamedTuple):
    """One scene's settings."""

    text: Setting[str]
    tokenizer: Setting[str]
    step: Setting[int]
    limit: Setting[int]
    """0 until the learner moves it."""
    languages: Setting[tuple[str, ...]]

    def box(self, scene: Scene, frame: Frame | None = None) -> str:
        lines = max(scene.opening_text.count("\n") + 1, 1 if scene.view == "training" else 2)
        return text_box(self.text, lines=lines, frame=frame)


def scene_inputs(part: str, scene: Scene) -> SceneInputs:
    prefix = f"lesson_{part}_{scene.name}"
    made: list[Setting[Any]] = [
        settings.text(prefix, scene.opening_text),
        settings.choice(f"{prefix}_with", scene.tokenizers, first_available(scene.tokenizers)),
        settings.number(f"{prefix}_step", scene.step, 0, MAX_STEPS),
        settings.number(f"{prefix}_limit", 0, 0, MAX_LIMIT),
        settings.names(f"{prefix}_lang", tuple(scene.languages)),
    ]
    # Only a link to this very scene carries them: in the address, they would pile up over a workshop.
    return SceneInputs(*(replace(setting, scope=Scope.LINK) for setting in made))


def reset(part: str, scenes: list[Scene]) -> None:
    PREDICTIONS.set({name: said for name, said in PREDICTIONS.get().items() if name != part})
    for scene in scenes:
        changed: tuple[Setting[Any], ...] = scene_inputs(part, scene)
        for setting in changed:
            setting.set(setting.default)
    FORGOTTEN.set(tuple(scene_inputs(part, scene).text.param for scene in scenes))


class Place(NamedTuple):
    part: str
    stage: str = ""

    @property
    def lesson(self) -> Lesson | None:
        return course().lessons.get(self.part)


@cache
def route() -> list[Place]:
    """Every step of the workshop, in order."""
    steps = [Place(name, stage) for name, lesson in course().lessons.items() for stage in lesson.stages]
    return [Place(START), *steps, Place(GUESS)]


def current() -> Place:
    state = session()
    if PHRASE.param in state.params and not {PART.param} & {*state.params, *state.values}:
        PART.set(GUESS)  # a link needs no more than the phrase
    place = Place(PART.get(), STAGE.get())
    return place if place in route() else next(first for first in route() if first.part == place.part)


def go(place: Place) -> None:
    """A place without a stage is the start of its lesson."""
    PART.set(place.part)
    STAGE.set(place.stage)


def go_to_step(index: int) -> None:
    go(route()[min(max(index, 0), len(route()) - 1)])


def show_bar(place: Place) -> None:
    st.html(asset("web", "lessons", "page.css"))
    projecting, index = PROJECTOR.get(), route().index(place)
    if projecting:
        st.html(asset("web", "lessons", "projector.css"))
        _projector_bar(place, index)
    else:
        with shell.header("Lessons", "Predict, look, try."):
            _join()
            st.button("Projector", icon=":material/co_present:", on_click=PROJECTOR.set, args=(True,))
        _laptop_bar(place, index)
    data = {
        "at": index if projecting else None,
        "last": len(route()) - 1,
        "forget": FORGOTTEN.get(),
    }
    FORGOTTEN.set(())
    with st.container(key="lesson-keys"):
        components.mount(
            "lessons/keys", data, key="lesson-keyboard", on_message=lambda to: go_to_step(to["step"])
        )


def _laptop_bar(place: Place, index: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        _choose_lesson()
        with st.container(horizontal=True, horizontal_alignment="right", gap="small"):
            _buttons(place, index)
    if place.lesson:
        widgets.segments("Step", Derived(STAGE.param, lambda: place.stage, STAGE.set), place.lesson.stages)


def _projector_bar(place: Place, index: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="projector-bar"):
        st.title("Tokens" if place.part == START else PARTS[place.part], anchor=False)
        if place.lesson:
            stages = list(place.lesson.stages)
            st.html(
                f'<p class="tv-caption">{stages.index(place.stage) + 1} of {len(stages)}</p>', width="content"
            )
        _buttons(place, index)
        with st.popover("Menu", key="lesson-menu"):
            _choose_lesson()
            st.button("Leave projector mode", on_click=PROJECTOR.set, args=(False,))
            links.join_code(230)


def _choose_lesson() -> None:
    lesson = Derived(PART.param, PART.get, lambda part: go(Place(part)))
    widgets.select(
        "Lesson", lesson, PARTS, label_visibility="collapsed", width=480 if PROJECTOR.get() else 360
    )


def _buttons(place: Place, index: int) -> None:
    if place.part != GUESS:
        scenes = list(place.lesson.scenes.values()) if place.lesson else [course().opening]
        st.button("Reset", key="lesson-reset", on_click=reset, args=(place.part, scenes))
    st.button("Back", key="lesson-back", disabled=not index, on_click=go_to_step, args=(index - 1,))
    st.button(
        "Next",
        key="lesson-next",
        type="primary",
        disabled=place == route()[-1],
        on_click=go_to_step,
        args=(index + 1,),
    )


def _join() -> None:
    if links.join_urls():
        with st.popover("Join", icon=":material/qr_code_2:"):
            links.join_code(300)
