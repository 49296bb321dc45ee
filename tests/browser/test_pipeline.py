"""The Pipeline page, as a teacher uses it."""

import re

from playwright.sync_api import expect

from tests.browser.actions import answer, clipboard, open_tab, press


def test_a_teacher_steps_through_the_opening_word_and_picks_another(visit):
    page = visit("/pipeline")
    tokens, narration = page.locator(".figure .token .piece"), page.locator(".narration")
    expect(answer(page)).to_have_text("GPT-5 makes 2 tokens of “Tokenizers” in 8 merges (BPE).")
    expect(tokens).to_have_text(["Token", "izers"])
    expect(page.locator(".figure")).to_be_in_viewport(ratio=1)

    press(page, "Back")
    expect(narration).to_have_text("iz and ers are the only pair with a rank, so they become izers")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".figure .chip.now .piece")).to_have_text("Token")
    page.get_by_role("slider", name="Step").fill("7")
    press(page, "Play")
    expect(narration).to_contain_text("merging stops at 2 tokens")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.locator(".group[aria-pressed=true]").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(answer(page)).to_have_text("GPT-5 takes “read” straight from its vocabulary, as 1 token.")
    expect(page.locator(".group[aria-pressed=true]")).to_be_focused()
    expect(page).to_have_url(re.compile(r"[?&]at=\d+"))
    page.reload()
    expect(answer(page)).to_contain_text("“read”")

    open_tab(page, "IDs to text")
    page.get_by_role("textbox", name="IDs", exact=True).fill("19873, 3817, 200001")
    expect(page.get_by_role("group", name="Pieces of llama4, as text")).to_have_text(
        "Hello world<|end_of_text|>"
    )
    expect(page.get_by_text("It has no ID 200001: its IDs run from 0 to 131071.")).to_be_visible()
    page.get_by_role("button", name="Copy", exact=True).last.click()
    assert clipboard(page) == page.get_by_role("group", name=re.compile("as text")).last.text_content()


def test_a_token_in_a_word_too_long_to_see_opens_at_itself(visit):
    page = visit(
        "/pipeline", text="".join(str(number) for number in range(100, 400)), of="mistral-7b", at=450
    )
    chosen = page.locator(".strip .chosen")
    expect(chosen).to_be_in_viewport()
    page.locator(".strip .chosen + .chip + .chip + .chip + .chip").click()
    expect(page).to_have_url(re.compile(r"[?&]at=454\b"))
    expect(chosen).to_have_text("5")  # of 251


def test_the_threshold_of_the_patches_is_dragged_and_goes_into_the_link(visit, load):
    text = "Everyone has the right to ☃."
    bits = load("patches").entropies(text).bits
    page = visit("/pipeline", of="patches", text=text)
    starts, slider = page.locator(".patch.starts"), page.get_by_role("slider", name="Threshold")
    expect(starts).to_have_count(load("patches").encode(text).count)
    expect(page.locator(".fixed.starts")).to_have_count(8)

    plot = page.locator(".plot").nth(3).bounding_box()
    page.mouse.move(plot["x"] + 5, plot["y"] + plot["height"] / 2)
    page.mouse.down()
    page.mouse.move(plot["x"] + 5, plot["y"] + plot["height"] * 0.75)
    count = 1 + int((bits[1:] > 1.5).sum())
    expect(answer(page)).to_contain_text(f"At 1.5 bits, 30 bytes make {count} patches")
    page.mouse.up()
    expect(page).to_have_url(re.compile("threshold=1.5"))
    slider.press("End")
    expect(page).to_have_url(re.compile("threshold=6"))
    expect(starts).to_have_count(1)


def test_the_patches_of_arabic_run_from_the_right(visit):
    letters = visit("/pipeline", of="patches", text="كتب").locator(".character")
    expect(letters).to_have_count(3)
    assert letters.first.bounding_box()["x"] > letters.last.bounding_box()["x"]
