"""What a learner has typed and chosen in each scene, and its tokenizers, which are never waited for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tokviz.lessons.course import Scene
from tokviz.lessons.views import MAX_LIMIT, SMALL, STAND_INS, LessonTokenizer, small
from tokviz.training.steps import MAX_STEPS
from tokviz.ui.common import settings, tokenizers
from tokviz.ui.common.settings import Scope, Setting
from tokviz.ui.common.text_box import Frame, text_box

PREDICTIONS: Setting[dict[str, str]] = settings.kept("lesson-predictions", {})
"""What the learner predicted, by lesson."""
FORGOTTEN: Setting[tuple[str, ...]] = settings.kept("lesson-forgotten", ())
"""The boxes whose texts the browser is still to forget."""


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
