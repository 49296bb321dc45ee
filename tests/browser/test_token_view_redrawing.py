"""A keystroke redraws only what it changed, and that gives the picture that drawing afresh would."""

import random

import pytest
from playwright.sync_api import expect

from tests.browser.actions import box, expect_count, pane, paste

NAMES = ["o200k", "mistral-7b", "bert", "chars"]
PARTS = [
    *("a", "s", " ", "  ", "\n", "\t", "-", ".", " the", " straw", "berry", "É", "e\u0301", "7"),
    *("🦊", "\u200d", "\u200b", "\x04", "क्ष", "ि", " مرحبا", "中文", "한", "<|endoftext|>", "[CLS]"),
    "A line that is long enough to make blocks come and go. " * 3 + "\n",
]

KEEP_FRAMES = """async () => {
    const files = performance.getEntriesByType("resource");
    const script = files.find(({ name }) => name.endsWith("/view/view.js"));
    window.load = (name) => import(new URL(name, script.name));
    const { answers } = await load("../keystroke_socket.js");
    answers.addEventListener("frame", ({ detail }) => { window.frame = detail; });
}"""
# Each board's blocks as they stand, and all the blocks of the last frame as a new board draws them.
BOTH_WAYS = """async (root) => {
    const { Board } = await load("board.js");
    const rows = frame.panes.map(({ tokens }) => tokens);
    const markup = (board) => [...board.children[1].children].map((block) => block.outerHTML);
    return [...root.querySelectorAll(".scroller:not([hidden])")].map((shown, index) => {
        const fresh = new Board({ scrolled() {} });
        fresh.element.className = shown.className;
        fresh.element.style.cssText = `border: 0; width: ${shown.clientWidth}px`;
        root.append(fresh.element);
        fresh.load(frame.view === "aligned" ? rows : [rows[index]], frame.view, 1e6, 0);
        fresh.scroller.goTo(rows[0].excerpt.start);
        fresh.element.remove();
        return [markup(shown), markup(fresh.element)];
    });
}"""


@pytest.mark.parametrize(("view", "edits"), [("text", 60), ("tokens", 25), ("aligned", 12)])
def test_random_edits_leave_what_a_fresh_drawing_would(visit, view, edits):
    chance = random.Random(view)
    text = "".join(chance.choices(PARTS, k=70))
    page = visit(text="", t=NAMES, view=view, special=1)
    page.evaluate(KEEP_FRAMES)
    paste(page, text)
    for _ in range(edits):
        start = chance.choice([0, len(text), *chance.choices(range(len(text)), k=4)])
        end = min(start + chance.choice([0, 0, 1, 3, 30]), len(text))
        insert = chance.choice(PARTS + [""] * 8 * (end > start))
        selection = [len(text[:at].encode("utf-16-le")) // 2 for at in (start, end)]
        box(page).evaluate("(box, selection) => box.setSelectionRange(...selection)", selection)
        page.keyboard.insert_text(insert) if insert else page.keyboard.press("Delete")
        text = box(page).input_value()
        expect_count(page, "chars", len(text))
        boards = page.locator("[data-view]").evaluate(BOTH_WAYS)
        assert len(boards) == (1 if view == "aligned" else len(NAMES))
        for shown, fresh in boards:
            assert shown and "".join(shown) in "".join(fresh), text
        if chance.random() < 0.3:
            share = chance.random()
            page.locator(".scroller:visible").first.evaluate(
                "(box, share) => { box.scrollTop = share * box.scrollHeight; }", share
            )


def test_a_keystroke_in_a_long_text_replaces_one_token_and_moves_nothing(visit):
    text = "A line of a few words.\n" * 900 + "The last cat"
    page = visit(text="", t=["chars", "o200k"])
    paste(page, text)
    expect_count(page, "chars", len(text))
    scroller = pane(page, "o200k").locator(".scroller")
    scroller.evaluate("""box => {
        window.look = () => ({ top: box.scrollTop, cells: [...box.querySelectorAll(".cell")] });
        window.before = look();
    }""")
    page.keyboard.press("s")
    expect(scroller.locator(".cell").last).to_have_text(" cats")
    new, moved = page.evaluate("""() => [
        look().cells.filter((cell) => !before.cells.includes(cell)).map((cell) => cell.textContent),
        look().top - before.top,
    ]""")
    assert (new, moved) == ([" cats"], 0)


# For each pane, whether its blocks fill its view, and the cell that holds a sign lies within it.
FILLED_AROUND = """(boxes, sign) => boxes.map((box) => {
    const cell = [...box.querySelectorAll(".cell")].find(({ textContent }) => textContent.includes(sign));
    const [view, drawn, held] = [box, box.children[1], cell].map((one) => one?.getBoundingClientRect());
    const filled = drawn.top <= view.top + 10 && drawn.bottom >= view.bottom - 10;
    return filled && held?.top >= view.top && held.bottom <= view.bottom;
})"""


def test_the_panes_show_each_edit_wherever_it_is_in_a_long_text(visit):
    chance = random.Random(1)
    text = "".join("some words " * chance.choice([0, 1, 5, 30, 200]) + "\n" for _ in range(60))
    page = visit(text="", t=["chars", "o200k"])
    paste(page, text)
    at = 0
    for typed, sign in enumerate("0@1#2$3%4&5*6+7=", start=1):
        at = min(max(at + chance.choice([-9000, -2000, -300, 1, 300, 2000, 9000]), 0), len(text))
        box(page).evaluate("(box, at) => box.setSelectionRange(at, at)", at)
        page.keyboard.type(sign)
        expect_count(page, "chars", len(text) + typed)
        assert page.locator(".pane .scroller").evaluate_all(FILLED_AROUND, sign) == [True, True], at
