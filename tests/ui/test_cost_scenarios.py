"""The Cost page as a product manager fills it in, without a browser."""

import csv
import io
import json
import re

import pytest
import tiktoken
from python_calamine import CalamineWorkbook

from tests.support import BODIES, MARKUP
from tests.ui.visit import Visit
from tokviz.languages.corpus import Corpus, declaration
from tokviz.ui.common.languages import use_own

SEARCH = [{"type": "web_search"}]
EIGHT = {
    "English": "en",
    "Spanish": "es",
    "German": "de",
    "Japanese": "ja",
    "Hindi": "hi",
    "Tamil": "ta",
    "Thai": "th",
    "Amharic": "am",
}


def test_from_the_home_page_to_exports_of_eight_languages_and_three_models():
    visit = Visit("compare", t="chars", lang=list(EIGHT.values())[:6]).go("cost")
    assert "is cheapest for these 6 languages" in visit.said
    assert "these 8 languages" in visit.set("Languages", list(EIGHT.values())).said
    assert "lang=th&lang=am" in visit.data("address-bar")["query"]

    rows = visit.rows("CSV")
    assert [row["name"] for row in rows] == [*EIGHT, "All languages"] * 3
    cheapest = min(float(row["cost_usd"]) for row in rows if row["language"] == "total")
    assert f"${cheapest:,.0f} a month" in visit.said
    book = CalamineWorkbook.from_filelike(io.BytesIO(visit.download("Excel")))
    assert len(book.get_sheet_by_name("Cost").to_python()) == 1 + len(rows)
    assert "Cost only; quality not measured." in book.get_sheet_by_name("Assumptions").to_python()[-1][0]


def test_a_model_of_ones_own_is_priced_by_hand_and_a_link_restores_it():
    visit = Visit("cost", model=MARKUP, lang="en", system_size=0, prompt_size=1000, reply_size=0)
    assert f"{MARKUP} is not ranked (no input price)" in visit.said
    assert f"{MARKUP} costs an estimated $2,000 to" in visit.enter("prices", MARKUP, "input", 2).said
    assert "an estimated $6.00 to" in visit.set("Conversations a month", 3000).said
    assert "$9.00 a month" in visit.enter(f"reported-{MARKUP}", "en", "input", 1500).said
    link = visit.link()
    assert link["priced"][0].startswith("20")
    assert Visit("cost", **link).download("CSV") == visit.download("CSV")
    assert "no input price" in visit.enter("prices", MARKUP, "input", None).said


def test_a_chat_is_edited_and_explained():
    hello = [{"role": "user", "content": "Hello"}]
    visit = Visit("cost", cost_tab="chat", t="llama3", model="openai/o3")
    visit.type(json.dumps([*hello, {"role": MARKUP[:20], "content": ""}]), "messages")
    assert f"Message 2 has the unknown role '{MARKUP[:20]}'" in visit.said
    assert visit.type(json.dumps({"messages": hello, "tools": SEARCH}), "messages").panes("chat") == {
        "llama3": 11
    }
    assert "without the start token" in visit.set("My API reported", 10).said
    assert visit.type("Hello there", "message-0-content").panes("chat") == {"llama3": 12}
    assert "Not counted: built-in tools." in visit.said
    visit.press("Add a message").set("Message 2: role", "system").press("✕")
    assert json.loads(visit.text("messages")) == {
        "messages": [{"role": "system", "content": ""}],
        "tools": SEARCH,
    }


def test_the_requests_own_model_leads_and_the_command_gives_the_same_figures(run, load):
    load("o200k")
    body, models = json.dumps(BODIES["chat"]), ["groq/llama-3.3-70b-versatile", "anthropic/claude-sonnet-4-5"]
    link = {"lang": ["en", "hi"], "share": '{"en":1,"hi":3}', "priced": "2025-12-01", "cache": 40, "turns": 7}
    visit = Visit("cost", v=2, model=models, messages=body, **link)
    assert "\nGPT-4o (OpenAI) costs $" in visit.said
    assert "tokens to GPT-4o (OpenAI)" in visit.said
    flags = [word for key in ("openai/gpt-4o", *models) for word in ("-m", key)]
    flags += [
        "-l",
        "en=1",
        "-l",
        "hi=3",
        "--priced",
        "2025-12-01",
        "--cache",
        "40",
        "--turns",
        "7",
        "--conversation",
        "-",
    ]
    assert list(csv.DictReader(io.StringIO(run("cost", *flags, stdin=body).out))) == visit.rows("CSV")
    assert Visit("cost", **visit.link()).download("CSV") == visit.download("CSV")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"prompt": MARKUP}, "not a request that tokviz knows"),
        (BODIES["chat"] | {"tools": [{"name": MARKUP, "parameters": {"type": "str"}}]}, "str is not a type"),
        (BODIES["chat"] | {"tools": [{"name": "f", "parameters": {"$ref": "#"}}]}, "is circular"),
        ([{"role": "user", "content": [{"type": "image_url", "image_url": "data:,..."}]}], "Image 1 is not"),
    ],
    ids=["shape", "schema", "circle", "image"],
)
def test_a_broken_request_gets_a_message_and_stays(body, message):
    visit = Visit("cost", v=2, model="groq/llama-3.3-70b-versatile").type(json.dumps(body), "messages")
    assert message in visit.said
    assert (visit.text("messages"), visit.misread()) == (json.dumps(body), [])


def test_a_remote_images_size_is_asked_for(load):
    load("o200k")
    image = {"type": "image_url", "image_url": {"url": "https://images.example/a.png"}}
    body = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": [image]}]})
    visit = Visit("cost", v=2, model="", lang="en", messages=body)
    assert "Not counted: 1 remote image of unknown size." in visit.said
    assert "The largest part is the images: 765." in visit.set("Size of 1 remote image", "1024x1024").said


def test_a_conversation_in_another_language_pays_its_premium_once(load):
    load("o200k")
    turns = [
        {"role": "user", "content": "मेरा कार्ड खो गया है"},
        {"role": "assistant", "content": "चिंता मत कीजिए"},
    ]
    visit = Visit("cost", v=2, model="openai/gpt-4o", lang="hi", messages=json.dumps(turns))
    assert "taken for English, and do not look it" in visit.said
    row = visit.set("The pasted conversation is in", "hi").rows("CSV")[0]
    sizes = [len(load("o200k").ids(turn["content"])) for turn in turns]
    assert (float(row["input_tokens"]), float(row["output_tokens"])) == (sizes[0] + 7, sizes[1])
    assert "do not look it" not in visit.said


def test_a_log_is_uploaded_and_priced(load):
    load("o200k")
    line = {"model": "gpt-4o", "input": "Hello", "usage": {"input_tokens": 8, "output_tokens": 100}}
    visit = Visit("cost", v=2, source="log", model="openai/gpt-4o-mini", priced="2025-12-01")
    visit.upload("A log", ("log.jsonl", (f"{json.dumps(line)}\n" * 1000 + MARKUP).encode()))
    assert "1,000 logged requests cost $1.02. Of these models, GPT-4o mini (OpenAI) is cheapest" in visit.said
    assert "Skipped: 1 line. Line 1,001: It is not JSON." in visit.said
    assert [row["cost_usd"] for row in visit.rows("CSV")] == ["1.02", "0.0612"]


def test_only_models_with_a_chat_format_are_offered():
    visit = Visit("cost", v=2, model="groq/llama-3.3-70b-versatile", lang="en")
    assert not [one for one in visit.widget("Models").options if re.search("embedding|davinci", one.lower())]
    offered = " ".join(visit.widget("Also count with").options)
    assert "tekken" in offered
    assert not re.search("byt5|bert|gpt2", offered)


def test_a_model_that_is_not_shown_the_images_is_not_simply_called_cheapest(load):
    load("o200k")
    image = {"type": "image_url", "image_url": {"url": "https://images.example/a.png", "detail": "low"}}
    body = json.dumps({"model": "gpt-4o", "messages": [{"role": "user", "content": [image]}]})
    said = Visit("cost", v=2, model="groq/llama-3.3-70b-versatile", lang="en", messages=body).said
    assert re.search(r"\(Groq\) is cheapest, at \$\d+, but without images\.", said)


def test_a_text_is_said_to_be_priced_in_its_own_language_only(load):
    load("o200k")
    visit = Visit("cost", v=2, source="text", model="openai/gpt-4o", text="Be brief.", lang="hi")
    said = visit.set("Requests a month", 500).said
    assert "500 requests a month. Each sends this text as a message, in English only, and gets a" in said
    assert "One request" in said and "premiums from" not in said
    said = visit.type("मेरा कार्ड खो गया है").said
    assert "in Hindi only, and gets a reply of 250 tokens times that language’s premium in FLORES" in said
    assert "One conversation" in visit.set("Turns", 3).said


@pytest.mark.parametrize("reloads", [False, True])
def test_a_text_becomes_the_system_prompt_and_the_one_before_can_be_had_back(load, reloads):
    load("o200k")
    link = {"model": "openai/gpt-4o", "lang": ["en", "hi"], "prompt_size": 0}
    visit = Visit("cost", v=2, source="sizes", **link).type("Be kind.", "system").set("What you send", "text")
    visit = visit.reloaded() if reloads else visit
    visit.type(prompt := "You are the assistant of a bicycle shop.").press("Price it as a system prompt")
    assert "for these 2 languages" in visit.headlines[0] and visit.text("system") == prompt
    assert next(one for one in visit.app.expander if "typical" in one.label).proto.expanded
    sent = len(tiktoken.get_encoding("o200k_base").encode(prompt))
    assert [float(row["input_tokens"]) for row in visit.rows("CSV")[:2]] == [sent, sent]
    assert visit.press("Bring back my text").text("system") == "Be kind."


def test_the_chart_and_its_slide_say_what_the_figures_rest_on(load):
    load("o200k")
    edits = {"openai/o3": {"input": 2, "reported": {"en": [1000, 0], "de": [1200, 0], "hi": [1600, 0]}}}
    link = {"lang": ["de", "hi"], "share": '{"de":25,"hi":75}', "edits": json.dumps(edits)}
    visit = Visit("cost", v=2, source="sizes", model="openai/o3", **link)
    assert "50% over English" in visit.charts[0]["data"][-1]["text"][0]
    assert "Hindi 75% and German 25%" in json.dumps(visit.data("png-cost"))
    assert "output 250 tokens. Sizes in tokens are as GPT-5 counts them." in visit.said
    assert "as few as" not in visit.said

    texts = {declaration().find(tag): [text] * 3 for tag, text in (("en", "Pay now"), ("de", "Jetzt zahlen"))}
    by_code = {language.code: rows for language, rows in texts.items()}
    own = Corpus(
        "own", "your files", "string", 3, {one.code: one for one in texts}, by_code, is_bundled=False
    )
    visit.run(lambda: use_own(own, own.english))
    assert "The premiums come from as few as 3 strings" in visit.said
    assert "(only 3 strings)" in visit.said


def test_a_slides_source_names_fewer_languages_rather_than_lose_its_end():
    shares = json.dumps({tag: place + 1 for place, tag in enumerate(EIGHT.values())})
    link = {"lang": list(EIGHT.values()), "share": shares, "cache": 70, "turns": 12}
    visit = Visit("cost", v=2, source="sizes", translated=["messages", "system", "tools"], **link)
    slide = json.dumps(visit.data("png-cost"))
    assert "Amharic 22.2%" in slide and "measured." in slide


def test_the_bill_begins_with_the_cheapest_model():
    edits = json.dumps({"Dear": {"input": 9, "output": 9}, "Cheap": {"input": 1, "output": 1}})
    visit = Visit("cost", v=2, source="sizes", model=["Unpriced", "Dear", "Cheap"], lang="en", edits=edits)
    assert "US dollarsCheapDearUnpriced" in visit.said
