"""The kinds of step: the opening, a prediction or a vote on it, a scene, and the sentence to remember."""

import html
from contextlib import suppress

import streamlit as st

from tokviz.errors import UnavailableError
from tokviz.lessons import agendas, charts
from tokviz.lessons.course import GUESS, PREDICT, REMEMBER, START, Lesson, Place, Scene
from tokviz.lessons.predictions import choices, is_shown
from tokviz.lessons.room import Vote
from tokviz.text import inert
from tokviz.ui.common import addresses, links, markup, page
from tokviz.ui.common.room_server import ROOM
from tokviz.ui.lessons import game, room, scenes, sentences
from tokviz.ui.lessons.navigation import DRAFT, PROJECTOR, Workshop, go
from tokviz.ui.lessons.scenes import PREDICTIONS


def show(workshop: Workshop) -> None:
    lesson, stage = workshop.lesson, workshop.place.stage
    with st.container(), page.errors_shown():
        if workshop.place.part == GUESS:
            game.show(workshop)
        elif lesson is None:
            _opening(workshop)
        elif stage == PREDICT:
            _predict(workshop, lesson)
        elif stage == REMEMBER:
            _remember(workshop, lesson)
        else:
            _scene(workshop, lesson, lesson.scenes[stage])


def _terms(workshop: Workshop) -> None:
    if terms := agendas.new_terms(workshop.course, workshop.route)[workshop.place]:
        with st.container(key="lesson-terms"):
            markup.briefs(terms.items())


def _opening(workshop: Workshop) -> None:
    course, invites = workshop.course, addresses.class_urls() and not workshop.is_learner
    example, code = st.columns([5, 2], gap="medium") if invites else (st.container(), None)
    with example:
        with page.errors_shown():
            scene = scenes.without_missing_models(course.opening)
            scenes.show(scene, scenes.scene_inputs(START, scene))
        _terms(workshop)
    if code:
        with code:
            links.join_code(320 if PROJECTOR.get() else 200, "/lessons")
    if PROJECTOR.get():
        page.caption("The arrow keys, or a clicker, move between steps.")
    elif not workshop.is_learner and DRAFT.get() is None:
        minutes = agendas.minutes(course, workshop.agenda)
        with st.container(horizontal=True, gap="small"):
            for part in [part for part in minutes or course.parts if part != START]:
                label = course.parts[part] + (f" · {minutes[part]} min" if minutes else "")
                st.button(page.literal(label), wrap=True, on_click=go, args=(Place(part),))
        if not invites:
            page.caption("To have a class follow and vote, start tokviz with --host 0.0.0.0.")
        elif not workshop.is_presenter:
            page.caption("To lead a class, open the presenter's link that tokviz printed as it started.")


def vote_on(lesson: Lesson) -> Vote:
    asked = lesson.prediction
    wording = f"{asked.question} {asked.opening_text}".strip()
    return ROOM.vote(Place(lesson.name, PREDICT), wording, *choices(asked, scenes.loaded))


def _predict(workshop: Workshop, lesson: Lesson) -> None:
    prediction = lesson.prediction
    options = choices(prediction, scenes.loaded).options
    _say("tv-question", prediction.question)
    for line in prediction.specimens:
        _say("tv-specimen", line)
    if workshop.is_live:
        _vote(workshop, vote_on(lesson))
    else:
        with st.container(horizontal=True, gap="small", key="lesson-options"):
            for at, option in enumerate(options):
                st.button(
                    page.literal(option),
                    key=f"option-{at}",
                    wrap=True,
                    on_click=_commit,
                    args=(lesson, option),
                )
        page.caption("Choose one to see the answer.")
    _terms(workshop)
    if prediction.credit:
        page.caption(prediction.credit)


def _commit(lesson: Lesson, option: str) -> None:
    PREDICTIONS.set(PREDICTIONS.get() | {lesson.name: option})
    go(Place(lesson.name, lesson.answer_scene.name))


def _vote(workshop: Workshop, vote: Vote) -> None:
    said = vote.answers.get(workshop.nickname)
    if vote.revealed:
        page.answer(_verdict(vote.right, said, vote))
        show_tally(vote)
        room.reopen_button(workshop, vote)
    elif not workshop.nickname:
        options = "".join(f"<li><bdi>{markup.plain(option)}</bdi></li>" for option in vote.options)
        st.html(f'<ul class="tv-options">{options}</ul>')
        room.progress(workshop, vote)
    else:
        with st.container(horizontal=True, gap="small", key="lesson-options"):
            for at, option in enumerate(vote.options):
                st.button(
                    page.literal(option),
                    key=f"option-{at}",
                    type="primary" if option == said else "secondary",
                    wrap=True,
                    on_click=room.answering(ROOM.answer),
                    args=(workshop.nickname, vote, option),
                )
        page.caption(
            "Choose one." if said is None else f"Your vote: {said}. You can change it until the reveal."
        )
    room.show_refusal()


def show_tally(vote: Vote) -> None:
    names = {option: inert(option) + " ✓" * (option == vote.right) for option in vote.options}
    chart = charts.bars(
        list(names.values()), {"Votes": [(count, f"{count}") for count in vote.tally.values()]}
    )
    st.html(charts.as_html(chart, [names[vote.right]]))


def _verdict(answer: str, said: str | None, vote: Vote | None, lead: str = "The answer") -> str:
    own = "" if said is None else " (you were right)" if said == answer else f" (you said {said})"
    if vote and vote.revealed and vote.answers:
        own += f". Right votes: {vote.tally[answer]} of {len(vote.answers)}."
    return f"{lead}: {answer}{own}"


def _scene(workshop: Workshop, lesson: Lesson, scene: Scene) -> None:
    verdict, is_answer = "", scene is lesson.answer_scene
    scene = scenes.without_missing_models(scene)
    entered = scenes.scene_inputs(lesson.name, scene)
    if is_answer:
        with suppress(UnavailableError):  # the prediction's step names the model
            vote = vote_on(lesson) if workshop.in_room else None
            said = (vote.answers if vote else {}).get(workshop.nickname, PREDICTIONS.get().get(lesson.name))
            lead = "The answer" if is_shown(lesson) else "The answer, for the step before"
            verdict = _verdict(
                vote.right if vote else choices(lesson.prediction, scenes.loaded).right, said, vote, lead
            )
    if scene.view == "translation" and workshop.in_room:
        sentences.show(workshop, scene, entered)
    else:
        scenes.show(scene, entered, verdict, exports=not workshop.is_learner and not PROJECTOR.get())
    _terms(workshop)


def _remember(workshop: Workshop, lesson: Lesson) -> None:
    page.caption("Remember")
    _say("tv-remember", lesson.remember)
    _terms(workshop)
    if lesson.page and not PROJECTOR.get():
        label = f"Go further on the {lesson.page.title()} page"
        st.page_link(page.path(lesson.page), label=label, icon=":material/arrow_forward:")


def _say(classes: str, text: str) -> None:
    st.html(f'<p class="{classes}" dir="auto">{html.escape(text)}</p>')
