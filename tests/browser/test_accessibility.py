"""Every page and tab: light on a laptop, dark on a phone, by keyboard, and with markup for its text."""

import pytest
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import press
from tests.support import MARKUP, PAGES

AXE = harness.ROOT / "node_modules" / "axe-core" / "axe.min.js"
pytestmark = [
    pytest.mark.sweep,
    pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: run `npm ci`"),
]

SCREENS = [("light", {"width": 1366, "height": 768}), ("dark", {"width": 390, "height": 800})]
HIDDEN = "".join(chr(0xE0000 + ord(char)) for char in MARKUP)
LINKS = {
    "unicode": {"text": f"{MARKUP} ﬁ\u202e{HIDDEN}", "other": MARKUP[::-1]},
    "shorten": {"view": "shorten", "text": f'{MARKUP}   x\n{{"a": [1, 2], "b": "\\u00e9"}}'},
    "two-texts": {"view": "two-texts", "text": MARKUP, "other": f"a {MARKUP} b"},
    "pipeline": {"text": MARKUP, "of": "mistral-7b", "beside": "t5"},
    "patches": {"text": MARKUP, "of": "patches"},
    "extend": {"train_goal": "extend"},
}
PATHS = {"compare": "/", "shorten": "/", "two-texts": "/", "patches": "/pipeline", "extend": "/train"}
# The insides of Streamlit's own widgets are not the app's to mend.
THEIRS = ["[data-testid=stDataFrame]", "[data-testid=stFileUploaderDropzone]"]
# On the second screen the elements are the same, so only these rules can come out otherwise.
BY_LOOKS = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
FAULTS = """async ([exclude, only, whole]) => {
    const isGrave = ({ impact }) => ["serious", "critical"].includes(impact);
    const usual = axe._audit.rules.filter(({ enabled, tags }) => enabled && !tags.includes("experimental"));
    const runOnly = only ?? usual.filter(isGrave).map(({ id }) => id);
    const main = document.querySelector("[data-testid=stMain]");
    const panels = [...main.querySelectorAll("[role=tabpanel]")];
    const part = whole ? main : panels.find((one) => one.checkVisibility());
    const found = await axe.run({ include: [part], exclude }, { runOnly, resultTypes: ["violations"] });
    return found.violations.filter(isGrave)
        .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 160)}`))
        .concat(main.scrollWidth - main.clientWidth > 1 ? ["the page scrolls sideways"] : []);
}"""
IN_PAGE = '() => Boolean(document.activeElement.closest("[data-testid=stMain]"))'


@pytest.mark.parametrize("name", dict.fromkeys([*PAGES, *LINKS]))
def test_no_serious_fault(visit, name):
    page = visit(PATHS.get(name, f"/{name}"), **LINKS.get(name, {}))
    page.add_script_tag(path=AXE)
    assert stops_to_the_end(page) in range(4, 300)
    if name == "unicode":
        expect(page.locator(".tv-briefs").first).to_contain_text(MARKUP)
    tabs = page.get_by_role("tablist").first.get_by_role("tab")
    faults = []
    for index in range(max(tabs.count(), 1)):
        if index:
            tabs.nth(index).press("Enter")
            harness.settle(page)
            assert tabs.nth(index).get_attribute("aria-selected") == "true"
        faults += page.evaluate(FAULTS, [THEIRS, None, not index])
        scheme, size = SCREENS[(index + 1) % 2]  # the next tab starts on the screen on which this one ends
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        harness.settle(page)
        faults += page.evaluate(FAULTS, [THEIRS, BY_LOOKS, not index])
        assert page.locator("img[src=x]").count() == 0
        if name == "pipeline":
            expect(page.locator(".strip").first).to_be_visible()
            assert page.locator("[data-testid=stMain] :is(img, b)").count() == 0
    assert sorted(set(faults)) == []
    if name == "pipeline":
        expect(page.get_by_role("group", name="bert: In")).to_have_text(MARKUP)


def stops_to_the_end(page):
    """How many presses of Tab lead through the page and out of it; None if something holds the focus."""
    page.get_by_test_id("stMain").get_by_role("button").first.focus()
    for presses in range(300):
        if not page.evaluate(IN_PAGE):
            return presses
        page.keyboard.press("Tab")
    return None


def test_the_editor_the_notes_and_a_room_have_no_serious_fault(visit, tmp_path):
    def check(page):
        harness.settle(page)
        page.add_script_tag(path=AXE)
        assert page.evaluate(FAULTS, [THEIRS, None, True]) == []

    with harness.serving("--shared", env={"TOKVIZ_CACHE_DIR": str(tmp_path)}) as server:
        teacher = visit(server.presenter.removeprefix(server.url), on=server)
        teacher.get_by_role("button", name="Course").click()
        teacher.get_by_role("button", name="Edit the course").click()
        check(teacher)
        press(teacher, "Done")
        teacher.get_by_role("button", name="Start the room").click()
        learner = visit(
            "/lessons",
            on=server._replace(url=server.url.replace("127.0.0.1", "room.test")),
            size=(390, 800),
            dark=True,
        )
        for step in ("lesson=units&stage=predict", "lesson=guess"):
            teacher.goto(f"{server.url}/lessons?projector=1&{step}")
            learner.wait_for_url(f"**{step}*")
            check(learner)
            press(learner, "Send" if "guess" in step else "9")
            press(teacher, "Reveal")
            check(teacher)
            check(learner)
        check(visit("/lessons", on=server, notes=1))
