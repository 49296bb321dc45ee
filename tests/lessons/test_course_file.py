"""Courses as files, and a teacher's changes to them. `released/` has the files of format 1 as shipped."""

import re
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import ROOT
from tests.support import texts
from tokviz.errors import InputError, LimitError, TokvizError
from tokviz.files import Upload
from tokviz.lessons import editing
from tokviz.lessons.course import Place
from tokviz.lessons.course_file import bundled, read_course, read_path, read_text, write_course
from tokviz.lessons.handout import handout
from tokviz.lessons.predictions import choices, is_shown, options, right_answer
from tokviz.text import well_formed

RELEASED = Path(__file__).parent / "released"
SAVED = write_course(bundled())
(EXAMPLE,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "files.md").read_text("utf-8"), re.DOTALL)


def test_the_released_files_open_whole_by_path_folder_or_upload():
    uploads = [Upload(file.name, file.read_bytes()) for file in RELEASED.iterdir()]
    course = read_path(RELEASED / "course.toml")
    assert course == read_path(RELEASED) == read_course(uploads) == read_text("a", write_course(course))
    index = tomllib.loads((RELEASED / "course.toml").read_text("utf-8"))
    assert (list(course.lessons), course.phrases) == (index["lessons"], index["phrases"])
    for name, lesson in course.lessons.items():
        stored = tomllib.loads((RELEASED / f"{name}.toml").read_text("utf-8"))
        for table, read in zip(
            [stored.pop("prediction"), *stored.pop("scenes"), stored],
            [lesson.prediction, *lesson.scenes.values(), lesson],
            strict=True,
        ):
            assert table.items() <= asdict(read).items()


def test_a_mistake_in_a_lessons_own_file_names_that_file(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "code.toml"
    file.write_text(file.read_text().replace('"json"\ntok', '"yaml"\ntok'))
    with pytest.raises(InputError, match=r"code\.toml, line 23: There is no view “yaml”"):
        read_path(tmp_path)
    with pytest.raises(InputError, match=r"line 2: The lesson “mine” is in mine\.toml"):
        read_text("course.toml", 'format = 1\nlessons = ["mine"]')


@given(texts.map(lambda text: well_formed(text)[0]))
def test_any_wording_and_example_come_back_exactly(text):
    course = editing.with_scene(bundled(), Place("code", "json"), note=text, text=f"a{text[:500]}")
    assert read_text("a", write_course(course)) == course


@pytest.mark.parametrize("saved", [f"\ufeff{EXAMPLE}", EXAMPLE.replace("\n", "\r\n"), EXAMPLE.rstrip()])
def test_the_manuals_example_as_editors_save_it(saved):
    course = read_text("mine.toml", saved)
    assert course == read_text("mine.toml", EXAMPLE)
    assert course.parts["compounds"] == "1. Compounds" and course.phrases == bundled().phrases


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "reads formats 1 and 2, not 3"),
        ("format = 2", 'format = "2"', "without quotes"),
        ('title = "Compounds"', 'title = "Compounds', "not valid TOML"),
        ('title = "Compounds"', 'title = "Long "words""', "newline or end of document after a statement"),
        ('title = "Compounds"', "title = “Compounds”", "not valid TOML"),
        ('title = "Compounds"', 'titel = "Compounds"', "“titel” is not a key here"),
        ('title = "The word"', "title = 5", "“title” has the wrong kind of value"),
        ('name = "compounds"', 'name = "guess"', "tokviz's own"),
        ('measure = "count"', 'measure = "size"', "There is no measure “size”"),
        ('["llama3"]', '"llama3"', "“tokenizers” has the wrong kind"),
        ('["llama3"]', '["lama3"]', "Did you mean llama3"),
        ('["llama3"]', '["/etc/tokenizer.json"]', "There is no tokenizer"),
        ('["llama3", "mistral-7b"]', "[\n]", "needs from 1 to 8 models"),
        ("start = 3", "start = -3", "from 0 to 600 minutes"),
        ('[[lessons.scenes]]\nname = "word"', "[[lessons.scenes]]", "“name” is missing"),
    ],
)
def test_a_broken_file_names_its_line(old, new, message):
    line = EXAMPLE[: EXAMPLE.index(old)].count("\n") + 1
    with pytest.raises(InputError, match=rf"^mine\.toml.*line {line}\b") as refusal:
        read_text("mine.toml", EXAMPLE.replace(old, new))
    assert message in str(refusal.value)


@given(
    st.integers(0, SAVED.count(" = ") - 1),
    st.sampled_from(["0", '""', "[]", "{}", '["x"]', "true", '" "', "[[1]]"]),
)
def test_any_wrong_value_gives_a_message_or_a_course_that_works(at, value):
    found = list(re.finditer(r" = (\[\n[^=]*?^\]|.*)", SAVED, re.MULTILINE))
    span = found[at % len(found)]
    try:
        course = read_text("a.toml", f"{SAVED[: span.start()]} = {value}{SAVED[span.end() :]}")
    except TokvizError as error:
        assert re.match(r"a\.toml, line \d+: ", str(error))
    else:
        assert "Answer key" in handout(course)


def test_what_is_no_course_is_refused():
    with pytest.raises(LimitError, match="1 MB"):
        read_text("a", "#" * 1_000_001)
    with pytest.raises(InputError, match="line 1: It lists no lessons"):
        read_text("a", "")
    with pytest.raises(InputError, match="line 2: This is not UTF-8"):
        read_course([Upload("a", 'format = 2\ntitle = "Größe"'.encode("cp1252"))])
    with pytest.raises(InputError, match="both courses"):
        read_course([Upload(name, SAVED.encode()) for name in "ab"])


def test_a_new_example_model_or_language_reaches_the_question_the_answer_and_its_scene():
    from llama_models.llama4.tokenizer import Tokenizer

    word = " Kühlschranktür"
    lesson = editing.with_prediction(bundled(), "spaces", text=word, tokenizers=["llama4"]).lessons["spaces"]
    assert right_answer(lesson.prediction) == str(len(Tokenizer.get_instance().model.encode(word)))
    assert "Llama 4" in lesson.prediction.question and len(options(lesson.prediction)) == 4
    assert is_shown(lesson) and lesson.answer_scene.to_check == ["note"]

    lesson = editing.with_prediction(bundled(), "premium", languages=["am"]).lessons["premium"]
    assert "Amharic" in lesson.prediction.question and "Hindi" not in lesson.prediction.question
    assert is_shown(lesson)


def test_the_teacher_is_told_of_outdated_words_and_of_models_to_fetch():
    assert editing.cautions(bundled()) == []
    words, model = editing.cautions(editing.with_prediction(bundled(), "numbers", tokenizers=["team/absent"]))
    assert "“5. Numbers: Digits”" in words and "tokviz fetch team/absent" in model


def test_made_up_cuts_are_those_that_a_person_might_expect():
    asked = editing.with_prediction(bundled(), "numbers", text="1.234,5 €").lessons["numbers"].prediction
    assert "1 | . | 234 | , | 5 | ·€" in choices(asked).options
    assert {option.replace(" | ", "") for option in choices(asked).options} == {"1.234,5·€"}
    assert right_answer(asked) == "1 | . | 234 | , | 5 |  €"  # for a program, as it is


def test_lessons_are_numbered_in_their_new_order_and_a_copy_is_on_one_agenda():
    course = editing.copied(editing.placed(bundled(), bundled().lessons["learning"], -1), "units", "30")
    assert [(one.name, one.number) for one in course.lessons.values()][:4] == [
        ("learning", 1),
        ("units", 2),
        ("units-2", 3),
        ("ids", 4),
    ]
    assert [agenda.minutes["units-2"] for agenda in course.agendas.values()] == [6, 0, 0, 0]
    assert course.lessons["units-2"].title == "Characters, words or subwords (2)"


def test_a_new_word_takes_every_form_of_the_old_or_leaves_the_scene_alone():
    course = bundled()
    for word, forms in (("Haus", "Haus\n Haus\nHAUS"), ("家", "家\n 家"), (" ev", " ev\nev\nEV")):
        course = editing.with_prediction(course, "spaces", text=word)
        assert course.lessons["spaces"].answer_scene.text == forms
    course = editing.with_prediction(course, "oddities", text="bank")
    assert course.lessons["oddities"].scenes == bundled().lessons["oddities"].scenes
