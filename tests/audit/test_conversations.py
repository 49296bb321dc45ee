"""Conversations, against transformers and the publishers' own libraries."""

import io
import json

import pandas as pd
import pytest
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer
from transformers import PreTrainedTokenizerFast

from tests.conftest import CACHE
from tokviz.audit import audit, from_table, sentences
from tokviz.audit.figures import assistant_share
from tokviz.audit.report import full_record, row_records
from tokviz.chat.template import TemplateFormat
from tokviz.engines.base import ChatTemplate
from tokviz.files import Upload, open_table


def said(*turns):
    return [{"role": role, "content": text} for role, text in zip(turns[::2], turns[1::2], strict=True)]


SHORT = said("user", "Hi", "assistant", "Hello")
SHAREGPT = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
LONG = said(
    "system", "Be brief.", "user", "2+2?", "assistant", " 4\n", "user", "Und 3?", "assistant", "Sechs."
)
CALL = {"name": "weather", "arguments": {"city": "Köln"}}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "Now.", "parameters": SCHEMA}}]
WITH_CALL = [
    *said("user", "Rain?"),
    {
        "role": "assistant",
        "content": "",
        "tool_calls": [{"id": "abc123def", "type": "function", "function": CALL}],
    },
    {"role": "tool", "content": "dry", "tool_call_id": "abc123def"},
    *said("assistant", "No."),
]


def jsonl(*records):
    return Upload("a.jsonl", "\n".join(map(json.dumps, records)).encode())


def from_pandas(suffix, **columns):
    getattr(pd.DataFrame(columns), f"to_{suffix}")(data := io.BytesIO(), index=False)
    return Upload(f"a.{suffix}", data.getvalue())


@pytest.fixture
def audited(load):
    def audited(upload, *names, **options):
        return audit([from_table(open_table(upload))], {name: load(name) for name in names}, **options)

    return audited


@pytest.mark.parametrize(
    "upload",
    [
        jsonl({"messages": SHORT}),
        jsonl({"prompt": "Hi", "messages": SHORT}),
        jsonl({"id": 1, "conversations": SHAREGPT}),
        jsonl({"prompt": SHORT[:1], "completion": SHORT[1:]}),
        jsonl({"custom_id": "a", "body": {"model": "x", "messages": SHORT}}),
        jsonl(
            {"messages": [{**one, "content": [{"type": "text", "text": one["content"]}]} for one in SHORT]}
        ),
        jsonl(
            {
                "contents": [
                    {"role": "user", "parts": [{"text": "Hi"}]},
                    {"role": "model", "parts": [{"text": "Hello"}]},
                ]
            }
        ),
        Upload("The input", json.dumps({"messages": SHORT}).encode()),
        Upload("a.json", json.dumps([{"conversations": SHAREGPT}], indent=2).encode()),
        from_pandas("parquet", messages=[SHORT], tools=[None]),
        from_pandas("csv", id=[1], messages=[SHORT]),
        from_pandas("csv", id=[1], dialogue=[json.dumps(SHORT)]),
    ],
)
def test_every_spelling_of_a_conversation_counts_alike(audited, upload):
    done = audited(upload, "llama3")
    # The start token, then for each message a header of four, its one token and the end of the turn.
    assert done.tallies["llama3"].tokens.tolist() == [1 + 2 * (4 + 1 + 1)]
    assert assistant_share(done, "llama3") == 1 / 13


@pytest.mark.parametrize(
    "name", ["Qwen-Qwen3-0.6B", "Qwen-Qwen2.5-7B-Instruct", "meta-llama-Llama-3.1-8B-Instruct"]
)
def test_a_template_counts_as_in_transformers(audited, load, name):
    tokenizer, source = load("qwen3"), (CACHE / "templates" / f"{name}.jinja").read_text(encoding="utf-8")
    reference = PreTrainedTokenizerFast(tokenizer_object=tokenizer.backend, chat_template=source)
    sharegpt = [
        {"from": "human", "value": "Rain?"},
        {"from": "function_call", "value": json.dumps(CALL)},
        {"from": "observation", "value": "dry"},
        {"from": "gpt", "value": "No."},
    ]
    upload = jsonl(
        {"messages": SHORT},
        {"messages": LONG[1:], "system": LONG[0]["content"]},
        {"messages": WITH_CALL, "tools": TOOLS},
        {"messages": sharegpt, "tools": json.dumps([TOOLS[0]["function"]])},
    )
    done = audited(upload, "qwen3", frames={"qwen3": TemplateFormat(tokenizer, ChatTemplate(source, {}))})
    assert done.tallies["qwen3"].tokens.tolist() == [
        len(reference.apply_chat_template(messages, tools=tools, return_dict=False))
        for messages, tools in [(SHORT, None), (LONG, None), (WITH_CALL, TOOLS), (WITH_CALL, TOOLS)]
    ]


def test_reasoning_that_a_template_drops_is_not_the_assistants_share(audited, load):
    source = "{% for m in messages %}{{ m.content.split('</think>')[-1] }}.{% endfor %}"
    upload = jsonl({"messages": said("user", "Hi", "assistant", "<think>At length</think>Hello")})
    done = audited(upload, "byt5", frames={"byt5": TemplateFormat(load("byt5"), ChatTemplate(source, {}))})
    assert assistant_share(done, "byt5") == len("Hello") / len("Hi.Hello.")


def test_mistral_counts_as_in_its_fine_tuning_mode(audited):
    path = MistralTokenizer.v3().instruct_tokenizer.tokenizer.file_path
    reference = MistralTokenizer.from_file(path, ValidationMode.finetuning)
    records = [{"messages": LONG}, {"messages": WITH_CALL, "tools": TOOLS}]
    assert audited(jsonl(*records), "mistral-7b").tallies["mistral-7b"].tokens.tolist() == [
        len(reference.encode_chat_completion(ChatCompletionRequest.from_openai(**one)).tokens)
        for one in records
    ]


def test_a_count_that_is_not_the_templates_says_so(audited):
    done = audited(jsonl({"messages": SHORT}), "cl100k", "bert")
    # OpenAI's cookbook: three for each message, its role and its text.
    assert [int(tally.tokens[0]) for tally in done.tallies.values()] == [2 * (3 + 1 + 1), 2]
    assert list(map(done.label, done.tallies)) == ["cl100k (estimate)", "bert (no template)"]
    estimate, bare = sentences.framing_warnings(done)
    assert "published for cl100k" in estimate and "found for bert" in bare


def test_a_refused_row_is_counted_as_its_text_and_named(audited, load):
    chats = [SHORT, said("user", "Hi", "assistant", "Hello", "system", "Hi"), said("narrator", "Hi")]
    done = audited(
        jsonl(*({"id": n, "messages": one} for n, one in enumerate(chats))), "mistral-7b", "llama3"
    )
    rows = [[row["mistral-7b counted_as"], row["llama3 counted_as"]] for row in row_records(done, 9)]
    assert rows == [["template", "template"], ["refused", "template"], ["refused", "refused"]]
    refused = full_record(done, 9, 0, [])["results"][0]["conversations"]["refused"]
    assert [(row["id"], row["tokens"]) for row in refused] == [("1", 3), ("2", 1)]
    mistral, llama = sentences.framing_warnings(done)
    assert "2 rows" in mistral and "a.jsonl:2: mistral-7b refuses message 3" in mistral
    assert "unknown role 'narrator'" in llama
