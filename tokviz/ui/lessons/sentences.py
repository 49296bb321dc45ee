"""The sentences that learners send in: sending one, the presenter's review, and the ranking."""

from functools import partial

import streamlit as st

from tokviz.errors import InputError
from tokviz.lessons import charts
from tokviz.lessons.course import Scene
from tokviz.lessons.room import MAX_LANGUAGE, Review, Sentence
from tokviz.lessons.stand_ins import LessonTokenizer
from tokviz.text import counted
from tokviz.ui.common import markup, page, settings, widgets
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.common.text_box import after_typing
from tokviz.ui.lessons import room, scenes
from tokviz.ui.lessons.navigation import Workshop
from tokviz.ui.lessons.scenes import SceneInputs

_LANGUAGE = settings.kept("sentence-language", "")
_OUTCOMES = {Review.WAITING: "Waiting", Review.SHOWN: "Shown", Review.DECLINED: "Left out"}
_STATES = {
    Review.WAITING: "Sent. Only the presenter sees it, until they let it through.",
    Review.SHOWN: "Your sentence is in the ranking.",
    Review.DECLINED: "The presenter has left your sentence out. You can send another.",
}


def show(workshop: Workshop, scene: Scene, entered: SceneInputs) -> None:
    if workshop.is_presenter:
        st.html(f'<p class="tv-specimen" dir="auto">{markup.plain(scene.opening_text)}</p>')
        with st.container(horizontal=True, vertical_alignment="center"):
            page.caption(scene.note)
            one = scenes.choose_tokenizer(scene, entered)
            _review_menu()
    else:
        scenes.show(scene, entered, under_box=partial(_send_row, workshop, entered))
        one = scenes.lesson_tokenizer(scenes.chosen_tokenizer(scene, entered))
    shown = [sentence for sentence in ROOM.sentences([Review.SHOWN]) if sentence.place == workshop.place]
    if shown:
        _ranking(scene, shown, one)
    elif workshop.is_presenter:
        page.answer("The ranking appears here, as the presenter lets sentences through.")


def _send_row(workshop: Workshop, entered: SceneInputs) -> None:
    def send() -> None:
        if entered.text.get() == entered.text.default:
            raise InputError("That is still the example. Type your own version over it.")
        ROOM.send(workshop.nickname, workshop.place, entered.text.get(), _LANGUAGE.get())

    if not workshop.nickname:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.line("Its language", _LANGUAGE, max_chars=MAX_LANGUAGE, width=150)
        st.button("Send to the presenter", type="primary", on_click=after_typing(room.answering(send)))
    if room.show_refusal():
        return
    for own in ROOM.sentences():
        if (own.nickname, own.place) == (workshop.nickname, workshop.place):
            page.notice(_STATES[own.review])


def _ranking(scene: Scene, shown: list[Sentence], one: LessonTokenizer) -> None:
    given = next((language.name for language in scene.translations.values()), "The example")
    rows = [(given, scene.opening_text)]
    rows += [(sent.language or f"Sent by {sent.nickname}", sent.text) for sent in shown]
    counts = [len(one.tokenizer.ids(text)) for _, text in rows]
    ranked = sorted(zip(counts, rows, strict=True), key=lambda row: -row[0])
    most = ranked[0][0]
    page.answer(f"With {one.label}, the sentences take from {ranked[-1][0]:,} to {counted(most, 'token')}.")
    column = [(count, f"{count:,}") for count, _ in ranked]
    chart = charts.bars([f"{name}\n{text}" for _, (name, text) in ranked], {"Tokens": column})
    with st.container(key="lesson-ranking"):
        st.html(charts.as_html(chart, ["\n".join(rows[0])]))
    page.caption("One sentence each is a sample, and too little to rank the languages themselves.")


def _review_menu() -> None:
    """Its content reaches the browser only once it is opened, since this screen may be the projector."""
    hint = "On a projector, everyone sees what this opens. Notes has the same list, for a second screen."
    label = f"Review: {len(ROOM.sentences([Review.WAITING]))} waiting"
    with (menu := st.popover(label, key="sentence-review", on_change="rerun", help=hint)):
        if menu.open:
            with st.container(width=620):
                review()


def review() -> None:
    sentences = ROOM.sentences()
    if not sentences:
        page.caption("No sentence has come in yet.")
    for sentence in sentences:
        key = hash((sentence.nickname, sentence.place, sentence.text, sentence.language))
        decide = partial(ROOM.review, sentence)
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            facts = _OUTCOMES[sentence.review], sentence.nickname, sentence.language
            about = markup.plain(" · ".join(filter(None, facts)))
            text = markup.plain(sentence.text)
            st.html(
                f'<p class="tv-caption tv-sent"><bdi>{about}</bdi><bdi class="tv-marked">{text}</bdi></p>'
            )
            for label, outcome in (("Show", Review.SHOWN), ("Leave out", Review.DECLINED)):
                done = sentence.review is outcome
                st.button(label, key=f"{outcome.name}-{key}", disabled=done, on_click=decide, args=(outcome,))
