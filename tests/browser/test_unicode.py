import json

from playwright.sync_api import expect

from tests.browser.actions import box, clipboard, csv_rows, downloaded, open_tab, upload
from tests.browser.test_accessibility import AXE, FAULTS, OVERFLOW, SCREENS, THEIRS
from tests.support import MARKUP

SECRET = "Hello world" + "".join(chr(0xE0000 + ord(char)) for char in "secret")


def choose(page, menu, item):
    page.get_by_role("button", name=menu).click()
    page.get_by_role("menuitem", name=item, exact=True).click()


def test_the_first_screen_explains_and_cleans_hidden_text(visit):
    page = visit("/unicode", text=SECRET, t="o200k")
    expect(
        page.get_by_text("o200k needs 26 tokens: 24 for hidden characters and 2 for words.")
    ).to_be_in_viewport()
    expect(page.get_by_text("“secret”")).to_be_in_viewport()
    expect(page.locator(".token").first).to_be_in_viewport()
    expect(page.locator(".token")).to_have_count(26)
    expect(page.locator(".cut-inside")).to_have_count(18)
    page.get_by_role("button", name="Copy clean text").click()
    assert clipboard(page) == "Hello world"

    open_tab(page, "Clean up")
    expect(page.get_by_role("row", name="Tokens saved")).to_contain_text("24")
    page.get_by_text("Remove hidden text").click()
    expect(page.get_by_text("Tick a fix")).to_be_visible()
    page.get_by_text("Remove hidden text").click()
    page.get_by_role("button", name="Apply").click()
    expect(box(page)).to_have_value("Hello world")
    page.get_by_role("button", name="Undo clean-up").click()
    expect(box(page)).to_have_value(SECRET)

    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Copy as JSON escapes").click()
    assert clipboard(page) == json.dumps(SECRET)


def test_a_log_line_a_broken_file_and_two_strings(visit):
    page = visit("/unicode", t="byt5")
    box(page).fill(r"caf\xc3\xa9&amp;")
    expect(page.get_by_text("byt5 needs 16 tokens as pasted and 6 decoded")).to_be_visible()
    choose(page, "Decode", "With only HTML entities decoded: 12 tokens")
    expect(page.get_by_text("byt5 needs 12 tokens as pasted")).to_be_visible()
    page.locator(".st-key-decode-once button").click()
    expect(box(page)).to_have_value("café&")

    page.get_by_test_id("stPopoverButton").filter(has_text="Open").click()
    upload(page, "log.txt", b"\xc3\xa9t\xe9")
    expect(page.get_by_text("Byte 0xE9 at offset 3 is not UTF-8")).to_be_visible()
    expect(box(page)).to_have_value("ét\ufffd")
    page.keyboard.press("Escape")
    box(page).press("Home")
    box(page).press("x")
    expect(page.get_by_text("Byte 0xE9 at offset 4 is not UTF-8")).to_be_visible()

    choose(page, "Examples", "Two spellings of café")
    expect(page.get_by_text("They differ in 2 places, and are equal under NFC")).to_be_visible()
    page.get_by_role("textbox", name="Second string").fill("cafe\u0301 cre\u0300m\u0435")
    expect(page.get_by_text("only look-alikes")).to_be_visible()
    expect(page.get_by_role("cell", name="U+0435 CYRILLIC SMALL LETTER IE")).to_be_visible()


def test_a_finding_far_into_a_text_leads_to_the_xray_and_on_to_pipeline(visit):
    page = visit("/unicode", t=["llama3", "gpt2"])
    box(page).fill("the cat " * 500 + "p\u0430yp\u0430l")
    expect(page.get_by_text("1 finding.")).to_be_visible()
    open_tab(page, "Findings")
    page.get_by_role("button", name="4,000: show it in the X-ray").press("Enter")
    expect(page.locator(".chosen")).to_be_visible()
    expect(page.locator(".flagged")).to_have_text(["0070", "0430", "0079", "0070", "0430", "006C"])

    page.get_by_placeholder("A character, name").fill("cyrillic")
    page.keyboard.press("Enter")
    expect(page.locator("[data-testid=stDataFrame] table")).to_have_attribute("aria-rowcount", "2")
    (row,) = csv_rows(downloaded(page, page.locator(".st-key-characters button")))
    assert (row["code_point"], row["bytes"], row["count"]) == ("U+0430", "D0 B0", "2")

    page.get_by_label("Tokenizer to explain").select_option("gpt2")
    expect(page.get_by_text("gpt2 needs")).to_be_visible()
    page.get_by_role("button", name="Explain in Pipeline").click()
    page.wait_for_url(lambda url: all(part in url for part in ("/pipeline", "at=4000", "of=gpt2")))


def test_markup_stays_text_and_every_tab_is_accessible_on_a_dark_phone(visit):
    hidden = "".join(chr(0xE0000 + ord(char)) for char in MARKUP)
    page = visit("/unicode", text=f"{MARKUP} ﬁ\u202e{hidden}", other=MARKUP[::-1], **SCREENS["phone"])
    page.add_script_tag(path=AXE)
    expect(page.locator(".tv-briefs")).to_contain_text(MARKUP)
    for tab in ("X-ray", "Findings", "Clean up", "Normalization", "Two strings"):
        open_tab(page, tab)
        assert page.locator("img[src=x]").count() == 0
        assert page.get_by_test_id("stMain").evaluate(OVERFLOW) <= 1, tab
        assert page.evaluate(FAULTS, THEIRS) == [], tab
