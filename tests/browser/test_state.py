"""A slow server never overwrites newer input. `tests/ui/test_state.py` has the same with a prompt one."""

import json
import re
import struct

import tokenizers
from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.actions import (
    answer,
    box,
    choose,
    csv_rows,
    downloaded,
    go_to,
    open_tab,
    pane,
    press,
    share_link,
    slow_down,
    upload,
)
from tests.tiny_model import word_tokenizer

SLOW = 200
SEVEN = ["chars", "byt5", "words", "sentences", "llama3", "mistral-7b", "bert"]


def listed(page):
    return page.locator("[data-tokenizer]").evaluate_all("panes => panes.map(pane => pane.dataset.tokenizer)")


def test_a_word_typed_inside_a_chats_json_stays(visit):
    chat = '[{"role": "user", "content": "I lost my card."}]'
    page = visit("/cost", cost_tab="chat", t="llama3", messages=chat)
    slow_down(page, SLOW)
    field = page.get_by_role("textbox", name="The request that you send")
    field.evaluate("(box, at) => { box.focus(); box.setSelectionRange(at, at); }", chat.index("card"))
    page.keyboard.type("new credit ", delay=50)
    expect(field).to_have_value(chat.replace("card", "new credit card"))

    # The form may still show the words before these, and what is typed there must not bring them back.
    page.get_by_role("tab", name="Messages").click()
    page.get_by_role("textbox", name="Message 1: content").press("End")
    page.keyboard.type(" Help", delay=30)
    press(page, "Add a message")
    expect(page.get_by_role("textbox", name="Message 2: content")).to_be_visible()
    raw = page.get_by_role("textbox", name="The request that you send", include_hidden=True)
    expect(raw).to_have_value(re.compile("Help.*assistant", re.DOTALL))
    assert [one["content"] for one in json.loads(raw.input_value())] == [
        "I lost my new credit card. Help",
        "",
    ]

    page.reload()
    page.get_by_role("tab", name="Messages").click()
    expect(page.get_by_role("textbox", name="Message 1: content")).to_have_value(re.compile("Help$"))


def test_shares_land_in_their_rows_and_go_with_english(visit):
    shares = {"en": 40, "de": 25, "hi": 20, "ja": 15}
    page = visit("/cost", model="openai/gpt-4o", lang=list(shares))
    slow_down(page, SLOW)
    page.get_by_role("button", name="Traffic").click()
    page.get_by_role("textbox", name="Share, English").click()
    page.keyboard.type("".join(f"{share}\n" for share in shares.values()), delay=40)
    expect(page.get_by_role("row", name=re.compile("^Japanese"))).to_contain_text("15%")
    page.keyboard.press("Escape")
    rows = csv_rows(downloaded(page, "CSV"))
    assert [float(row["share"]) for row in rows[:-1]] == [share / 100 for share in shares.values()]

    page.get_by_role("button", name="Remove English").click()
    expect(answer(page)).to_contain_text("these 3 languages")

    # A text that has no box in sight outlasts a reload too.
    page.get_by_text("Paste typical English texts").click()
    page.get_by_role("textbox", name="Output", exact=True).fill("It comes tomorrow.")
    page.reload()
    expect(page.get_by_text("output a pasted text of 3 words")).to_be_attached()


def test_the_next_tokenizer_can_be_typed_at_once(visit):
    page, expected = visit(t="chars"), ["chars"]
    for delay, clicked, typed in ((0, "byt5", ["mistral-7b"]), (SLOW, "bert", ["llama3", "words"])):
        slow_down(page, delay)
        page.get_by_role("combobox", name="Tokenizers").fill(clicked)
        page.get_by_role("option", name=re.compile(f"· {clicked}$")).click()
        page.keyboard.type("".join(f"{name}\n" for name in typed), delay=50)
        expected += [clicked, *typed]
        expect(page.locator("[data-count]")).to_have_count(len(expected))
        assert listed(page) == expected


def test_two_files_of_one_name_the_second_of_which_needs_room_and_a_link_without_them(visit):
    page = visit(t=SEVEN, text="one")
    slow_down(page, SLOW)
    page.get_by_role("button", name="Own tokenizer").click()
    for word in ("one", "two"):
        upload(page, "tokenizer.json", word_tokenizer(["?", word]))
        press(page, "Add tokenizer")
    expect(page.get_by_text("Which should tokenizer (2).json (yours) replace?")).to_be_attached()
    page.keyboard.press("Escape")
    assert listed(page) == [*SEVEN, "tokenizer.json (yours)"]
    choose(page, "Tokenizer to replace", "byt5")
    expect(pane(page, "tokenizer (2).json (yours)")).to_be_visible()
    expect(pane(page, "tokenizer.json (yours)")).to_be_visible()

    settle(page)
    page.reload()
    expect(pane(page, "tokenizer.json (yours)")).to_have_attribute("data-count", "1")
    link = share_link(page)
    expect(page.get_by_text("The link cannot hold tokenizer.json (yours) and tokenizer (2)")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("which a link cannot hold")).to_be_visible()
    page.go_back()
    expect(pane(page, "tokenizer (2).json (yours)")).to_have_attribute("data-count", "1")


def test_a_link_to_the_opening_text_opens_on_it_in_a_tab_that_holds_another(visit):
    page = visit(t="chars")
    slow_down(page, SLOW)
    opening, link = box(page).input_value(), share_link(page)
    page.keyboard.press("Escape")
    box(page).fill("mine")
    page.goto(link)
    settle(page)
    expect(box(page)).to_have_value(opening)


def test_train_keeps_its_corpus_refuses_a_size_gives_the_newest_run_and_asks_at_the_fourth(visit):
    page = visit("/train", train_tab="real", train_on="upload", t="chars")
    slow_down(page, SLOW)
    upload(page, "mine.txt", b"one line\nand another\n")
    go_to(page, "Compare")
    go_to(page, "Train")
    size, train = (
        page.get_by_role("spinbutton", name="Vocabulary size"),
        page.get_by_test_id("stBaseButton-primary"),
    )
    size.fill("50000")
    train.click()
    expect(page.get_by_text("Nothing was trained")).to_be_visible()
    for number in (1, 2, 3):
        size.fill(str(256 + number))
        train.click()
        if number == 2:
            assert (
                tokenizers.Tokenizer.from_buffer(downloaded(page, "tokenizer.json")).get_vocab_size() == 258
            )
        expect(page.get_by_text(f"trained-{number} is now one of").first).to_be_visible()
    train.click()
    expect(page.get_by_text("Which should the new one replace?")).to_be_visible()


def test_audit_keeps_its_files_and_choices(visit):
    page = visit("/audit", t=["byt5", "chars"], audit_tab="outliers", row_limit=1)
    slow_down(page, SLOW)
    for name, other_page in (("a.txt", True), ("b.txt", False)):
        page.get_by_role("button", name="Use your own data").click()
        upload(page, name, "né".encode())
        page.keyboard.press("Escape")
        if other_page:
            go_to(page, "Compare")
            go_to(page, "Audit")
    page.get_by_role("combobox", name="Tokenizer", exact=True).click()
    page.get_by_role("option", name="Characters").click()
    open_tab(page, "Migration")
    open_tab(page, "Outliers")
    expect(answer(page)).to_contain_text("2 of 2 rows pass 1 token with Characters")


def test_slide_pressed_straight_after_choosing_languages_has_them(visit):
    page = visit("/languages", t="llama3")
    page.evaluate("""() => {
        const fill = CanvasRenderingContext2D.prototype.fillText;
        window.written = [];
        CanvasRenderingContext2D.prototype.fillText = function (...all) {
            written.push(all[0]);
            fill.apply(this, all);
        };
    }""")
    slide = page.get_by_role("button", name="PNG")
    for delay, language in ((0, "Hindi"), (SLOW, "Tamil")):
        slow_down(page, delay)
        page.get_by_role("combobox", name="Languages").fill(language)
        page.get_by_role("option", name=language).first.click()
        page.keyboard.press("Escape")
        page.get_by_role("listbox").wait_for(state="hidden")
        page.get_by_role("button", name="Slide").click()
        with page.expect_download() as download:
            slide.hover()
            page.mouse.down()
            slide.evaluate("button => button.parentNode.prepend(button)")  # as a run may, at any moment
            page.mouse.up()
        assert struct.unpack(">II", download.value.path().read_bytes()[16:24]) == (1920, 1080)
        assert f"Under Llama 3, {language} takes" in " ".join(page.evaluate("written"))
        page.keyboard.press("Escape")
        slide.wait_for(state="hidden")


def test_a_links_number_reaches_a_field_whose_script_comes_late_and_can_be_cleared(browser, server):
    with browser.new_context() as context:
        page, late = context.new_page(), []
        page.route("**/NumberInput*.js", lambda route: late.append(route))
        page.goto(f"{server.url}/cost?v=2&cost_tab=context&document=own&own_limit=7&t=chars")
        page.get_by_role("radio", name="The end").click()
        expect(page.get_by_text("Keeping the end in 7 tokens")).to_be_visible()
        late.pop().continue_()
        expect(field := page.get_by_role("spinbutton", name="Token limit")).to_have_value("7")
        field.fill("")
        field.press("Enter")
        expect(page.get_by_text("Keeping the end in")).to_be_hidden()
