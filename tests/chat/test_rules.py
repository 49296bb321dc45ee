"""The rules for OpenAI, Anthropic and Google, against the counts that their APIs reported."""

import json
import statistics

import pytest

from scripts import fit_chat_rules
from tests.conftest import ROOT
from tests.support import BODIES, png
from tokviz.catalog import resolve
from tokviz.chat import ChatPart, chat_format, count_chat, parse_chat
from tokviz.chat.rules import table


@pytest.fixture
def count(load):
    def count(body, name=""):
        entry = resolve(name := name or body["model"])
        tokenizer = load("gemma3" if "gemini" in name else entry.name)
        return count_chat(parse_chat(json.dumps(body)), chat_format(tokenizer, entry, model=name))

    return count


@pytest.mark.parametrize(
    ("api", "plain", "with_tools"),
    [
        ("openai-chat", 0.01, 0.05),
        ("openai-responses", 0.01, 0.05),
        ("anthropic", 0.01, 0.05),
        ("gemini", 0.01, 0.1),
    ],
)
def test_the_median_error_on_recorded_requests(count, reference_data, api, plain, with_tools):
    errors = {False: [], True: []}
    for case in json.loads((reference_data / "api-counts" / "requests.json").read_text(encoding="utf-8")):
        if case["api"] == api:
            errors["tools" in case["has"]].append(abs(count(case["request"]).count / case["reported"] - 1))
    assert statistics.median(errors[False]) <= plain
    assert statistics.median(errors[True]) <= with_tools


def test_the_constants_are_what_the_script_fits(load, reference_data, monkeypatch):
    monkeypatch.setattr(
        fit_chat_rules, "_tokenizer", lambda name: load("gemma3" if "gemini" in name else name)
    )
    fitted = fit_chat_rules.fit(list(fit_chat_rules.cases(reference_data)))
    assert fitted.tolist() == list(table()["fitted"].values())


def test_the_docs_give_the_measured_errors():
    docs = (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    for api, errors in table()["errors"].items():
        cells = (f"{one['requests']} | {one['median']:.1%} | {one['p90']:.1%}" for one in errors.values())
        assert f"| {api} | {' | '.join(cells)} |" in docs


@pytest.mark.parametrize("api", BODIES)
def test_each_thing_in_a_request_is_a_part_of_its_own(count, api):
    found = count(BODIES[api])
    named = {
        ChatPart.TEXT,
        ChatPart.TEMPLATE,
        ChatPart.TOOLS,
        ChatPart.CALLS,
        ChatPart.RESULTS,
        ChatPart.SCHEMA,
    }
    assert {part for part, size in found.parts.items() if size} == named - (
        {ChatPart.SCHEMA} if api == "gemini" else set()
    )
    assert found.uncounted == (("the response schema",) if api == "gemini" else ())
    assert found.estimate
    assert found.error.requests > 10


def with_image(url, detail, model="gpt-4o"):
    part = {"type": "image_url", "image_url": {"url": url, "detail": detail}}
    return {"model": model, "messages": [{"role": "user", "content": [part]}]}


def test_images_go_by_the_models_rule_and_a_remote_one_is_named(count):
    inline, remote = f"data:image/png;base64,{png(1024, 1024)}", "https://images.example/a.png"
    assert [count(with_image(inline, one)).parts[ChatPart.IMAGES] for one in ("high", "low")] == [765, 85]
    assert count(with_image(remote, "low")).parts[ChatPart.IMAGES] == 85
    assert count(with_image(remote, "high")).uncounted == ("1 remote image of unknown size",)
    assert count(with_image(inline, "high"), "llama3").uncounted == ("images",)


def test_a_tokenizers_name_leaves_the_model_to_the_request(count):
    body = with_image("", "low", "gpt-4o-mini")
    assert [count(body, name).parts[ChatPart.IMAGES] for name in ("o200k", "gpt-4o")] == [2833, 85]


@pytest.mark.parametrize(("model", "is_kept"), [("claude-sonnet-4-5", False), ("claude-sonnet-5", True)])
def test_only_newer_claude_models_keep_earlier_thinking(count, model, is_kept):
    thought = [{"type": "thinking", "thinking": "Look outside."}, {"type": "text", "text": "Yes."}]
    asked = {"role": "user", "content": "Is it raining?"}
    found = count({"model": model, "messages": [asked, {"role": "assistant", "content": thought}, asked]})
    assert (bool(found.parts[ChatPart.REASONING]), not found.uncounted) == (is_kept, is_kept)


@pytest.mark.parametrize("model", ["gpt-4o", "claude-sonnet-4-5", "gemini-2.0-flash", "gemini-2.5-flash"])
def test_no_way_of_writing_a_schema_hides_its_descriptions(count, model):
    fields = {"properties": {"a": {"type": "string", "description": "word " * 100}}}
    for schema in (
        fields | {"anyOf": [{"required": ["a"]}]},
        {"$ref": "#/$defs/A", "$defs": {"A": fields}},
        {"properties": {"b": {"type": "array", "items": {"allOf": [fields]}}}},
    ):
        body = {"model": model, "input": "Hi", "tools": [{"name": "f", "parameters": schema}]}
        assert count(body).parts[ChatPart.TOOLS] > 100
