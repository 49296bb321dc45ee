"""Take the screenshots that the README shows: `python -m scripts.screenshots [PAGE ...]`."""

import sys

from scripts import harness

FOLDER = harness.ROOT / "docs" / "images"


def main(names: list[str]) -> None:
    FOLDER.mkdir(exist_ok=True)
    with (
        harness.with_every_default() as env,
        harness.serving(env=env) as server,
        harness.chromium() as browser,
    ):
        for name in names:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{server.url}/{'' if name == 'compare' else name}")
            harness.settle(page)
            page.wait_for_timeout(1500)  # charts draw after the script has run
            page.screenshot(path=FOLDER / f"{name}.png")
            page.close()


if __name__ == "__main__":
    main(sys.argv[1:] or ["compare", "unicode", "languages", "cost", "pipeline"])
