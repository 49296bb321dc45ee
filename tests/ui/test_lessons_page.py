"""The Lessons page, without a browser."""

import re
import tomllib

import pytest

from tests.conftest import ROOT
from tests.ui.visit import Visit
from tokviz.catalog import loading
from tokviz.lessons import editing
from tokviz.lessons.course_file import bundled, write_course
from tokviz.ui.common.room_server import ROOM


def test_every_step_shows_a_result_offline_with_an_empty_cache(monkeypatch):
    on_disk = loading.downloads.on_disk
    monkeypatch.setattr(loading.downloads, "on_disk", lambda entry: on_disk(entry) if entry.package else None)
    monkeypatch.setattr(
        loading, "_loaded", {entry: one for entry, one in loading._loaded.items() if entry.package}
    )
    visit, stood_in = Visit("lessons", projector=1), set()
    for lesson in bundled().lessons.values():
        notes = (scene.note for scene in lesson.scenes.values())
        for stage, words in zip(
            lesson.stages, [lesson.prediction.question, *notes, lesson.remember], strict=True
        ):
            visit.press("Next")
            assert words in (
                visit.data("lesson-remark")["original"] if stage in lesson.scenes else visit.said
            )
            assert f"stage={stage}" in visit.data("address-bar")["query"]
            views = [data for key, (data, _) in visit.mounted.items() if key.startswith("view-")]
            shown = "".join(one.proto.body for one in visit.app.get("html"))
            assert "tv-notice tv-" not in shown
            assert not any(view["problem"] or any(pane["error"] for pane in view["panes"]) for view in views)
            if stage in lesson.scenes:
                is_drawn = {"stepper-lesson", "entropy-lesson"} & visit.mounted.keys()
                assert "<table" in shown or is_drawn or views[0]["panes"][0]["count"]
                assert '"tv-answer"' in shown or "entropy-lesson" in is_drawn or views[0]["answer"]
            stood_in |= {
                name
                for name in ("BERT", "T5", "GPT-2", "GPT-5")
                if f"Stands in for {name}" in f"{shown}{views}"
            }
    assert stood_in == {"BERT", "T5", "GPT-2", "GPT-5"}


def step_of(visit):
    return visit.data("address-bar")["entry"]


def test_next_follows_the_agenda_and_rejoins_it_after_a_lesson_that_is_off_it():
    visit = Visit("lessons", agenda="30", lesson="spaces", stage="remember")
    assert [step_of(visit.press("Next")) for _ in range(2)] == ["guess/", "premium/predict"]
    visit.set("Lesson", "numbers")
    assert [step_of(visit.press("Next")) for _ in range(5)][-2:] == ["numbers/remember", "premium/predict"]


def test_an_answer_is_shown_only_beside_what_was_asked():
    visit = Visit("lessons", lesson="limits", stage="cut")
    assert visit.data("lesson-remark")["original"][0] == "The answer: 33%"
    assert (
        visit.data("view-lesson_limits_cut")["panes"][2]["note"]
        == "7 tokens of 16 fit: 10 of 30 characters, or 33%."
    )
    assert visit.set("Tokenizer", "llama4").data("lesson-remark")["original"][0] == ""
    visit = Visit("lessons", lesson="units", stage="cuts").type("Hi there", "lesson_units_cuts")
    assert visit.data("lesson-remark")["edited"]
    assert not visit.press("Reset").data("lesson-remark")["edited"]


def test_the_trainer_marks_the_pair_that_it_has_just_merged():
    visit = Visit("lessons", lesson="learning", stage="bpe")
    text = bundled().lessons["learning"].answer_scene.text
    pairs = [list(found.span()) for found in re.finditer("st", text)]
    assert visit.data("view-train-steps")["panes"][0]["marked"] == pairs
    assert visit.press("Step back").data("view-train-steps")["panes"][0]["marked"] == []


def test_a_chart_downloads_as_csv_and_as_a_slide():
    visit = Visit("lessons", lesson="units", stage="attention")
    assert [row["pairs"] for row in visit.rows("CSV")] == ["1225", "81", "36", "4"]
    assert visit.download("PowerPoint").startswith(b"PK")


def test_an_edit_that_cannot_be_shown_stays_in_its_field_and_changes_nothing():
    visit = Visit("lessons", lesson="numbers").open("course-menu").press("Edit the course")
    visit.set("Question", "Where, do you think?").set("Example", "7" * 2_001)
    assert "Not applied yet: The text has 2,001 characters" in visit.said
    assert visit.widget("Example").value == "7" * 2_001 and visit.widget("Done").disabled
    saved = tomllib.loads(visit.download("Save the course"))["lessons"][4]["prediction"]
    assert (saved["question"], saved["text"]) == ("Where, do you think?", "1234567")
    assert "computed: 777 | 7" in visit.set("Example", "7777").said


def test_released_lesson_files_open_by_upload_and_the_course_before_comes_back():
    files = [(file.name, file.read_bytes()) for file in (ROOT / "tests/lessons/released").glob("n*.toml")]
    visit = Visit("lessons").open("course-menu").upload("Open a course", *files)
    assert visit.widget("Lesson").options == ["Start", "1. Numbers", "Guess the cuts"]
    assert len(visit.open("course-menu").press("Go back").widget("Lesson").options) == 13
    assert len(visit.open("course-menu").press("Undo").widget("Lesson").options) == 3


@pytest.mark.parametrize("stage", ["predict", "variants", "remember"])
def test_notes_have_the_answer_and_the_lessons_place_on_the_agenda(monkeypatch, stage):
    monkeypatch.setattr(ROOM, "plan", None)
    monkeypatch.setattr("tokviz.ui.common.components.host", lambda: "127.0.0.1")
    Visit("lessons", agenda="30", lesson="spaces", stage=stage)
    notes = Visit("lessons", notes=1)
    assert step_of(notes) == f"spaces/{stage}"
    assert ("The answer: 1" in notes.said) == (stage != "remember")
    assert bundled().lessons["spaces"].notes in notes.said
    assert notes.data("clock")["planned"] == {"from": 8, "to": 13, "total": 30}


def test_a_teachers_own_pair_of_sentences_replaces_the_bundled_one():
    visit = Visit("lessons", lesson="limits").open("course-menu").press("Edit the course")
    visit.set("Sentence", 0).set("Example", "one two\none two three four")
    assert f"computed: {len('one two') / len('one two three four'):.0%}" in visit.said
    assert "Check the words at “9. One limit, different amounts of text: Predict”" in visit.said
    assert "computed: 33%" in visit.set("Sentence", 4).said
    assert visit.set("Sentence", 0).widget("Example").value == "one two\none two three four"


def test_share_says_that_a_link_cannot_hold_an_edited_course():
    visit = Visit("lessons", lesson="numbers").open("course-menu").press("Edit the course")
    assert "left_out" not in visit.link()
    visit.set("Question", "Where?").press("Done")
    assert "left_out" in visit.link() and "The link cannot hold your own course" in visit.said
    assert "left_out" not in visit.go("compare").link()


def test_an_empty_field_leaves_the_minutes_as_they_were():
    visit = Visit("lessons", agenda="30").open("course-menu").press("Edit the course")
    assert visit.set("Minutes for Start", None).widget("Minutes for Start").value == 2


def test_typed_wrong_answers_outlast_a_new_example_and_are_flagged_until_edited_or_accepted():
    visit = Visit("lessons", lesson="numbers").open("course-menu").press("Edit the course")
    box = visit.widget("Wrong answers").key
    assert visit.set("Example", "12500").widget("Wrong answers").key == box  # typing there goes on
    visit.set("Wrong answers", "12 | 500").set("Example", "12500 mg").set("Question", "Where?")
    assert visit.widget("Wrong answers").value == "12 | 500" and visit.said.count("These words were") == 1
    assert "“5. Numbers: Predict” and “5. Numbers: Digits”" in visit.said
    assert "another example" not in visit.press("They are fine").set("The lesson's title", "Doses").said
    assert "to_check" not in visit.download("Save the course")
    assert "Check the words" in visit.set("Example", "7").press("Done").set("Lesson", "start").said
    assert "Check the words" not in visit.press("They are fine").said


def test_a_missing_model_is_named_once_and_the_others_are_drawn():
    course = editing.with_prediction(bundled(), "numbers", tokenizers=["team/absent"])
    visit = (
        Visit("lessons")
        .open("course-menu")
        .upload("Open a course", ("a.toml", write_course(course).encode()))
    )
    visit.open("course-menu").press("Edit the course")
    assert visit.said.count("not on this computer") == 1
    assert visit.set("Lesson", "numbers").said.count("not on this computer") == 1
    assert visit.press("Next").said.count("not on this computer") == 1
    assert visit.panes("lesson_numbers_digits")["mistral-7b"] == 8
