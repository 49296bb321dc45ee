"""The kinds of step: the opening, a prediction, a scene, the sentence to remember, and the guessing game."""

import html
import zlib
from typing import Any

import streamlit as st

from tokviz.engines import Tokenizer
from tokviz.lessons import guessing
from tokviz.lessons.course import Lesson, Scene, course, options, right_answer
from tokviz.ui.common import components, links, page, pickers, settings, tokenizers
from tokviz.ui.common.text_box import text_box
from tokviz.ui.common.token_view import live_token_view
from tokviz.ui.lessons import navigation, scenes
from tokviz.ui.lessons.navigation import PARTS, PHRASE, PROJECTOR, Place
from tokviz.view.panes import Pane

_GUESS: settings.Setting[dict[str, Any]] = settings.kept("guess", {})
AGAINST = settings.text("against", "llama3", settings.Scope.ADDRESS)


def opening() -> None:
    scene = course().opening
    example, code = st.columns([5, 2], gap="medium") if links.join_urls() else (st.container(), st.empty())
    with example:
        scenes.show(scene, navigation.scene_inputs(navigation.START, scene))
    with code:
        links.join_code(320 if PROJECTOR.get() else 200)
    if PROJECTOR.get():
        page.caption("The arrow keys, or a clicker, move between steps.")
        return
    with st.container(horizontal=True, gap="small"):
        for part, title in list(PARTS.items())[1:]:
            label = title.replace(".", r"\.")  # or Markdown would make a list of it
            st.button(label, on_click=navigation.go, args=(Place(part),))


def predict(lesson: Lesson) -> None:
    prediction = lesson.prediction
    _say("tv-question", prediction.question)
    for line in prediction.opening_text.splitlines():
        indent = len(line) - len(line.lstrip(" "))
        _say("tv-specimen", "·" * indent + line[indent:])
    with st.container(horizontal=True, gap="small", key="lesson-options"):
        for option in options(prediction):
            st.button(option, on_click=_commit, args=(lesson, option))
    page.caption(f"Choose one to see the answer. {prediction.credit}")


def _commit(lesson: Lesson, option: str) -> None:
    navigation.PREDICTIONS.set(navigation.PREDICTIONS.get() | {lesson.name: option})
    navigation.go(Place(lesson.name, next(iter(lesson.scenes))))


def reveal(lesson: Lesson, scene: Scene) -> None:
    verdict = ""
    if scene.name == next(iter(lesson.scenes)):
        answer, said = right_answer(lesson.prediction), navigation.PREDICTIONS.get().get(lesson.name)
        verdict = f"The answer: {answer}"
        verdict += "" if said is None else " (you were right)" if said == answer else f" (you said {said})"
    scenes.show(scene, navigation.scene_inputs(lesson.name, scene), verdict)


def remember(lesson: Lesson) -> None:
    page.caption("Remember")
    _say("tv-remember", lesson.remember)
    if not PROJECTOR.get():
        st.page_link(page.path(lesson.page), label=f"Go further on the {lesson.page.title()} page")


def _say(classes: str, text: str) -> None:
    st.html(f'<p class="{classes}" dir="auto">{html.escape(text)}</p>')


def guess() -> None:
    entry, choice = st.columns([3, 2], gap="medium", vertical_alignment="bottom")
    with choice, st.container(horizontal=True, vertical_alignment="bottom"):
        name = pickers.choose_one("Against", AGAINST)
        st.button("Another", on_click=_next_phrase)
    with entry:
        phrase = text_box(PHRASE, "Phrase", lines=1)
    if tokenizer := tokenizers.ready([name]).get(name):
        with page.errors_shown():
            _board(phrase, guessing.letters(phrase), name, tokenizer)


def _next_phrase() -> None:
    phrases = list(course().phrases)
    following = phrases.index(PHRASE.get()) + 1 if PHRASE.get() in phrases else 0
    PHRASE.set(phrases[following % len(phrases)])


@st.fragment
def _board(phrase: str, letters: list[str], name: str, tokenizer: Tokenizer) -> None:
    """The browser is told where the cuts are only once it has sent the learner's marks."""
    puzzle = zlib.crc32(f"{name}\n{phrase}".encode())
    sent = _GUESS.get()
    marks = sent.get("marks") if sent.get("puzzle") == puzzle else None
    result = tokenizer.encode(phrase)
    score = None if marks is None else guessing.score(result, marks)
    page.answer(score.sentence(name) if score else f"Where does {name} cut this? Mark the gaps, then check.")
    board = {"puzzle": puzzle, "letters": letters, "shapes": guessing.shapes(letters)}
    components.mount(
        "lessons/guess",
        board | {"score": score and score._asdict()},
        key="guess-board",
        on_message=_GUESS.set,
    )
    if score:
        live_token_view([Pane(name, result, tokenizers.title(name))], key="guess", compare=False)
