from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import answer, csv_rows, downloaded, upload
from tests.support import MARKUP
from tokviz.languages.corpus import declaration


def add_translations(page):
    page.get_by_role("button", name="Add translations").click()
    return page.get_by_role("dialog")


def test_a_first_start_with_an_empty_cache(visit, load, first_start):
    page = visit("/languages", on=first_start)
    expect(answer(page)).to_contain_text("Under o200k, Tamil takes 1.98× the tokens of English")
    expect(page.locator(".barlayer .point")).to_have_count(20)
    expect(page.get_by_text("Cut by llama3, because o200k is not on this computer")).to_be_visible()

    page.locator(".barlayer .point path").nth(12).click(force=True, position={"x": 5, "y": 5})
    arabic = page.locator("[data-tokenizer]").filter(has_text="Arabic")
    expect(arabic).to_have_attribute(
        "data-count", str(load("llama3").encode(declaration().segment("arb", 0)).count)
    )
    expect(arabic.locator("[lang=ar]").first).to_be_visible()

    rows = csv_rows(downloaded(page, "CSV"))
    assert (len(rows), {row["corpus"] for row in rows}) == (80, {"flores200"})


def test_ones_own_translations(visit):
    page = visit("/languages", t="byt5")
    dialog = add_translations(page)
    table = f"Key;English;de-DE;{MARKUP.replace(';', '')}\na.b;Good day;Guten Tag;{'y' * 24}\nc.d;OK;OK;\n"
    upload(page, "**strings**.csv", table.encode())
    expect(dialog.get_by_text("Left out: Key and <b>")).to_be_visible()
    dialog.get_by_role("combobox", name="Columns that hold translations").fill("<b>")
    page.get_by_role("option", name="<b>").click()
    page.get_by_text("Add your translations").click()  # closes the list
    expect(dialog.get_by_text("Left out: Key.")).to_be_visible()
    harness.settle(page)
    dialog.get_by_role("button", name="Count these").click()
    expect(answer(page)).to_contain_text(f"{MARKUP.replace(';', '')} takes 3.00× the tokens of English")
    expect(page.get_by_text("Equal to English, and still counted: 1 in de-DE.")).to_be_visible()
    expect(page.locator(".ytick").first).to_contain_text("<b>$1 or $2</b>")
    page.get_by_role("button", name="Leave out 1 untranslated").click()
    expect(page.get_by_text("Blank, and left out: 1 in de-DE")).to_be_visible()
    harness.settle(page)
    page.reload()
    expect(page.get_by_text("Counted on **strings**.csv, 2 rows")).to_be_visible()
    assert "strings" not in page.url
    harness.settle(page)

    dialog = add_translations(page)
    dialog.get_by_role("tab", name="Paste").click()
    for german, outcome in (
        ("Eins", "English has 2 lines and German has 1"),
        ("Eins\nZwei", "your pasted text"),
    ):
        for language, text in (("English", "One\nTwo"), ("German", german)):
            dialog.get_by_role("textbox", name=language).fill(text)
        dialog.get_by_role("button", name="Count these").click()
        expect(page.get_by_text(outcome)).to_be_visible()
