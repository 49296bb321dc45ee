"""Every page and tab: light on a laptop, dark on a phone, and by keyboard."""

import pytest

from scripts import harness
from tests.support import PAGES

AXE = harness.ROOT / "node_modules" / "axe-core" / "axe.min.js"
SCREENS = {"laptop": {}, "phone": {"dark": True, "size": (390, 800)}}
# The insides of Streamlit's own widgets are not the app's to mend.
THEIRS = ["[data-testid=stDataFrame]", "[data-testid=stFileUploaderDropzone]"]
FAULTS = """async (exclude) => {
    const where = { include: ["[data-testid=stMain]"], exclude };
    const found = await axe.run(where, { resultTypes: ["violations"] });
    return found.violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 160)}`));
}"""
OVERFLOW = "main => main.scrollWidth - main.clientWidth"
IN_PAGE = '() => Boolean(document.activeElement.closest("[data-testid=stMain]"))'


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("name", PAGES)
def test_no_serious_fault(visit, name, screen):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm ci`")
    page = visit("/" if name == "compare" else f"/{name}", **SCREENS[screen])
    page.add_script_tag(path=AXE)
    if screen == "laptop":
        assert stops_to_the_end(page) in range(4, 300)
    tabs = page.get_by_role("tablist").first.get_by_role("tab")
    faults = []
    for index in range(max(tabs.count(), 1)):
        if index:
            tabs.nth(index).focus()
            page.keyboard.press("Enter")
            harness.settle(page)
            assert tabs.nth(index).get_attribute("aria-selected") == "true"
        faults += page.evaluate(FAULTS, THEIRS)
        assert page.get_by_test_id("stMain").evaluate(OVERFLOW) <= 1
    assert sorted(set(faults)) == []


def stops_to_the_end(page):
    """How many presses of Tab lead through the page and out of it; None if something holds the focus."""
    page.get_by_test_id("stMain").get_by_role("button").first.focus()
    for presses in range(300):
        if not page.evaluate(IN_PAGE):
            return presses
        page.keyboard.press("Tab")
    return None
