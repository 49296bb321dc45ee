"""A scene: the learner's text, the lesson's remark, and a view that follows each keystroke."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import streamlit as st

from tokviz.engines import Algorithm, Tokenizer
from tokviz.errors import Cause, InputError, TokvizError, UnavailableError
from tokviz.exports import csv_file
from tokviz.lessons import charts, checks, stand_ins, views
from tokviz.lessons.course import TRY, Course, Scene
from tokviz.lessons.stand_ins import SMALL, STAND_INS, LessonTokenizer
from tokviz.lessons.views import Shown
from tokviz.pipeline.words import excerpt, most_instructive, words
from tokviz.text import inert
from tokviz.training.steps import MAX_STEPS
from tokviz.training.trainers import narrate
from tokviz.ui.common import components, page, settings, slides, tokenizers, training, widgets, word_steps
from tokviz.ui.common.internals import Container
from tokviz.ui.common.session import fragment
from tokviz.ui.common.settings import Scope, Setting
from tokviz.ui.common.text_box import Draft, Frame, draft, text_box
from tokviz.ui.common.token_view import Viewer, viewer

PREDICTIONS: Setting[dict[str, str]] = settings.kept("lesson-predictions", {})
"""What the learner predicted on their own, by lesson."""
FORGOTTEN: Setting[tuple[str, ...]] = settings.kept("lesson-forgotten", ())
"""The boxes whose texts the browser is still to forget."""

_ROOM_FOR_LARGE_TYPE = 42
_STEP_BUTTONS = "Step back", "Step forward"  # Back and Next move through the lesson
_YOUR_OWN = "Your own example", "Reset brings back the lesson's, with what there is to say about it."

_Look = Callable[[str], Shown]


def loaded(name: str) -> Tokenizer:
    """It starts a download where one is allowed, and does not wait for it."""
    if name in SMALL:
        return stand_ins.small(name)
    if (slot := tokenizers.slot(name)).tokenizer:
        return tokenizers.used([slot])[name]
    raise slot.error or UnavailableError(
        Cause.OFFLINE, f"{slot.title} is downloading. Come back in a moment."
    )


def lesson_tokenizer(name: str) -> LessonTokenizer:
    return stand_ins.lesson_tokenizer(name, loaded)


def without_missing_models(scene: Scene) -> Scene:
    """It says which are missing, or raises that where too few are left to show."""
    errors: dict[str, UnavailableError] = {}
    for name in filter(stand_ins.is_missing, scene.tokenizers):
        try:
            loaded(name)
        except UnavailableError as error:
            errors[name] = error
    if not errors:
        return scene
    left = [name for name in scene.tokenizers if name not in errors]
    if len(left) < checks.models_needed(scene)[0]:
        raise next(iter(errors.values()))
    page.notice(" ".join(map(str, errors.values())), "warning")
    return replace(scene, tokenizers=left)


class SceneInputs(NamedTuple):
    """One scene's settings."""

    text: Setting[str]
    tokenizer: Setting[str]
    step: Setting[int]
    limit: Setting[int]
    """0 until the learner moves it."""
    languages: Setting[tuple[str, ...]]
    threshold: Setting[float]

    def box(self, scene: Scene, frame: Frame | None = None) -> str:
        lines = max(
            scene.opening_text.count("\n") + 1, 1 if scene.view in ("training", "merges", "entropy") else 2
        )
        return text_box(self.text, lines=lines, frame=frame)


def scene_inputs(part: str, scene: Scene) -> SceneInputs:
    prefix = f"lesson_{part}_{scene.name}"
    ready = (name for name in scene.tokenizers if name not in STAND_INS or tokenizers.slot(name).tokenizer)
    made: list[Setting[Any]] = [
        settings.text(prefix, scene.opening_text),
        settings.choice(f"{prefix}_with", scene.tokenizers, next(ready, "".join(scene.tokenizers[:1]))),
        settings.number(f"{prefix}_step", scene.step, 0, MAX_STEPS),
        settings.number(f"{prefix}_limit", 0, 0, views.MAX_LIMIT),
        settings.names(f"{prefix}_lang", tuple(scene.languages)),
        word_steps.threshold_setting(f"{prefix}_threshold"),
    ]
    for setting in made:
        setting.follow_default()  # the course may have changed
    # Only a link to this very scene carries them: in the address, they would pile up over a workshop.
    return SceneInputs(*(replace(setting, scope=Scope.LINK) for setting in made))


def reset(course: Course, part: str) -> None:
    PREDICTIONS.set({name: said for name, said in PREDICTIONS.get().items() if name != part})
    inputs = [scene_inputs(part, scene) for scene in map(course.scene, course.steps(part)) if scene]
    for entered in inputs:
        changed: tuple[Setting[Any], ...] = entered
        for setting in changed:
            setting.reset()
    FORGOTTEN.set(tuple(entered.text.param for entered in inputs))


@fragment
def show(
    scene: Scene,
    entered: SceneInputs,
    verdict: str = "",
    *,
    exports: bool = False,
    under_box: Callable[[], None] = lambda: None,
) -> None:
    entry, remark = st.columns(2, gap="medium")
    with remark:
        _remark(scene, entered, verdict)
    with page.errors_shown():
        if scene.view in charts.OF_LANGUAGES:
            with entry:
                tags = tuple(training.choose_languages("Languages", entered.languages, most=views.MAX_LINES))
            _chart(scene, tags, exports)
        elif scene.view in views.WITH_ALL or scene.view in views.WITH_ONE:
            _panes(scene, entered, entry, remark)
        else:
            with entry:
                text = entered.box(scene)
            views.check(text)
            if scene.view == "training":
                _training(Algorithm(scene.algorithm), entered, text)
            elif scene.view == "merges":
                with entry:
                    one = choose_tokenizer(scene, entered)
                _merge_tree(one, text)
            elif scene.view == "entropy":
                _patches(lesson_tokenizer(scene.tokenizers[0]), entered, text)
            else:
                _chart(scene, text, exports)
    with entry:
        under_box()
    if scene.credit:
        page.caption(scene.credit)


def _remark(scene: Scene, entered: SceneInputs, verdict: str) -> None:
    """An answer holds only for the example as it was asked, and most notes only for its text."""
    edited = draft(entered.text).text != scene.opening_text
    edited |= scene.view in charts.OF_LANGUAGES and entered.languages.get() != entered.languages.default
    as_asked = entered.tokenizer.get() == entered.tokenizer.default and not entered.limit.get()
    lead = "Try it" if scene.name == TRY else ""
    data = {
        "box": entered.text.param,
        "edited": edited,
        "original": [inert(verdict) if verdict and as_asked else lead, scene.note],
        "changed": [lead, scene.note] if scene.is_general else _YOUR_OWN,
    }
    components.mount("lessons/remark", data, key="lesson-remark")
    if scene.source and (scene.is_general or not edited):
        page.caption(scene.source)


def _training(algorithm: Algorithm, entered: SceneInputs, text: str) -> None:
    steps = training.trained(algorithm, text)
    with st.container(horizontal=True, vertical_alignment="center"):
        index = training.choose_step(entered.step, len(steps) - 1, _STEP_BUTTONS)
    page.answer(narrate(algorithm, steps, index))
    left, right = st.columns(2, gap="medium")
    with left:
        training.corpus(algorithm, text, steps, index)
    with right:
        training.candidates(algorithm, steps, index)


def _merge_tree(one: LessonTokenizer, whole: str) -> None:
    text = excerpt(whole, 0).text
    if not (found := words(one.tokenizer, text)):
        raise InputError(f"{one.model} makes no tokens of this text. Type a word.")
    word = most_instructive(found, text)
    word_steps.show(
        one.tokenizer, word, text, word.start, key="lesson", name=one.label, buttons=_STEP_BUTTONS
    )


def _patches(one: LessonTokenizer, entered: SceneInputs, whole: str) -> None:
    if not (entropies := one.tokenizer.entropies(text := excerpt(whole, 0).text)):
        raise InputError(f"{one.model} does not group bytes by their entropy. Use patches for this step.")
    word_steps.patches(text, entropies, entered.threshold, key="lesson")
    page.caption(one.tokenizer.caveat)


def _panes(scene: Scene, entered: SceneInputs, entry: Container, remark: Container) -> None:
    if scene.view in views.WITH_ALL:
        look: _Look = partial(
            views.WITH_ALL[scene.view], tokenizers=list(map(lesson_tokenizer, scene.tokenizers))
        )
    else:
        with remark:
            look = partial(
                views.WITH_ONE[scene.view], tokenizer=choose_tokenizer(scene, entered), scene=scene
            )
    look = lru_cache(maxsize=1)(look)  # the text is mostly still the opening one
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
        edited=typed.text != scene.opening_text,
    )


def choose_tokenizer(scene: Scene, entered: SceneInputs) -> LessonTokenizer:
    if len(scene.tokenizers) > 1:
        models = {name: page.literal(stand_ins.model_name(name)) for name in scene.tokenizers}
        widgets.segments("Tokenizer", entered.tokenizer, models)
    (one,) = _owning_up([chosen_tokenizer(scene, entered)])
    return one


def chosen_tokenizer(scene: Scene, entered: SceneInputs) -> str:
    return name if (name := entered.tokenizer.get()) in scene.tokenizers else entered.tokenizer.default


def _owning_up(names: Sequence[str]) -> tuple[LessonTokenizer, ...]:
    """For a view that has no pane in which to name a stand-in."""
    shown = tuple(map(lesson_tokenizer, names))
    for name, one in zip(names, shown, strict=True):
        if one.note and name not in SMALL:
            page.caption(f"{one.model}: {one.note}")
    return shown


def _choose_limit(entered: SceneInputs, shown: Shown) -> _Look:
    counts = [pane.result.count for pane in shown.panes if pane.result is not None]
    limit = entered.limit.get() or views.opening_limit(shown)
    widgets.slider("Limit, in tokens", entered.limit, 1, max(*counts, limit, 2), limit)
    return lambda _: views.limited(shown, limit)


def _style(scene: Scene, panes: int) -> str:
    """Judged by the lesson's own text, so that the type does not jump while the learner types."""
    longest = max(map(len, scene.opening_text.split("\n")))
    if longest * panes <= _ROOM_FOR_LARGE_TYPE and not scene.show_ids and scene.view != "translation":
        return "short"
    return "bytes" if scene.show_bytes else "panes"


def _chart(scene: Scene, subject: str | tuple[str, ...], exports: bool) -> None:
    shown = _owning_up(scene.tokenizers)
    sentence, chart, rows, source, notes = charts.CHARTS[scene.view](subject, shown)
    with st.container(horizontal=True, gap="small"):
        page.answer(sentence)
        if exports:
            bases = {one.name: one.tokenizer.basis for one in shown if one.name not in SMALL}
            page.download("CSV", f"tokviz-{scene.view}.csv", lambda: csv_file(rows), key="csv-lesson")
            slides.control(
                slides.compose(chart, sentence, source, "", [source, *notes], bases), key=scene.view
            )
    st.html(charts.as_html(chart))
    if source:
        page.caption(source)
