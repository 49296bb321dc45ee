"""Where the token view puts things: the order of a row, the ends of lines, and what is in sight."""

import re

import pytest
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import box, clipboard, expect_count, pane, paste
from tokviz.languages.corpus import declaration


def udhr(language, length):
    return declaration().text(declaration().find(language).code)[:length]


# The text of each line's first row, a token at a time from the left.
ROWS = """root => [...root.querySelectorAll(".line")].map((line) => [...line.querySelectorAll(".slot")]
    .filter((slot) => slot.style.gridRowStart === "1")
    .sort((one, other) => one.getBoundingClientRect().x - other.getBoundingClientRect().x)
    .map((slot) => slot.textContent.trim()).filter(Boolean).join(" "))"""


def test_each_script_reads_in_its_own_direction_in_an_aligned_row(visit):
    page = visit(text="", t=["words", "llama3", "mistral-7b"], view="aligned")

    def rows(text):
        paste(page, text)
        expect(page.locator(".tv-answer")).to_contain_text(f"{len(text)} characters")
        return page.locator(".rows").evaluate(ROWS)

    assert rows("قال said the farmer") == ["said the farmer قال"]
    assert rows("he said صباح الخير to me") == ["he said الخير صباح to me"]
    assert rows("שלום New York 12 עולם\nand back") == ["עולם New York 12 שלום", "and back"]

    wrapped = rows("The word" + " مرحبا said the farmer" * 30)
    assert any(row.startswith("مرحبا") for row in wrapped)
    assert " ".join(wrapped) == "The word" + " مرحبا said the farmer" * 30


# The places, in code points, at which a pane's lines wrap; and whether any line is wider than the pane.
WRAPS = """box => {
    const [wraps, nodes] = [[], document.createTreeWalker(box, NodeFilter.SHOW_TEXT)];
    let [at, top] = [0, Infinity];
    for (let node; (node = nodes.nextNode()); ) {
        let offset = 0;
        for (const character of node.data) {
            const range = new Range();
            range.setStart(node, offset);
            range.setEnd(node, (offset += character.length));
            const now = [...range.getClientRects()].at(-1).top;
            if (now > top + 20) wraps.push(at);
            [at, top] = [at + 1, now];
        }
    }
    return [wraps, box.scrollWidth > box.clientWidth];
}"""


def test_lines_wrap_between_tokens_and_copy_as_the_text(visit, load):
    names = ["o200k", "llama3", "mistral-7b", "gpt2"]
    page = visit(text="", t=names)
    texts = [udhr(language, 600)[-230:] for language in ("English", "Hindi", "Arabic", "Russian")]
    texts += [udhr("Chinese", 120), "a rule-based, well-known 🦊 co-operative " * 5]
    for text in (text.replace("\n", " ") for text in texts):
        paste(page, text)
        for name in names:
            result = load(name).encode(text)
            expect_count(page, name, result.count)
            wraps, overflows = pane(page, name).locator(".scroller").evaluate(WRAPS)
            split = [token.piece for token in result if any(token.start < at < token.end for at in wraps)]
            assert wraps and not overflows and not split, (name, text)
        page.evaluate("navigator.clipboard.writeText('')")
        pane(page, "o200k").locator(".text").select_text()
        page.keyboard.press("ControlOrMeta+C")
        assert clipboard(page) == text
        box(page).click()


def test_a_selection_over_several_paragraphs_copies_as_the_text(visit):
    text = f"{udhr('English', 100)}\n\n{udhr('Arabic', 90)}\n\tand  {udhr('Hindi', 40)}"
    page = visit(text=text, t="o200k")
    assert pane(page, "o200k").locator(".text").count() > 1
    pane(page, "o200k").locator(".scroller").select_text()
    page.keyboard.press("ControlOrMeta+C")
    assert clipboard(page) == text


def test_a_token_wider_than_its_pane_still_wraps(visit, load):
    page = visit(text="", t=["o200k", "llama3", "gpt2", "words"], size=(1250, 768))
    for text in (
        " " * 120 + "a",
        "a " + "-" * 200,
        "a " + "long" * 40,
        "a" + "\t" * 30 + "b",
        "a " + "中" * 60,
    ):
        paste(page, text)
        expect_count(page, "o200k", load("o200k").encode(text).count)
        expect(page.locator(".tv-answer")).to_contain_text(f"{len(text)} characters")
        for scroller in page.locator(".pane .scroller").all():
            wraps, overflows = scroller.evaluate(WRAPS)
            assert wraps and not overflows, text


# For each pane, whether it has elements of a kind, and all of them within its scrolling area.
IN_SIGHT = """(panes, selector) => panes.map((pane) => {
    const view = pane.querySelector(".scroller").getBoundingClientRect();
    const boxes = [...pane.querySelectorAll(selector)].map((one) => one.getBoundingClientRect());
    return boxes.length > 0 && boxes.every((box) => box.top >= view.top && box.bottom <= view.bottom);
})"""


def test_every_pane_follows_the_arrow_keys(visit):
    page = visit(text=udhr("Hindi", 500), t=["o200k", "llama3", "mistral-7b", "gpt2"], view="tokens")
    page.get_by_role("group", name="Tokens of o200k").focus()
    for key in ["ArrowRight"] * 90 + ["ArrowLeft"] * 40:
        page.keyboard.press(key)
        assert page.locator(".pane").evaluate_all(IN_SIGHT, ".lit") == [True] * 4


def test_each_pane_of_a_cut_text_shows_its_own_cut(visit):
    names = ["o200k", "llama3", "mistral-7b", "gpt2"]
    page = visit("/cost", cost_tab="context", document="own", own_limit=4000, text="", t=names)
    paste(page, udhr("Hindi", 10_000) * 3)  # the cuts lie further apart than one excerpt reaches
    expect(page.locator(".pane .note", has_text="Keeps")).to_have_count(4)
    harness.settle(page)
    assert page.locator(".pane").evaluate_all(IN_SIGHT, ".cut-left") == [True] * 4


@pytest.mark.parametrize(("touch", "hint"), [(True, "^Tap a token"), (False, "Tab and the arrow keys")])
def test_the_hint_suits_the_device(browser, server, touch, hint):
    with browser.new_context(
        has_touch=touch, is_mobile=touch, viewport={"width": 390, "height": 844}
    ) as context:
        page = context.new_page()
        page.goto(f"{server.url}/?text=hello&t=gpt2")
        expect(page.locator(".facts")).to_have_text(re.compile(hint))
        page.locator(".cell").dispatch_event("click")
        expect(page.locator(".facts")).to_contain_text("ID 31373")
