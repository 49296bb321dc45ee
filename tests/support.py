"""Inputs and references that many tests use."""

import base64
import functools
import inspect
import io
import random

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tokviz.catalog import catalog
from tokviz.paths import app_root

PAGES = sorted(script.stem for script in (app_root() / "pages").glob("*.py"))

# Every tokenizer that tests can load: pass these names to the `load` fixture.
LOADABLE = [name for name, entry in catalog().tokenizers.items() if entry.verified]
LOADABLE += ["qwen3", "gemma3", "deepseek-v3"]

MARKUP = "<b>$1 or $2</b> **x** :red[y] &amp; <img src=x onerror=alert(1)>"

_AWKWARD = [
    *" \t\n\r\x00\x04\x10\x1c\x7f\x85\xa0\xad\u2003\u2028\u3000\u200b\u200c\u200d\u202e\ufeff\ufffd",
    *"\u0301\u0323\u0338\u0344\ufe0f\u093c\u094d\u0e33\uff9e\U000e0073",
    *"aeAİßΣ½´ﬁª™…▁Ġ#<>=1２猫한ㄱㅏｶक़क्षمرحبا🦊🇧🇷",
    *("  ", "\r\n", "\u1112\u1161\u11ab", "👨‍👩‍👧", "the", " hello", "'s", "12345", "##"),
    *("<s>", "</s>", "<unk>", "[UNK]", "[CLS]", " <mask>", "<|endoftext|>", "[INST]", "<|begin_of_text|>"),
]

# The same as `codec="utf-8"`, for which Hypothesis tries to encode every code point when its cache is empty.
_ENCODABLE = st.characters(exclude_categories=["Cs"])

# Any Unicode, weighted towards what normalizers and pre-tokenizers treat specially.
texts = st.lists(st.sampled_from(_AWKWARD) | _ENCODABLE, max_size=24).map("".join)


def given_pool(count=None, always=(), **strategies):
    """`given`, for a property that runs once for each tokenizer `name`: drawing costs more than checking.

    One pool of examples is drawn, and each name takes its own `count` of them, after those in `always`.
    """

    def search(check, size):
        @seed(0)
        @settings(max_examples=3 * size)
        @given(st.fixed_dictionaries(strategies))
        def holds(example):
            check(**example)

        holds()

    @functools.cache
    def pool(size):
        drawn = []
        search(lambda **example: drawn.append(example), size)
        return drawn

    def decorate(test):
        @functools.wraps(test)
        def run(**arguments):
            check, size = functools.partial(test, **arguments), count or settings().max_examples
            simplest, *others = pool(size)
            for example in [*always, simplest, *random.Random(arguments["name"]).sample(others, size - 1)]:
                try:
                    check(**example)
                except (Exception, pytest.fail.Exception) as error:
                    error.add_note(f"Failing example: {example!a}")
                    search(check, size)  # Hypothesis meets it again, and shrinks it
                    raise

        parameters = inspect.signature(test).parameters.values()
        run.__signature__ = inspect.Signature([one for one in parameters if one.name not in strategies])
        return run

    return decorate


@functools.cache
def mistrals_own(name):
    """One of Mistral's, as Mistral's code loads it."""
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    if name == "mistral-7b-v0.1":
        return MistralTokenizer.v1()
    return MistralTokenizer.v3(is_tekken=name == "tekken")


TOWN = {"type": "object", "properties": {"town": {"type": "string"}}, "required": ["town"]}
WEATHER = {"name": "weather", "description": "Today's weather", "parameters": TOWN}
TOOL = {"type": "function", "function": WEATHER}


def with_call(call_id):
    call = {
        "id": call_id,
        "type": "function",
        "function": {"name": "weather", "arguments": '{"town":"Köln"}'},
    }
    return [
        {"role": "user", "content": "Is it raining?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": '{"sky":"rain"}'},
    ]


# One conversation, as each API's docs write it.
_ARGUMENTS = {"town": "Köln"}
BODIES = {
    "chat": {
        "model": "gpt-4o",
        "messages": [{"role": "system", "content": "Be brief."}, *with_call("a")],
        "tools": [TOOL],
        "tool_choice": "required",
        "response_format": {"type": "json_schema", "json_schema": {"name": "", "schema": TOWN}},
    },
    "responses": {
        "model": "gpt-5",
        "instructions": "Be brief.",
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": "Is it raining?"}]},
            {"type": "function_call", "call_id": "a", "name": "weather", "arguments": '{"town":"Köln"}'},
            {"type": "function_call_output", "call_id": "a", "output": '{"sky":"rain"}'},
        ],
        "tools": [{"type": "function", **WEATHER}],
        "tool_choice": "required",
        "text": {"format": {"type": "json_schema", "schema": TOWN}},
    },
    "anthropic": {
        "model": "claude-sonnet-4-5",
        "system": [{"type": "text", "text": "Be brief."}],
        "messages": [
            {"role": "user", "content": "Is it raining?"},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "a", "name": "weather", "input": _ARGUMENTS}],
            },
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "a", "content": '{"sky":"rain"}'}],
            },
        ],
        "tools": [{"name": "weather", "description": "Today's weather", "input_schema": TOWN}],
        "tool_choice": {"type": "any"},
        "output_config": {"format": {"type": "json_schema", "schema": TOWN}},
    },
    "gemini": {
        "model": "gemini-2.5-flash",
        "system_instruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {"parts": [{"text": "Is it raining?"}]},
            {
                "role": "model",
                "parts": [{"functionCall": {"id": "a", "name": "weather", "args": _ARGUMENTS}}],
            },
            {
                "role": "user",
                "parts": [{"functionResponse": {"id": "a", "name": "weather", "response": {"sky": "rain"}}}],
            },
        ],
        "tools": [{"functionDeclarations": [WEATHER]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY"}},
        "generationConfig": {"responseSchema": TOWN},
    },
}


def png(width, height):
    """In base64."""
    from PIL import Image

    Image.new("1", (width, height)).save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()
