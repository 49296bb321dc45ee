"""What `make firefox` runs: the main tests again, and what its driver has to do in another way.

That driver reports no download of a blob, cannot tap, and `fill` does not reach Streamlit's own fields.
"""

import json

from playwright.sync_api import expect

from tests.browser import test_compare, test_lessons, test_text_box, test_token_view
from tests.browser.actions import box, expect_count, press

test_share = test_compare.test_a_link_restores_text_tokenizers_and_switches
test_reload = test_compare.test_text_and_tokenizers_outlast_a_page_switch_and_a_reload
test_rewrite = test_compare.test_a_rewrite_is_chosen_by_keyboard_copied_applied_and_undone
test_keystroke_socket = test_text_box.test_keystrokes_take_their_own_socket_and_run_no_script
test_pointing_and_keys = test_token_view.test_pointing_and_keys_light_the_same_characters_everywhere
test_long_text = test_token_view.test_a_long_text_is_counted_whole_and_scrolls_together
test_lesson = test_lessons.test_a_lesson_keeps_its_own_text_until_reset


def test_paste_undo_and_back(visit, subtests):
    test_text_box.test_nothing_is_lost(visit, 0, subtests)


def test_typed_text_is_counted_and_saved(visit, downloads):
    page = visit(text="", t="chars")
    box(page).press_sequentially(text := "run crab é")
    expect_count(page, "chars", len(text))
    page.get_by_role("button", name="Export").click()
    press(page, "JSON")
    for _ in range(300):
        if saved := b"".join(file.read_bytes() for file in downloads.glob("*.json")):
            break
        page.wait_for_timeout(100)
    assert json.loads(saved)["text"] == text


def test_a_chart_is_drawn_and_a_bar_opens_its_language(visit):
    page = visit("/languages")
    bars = page.locator(".barlayer .point path")
    expect(bars).to_have_count(20)
    arabic = page.locator("[data-tokenizer] [lang=ar]")
    expect(arabic).to_have_count(0)
    bars.nth(12).click(force=True, position={"x": 5, "y": 5})
    expect(arabic.first).to_be_visible()
