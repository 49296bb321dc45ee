"""What the token view draws."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.actions import answer, box, clipboard, drawn_text, expect_count, pane, paste
from tests.support import MARKUP
from tokviz.view import standalone
from tokviz.view.panes import Pane

# For each hard input that speaks of the display: what the pane must hold.
MARKS = {
    "character split over tokens": {'[data-tokens="3"]': ["🦊"]},
    "token holding a space and part of a character": {'[data-tokens="3"]': ["🦊"]},
    "byte fallback": {'[data-tokens="4"]': ["𓀀"]},
    "inserted word marker": {'.inserted[data-label="▁"]': [""]},
    "control character shifts library offsets": {'.dropped[data-label="U+0010"]': ["\x10"]},
    "bytes missing from the vocabulary": {".dropped": ["\x04", "\x06"], ".loss": ["lost 2 characters (40%)"]},
    "joiner becomes a space": {'.changed[data-label="ZWNJ"]': ["\u200c"]},
    "whitespace collapses": {".dropped": [" ", "\n", "\n", " ", " "], ".loss": []},
    "unknown token": {".unknown": ["你好"]},
    "Hangul decomposed by the normalizer": {'[data-tokens="3"]': ["한", "글"]},
    "byte-order mark": {'[data-label="BOM"]': ["\ufeff"]},
    "Windows line end": {'[data-label="CR"]': ["\r"], ".newline": ["\n"]},
    "whitespace-only line": {".space": [" "] * 5, ".newline": ["\n"] * 2, ".tab": ["\t"]},
    "markup": {".text b, img": []},
    "conjuncts": {"[data-tokens]": ["क्ष", "त्रि", "य", "हि", "न्दी"]},
    "emoji sequence": {'[data-tokens="11"]': ["👨‍👩‍👧‍👦"], ".hidden": []},
    "hidden tag characters": {'[data-label="6 hidden"]': ["".join(chr(0xE0000 + ord(c)) for c in "secret")]},
}


@pytest.fixture
def exported(browser, tmp_path):
    """The token view as an export has it: with no server."""
    page = browser.new_page(viewport={"width": 1200, "height": 800})

    def show(*views):
        body = "".join(standalone.placeholder(panes) for panes in views)
        (tmp_path / "view.html").write_text(f"<!doctype html>{body}{standalone.script()}", encoding="utf-8")
        page.goto((tmp_path / "view.html").as_uri())
        expect(page.locator(".details")).to_have_count(len(views))
        return page

    yield show
    page.close()


def test_every_hard_input_is_drawn_whole(visit, load, hard_inputs):
    names = list(dict.fromkeys(case["tokenizer"] for case in hard_inputs))
    for name in names:
        load(name)
    page = None
    for some in (names[:5], names[5:]):
        page = visit(instead_of=page, t=some, size=(1800, 900))
        for case in (case for case in hard_inputs if case["tokenizer"] in some):
            name = case["tokenizer"]
            paste(page, case["text"])
            expect_count(page, name, case["count"])
            assert drawn_text(page, name) == case["text"], case["name"]
            for selector, texts in MARKS.get(case["name"], {}).items():
                assert pane(page, name).locator(selector).all_text_contents() == texts, case["name"]


# Where each grapheme sits in the pane, and in a copy of the pane's block that holds the plain text.
PLACES = """block => {
    const plain = block.cloneNode();
    plain.textContent = block.textContent;
    block.after(plain);
    return [block, plain].map((holder) => {
        const units = [];
        const nodes = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
        for (let node; (node = nodes.nextNode()); ) {
            for (let i = 0; i < node.length; i++) units.push([node, i]);
        }
        return [...new Intl.Segmenter().segment(holder.textContent)].map(({ index, segment }) => {
            const [range, [node, last]] = [new Range(), units[index + segment.length - 1]];
            range.setStart(...units[index]);
            range.setEnd(node, last + 1);
            return range.getBoundingClientRect().left;
        });
    });
}"""


def test_text_is_shaped_and_ordered_as_plain_text(exported, load):
    texts = ["مرحبا بالعالم abc 123 שלום", "क्षत्रिय हिन्दी", "a 👨‍👩‍👧‍👦 🇧🇷 ❤️ b", "สวัสดีตอนเช้า"]
    page = exported(*([Pane(name, load(name).encode(text))] for text in texts for name in ("gpt2", "llama3")))
    for block in page.locator(".text").all()[::-1]:
        drawn, plain = block.evaluate(PLACES)
        assert drawn == pytest.approx(plain, abs=1.5), block.text_content()


def test_a_notebook_draws_a_result(browser, load):
    page = browser.new_page()
    page.set_content(load("llama3").encode(MARKUP)._repr_html_())
    expect(page.frame_locator("iframe").locator(".text")).to_have_text(MARKUP)
    page.close()


def test_pointing_and_keys_light_the_same_characters_everywhere(visit):
    page = visit(text="hello 🦊", t=["gpt2", "chars"])
    for view in ("text", "tokens", "aligned"):
        page.get_by_role("radio", name=view.title(), exact=True).click()
        page.locator(f"[data-view={view}]").wait_for()
        page.locator(".cell:visible").first.hover()
        expect(page.locator(".lit")).to_have_count(1 + 5)
        expect(page.locator(".facts")).to_contain_text(
            "ID 31373piece hellobytes 68 65 6C 6C 6Fcode points U+0068"
        )
        page.get_by_role("group", name="Tokens of gpt2").focus()
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Tab")
        for key in ("ArrowLeft", "ArrowRight"):  # the first undoes the last view's move
            page.keyboard.press(key)
        expect(page.locator(".facts")).to_contain_text("bytes 20 F0 9Fcode points U+0020 U+1F98A")
        assert "\ufffd" not in "".join(page.locator(".root").all_text_contents())


def test_aligned_rows_cut_at_the_same_places(visit):
    page = visit(text="strawberry", t=["llama3", "chars"], view="aligned")
    slots = page.locator(".root", has=page.locator(".slot")).evaluate(  # at once, as a redraw replaces them
        "root => [...root.querySelectorAll('.slot')].map((s) => [s.textContent, s.getBoundingClientRect().x])"
    )
    tokens, letters = dict(slots[:3]), [left for _, left in slots[3:]]
    assert (tokens["aw"], tokens["berry"]) == (letters[3], letters[5])
    assert letters == sorted(set(letters))


def test_a_token_leads_to_its_pipeline(visit):
    page = visit(text="one unbelievably long", t=["llama3", "bert"])
    pane(page, "bert").locator(".cell", has_text="bel").click()
    page.get_by_role("button", name="Why these tokens?").click()
    expect(page.get_by_role("heading", name="Pipeline", exact=True)).to_be_visible()
    expect(answer(page)).to_contain_text("unbelievably")


def test_a_long_text_is_counted_whole_and_scrolls_together(visit):
    text = "".join(f"line {number}\n" for number in range(30_000))
    page = visit(text="", t=["chars", "llama3"])
    paste(page, text)
    expect_count(page, "chars", len(text))
    scroller = pane(page, "llama3").locator(".scroller")
    for share, line in ((0, "line 1\n"), (0.5, "line 15"), (1, "line 29999")):
        scroller.evaluate("(box, share) => { box.scrollTop = share * box.scrollHeight; }", share)
        for name in ("llama3", "chars"):
            expect(pane(page, name).locator(".text", has_text=line).first).to_be_attached()
    assert page.locator(".cell").count() < 3_000

    # A scroll is announced a frame late, and an update may come before that.
    pane(page, "chars").locator(".scroller").evaluate("""box => {
        const hold = (event) => event.stopImmediatePropagation();
        box.addEventListener("scroll", hold, { capture: true, once: true });
        box.scrollTop = 0;
    }""")
    page.get_by_role("button", name="Remove Llama 3").click()
    expect(pane(page, "chars").locator(".text", has_text="line 0").first).to_be_attached()

    pane(page, "chars").get_by_role("button", name="IDs").click()
    expect(page.locator("[data-flash=Copied]")).to_be_visible()
    assert json.loads(clipboard(page)) == list(map(ord, text))
    box(page).press("Backspace")  # the box shows only the start, so this must change nothing
    expect_count(page, "chars", len(text))
    box(page).fill("short")
    expect_count(page, "chars", 5)
