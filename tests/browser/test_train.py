import tokenizers
from playwright.sync_api import expect

from scripts import harness
from tests.browser.actions import answer, downloaded, upload
from tests.support import MARKUP


def train(page):
    harness.settle(page)
    page.locator("[data-testid=stBaseButton-primary]").click()


def test_stepping_through_a_typed_corpus(visit):
    page = visit("/train")
    corpus = page.get_by_role("textbox", name="Corpus")
    corpus.fill("abc abcd")
    expect(answer(page)).to_contain_text("Step 2 merges “ab” with “c”, seen 2 times")
    expect(page.locator("[data-tokenizer=BPE]")).to_have_attribute("data-count", "3")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".tv-pieces li")).to_have_text(["a", "b", "c", "d", "ab", "abc", "abcd"])
    page.get_by_role("radio", name="Unigram").click()
    expect(answer(page)).to_contain_text("Step 2 prunes “abc”")
    corpus.fill(MARKUP)
    expect(page.locator(".tv-pieces")).to_contain_text("<img")
    expect(page.locator("[data-testid=stMain] img")).to_have_count(0)
    corpus.fill(" ")
    expect(page.get_by_role("alert").filter(has_text="The corpus is empty")).to_be_visible()


def test_adding_hindi_closes_the_gap_and_the_result_is_only_this_visitors(visit):
    page = visit("/train", train_tab="real", text="सभी मनुष्यों को rights")
    expect(page.get_by_text("With trained-1, Hindi takes")).to_be_visible()
    expect(page.get_by_text("add Hindi above")).to_be_visible()
    page.get_by_role("combobox", name="Languages to train on").fill("Hindi")
    page.get_by_role("option", name="Hindi", exact=True).click()
    page.keyboard.press("Escape")
    train(page)
    expect(page.get_by_text("Hindi falls from")).to_be_visible()
    page.wait_for_url(lambda url: "train_lang=hi" in url)
    harness.settle(page)
    page.reload()
    expect(page.get_by_text("Hindi falls from")).to_be_visible()
    saved = tokenizers.Tokenizer.from_buffer(downloaded(page, "tokenizer.json"))
    ids = saved.encode("सभी मनुष्यों को rights").ids

    page.get_by_role("link", name="Compare").click()
    expect(page.locator("[data-tokenizer=llama3]")).to_be_visible()
    expect(page.locator("[data-tokenizer=trained-2]")).to_have_attribute("data-count", str(len(ids)))
    expect(page.locator("[data-tokenizer=trained-1]")).to_have_count(0)
    other = visit("/", t=["trained-2", "byt5"])
    expect(other.locator("[data-tokenizer=byt5][data-count]")).to_be_visible()
    expect(other.locator("[data-tokenizer=trained-2][data-count]")).to_have_count(0)


def test_each_refusal_names_its_cause_and_keeps_the_corpus(visit):
    page = visit("/train", train_tab="real", train_on="paste", vocab_size=100)
    error = page.locator(".tv-error")
    train(page)
    expect(error).to_contain_text("The corpus is empty")
    page.get_by_role("textbox", name="Corpus").fill(MARKUP)
    train(page)
    expect(error).to_contain_text("A vocabulary of 100 is smaller than the alphabet")
    expect(page.get_by_role("textbox", name="Corpus")).to_have_value(MARKUP)

    page.get_by_role("radio", name="Upload").click()
    page.get_by_role("spinbutton", name="Vocabulary size").fill("300")
    for name, data, expected in (
        ("latin.txt", "café".encode("cp1252"), "UTF-8"),
        ("<i>x.txt", b"\xef\xbb\xbfone line\r\nand another\r\n", "trained-1 is now one of your tokenizers"),
    ):
        upload(page, name, data)
        expect(page.get_by_text(f"{name}, ")).to_be_visible()
        train(page)
        expect(page.locator(".tv-notice").filter(has_text=expected)).to_be_visible()
        page.get_by_role("button", name="Remove", exact=True).click()
    expect(page.locator(".legendtext")).to_contain_text("<i>x.txt")
