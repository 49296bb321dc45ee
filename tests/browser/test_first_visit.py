"""Finding one's way as a newcomer, on a laptop and on a phone."""

from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.actions import answer, box, pane, paste

PHONE = (390, 800)
MEANING = "term => getComputedStyle(term, '::after').content"


def test_a_next_question_takes_the_text_as_last_typed(visit):
    page = visit(t="byt5")
    paste(page, "naïve")
    page.get_by_role("button", name="Why so many tokens?").click()
    expect(page.get_by_text("needs 6 tokens")).to_be_visible()
    expect(box(page)).to_have_value("naïve")


def test_a_term_explains_itself_on_hover_and_on_a_tap(visit):
    page = visit("/languages")
    term = answer(page).locator(".tv-term", has_text="median")
    assert term.evaluate(MEANING) == "none"
    term.hover()
    assert "middle" in term.evaluate(MEANING)
    page.mouse.move(0, 0)
    term.tap()
    page.mouse.move(0, 0)
    assert "middle" in term.evaluate(MEANING)


def test_choosing_a_page_closes_the_sidebar_on_a_phone_alone(visit):
    page = visit(t="chars")
    sidebar = page.get_by_test_id("stSidebar")
    sidebar.get_by_role("link", name="Unicode").click()
    expect(page.get_by_role("heading", name="Unicode", exact=True)).to_be_visible()
    expect(sidebar).to_have_attribute("data-collapsed", "false")

    page = visit(t="chars", size=PHONE, instead_of=page)
    page.get_by_test_id("stExpandSidebarButton").click()
    sidebar.get_by_role("link", name="Unicode").click()
    expect(page.get_by_role("heading", name="Unicode", exact=True)).to_be_visible()
    expect(sidebar).to_have_attribute("data-collapsed", "true")


def test_a_phone_shows_the_whole_legend_and_no_text_under_the_logo(visit):
    page = visit("/cost", size=PHONE, dark=True)
    expect(names := page.locator(".legend .legendtext")).to_have_count(6)
    settle(page)
    legend = page.locator(".legend .bg").bounding_box()
    for name in (one.bounding_box() for one in names.all()):
        assert name["x"] + name["width"] <= PHONE[0]
        assert name["y"] + name["height"] <= legend["y"] + legend["height"]
    ground = page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")
    expect(page.get_by_test_id("stHeader")).to_have_css("background-color", ground)


def test_the_next_questions_stay_in_sight_and_clear_of_a_tokens_details(visit):
    page = visit(size=PHONE, text="Hello world. " * 40, t=["llama3", "claude-5", "tekken"])
    expect(question := page.get_by_role("button", name="Why so many tokens?")).to_be_in_viewport(ratio=1)
    pane(page, "llama3").locator(".cell").first.tap()
    expect(page.locator(".details .whose")).to_have_text("Llama 3")
    details = page.locator(".details").bounding_box()
    assert details["y"] + details["height"] <= question.bounding_box()["y"]
