from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import answer, box
from tests.support import MARKUP
from tokviz.lessons.course import course


def test_each_lesson_and_kind_of_scene_on_a_projector_offline_with_an_empty_cache(visit, first_start):
    """`tests/ui/test_lessons_page.py` reads every step. Here the keys pass those that draw nothing new."""
    page = visit("/lessons", on=first_start, size=(1280, 720), projector=1)
    main = page.get_by_test_id("stMain")
    result = main.locator("[data-count], .js-plotly-plot .bars")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    expect(result).to_be_visible()
    seen = set()
    for lesson in course().lessons.values():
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
                main.get_by_role("radio", name="mistral-7b").click()
                expect(answer(page)).to_contain_text("mistral-7b")
    page.keyboard.press("PageDown")
    expect(page.get_by_role("heading", name="Guess the cuts")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(main).to_contain_text(lesson.remember)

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
    expect(answer(page)).to_have_text("33%: you found 1 of llama3’s 2 cuts, with 1 wrong mark.")
    expect(page.get_by_role("button", name="between 6 and 7: missed")).to_be_visible()
    expect(page.locator("[data-tokenizer=llama3]")).to_have_attribute("data-count", "3")
    page.get_by_role("button", name="Try again").tap()
    expect(answer(page)).to_contain_text("Where does llama3 cut this?")
    for name in ("between 3 and 4", "between 6 and 7", "Check"):
        page.get_by_role("button", name=name).tap()
    expect(answer(page)).to_contain_text("100%")
    page.get_by_role("textbox", name="Phrase").fill(MARKUP)
    expect(page.locator(".phrase")).to_have_text(MARKUP.replace(" ", "·"))
    page.get_by_role("textbox", name="Phrase").fill("عام 1.5")
    one, five = (page.locator(".phrase span", has_text=digit) for digit in "15")
    expect(five).to_be_visible()
    assert one.bounding_box()["x"] < five.bounding_box()["x"]
