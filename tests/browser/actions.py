"""Finding and doing things on the app's pages."""

import csv
import io

from playwright.sync_api import expect

from scripts.harness import settle


def answer(page):
    return page.locator(".tv-answer:not(:empty)").first


def box(page):
    return page.locator('textarea[aria-label="Text"]')


def pane(page, name):
    return page.locator(f'[data-tokenizer="{name}"]')


def expect_count(page, name, count):
    expect(pane(page, name)).to_have_attribute("data-count", str(count))


def paste(page, text):
    """Replace the text through the real clipboard."""
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    box(page).focus()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.press("ControlOrMeta+V" if text else "Delete")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def drawn_text(page, name):
    return "".join(pane(page, name).locator(".text").all_text_contents())


def share_link(page):
    page.get_by_role("button", name="Share").click()
    field = page.get_by_label("Link to this view")
    expect(field).not_to_be_empty()
    return field.input_value()


def open_tab(page, name):
    tab = page.get_by_role("tab", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-selected", "true")
    settle(page)


def upload(page, name, data):
    """Into the open popover or dialog, or else the page's one uploader. It returns once the file is in."""
    opened = page.locator("[data-testid=stPopoverBody], [role=dialog]").locator("input[type=file]")
    settle(page)
    with page.expect_response(lambda sent: sent.request.method == "PUT"):
        field = (opened if opened.count() else page.locator("input[type=file]")).first
        field.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})
    settle(page)


def downloaded(page, button):
    """The bytes that a button, or the one with this name, saves."""
    with page.expect_download() as download:
        (page.get_by_role("button", name=button) if isinstance(button, str) else button).click()
    return download.value.path().read_bytes()


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def slow_down(page, milliseconds):
    """Until the next load of the page."""
    page.evaluate("delay => { window.replyDelay = delay; }", milliseconds)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()


def choose(page, label, option):
    """From a drop-down list."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()


def choose_from_menu(page, menu, item):
    page.get_by_role("button", name=menu).click()
    page.get_by_role("menuitem", name=item, exact=True).click()
