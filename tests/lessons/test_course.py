import re
from dataclasses import replace

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.support import MARKUP, texts
from tokviz.catalog import catalog
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.languages.corpus import declaration
from tokviz.lessons import agendas, views
from tokviz.lessons.course_file import bundled
from tokviz.lessons.predictions import is_shown, options, right_answer
from tokviz.lessons.stand_ins import SMALL, STAND_INS, LessonTokenizer, small
from tokviz.paths import app_root

LESSONS = bundled().lessons


@pytest.fixture
def llama(load):
    return LessonTokenizer(load("llama3"), "Llama 3")


def shown(actor, lesson, name, text=None):
    scene = LESSONS[lesson].scenes[name]
    return views.WITH_ONE[scene.view](scene.opening_text if text is None else text, actor, scene)


def test_the_lessons_each_predict_reveal_try_and_remember():
    assert len(LESSONS) == 11
    for lesson in LESSONS.values():
        stages = list(lesson.stages)
        assert (stages[0], *stages[-2:]) == ("predict", "try", "remember")
        assert len(stages) > 3
        assert len(set(options(lesson.prediction))) == 4
        assert (app_root() / "pages" / f"{lesson.page}.py").is_file()


def test_the_answer_is_revealed_on_the_very_text_that_was_asked_about():
    for lesson in LESSONS.values():
        assert is_shown(lesson)
        assert not is_shown(
            replace(lesson, prediction=replace(lesson.prediction, text="Another", passage=None))
        )


def test_whatever_needs_a_download_is_fetched_for_a_workshop_and_has_a_stand_in():
    def downloaded(names):
        entries = [catalog().tokenizers[name] for name in names if name not in SMALL]
        return {entry.name for entry in entries if entry.url or entry.repo}

    used = downloaded(name for one in LESSONS.values() for s in one.scenes.values() for name in s.tokenizers)
    assert used == STAND_INS.keys() <= set(catalog().workshop)
    assert not downloaded(STAND_INS.values())
    assert not downloaded(name for one in LESSONS.values() for name in one.prediction.tokenizers)


@pytest.mark.parametrize("name", ["bert", "t5", "gpt2"])
def test_a_small_stand_in_has_the_same_algorithm_and_spells_ascii(name, load):
    stand_in = small(STAND_INS[name])
    assert stand_in.algorithm is load(name).algorithm
    assert not stand_in.encode(f"{MARKUP} Quiz 1234567890 {{}}").lost


def test_the_answers_are_those_of_the_publishers_code():
    from llama_models.llama3.tokenizer import Tokenizer as Llama3
    from llama_models.llama4.tokenizer import Tokenizer as Llama4

    meta = Llama3.get_instance().model
    asked = {name: lesson.prediction for name, lesson in LESSONS.items()}
    answers = {name: right_answer(prediction) for name, prediction in asked.items()}
    for name in ("units", "spaces", "code", "bytes", "oddities"):
        assert answers[name] == str(len(meta.encode(asked[name].text)))
    assert answers["beyond"] == str(len(["I", "ca", "n't", "pay", "$", "3.50", "."]))
    assert answers["learning"] == "s + t"  # slowest, fast, faster and twice in fastest
    assert answers["ids"] == Llama4.get_instance().decode(meta.encode(asked["ids"].text))
    assert answers["numbers"] == " | ".join(meta.decode([token]) for token in meta.encode("1234567"))
    hindi, english = (
        sum(len(meta.encode(article)) for article in declaration().segments(code)) for code in ("hin", "eng")
    )
    assert answers["premium"] == f"{hindi / english:.1f}×"
    first, other = asked["limits"].translations
    kept = meta.decode(meta.encode(other)[: len(meta.encode(first))], errors="ignore")
    whole = max(match.end() for match in regex.finditer(r"\X", other) if match.end() <= len(kept))
    assert answers["limits"] == f"{whole / len(other):.0%}"


def test_the_agendas_have_their_lengths_and_name_real_steps():
    assert list(agendas.labels(bundled()).values())[1:] == [
        *(f"{n} minutes" for n in (30, 60, 90)),
        "Non-programmers, 45 minutes",
    ]
    everything = set(map(str, agendas.route(bundled(), "all")))
    for name, agenda in bundled().agendas.items():
        steps = agendas.route(bundled(), name)
        assert list(dict.fromkeys(step.part for step in steps)) == list(agenda.minutes)
        assert set(agenda.skip) <= everything - set(map(str, steps))


@pytest.mark.parametrize("agenda", agendas.labels(bundled()))
@pytest.mark.parametrize("term", ["BPE", "BERT", "Vocabulary", "Byte", "Script", "JSON", "ID"])
def test_on_any_agenda_a_term_is_explained_once_and_no_later_than_its_first_use(agenda, term):
    steps = agendas.route(bundled(), agenda)
    explained = [at for at, terms in enumerate(agendas.new_terms(bundled(), steps).values()) if term in terms]
    for at, step in enumerate(steps):
        lesson, scene = LESSONS.get(step.part), bundled().scene(step)
        words = scene.note if scene else f"{lesson.title} {lesson.prediction.question}" if lesson else ""
        if re.search(rf"\b{term}s?\b", words, re.IGNORECASE):
            assert len(explained) == 1 and explained[0] <= at


def test_wrong_answers_are_made_up_where_a_course_has_none():
    for lesson in LESSONS.values():
        asked = replace(lesson.prediction, wrong=())
        choices = options(asked)
        assert right_answer(asked) in choices and len(set(choices)) == len(choices) == 4
        assert choices == options(replace(asked, wrong=[right_answer(asked)]))


def test_a_line_is_named_by_its_language_only_while_it_is_that_translation(llama):
    text = LESSONS["premium"].scenes["sentence"].opening_text
    panes = shown(llama, "premium", "sentence", f"Oh! {text}\r\n\n").panes
    assert [(pane.title, pane.lang) for pane in panes] == [("Line 1", ""), ("Spanish", "es"), ("Hindi", "hi")]


def test_what_the_views_say(llama, load):
    words = shown(llama, "limits", "cut", "one two\none two three four")
    assert (
        views.limited(words, 2).sentence
        == "Counted in characters, a limit of 2 tokens holds all of Line 1 and 39% of Line 2."
    )
    forms = shown(llama, "bytes", "forms", "ﬁé").panes
    assert [pane.result.text for pane in forms] == ["ﬁ\xe9", "ﬁe\u0301", "fi\xe9", "fie\u0301"]
    layouts = shown(llama, "code", "json", '{"é" : [1]}').panes
    assert [pane.result.text for pane in layouts] == ['{\n  "é": [\n    1\n  ]\n}', '{"é":[1]}']
    assert shown(llama, "oddities", "special", "a<|eot_id|>").sentence.endswith("2, with 1 special token.")
    assert ["ID 30212" in pane.note for pane in shown(llama, "oddities", "glitch").panes] == [
        True,
        False,
        False,
    ]
    assert "Cyrillic" in shown(llama, "oddities", "lookalikes").panes[1].note
    both = shown(llama, "oddities", "try", "fr\u200bee m\u043eney").panes[0].note
    assert "ZERO WIDTH SPACE" in both
    assert "Cyrillic" in both
    other = views.readings("Hi noon", [llama, LessonTokenizer(load("mistral-7b"), "")]).panes[1]
    assert "has no ID 38245" in other.note


def test_limits_are_named(llama):
    with pytest.raises(LimitError, match="the limit is 2,000"):
        views.check("a" * 2_001)
    with pytest.raises(InputError, match="empty"):
        views.check("\n")
    with pytest.raises(LimitError, match="the limit is 8"):
        shown(llama, "numbers", "commas", "1\n" * 9)
    for text in ("{'a': 1}", "[" * 1_999, "[" * 400 + "]" * 400):
        with pytest.raises(InputError, match="JSON"):
            shown(llama, "code", "json", text)


@given(texts | st.sampled_from([MARKUP, " ", '"\\ud800"']))
def test_any_text_gives_panes_or_a_message(load, text):
    actors = [LessonTokenizer(tokenizer, "") for tokenizer in (load("llama3"), small("small-wordpiece"))]
    drawers = [lambda view=view: view(text, actors) for view in views.WITH_ALL.values()]
    drawers += [
        lambda view=view, actor=actor: views.limited(view(text, actor, bundled().opening), 3)
        for view in views.WITH_ONE.values()
        for actor in actors
    ]
    for draw in drawers:
        try:
            views.check(text)
            assert draw().panes
        except TokvizError as error:
            assert re.search("JSON|empty|lines", str(error))
