"""The text box loses nothing, and undoes as a plain one does, however late the server's answers come."""

import random
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import (
    box,
    choose_from_menu,
    drawn_text,
    expect_count,
    go_to,
    paste,
    press,
    slow_down,
)

UNDO, REDO = "ControlOrMeta+Z", "ControlOrMeta+Shift+Z"


@pytest.fixture(params=[0, 150], ids=["prompt", "slow"])
def delay(request):
    return request.param


def expect_text(page, text):
    """In the box, and on the server."""
    expect(box(page)).to_have_value(text.replace("\r\n", "\n"))
    expect_count(page, "chars", len(text))
    if len(text) < 500:
        assert drawn_text(page, "chars") == text


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def undoing_a_long_paste_leaves_the_empty_box(page):
    paste(page, "")
    paste(page, "long " * 500)
    keys(page, UNDO)
    expect_text(page, "")


def a_draft_comes_back_from_a_paste_from_clear_and_from_an_example(page):
    page.keyboard.type("my draft")
    for replace in (
        lambda: paste(page, "pasted"),
        lambda: press(page, "Clear"),
        lambda: choose_from_menu(page, "Examples", "SolidGoldMagikarp"),
    ):
        replace()
        expect(box(page)).not_to_have_value("my draft")
        keys(page, UNDO)
        expect_text(page, "my draft")
    keys(page, REDO)
    expect_text(page, " SolidGoldMagikarp")


def carriage_returns_come_back_from_a_deletion_and_from_a_cut(page):
    paste(page, "a\r\nb\r\n")
    keys(page, "ControlOrMeta+A", "Delete", UNDO)
    expect_text(page, "a\r\nb\r\n")
    keys(page, "ControlOrMeta+A", "ControlOrMeta+X", "x", "ControlOrMeta+V")
    expect_text(page, "xa\r\nb\r\n")


def a_text_too_long_to_show_is_cut_and_pasted_whole(page):
    paste(page, "abcd " * 45_000)
    keys(page, "ControlOrMeta+A", "ControlOrMeta+X")
    expect_text(page, "")
    keys(page, "ControlOrMeta+V")
    expect_count(page, "chars", 225_000)


def back_from_someones_link_finds_ones_own_text(page):
    paste(page, "mine")
    page.goto(f"{page.url.partition('?')[0]}?{urlencode({'v': 1, 'text': 'theirs', 't': 'chars'})}")
    expect_text(page, "theirs")
    page.go_back()
    harness.settle(page)  # taking over the earlier session draws the panes a second time
    expect_text(page, "mine")


def test_nothing_is_lost(visit, delay, subtests):
    """One visit for all, since loading the page takes longer than any of them."""
    page = visit(text="old text", t="chars")
    slow_down(page, delay)
    for steps in (
        undoing_a_long_paste_leaves_the_empty_box,
        a_draft_comes_back_from_a_paste_from_clear_and_from_an_example,
        carriage_returns_come_back_from_a_deletion_and_from_a_cut,
        a_text_too_long_to_show_is_cut_and_pasted_whole,
        back_from_someones_link_finds_ones_own_text,
    ):
        with subtests.test(steps.__name__):
            steps(page)


class PlainBox:
    """A text, a caret, and what Ctrl+Z brings back: a run of typing or of deleting at a time."""

    def __init__(self, text):
        self.text, self.caret, self.past, self.run = text, len(text), [], None

    def splice(self, start, end, insert, run=None):
        if not run or self.run != (run, self.caret):
            self.past.append(self.text)
        self.text, self.caret = self.text[:start] + insert + self.text[end:], start + len(insert)
        self.run = run and (run, self.caret)

    def undo(self):
        self.text, self.run = self.past.pop() if self.past else self.text, None


@pytest.mark.parametrize(("seed", "delay"), [(1, 0), (2, 150)])
def test_any_sequence_ends_with_the_text_that_a_plain_box_would_have(visit, seed, delay):
    chance, model, page = random.Random(seed), PlainBox("start"), visit(text="start", t="chars")
    actions = ["type"] * 16 + ["delete", "paste", "undo"] * 8 + ["replace"] * 3 + ["page"] * 3 + ["reload"]
    chance.shuffle(actions)
    slow_down(page, delay)
    on_compare = True
    for action in actions:
        at_end = chance.random() < 0.8
        box(page).press("ControlOrMeta+End" if at_end else "ControlOrMeta+Home")
        at = model.caret = len(model.text) if at_end else 0
        words = chance.choice(["a", "two words ", "é"] + ["x\r\ny", "long " * 500] * (action != "type"))
        if action == "type":
            page.keyboard.type(words)
            model.splice(at, at, words, "typing")
        elif action == "delete" and at:
            keys(page, "Backspace")
            model.splice(at - 1 - model.text.endswith("\r\n"), at, "", "deleting")
        elif action == "paste":
            page.evaluate("text => navigator.clipboard.writeText(text)", words)
            keys(page, "ControlOrMeta+V")
            model.splice(at, at, words)
        elif action == "replace" and words != model.text:
            paste(page, words)
            model.splice(0, len(model.text), words)
        elif action == "undo":
            keys(page, UNDO)
            model.undo()
        elif action == "page":
            on_compare, model.run = not on_compare, None
            go_to(page, "Compare" if on_compare else "Pipeline")
            harness.settle(page)
        elif action == "reload":
            page.reload()
            harness.settle(page)
            slow_down(page, delay)
            model = PlainBox(model.text)
        assert box(page).input_value() == model.text.replace("\r\n", "\n"), action
    go_to(page, "Compare")
    expect_text(page, model.text)


def test_keystrokes_take_their_own_socket_and_run_no_script(visit):
    page = visit(text="", t="chars")
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        window.sent = [];
        WebSocket.prototype.send = function (data) { sent.push(this.url); send.call(this, data); };
    }""")
    for count, key in enumerate("abc", start=1):
        box(page).press(key)
        expect_count(page, "chars", count)
    sent = [url.rpartition("/")[2] for url in page.evaluate("sent")]
    assert sent == ["direct"] * 3


def test_a_letter_that_was_sent_but_never_reached_the_box_is_taken_back(visit):
    page = visit(text="abc", t="chars")
    page.evaluate("addEventListener('beforeinput', (event) => event.preventDefault(), { once: true })")
    box(page).press("ControlOrMeta+End")
    keys(page, "x")
    harness.settle(page)
    expect_text(page, "abc")
    keys(page, "y")
    expect_text(page, "abcy")
    keys(page, UNDO)
    expect_text(page, "abc")
