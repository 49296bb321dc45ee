"""The home page, as its users use it."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import (
    box,
    clipboard,
    downloaded,
    drawn_text,
    expect_count,
    go_to,
    pane,
    paste,
    press,
    share_link,
)


def test_it_opens_on_an_example_with_input_and_result_in_view(visit):
    page = visit()
    expect(page.locator("[data-count]")).to_have_count(4)
    names = page.locator("[data-count]").evaluate_all("panes => panes.map(pane => pane.dataset.tokenizer)")
    assert names == ["o200k", "claude-5", "tekken", "llama4"]  # the tests have no Gemini
    expect(box(page)).to_be_in_viewport(ratio=1)
    expect(pane(page, "llama4")).to_be_in_viewport(ratio=1)
    expect(pane(page, "claude-5")).to_contain_text("unofficial reconstruction")
    expect(pane(page, "claude-5").get_by_role("button", name="IDs")).to_be_hidden()
    assert drawn_text(page, "claude-5") == box(page).input_value()


def test_a_slow_pane_follows_the_others(visit, load):
    text = "Counting takes Claude a while. " * 10_000
    page = visit(text="a", t=["claude-5", "chars"])
    paste(page, text)
    expect(pane(page, "claude-5")).to_contain_text("Counting…")
    expect_count(page, "chars", len(text))
    expect_count(page, "claude-5", len(load("claude-5").ids(text)))


def test_a_search_for_a_model_ignores_punctuation_and_keeps_a_repos(visit):
    page = visit("/cost")
    field = page.get_by_role("combobox", name="Models")
    for typed, first in {
        "gpt 4o-mini": "GPT-4o mini (OpenAI)",
        "claude-sonnet-4-5": "Claude Sonnet 4.5 (Anthropic)",
    }.items():
        field.fill("")
        field.press_sequentially(typed)
        expect(page.get_by_role("option").first).to_have_text(first)
    field.fill("")
    field.press_sequentially("claude-sonnet_x/y")
    expect(field).to_have_value("claude-sonnet_x/y")


def test_typing_and_pasting_keep_every_character(visit):
    page = visit(text="", t=["chars", "gpt2"])
    box(page).press_sequentially("run crab 🦊", delay=3)
    expect_count(page, "chars", 10)
    paste(page, "a\r\nb")
    expect_count(page, "gpt2", 4)
    for key in ("c", "ArrowUp", "Home", "x"):
        page.keyboard.press(key)
    expect_count(page, "chars", 6)
    assert drawn_text(page, "chars") == "xa\r\nbc"
    for key in ("End", "Delete"):
        page.keyboard.press(key)
    expect_count(page, "chars", 4)
    assert drawn_text(page, "chars") == "xabc"
    paste(page, "a" * 2_000_001)
    expect(page.get_by_text("the limit is 2,000,000")).to_be_visible()
    expect(box(page)).to_have_value("xabc")

    paste(page, "ab")  # copies and exports are of the text as last typed
    expect_count(page, "chars", 2)
    for what, copied in (("IDs", "[97, 98]"), ("pieces", '["a", "b"]')):
        pane(page, "chars").get_by_role("button", name=what).click()
        assert clipboard(page) == copied
    page.get_by_role("button", name="Export").click()
    assert json.loads(downloaded(page, "JSON"))["text"] == "ab"
    assert b"chars,1,98,b,text,1,2,b," in downloaded(page, "CSV")


def test_a_link_restores_text_tokenizers_and_switches(visit):
    page = visit(text="a", t=["GPT2", "bert"], special="1", view="tokens")
    paste(page, "a<|endoftext|>b\r\n&t=+%")
    expect(pane(page, "GPT2").locator(".chip.special")).to_have_count(1)
    count = pane(page, "GPT2").get_attribute("data-count")
    params = parse_qs(urlsplit(share_link(page)).query)
    assert (params["text"], params["v"]) == (["a<|endoftext|>b\r\n&t=+%"], ["2"])
    page.get_by_role("button", name="Copy link").click()
    assert parse_qs(urlsplit(clipboard(page)).query) == params
    again = visit(instead_of=page, **params)
    expect_count(again, "GPT2", count)
    expect(pane(again, "GPT2").locator(".chip.special")).to_have_count(1)


def test_text_and_tokenizers_outlast_a_page_switch_and_a_reload(visit):
    page = visit(text="one", t="chars")
    paste(page, "typed\r\nhe\u200bre")
    page.get_by_role("link", name="1 finding").click()
    expect(page.get_by_role("heading", name="Unicode", exact=True)).to_be_visible()
    expect(box(page)).to_have_value("typed\nhe\u200bre")
    page.get_by_role("tab", name="Two strings").click()  # a choice inside a fragment reaches the address too
    expect(page).to_have_url(re.compile("unicode_tab=two-strings"))
    go_to(page, "Compare")
    expect_count(page, "chars", 12)
    harness.settle(page)
    assert "typed" not in page.url
    page.reload()
    expect_count(page, "chars", 12)


def test_a_rewrite_is_chosen_by_keyboard_copied_applied_and_undone(visit):
    page = visit("/", view="shorten", t="llama3")
    paste(page, source := json.dumps([{"id": 1, "name": "Zoë"}, {"id": 2, "name": "Al"}], indent=2))
    page.get_by_role("radio", name="JSON as CSV").press("Space")
    expect(page.get_by_text("JSON as CSV: ")).to_be_visible()
    press(page, "Copy rewrite")
    assert clipboard(page) == "id,name\n1,Zoë\n2,Al"
    press(page, "Apply")
    expect(box(page)).to_have_value("id,name\n1,Zoë\n2,Al")
    page.get_by_role("button", name="Undo").click()
    expect(box(page)).to_have_value(source)
    box(page).press("ControlOrMeta+End")
    page.keyboard.type("\nThanks")
    press(page, "Apply")  # before the server has heard of the typing
    expect(box(page)).to_have_value('[{"id":1,"name":"Zoë"},{"id":2,"name":"Al"}]\nThanks')
