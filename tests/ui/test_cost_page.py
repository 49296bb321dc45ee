"""The Cost page's answers to links, without a browser."""

import json
import re
import threading
from types import SimpleNamespace

import pytest
import tiktoken

from tests.support import MARKUP
from tests.ui.visit import Visit
from tokviz.catalog import jobs
from tokviz.ui.common import tokenizers

O3 = {"model": "openai/o3", "lang": "en", "system_size": 0, "prompt_size": 1000, "reply_size": 0}


def said(**params):
    return Visit("cost", **params).said


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"priced": "2025-05-01"}, "o3 (OpenAI) costs $10,000 a month for English."),
        ({"priced": "2025-12-01"}, "o3 (OpenAI) costs $2,000 a month for English."),
        ({"priced": "2025-12-01", "prompt_cached": 50}, "costs $1,250 a month"),
        ({"priced": "2025-12-01", "prompt": "one two three"}, "costs $6.00 a month"),
        ({"priced": "2025-12-01", "pivot": "hi"}, "costs $2,000 a month for English."),
        ({"lang": "hi"}, "a month ($"),
        ({"requests": 0}, "nothing to pay"),
        ({"requests": -5}, "“requests” was left at its default: it must be from 0 to"),
        ({"prompt_size": 10**8}, "not ranked (over the context of 200,000 tokens)"),
        ({"prompt_size": 10**30}, "“prompt_size” was left at its default"),
        ({"lang": ["en", "hi"], "share": '{"en":40,"hi":30}'}, "add up to 70, so they are scaled to 100%"),
        ({"lang": ["en", "hi"], "share": '{"en":0,"hi":0}'}, "add up to 0, so every language gets an equal"),
        ({"edits": '{"openai/o3":{"input":-1}}'}, "The input price must be a number from 0"),
        ({"edits": '{"openai/o3":{"reported":[1]}}'}, "“edits” was left at its default"),
        ({"edits": '{"openai/o3":{"input":1,"reported":{"en":[7,0]}}}'}, "costs $7.00 a month"),
        ({"model": MARKUP}, f"{MARKUP} is not ranked (no input price)"),
        ({"own_corpus": 1}, "These figures are from FLORES-200 instead"),
        ({"model": ""}, "Choose a model above."),
    ],
)
def test_a_scenario_gets_a_clear_answer(load, params, expected):
    load("o200k")
    assert expected in said(**O3 | params)


def test_english_has_no_traffic_unless_it_is_chosen():
    assert "for these 2 languages" in said(**O3 | {"lang": ["hi", "ta"]})


def test_current_models_are_priced_with_nothing_downloaded_and_each_says_how_sure_it_is():
    visit = Visit("cost", v=2, source="sizes", model="openai/o3", lang="hi")
    visit.set("Models", ["gpt 4o", "claude-sonnet-4-5", "Gemini 3.5 Flash", "gpt-6-sol", "grok-4.7"])
    assert {row["model_id"]: row["basis"] for row in visit.rows("CSV")} == {
        "openai/gpt-4o": "own tokenizer",
        "anthropic/claude-sonnet-4-5": "reconstructed",
        "google/gemini-3.5-flash": "own tokenizer",
        "openai/gpt-6-sol": "assumed",
        "x-ai/grok-4.7": "estimate",
    }
    assert "not on this computer" not in visit.said


def test_a_tokenizer_that_cannot_be_had_makes_an_estimate():
    page = said(**O3 | {"model": "zai/GLM-5", "lang": "hi"})
    assert "glm-5 is not on this computer" in page
    assert "costs an estimated" in page


def test_a_text_that_is_sized_by_its_words_makes_an_estimate():
    models = ["google/gemini-3.5-flash", "groq/llama-3.3-70b-versatile"]
    visit = Visit("cost", v=2, model=models, lang="hi", system="Be brief.")
    assert "sized by its words" in visit.said
    assert {row["model_id"]: row["basis"] for row in visit.rows("CSV")} == dict(
        zip(models, ["estimate", "own tokenizer"], strict=True)
    )


@pytest.mark.parametrize("corpus", ["flores200", "udhr"])
@pytest.mark.parametrize(
    ("model", "name"), [("google/gemini-3.5-flash", "gemini-3.5"), ("zai/GLM-5", "glm-5")]
)
def test_a_missing_tokenizer_is_named_once(corpus, model, name):
    page = said(v=2, source="text", model=model, corpus=corpus)
    assert page.count(f"{name} is not on this computer") == 1


@pytest.mark.parametrize(("keep", "lost"), [("start", 7), ("end", 4), ("both", 4)])
def test_a_limit_on_ones_own_text(keep, lost):
    page = said(cost_tab="context", document="own", t="byt5", text="ab🦊cdefgh", own_limit=5, keep=keep)
    assert f"in 5 tokens loses {lost} of 9 characters." in page


def test_ones_own_text_is_held_against_each_priced_models_context(load):
    load("o200k")
    text = "Please attach a photo of the damaged part. " * 5
    count = len(tiktoken.get_encoding("o200k_base").encode(text))
    sizes = {"openai/gpt-4o": count, "openai/o3": count - 1, "anthropic/claude-sonnet-5": 999, "zai/GLM-5": 9}
    edits = json.dumps({key: {"context": size} for key, size in sizes.items()})
    link = {"cost_tab": "context", "document": "own", "t": "chars", "text": text}
    visit = Visit("cost", v=2, model=[*sizes, MARKUP], edits=edits, **link)
    assert visit.headlines == [
        "The text is too long for o3 and GLM-5 (estimate). "
        "It fits the context of GPT-4o and Claude Sonnet 5 (reconstructed). "
        f"No context size is listed for {MARKUP} (estimate)."
    ]
    assert not visit.misread()


@pytest.mark.parametrize("version", [{}, {"v": 1}])
def test_a_released_link_keeps_its_limit_and_a_count_keeps_its_mark(version):
    visit = Visit("cost", cost_tab="context", document="own", t=["claude-5", "byt5"], **version)
    assert re.match(r"Keeping the start in 16 tokens .* Claude 5 \(reconstructed\)", visit.headlines[0])
    assert visit.link()["own_limit"] == ["16"]
    assert "Keeping" not in visit.set("Token limit", None).said


def test_a_limit_in_each_language():
    page = said(cost_tab="context", t="t5", lang=["de", "zh"], limit=10**6)
    assert re.search(r"holds \d+\.\d× the UDHR in English, and .* in German", page)
    assert "Cannot be encoded: Chinese." in page


def test_a_chat_that_one_model_refuses_is_still_counted_by_the_others():
    chat = json.dumps([{"role": "user", "content": "\ud83d"}, {"role": "assistant", "content": MARKUP}])
    page = said(cost_tab="chat", t=["llama3", "mistral-7b", "byt5"], messages=chat)
    assert "tokens to Llama 3" in page
    assert "mistral-7b refuses message 2 (assistant)" in page
    assert "byt5 has no chat format" in page


@pytest.mark.parametrize("may_download", [True, False])
def test_a_template_arrives_in_the_background_but_not_for_visitors(load, monkeypatch, tmp_path, may_download):
    load("smollm2")
    (tmp_path / "chat_template.jinja").write_text("<|im_start|>{{ messages[0].content }}")
    arrived = threading.Event()
    monkeypatch.setattr("tokviz.catalog.templates.on_disk", lambda entry: None)
    monkeypatch.setattr("tokviz.catalog.templates.download", lambda *_: arrived.wait(60) and tmp_path)
    monkeypatch.setattr(tokenizers, "permissions", lambda: SimpleNamespace(downloads=may_download))
    monkeypatch.setattr(jobs, "_jobs", {})
    link = {
        "online": True,
        "cost_tab": "chat",
        "t": "smollm2",
        "messages": '[{"role": "user", "content": "Hi"}]',
    }
    assert ("Downloading the chat template" if may_download else "visitors cannot start") in said(**link)
    arrived.set()
    assert ("sends 2 tokens to SmolLM2" in said(**link)) is may_download


@pytest.mark.parametrize(
    ("model", "reported", "expected"),
    [
        (None, 11, "llama3: 11 is your messages' text (1), the start token (1) and the template (9)."),
        (None, 14, "llama3: No known overhead accounts for 14: it is 3 tokens more"),
        ("gpt-4o-2024-08-06", 11, "GPT-4o (OpenAI): No known overhead accounts for 11: it is 3 tokens more"),
        ("claude-haiku-4-5", 11, "Claude Haiku 4.5 (Anthropic): No known overhead accounts for 11"),
        ("grok-4", 11, "11 can be explained only for the model that reported it."),
    ],
)
def test_a_reported_count_gets_one_explanation(load, model, reported, expected):
    load("o200k")
    chat = json.dumps({"model": model, "messages": [{"role": "user", "content": "Hello"}]})
    page = said(cost_tab="chat", t=["llama3", "o200k"], messages=chat, reported=reported)
    assert expected in page
    assert page.count("No known overhead") == expected.count("No known overhead")
    assert page.count("is your messages' text") == expected.count("is your messages' text")


def test_the_assumptions_say_where_the_extra_comes_from():
    edits = {"openai/o3": {"input": 2, "reported": {"de": [1200, 0], "hi": [1600, 0]}}}
    page = said(**O3 | {"lang": ["de", "hi"], "edits": json.dumps(edits), "corpus": "everyday"})
    assert "costs $2,800 a month for these 2 languages, 40% more than all in English." in page
    assert "The largest extras with o3 (OpenAI): Hindi +$600 and German +$200." in page
    assert "Traffic: equal shares of German and Hindi." in page
    assert "too few to rank by" in page
