"""One of the small trainers, a step at a time, on a corpus that the user can edit."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from tokviz.engines import Algorithm
from tokviz.text import counted
from tokviz.training.steps import TrainingStep
from tokviz.training.trainers import TRAINERS, narrate
from tokviz.ui.common import charts, method, page, training
from tokviz.ui.common.text_box import text_box
from tokviz.ui.train.runs import LINES, STEP, choose_algorithm


@st.fragment
def show() -> None:
    text = text_box(LINES, "Corpus", lines=3)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        algorithm = choose_algorithm()
        controls = st.container(horizontal=True, vertical_alignment="center")
    with page.errors_shown():
        steps = training.trained(algorithm, text)
        with controls:
            index = training.choose_step(STEP, len(steps) - 1)
        page.answer(narrate(algorithm, steps, index))
        left, right = st.columns([3, 2], gap="medium")
        with left:
            with st.container(key="train-corpus"):
                training.corpus(algorithm, text, steps, index, height=180)
            training.vocabulary(steps[index], steps[0])
            method.note(f"What this trainer simplifies: {TRAINERS[algorithm][1]}")
        with right:
            training.candidates(algorithm, steps, index)
            _corpus_length(algorithm, steps, index)


def _corpus_length(algorithm: Algorithm, steps: Sequence[TrainingStep], index: int) -> None:
    lengths, sizes = [step.length for step in steps], [len(step.vocabulary) for step in steps]
    figure = go.Figure(
        [
            go.Scatter(y=lengths, name="Tokens in the corpus", mode="lines", line_color=charts.PALETTE[0]),
            go.Scatter(
                y=sizes, name="Vocabulary", mode="lines", line={"color": charts.PALETTE[1], "dash": "dash"}
            ),
        ],
        {"height": 190, "xaxis_title": "Step", "yaxis_rangemode": "tozero", "hovermode": "x unified"},
    )
    figure.add_vline(index, line={"color": charts.NEUTRAL, "dash": "dot"})
    title = (
        f"In {counted(len(steps) - 1, 'step')}, {algorithm} takes the corpus from {lengths[0]:,} "
        f"to {counted(lengths[-1], 'token')}."
    )
    charts.show(
        figure,
        key="training-steps",
        title=title,
        source=f"{algorithm}, step by step",
        rows=[
            {"step": number, "tokens": length, "vocabulary": size}
            for number, (length, size) in enumerate(zip(lengths, sizes, strict=True))
        ],
    )
