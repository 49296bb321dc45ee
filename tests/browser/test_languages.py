import json

from playwright.sync_api import expect

from scripts.harness import settle
from tests.browser.actions import answer, csv_rows, downloaded, slow_down
from tokviz.languages.corpus import declaration


def test_a_first_start_with_an_empty_cache(visit, load, first_start):
    page = visit("/languages", on=first_start)
    expect(answer(page)).to_contain_text("Under GPT-5, Tamil takes 1.98× the tokens of English")
    expect(page.locator(".barlayer .point")).to_have_count(20)
    expect(page.get_by_text("Tokenized with Llama 3, because GPT-5 is not on this computer")).to_be_visible()

    page.locator(".barlayer .point path").nth(12).click(force=True, position={"x": 5, "y": 5})
    arabic = page.locator("[data-tokenizer]").filter(has_text="Arabic")
    expect(arabic).to_have_attribute(
        "data-count", str(load("llama3").encode(declaration().segment("arb", 0)).count)
    )
    expect(arabic.locator("[lang=ar]").first).to_be_visible()

    rows = csv_rows(downloaded(page, "CSV"))
    assert (len(rows), {row["corpus"] for row in rows}) == (80, {"flores200"})

    page.get_by_role("button", name="Add translations").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name="Paste").click()
    slow_down(page, 200)  # the last keys must still be counted
    for language, text in (("English", "One\nTwo"), ("German", "Eins\nZwei")):
        dialog.get_by_role("textbox", name=language, exact=True).press_sequentially(text)
    dialog.get_by_role("button", name="Count these").click()
    expect(page.get_by_text("Counted on your pasted text, 2 lines").first).to_be_visible()


def test_a_folder_can_be_chosen_or_dropped(visit, tmp_path):
    for path, text in {"en": "Save", "de": "Speichern", "node_modules/fr": "Enregistrer"}.items():
        for project in ("chosen", "dropped"):
            (folder := tmp_path / project / path).mkdir(parents=True)
            (folder / "app.json").write_text(json.dumps({project: text}))
    page = visit("/languages?t=byt5")
    page.get_by_role("button", name="Add translations").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(tmp_path / "chosen")
    expect(page.get_by_text("chosen/, 2 files")).to_be_visible()
    settle(page)

    zone = page.get_by_role("dialog").get_by_test_id("stFileUploaderDropzone").bounding_box()
    data = {"items": [], "files": [str(tmp_path / "dropped")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": zone["x"] + 9, "y": zone["y"] + 9, "data": data}
        )
    expect(page.get_by_text("2 strings in 2 languages")).to_be_visible()
    page.get_by_role("button", name="Count these").click()
    expect(page.get_by_text("German takes 2.25× the tokens of English")).to_be_visible()
