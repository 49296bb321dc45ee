"""What Train shares with other pages: a small trainer's steps, the UDHR's languages, the way to Extend."""

from typing import NoReturn

import streamlit as st

from tokviz.engines import Algorithm
from tokviz.languages.corpus import Corpus, declaration
from tokviz.text import counted
from tokviz.training.steps import TrainingStep, just_changed, recut
from tokviz.training.trainers import TRAINERS
from tokviz.ui.common import page, settings, widgets
from tokviz.ui.common.chips import chip_html
from tokviz.ui.common.session import remembered
from tokviz.ui.common.settings import Setting
from tokviz.ui.common.token_view import live_token_view
from tokviz.view.panes import Pane

SOURCES = {"languages": "Languages", "paste": "Paste", "upload": "Upload"}
GOALS = {"new": "Train a new tokenizer", "extend": "Extend a real one"}

TAB = settings.choice("train_tab", ("steps", "real"))
GOAL = settings.choice("train_goal", GOALS)
SOURCE = settings.choice("train_on", SOURCES)
EXTEND_BASE = settings.text("extend", "llama3", settings.Scope.ADDRESS)
EXTEND_LANGUAGES = settings.names("extend_lang", ("am",))


def open_extend(name: str, tag: str) -> NoReturn:
    """Go to the Train page, with a tokenizer being extended for one of the UDHR's languages."""
    for setting, value in ((TAB, "real"), (GOAL, "extend"), (SOURCE, "languages"), (EXTEND_BASE, name)):
        setting.set(value)
    EXTEND_LANGUAGES.set((tag,))
    page.go("train")


def trained(algorithm: Algorithm, text: str) -> list[TrainingStep]:
    """The steps are kept, so that moving the slider trains nothing again."""
    return remembered("train-steps", (algorithm, text), lambda: TRAINERS[algorithm][0](text))


def choose_step(setting: Setting[int], last: int, labels: tuple[str, str] = ("Back", "Next")) -> int:
    """Two buttons and a slider. The setting is not lowered to fit, since the corpus may grow again."""
    index = min(setting.get(), last)
    if last:
        st.button(labels[0], disabled=not index, on_click=setting.set, args=(index - 1,))
        st.button(labels[1], disabled=index == last, on_click=setting.set, args=(index + 1,))
        widgets.slider("Step", setting, 0, last, index)
    return index


def corpus(algorithm: Algorithm, text: str, steps: list[TrainingStep], index: int, height: int = 150) -> None:
    pane = Pane(
        algorithm.value,
        recut(algorithm.value, text, steps[index]),
        title="The corpus",
        marked=just_changed(text, steps, index),
        marked_label="just split anew" if algorithm is Algorithm.UNIGRAM else "just merged",
    )
    live_token_view([pane], key="train-steps", height=height, compare=False)


def vocabulary(step: TrainingStep, start: TrainingStep) -> None:
    chosen = step.candidates[0].piece if step.candidates else None
    learnt = set(step.vocabulary) - set(start.vocabulary)
    items = [
        f'<li class="{"tv-chosen" if piece == chosen else "tv-learnt" if piece in learnt else ""}">'
        f"{chip_html(piece)}</li>"
        for piece in step.vocabulary
    ]
    if chosen and chosen not in step.vocabulary:
        items.append(f'<li class="tv-chosen"><del>{chip_html(chosen)}</del></li>')
    st.html(
        f'<p class="tv-caption">Vocabulary: {counted(len(step.vocabulary), "piece")}</p>'
        f'<ul class="tv-pieces" tabindex="0" aria-label="Vocabulary">{"".join(items)}</ul>'
    )


def candidates(algorithm: Algorithm, steps: list[TrainingStep], index: int) -> None:
    """The moves that this step chose among; at the start, those that the first will."""
    page.style("train.css")
    if len(steps) == 1:
        page.notice("There is nothing to learn: every word is a single character.")
        return
    first, score, spelling = {
        Algorithm.BPE: ("Pair", "", ""),
        Algorithm.WORDPIECE: ("Pair", "Seen ÷ (left × right)", ".3f"),
        Algorithm.UNIGRAM: ("Piece", "Loss in bits, if pruned", ".1f"),
    }[algorithm]
    rows = []
    for rank, candidate in enumerate(steps[max(index, 1)].candidates):
        made = bool(index and not rank)
        verb = "pruned" if algorithm is Algorithm.UNIGRAM else "merged"
        name = " + ".join(map(chip_html, candidate.parts)) + (f" ← {verb}" if made else "")
        figure = f"<td>{candidate.score:{spelling}}</td>" if score else ""
        cells = f"<td>{name}</td><td>{candidate.seen:,}</td>{figure}"
        rows.append(f'<tr class="{"tv-chosen" if made else ""}">{cells}</tr>')
    heads = "".join(f"<th>{head}</th>" for head in (first, "Seen", score) if head)
    st.html(f'<table class="tv-candidates"><tr>{heads}</tr>{"".join(rows)}</table>')


def language_names(corpus: Corpus | None = None) -> dict[str, str]:
    """The usable languages of a corpus, by default the UDHR, by tag and in the order of their names."""
    usable = (language for language in (corpus or declaration()).languages.values() if not language.fault)
    return {language.tag: language.name for language in sorted(usable, key=lambda one: one.name)}


def choose_languages(
    label: str, setting: Setting[tuple[str, ...]], most: int | None = None
) -> dict[str, str]:
    """Some of the UDHR's translations: their names, by tag."""
    source, names = declaration(), language_names()
    matches = filter(None, map(source.match, setting.get()))  # a link may spell them otherwise
    tags = list(dict.fromkeys(language.tag for language in matches if language.tag in names))[:most]
    hint = "Choose translations of the Universal Declaration of Human Rights"
    widgets.picker(label, setting, names, tags, placeholder=hint, max_selections=most)
    return {tag: names[tag] for tag in tags}
