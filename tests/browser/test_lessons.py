import re

from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import answer, box, choose, downloaded, press, upload
from tests.support import MARKUP
from tokviz.lessons.course_file import bundled


def test_each_lesson_and_kind_of_scene_on_a_projector_offline_with_an_empty_cache(visit, first_start):
    """`tests/ui/test_lessons_page.py` reads every step. Here the keys pass those that draw nothing new."""
    page = visit("/lessons", on=first_start, size=(1280, 720), projector=1)
    main = page.get_by_test_id("stMain")
    result = main.locator("[data-count], .tv-bars, [data-trace], .patch")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(result).to_be_visible()
    seen = set()
    for lesson in bundled().lessons.values():
        for stage in lesson.stages:
            page.keyboard.press("ArrowRight")
            scene = lesson.scenes.get(stage)
            if not scene or ({lesson.name, scene.view} <= seen and stage != "commas"):
                continue
            seen |= {lesson.name, scene.view}
            page.wait_for_url(f"**/*stage={stage}*")
            expect(main).to_contain_text(scene.note)
            expect(result.first).to_be_visible()
            expect(answer(page)).to_be_visible()
            assert page.locator(".st-key-lesson-bar").bounding_box()["height"] < 80  # one row
            if stage == "commas":  # the arrow after a click must still move on
                main.get_by_role("radio", name="Mistral 7B").click()
                expect(answer(page)).to_contain_text("Mistral 7B")
    page.keyboard.press("PageDown")
    expect(page.get_by_role("heading", name="Guess the cuts")).to_be_visible()
    harness.settle(page)
    page.keyboard.press("ArrowLeft")
    expect(main).to_contain_text(lesson.remember)

    for stage in ("digits", "commas"):  # the second time, the lesson is already the chosen one
        page.get_by_role("button", name="Menu").click()
        choose(page, "Lesson", "5. Numbers")
        page.wait_for_url("**lesson=numbers*")
        page.keyboard.press("ArrowRight")
        page.wait_for_url(f"**stage={stage}*")
        expect(page.get_by_role("combobox", name="Lesson")).to_be_hidden()
    page.go_back()
    expect(page.locator(".tv-remark")).to_contain_text("The answer: 123 | 456 | 7")
    page.go_back()
    expect(main).to_contain_text("Where does Llama 3 split this number?")
    page.go_forward()
    page.go_forward()
    expect(main).to_contain_text("Commas cost tokens")

    page.goto(f"{first_start.url}/pipeline")
    expect(page.locator(".figure .token .piece")).to_have_text(["·unbel", "iev", "ably"])


def test_a_lesson_keeps_its_own_text_until_reset(visit, first_start):
    page = visit("/lessons", on=first_start, lesson="spaces", text="my own text")
    page.get_by_role("button", name="3", exact=True).click()
    expect(page.locator(".tv-remark")).to_contain_text("The answer: 1 (you said 3)")
    box(page).fill("")
    expect(page.get_by_role("alert")).to_contain_text("The box is empty")
    box(page).fill(MARKUP)
    expect(page.locator("[data-count]").first).to_have_attribute("data-count", "30")
    expect(page.locator(".tv-remark")).to_have_text(re.compile("^Your own example"))
    page.get_by_role("link", name="Compare").click()
    expect(box(page)).to_have_value("my own text")

    page.goto(f"{first_start.url}/lessons?lesson=spaces&stage=variants")
    expect(box(page)).to_have_value(MARKUP)
    page.get_by_role("radio", name="Remember").click()
    expect(page.locator(".tv-remember")).to_be_visible()
    page.get_by_role("button", name="Reset").click()
    harness.settle(page)
    page.goto(f"{first_start.url}/lessons?lesson=spaces&stage=variants")
    expect(page.locator("[data-count]")).to_have_count(3)
    expect(box(page)).to_have_value(" strawberry\nstrawberry\nSTRAWBERRY")


def test_guessing_by_click_keyboard_and_touch(visit, first_start):
    page = visit("/lessons", on=first_start, size=(390, 800), phrase="1234567")
    page.get_by_role("button", name="between 1 and 2").click()
    for key in ("ArrowRight", "ArrowRight", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(answer(page)).to_have_text("33%: you found 1 of Llama 3’s 2 cuts, with 1 wrong mark.")
    expect(page.get_by_role("button", name="between 6 and 7: missed")).to_be_visible()
    expect(page.locator("[data-tokenizer=llama3]")).to_have_attribute("data-count", "3")
    page.get_by_role("button", name="Try again").tap()
    expect(answer(page)).to_contain_text("Where does Llama 3 cut this?")
    for name in ("between 3 and 4", "between 6 and 7", "Check"):
        page.get_by_role("button", name=name).tap()
    spot = page.get_by_role("button", name="Check").bounding_box()
    expect(answer(page)).to_contain_text("100%")
    page.touchscreen.tap(spot["x"] + 20, spot["y"] + 20)
    page.get_by_role("button", name="Check").tap()
    harness.settle(page)
    expect(answer(page)).to_contain_text("100%")
    page.get_by_role("textbox", name="Phrase").fill(MARKUP)
    expect(page.locator(".phrase")).to_have_text(MARKUP.replace(" ", "·"))
    page.get_by_role("textbox", name="Phrase").fill("عام 1.5")
    one, five = (page.locator(".phrase span", has_text=digit) for digit in "15")
    expect(five).to_be_visible()
    assert one.bounding_box()["x"] < five.bounding_box()["x"]


def test_eight_languages_have_labels_that_do_not_overlap_on_a_phone(visit, first_start):
    tags = ["de", "sw", "ko", "my", "ta", "am", "pt-BR", "zh"]
    page = visit(
        "/lessons",
        on=first_start,
        size=(360, 800),
        lesson="premium",
        stage="try",
        lesson_premium_try_lang=tags,
    )
    expect(page.locator(".tv-bars th[scope=row]")).to_have_count(9)
    cells = page.locator(".tv-bars :is(th, td)")
    assert (
        cells.evaluate_all("cells => cells.filter((one) => one.scrollWidth > one.clientWidth + 1).length")
        == 0
    )
    assert page.locator(".tv-bars").bounding_box()["width"] < 360


def test_every_option_is_whole_on_a_phone(visit, first_start):
    page = visit("/lessons", on=first_start, size=(390, 844), lesson="numbers")
    expect(page.locator(".st-key-lesson-options button")).to_have_count(4)
    parts = page.locator(".st-key-lesson-options button *")
    assert not parts.evaluate_all("parts => parts.some((one) => one.scrollWidth > one.clientWidth + 1)")


def test_a_teacher_edits_a_course_that_outlasts_the_tab_and_a_broken_file(visit, first_start):
    page = visit("/lessons", on=first_start, agenda="30")
    page.get_by_role("button", name="Course").click()
    page.get_by_role("button", name="Edit the course").click()
    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_role("combobox", name="Agenda")).to_have_value("Agenda: 24 minutes")
    press(page, "Next")
    page.get_by_label("The lesson's title").fill(MARKUP)
    page.get_by_label("Example").fill("1234567")
    page.keyboard.press("Tab")
    expect(answer(page)).to_have_text("The right answer, as computed: 3")
    saved = downloaded(page, "Save the course")
    press(page, "Done")

    page.get_by_role("button", name="Course").click()
    upload(page, "mine.toml", saved.replace(b'view = "json"', b'view = "jason"'))
    line = saved.split(b'view = "json"')[0].count(b"\n") + 1
    expect(page.get_by_role("alert")).to_contain_text(f"mine.toml, line {line}: There is no view “jason”")
    assert b"1234567" in downloaded(page, "Handout")

    other = visit("/lessons", on=first_start, lesson="spaces", stage="variants", projector=1)
    expect(other.get_by_role("heading", level=1)).to_have_text(f"3. {MARKUP}")
    expect(other.locator(".tv-remark")).to_contain_text("The answer: 3")
