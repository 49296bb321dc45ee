from playwright.sync_api import expect

from tests.browser.actions import (
    box,
    clipboard,
    csv_rows,
    downloaded,
    paste,
    press,
    slow_down,
    upload,
)

SECRET = "Hello world" + "".join(chr(0xE0000 + ord(char)) for char in "secret")


def test_the_first_screen_explains_and_cleans_hidden_text(visit):
    page = visit("/unicode", text=SECRET, t="o200k")
    expect(
        page.get_by_text("GPT-5 needs 26 tokens: 24 for hidden characters and 2 for words.")
    ).to_be_in_viewport()
    expect(page.get_by_text("Hidden text: “secret”")).to_be_in_viewport()
    expect(page.locator(".token").first).to_be_in_viewport()
    expect(page.locator(".token")).to_have_count(26)
    expect(page.locator(".cut-inside")).to_have_count(18)
    page.get_by_role("button", name="Copy clean text").click()
    assert clipboard(page) == "Hello world"


def test_one_press_puts_a_clean_log_line_on_the_clipboard(visit):
    page = visit("/unicode", t="llama3")
    slow_down(page, 300)  # so that the press comes before the answer to the paste
    paste(page, "WARN C:\\new\\temp\\app.log: user=Ren\\u00c3\\u00a9e\\u200e sign\u200bup\\tco\\xadop")
    press(page, "Copy clean text")
    expect(page.get_by_role("button", name="Copy clean text")).to_have_attribute("data-flash", "Copied")
    assert clipboard(page) == "WARN C:\\new\\temp\\app.log: user=Renée signup\tcoop"


def test_the_repair_of_a_bad_byte_outlasts_a_reload(visit):
    page = visit("/unicode", t="llama3", fix="bad_byte")
    page.get_by_test_id("stPopoverButton").filter(has_text="Open").first.click()
    upload(page, "log.txt", b"caf\xe9")
    expect(page.get_by_text("makes 1 fix")).to_be_visible()
    page.reload()
    expect(page.get_by_role("cell", name="Byte 0xE9 at offset 3")).to_be_visible()
    press(page, "Copy clean text")
    assert clipboard(page) == "café"


def test_a_finding_far_into_a_text_leads_to_the_xray_and_on_to_pipeline(visit):
    page = visit("/unicode", t=["llama3", "gpt2"])
    box(page).fill("the cat " * 500 + "p\u0430yp\u0430l")
    expect(page.get_by_text("1 finding.")).to_be_visible()
    page.get_by_role("button", name="4,000: show its bytes and tokens").press("Enter")
    expect(page.locator(".chosen")).to_be_visible()
    expect(page.locator(".flagged")).to_have_text(["0070", "0430", "0079", "0070", "0430", "006C"])

    page.get_by_text("Every character, with its name").click()
    page.get_by_placeholder("A character, name").fill("cyrillic")
    page.keyboard.press("Enter")
    expect(page.locator("[data-testid=stDataFrame] table")).to_have_attribute("aria-rowcount", "2")
    (row,) = csv_rows(downloaded(page, page.locator(".st-key-characters button")))
    assert (row["code_point"], row["bytes"], row["count"]) == ("U+0430", "D0 B0", "2")

    page.get_by_label("Tokenizer to explain").select_option("gpt2")
    expect(page.get_by_text("GPT-2 needs")).to_be_visible()
    page.get_by_role("button", name="Explain in Pipeline").click()
    page.wait_for_url(lambda url: all(part in url for part in ("/pipeline", "at=4000", "of=gpt2")))
