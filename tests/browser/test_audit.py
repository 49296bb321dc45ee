"""The Audit page, from a file to its report."""

import json

from playwright.sync_api import expect

from tests.browser.actions import answer, choose, downloaded, upload
from tests.support import MARKUP

TABLE = f'Tickets;\n\nNote;Team\nabcdefghij;=1+1\n"{MARKUP}";<i>x</i>\ncafé;=1+1\n'


def test_a_table_from_upload_to_report(visit):
    page = visit("/audit", t="byt5", row_limit=4, audit_tab="outliers")
    page.get_by_role("button", name="Use your own data").click()
    upload(page, "tickets.csv", TABLE.encode())
    expect(page.get_by_role("button", name="Back to the sample")).to_be_visible()
    page.keyboard.press("Escape")
    choose(page, "Group by", "Team")
    expect(answer(page)).to_have_text(
        f"3 of 3 rows pass 4 tokens with ByT5 (bytes); the longest takes {len(MARKUP)}."
    )

    pane = page.locator("[data-tokenizer=byt5]")
    expect(pane).to_have_attribute("data-count", str(len(MARKUP)))
    page.get_by_role("cell", name="abcdefghij").click()
    expect(pane).to_have_attribute("data-count", "10")
    page.keyboard.press("ArrowDown")
    expect(pane).to_have_attribute("data-count", "5")

    page.get_by_role("button", name="Export").click()
    report = downloaded(page, "Report (HTML)").decode()
    groups = json.loads(downloaded(page, "Everything (JSON)"))["results"][0]["groups"]
    assert [(group["group"], group["tokens"]) for group in groups] == [
        ("=1+1", 15),
        ("<i>x</i>", len(MARKUP)),
    ]

    page.goto("about:blank")
    page.set_content(report)
    expect(page.locator("[data-tokenizer=byt5]")).to_have_attribute("data-count", str(len(MARKUP)))
    expect(page.get_by_role("cell", name=MARKUP).first).to_be_visible()
