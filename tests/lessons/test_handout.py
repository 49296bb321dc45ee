import lxml.html
import pytest
from hypothesis import given

from tests.support import MARKUP, texts
from tokviz.errors import UnavailableError
from tokviz.lessons import editing
from tokviz.lessons.course import Place
from tokviz.lessons.course_file import bundled, write_course
from tokviz.lessons.handout import handout, picture
from tokviz.lessons.stand_ins import on_disk


def test_the_command_writes_the_pictures_of_the_publishers_tokens_and_the_answers_last(run, tmp_path):
    from llama_models.llama3.tokenizer import Tokenizer

    meta, text = Tokenizer.get_instance().model, "Handschuhfach <b>"
    course = editing.with_prediction(bundled(), "units", text=text, question=MARKUP)
    (tmp_path / "mine.toml").write_text(write_course(course), encoding="utf-8")
    run(
        "handout",
        "--course",
        str(tmp_path / "mine.toml"),
        "--agenda",
        "30",
        "--out",
        str(tmp_path / "a.html"),
    )
    page = lxml.html.fromstring((tmp_path / "a.html").read_bytes())
    assert not page.xpath("//script | //img | //link | //*[@src or @href]")
    (key,) = page.find_class("key")
    assert [one.text_content() for one in page.find_class("answer")] == [
        str(len(meta.encode(text))),
        "1",
        "2.9×",
        "33%",
    ]
    boxes = [span.text for span in key.find_class("tokens")[1]]
    assert boxes == [meta.decode([token]).replace(" ", "·") for token in meta.encode(text)]
    key.drop_tree()
    assert MARKUP in page.text_content() and not page.find_class("answer")
    pictured = {one.text_content() for one in page.find_class("tokens")}
    assert "·strawbery" in pictured and not pictured & {"·strawberry", text.replace(" ", "·")}


@given(texts.filter(str.strip))
def test_a_pictures_boxes_add_up_to_its_count(load, text):
    scene = editing.with_scene(
        bundled(), Place("start"), text=text, tokenizers=["llama3", "mistral-7b"]
    ).opening
    drawn = lxml.html.fromstring(picture(scene, on_disk))
    for name, tokens in zip(scene.tokenizers, drawn.find_class("tokens"), strict=True):
        boxes = [span for span in tokens.iter("span") if "dropped" not in span.get("class")]
        assert sum(int(span.findtext("sup") or 1) for span in boxes) == len(load(name).ids(text))


def test_an_inserted_space_has_a_box_of_its_own():
    drawn = lxml.html.fromstring(picture(bundled().lessons["numbers"].answer_scene, on_disk))
    assert [box.text_content() for box in drawn.find_class("tokens")[-1]] == list("▁1234567")


def test_a_model_that_is_not_on_disk_is_named_and_never_downloaded():
    with pytest.raises(UnavailableError, match="tokviz fetch team/absent"):
        handout(editing.with_prediction(bundled(), "units", tokenizers=["team/absent"]))
