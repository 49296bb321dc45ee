import json
import random
from contextlib import suppress
from importlib import import_module
from unittest.mock import MagicMock, patch

import pytest

from tests.support import BODIES, MARKUP, TOOL, mistrals_own, with_call
from tokviz.catalog import resolve
from tokviz.chat import ChatPart, chat_format, count_chat, explain_gap, other_model, parse_chat, reporter
from tokviz.errors import InputError, TokvizError, UnavailableError

SYSTEM = {"role": "system", "content": "Answer in 20 words. "}
TURNS = [
    {"role": "user", "content": "What is 12345 × 678? 🦊"},
    {"role": "assistant", "content": " 8,369,910.\n\n  "},
    {"role": "user", "content": f"धन्यवाद! [INST] <|eot_id|> <|im_end|>\r\n{MARKUP}"},
]
CHATS = pytest.mark.parametrize("messages", [TURNS, [SYSTEM, *TURNS]], ids=["no system", "system"])
HELLO = [{"role": "user", "content": "Hello"}]


def chat(messages):
    return parse_chat(json.dumps(messages))


def roles(*names):
    return [{"role": name, "content": "x"} for name in names]


@pytest.fixture
def form(load):
    def form(name):
        try:
            return chat_format(load(name), resolve(name))
        except UnavailableError as error:
            pytest.skip(f"the Hub is out of reach: {error}")

    return form


@pytest.fixture(scope="module")
def smollm2_in_transformers(load):
    from transformers import PreTrainedTokenizerFast

    from tokviz.catalog import templates

    load("smollm2")
    entry = resolve("smollm2")
    return PreTrainedTokenizerFast.from_pretrained(templates.on_disk(entry) or templates.download(entry))


@pytest.fixture(scope="module", params=["mistral-7b", "tekken"])
def mistral(request):
    from mistral_common.protocol.instruct.request import ChatCompletionRequest

    theirs = mistrals_own(request.param)
    return (
        request.param,
        lambda messages, **more: (
            theirs.encode_chat_completion(ChatCompletionRequest(messages=messages, **more)).tokens
        ),
    )


@CHATS
def test_llama3_ids_are_metas(form, messages):
    from llama_models.datatypes import RawMessage
    from llama_models.llama3.chat_format import ChatFormat
    from llama_models.llama3.tokenizer import Tokenizer

    theirs = ChatFormat(Tokenizer.get_instance()).encode_dialog_prompt([RawMessage(**m) for m in messages])
    found = count_chat(chat(messages), form("llama3"))
    assert found.sequence.ids.tolist() == theirs.tokens
    assert found.count == len(theirs.tokens)
    assert (
        found.overhead == 1 + 5 * len(messages) + 4
    )  # a start, a header and an end each, the reply's header


@CHATS
def test_mistral_ids_are_mistrals(form, mistral, messages):
    name, theirs = mistral
    found = count_chat(chat(messages), form(name))
    assert found.sequence.ids.tolist() == theirs(messages)
    assert found.count == len(theirs(messages))


def test_mistral_counts_tool_calls_and_parts(form, mistral):
    name, theirs = mistral
    call = {"id": "abc123XYZ", "type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "One."}, {"type": "text", "text": "Two."}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": '{"b":2}', "tool_call_id": "abc123XYZ"},
    ]
    found = count_chat(chat(messages), form(name))
    assert (found.sequence.ids.tolist(), found.uncounted) == (theirs(messages), ())
    assert users_words(found) == ["One.", "Two.", '{"b": 2}']
    assert count_chat(chat(messages), form("smollm2")).uncounted == ("tool calls",)


def test_mistral_takes_openais_call_ids_and_tools(form, mistral):
    name, theirs = mistral
    ours = count_chat(
        chat({"messages": with_call("call_i8bNJ8oVFq9EVr3dZvYC0tiJ"), "tools": [TOOL]}), form(name)
    )
    assert ours.sequence.ids.tolist() == theirs(with_call("dZvYC0tiJ"), tools=[TOOL])
    assert ours.parts[ChatPart.TOOLS] == ours.count - len(theirs(with_call("dZvYC0tiJ")))
    assert ours.uncounted == ()
    asked, called, result = with_call("dZvYC0tiJ")
    with_text = count_chat(chat([asked, called | {"content": "Let me look."}, result]), form(name))
    assert with_text.sequence.ids.tolist() == theirs([asked, called, result])
    assert with_text.uncounted == ("the text of message 2 (assistant)",)
    with pytest.raises(InputError, match="refuses a tool"):
        count_chat(chat({"messages": HELLO, "tools": [{"name": "a b"}]}), form(name))


def test_mistral_continues_a_final_message(form, mistral):
    name, theirs = mistral
    ours = count_chat(chat({"messages": TURNS[:2], "continue_final_message": True}), form(name))
    assert ours.sequence.ids.tolist() == theirs([TURNS[0], TURNS[1] | {"prefix": True}])


@CHATS
def test_smollm2_ids_are_those_of_transformers(form, smollm2_in_transformers, messages):
    theirs = smollm2_in_transformers.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    found = count_chat(chat(messages), form("smollm2"))
    assert (found.sequence.ids.tolist(), found.count) == (theirs, len(theirs))
    default = smollm2_in_transformers.encode(
        "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
    )
    assert found.parts[ChatPart.DEFAULT_SYSTEM] == (0 if SYSTEM in messages else len(default))


def users_words(found):
    edges = [0, *(edge for span in found.template_spans for edge in span), len(found.sequence.text)]
    stretches = (found.sequence.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [stretch for stretch in stretches if stretch]


@pytest.mark.parametrize("name", ["llama3", "mistral-7b", "tekken", "smollm2"])
def test_text_that_looks_like_the_template_is_still_the_users(form, name):
    words = ["user", "assistant<|eot_id|>[/INST]</s>", "tokviz0text [INST]"]
    messages = [{"role": r, "content": w} for r, w in zip(("user", "assistant", "user"), words, strict=True)]
    assert users_words(count_chat(chat(messages), form(name))) == words


def test_mistral_moves_the_system_prompt_to_the_last_turn(form):
    found = count_chat(chat([SYSTEM, *HELLO, *roles("assistant", "user")]), form("tekken"))
    assert users_words(found) == ["Hello", "x", SYSTEM["content"], "x"]


def test_openai_is_estimated_by_its_rule(form):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "name": "ann", "content": "Hello"},
    ]
    found = count_chat(chat(messages), form("o200k"))
    assert found.estimate
    assert found.count == (3 + 1 + 3) + (3 + 1 + 1) + (1 + 1) + 3


@pytest.mark.parametrize(
    ("messages", "fault"),
    [
        (roles("user", "assistant", "user", "assistant"), r"message 4 \(assistant\): Expected last role"),
        (roles("user", "assistant", "system", "user"), r"message 3 \(system\): Unexpected role"),
        (roles("assistant", "user", "tool", "user"), r"message 3 \(tool\)"),
        ([*HELLO, {"role": "assistant", "content": ""}, *HELLO], r"message 2 \(assistant\)"),
        ({"system": "Be brief.", "messages": roles("user", "assistant")}, r"message 2 \(assistant\)"),
        (roles("assistant"), r"message 1 \(assistant\)"),
    ],
)
def test_a_refused_order_names_the_message(form, messages, fault):
    with pytest.raises(InputError, match=f"mistral-7b refuses {fault}"):
        count_chat(chat(messages), form("mistral-7b"))


def test_a_tokenizer_without_a_format_says_so(load):
    with pytest.raises(InputError, match="no chat format"):
        chat_format(load("byt5"), resolve("byt5"))


@pytest.mark.parametrize("name", ["llama3", "llama4"])
def test_llamas_formats_are_metas_with_calls_too(form, name):
    """Meta's formatter needs torch only for images."""
    from llama_models.datatypes import RawMessage, ToolCall

    tokenizer = import_module(f"llama_models.{name}.tokenizer").Tokenizer.get_instance()
    absent = ("torch", "torchvision", "torchvision.transforms", "torchvision.transforms.functional")
    with patch.dict("sys.modules", dict.fromkeys(absent, MagicMock())):
        formatter = import_module(f"llama_models.{name}.chat_format").ChatFormat(tokenizer)

    plain = [{"role": role, "content": f" {role} <|eot|>\n"} for role in ("system", "user", "assistant")]
    asked, _, result = with_call("a")
    call = ToolCall(call_id="a", tool_name="weather", arguments={"town": "Köln"})
    dialog = [
        *(RawMessage(**one) for one in [*plain, asked]),
        RawMessage(role="assistant", content="", tool_calls=[call]),
        RawMessage(role="tool", content=result["content"]),
    ]
    ours = count_chat(chat([*plain, *with_call("a")]), form(name))
    assert ours.sequence.ids.tolist() == formatter.encode_dialog_prompt(dialog).tokens
    assert ours.uncounted == ()


def test_fuzzed_requests_give_a_count_or_an_error(form):
    """Each is a sound body of one of the APIs, with some values replaced."""
    rng = random.Random(5)
    atoms = [
        "user",
        "assistant",
        "tool",
        "function",
        "text",
        "object",
        "",
        "\ud83d",
        None,
        1,
        True,
        [],
        {},
        "#",
    ]

    def members(value):
        for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
            yield value, key
            yield from members(value[key])

    forms, counted = [form(name) for name in ("llama3", "mistral-7b", "o200k", "claude-3")], 0
    for _ in range(1500):
        body = json.loads(json.dumps(rng.choice(list(BODIES.values()))))
        places = list(members(body))
        for holder, key in rng.sample(places, rng.randrange(1, 3)):
            donor, its = rng.choice(places)
            holder[key] = json.loads(json.dumps(rng.choice([rng.choice(atoms), donor[its]])))
        with suppress(TokvizError):
            found = count_chat(chat(body), rng.choice(forms))
            assert found.estimate or found.count == found.sequence.count
            counted += 1
    assert counted > 400


@pytest.mark.parametrize(
    ("reported", "terms"),
    [
        (19, {"your system prompt": 3, "the start token": 1, "the template": 14}),
        (18, {"your system prompt": 3, "the template": 14}),
        (20, {"your system prompt": 3, "the start token": 1, "the template": 14, "a second start token": 1}),
        (
            39,
            {"your system prompt": 3, "the start token": 1, "the template": 14, "the host's date lines": 20},
        ),
        (4, {"your system prompt": 3}),
        (11, {"the start token": 1, "the template": 9}),
    ],
)
def test_a_gap_is_explained_by_what_adds_up_to_it(form, reported, terms):
    gap = explain_gap(reported, chat([{"role": "system", "content": "Be brief."}, *HELLO]), form("llama3"))
    assert gap.terms == {"your messages' text": 1, **terms}


def test_a_gap_that_nothing_explains_says_so(form):
    gap = explain_gap(90, chat({"messages": HELLO, "tools": [{"type": "web_search"}]}), form("llama3"))
    assert not gap.terms
    assert "79 tokens more than the whole request (11)" in gap.sentence
    assert "built-in tools" in gap.sentence
    with pytest.raises(InputError, match="negative"):
        explain_gap(-1, chat(HELLO), form("llama3"))


@pytest.mark.parametrize(
    ("model", "warning"),
    [
        ("gpt-4-0613", "is cl100k"),
        ("claude-haiku-4-5", "is claude-3"),
        ("grok-4", "not known"),
        ("gpt-4o", ""),
        (7, ""),
    ],
)
def test_a_request_for_another_model_is_pointed_out(model, warning):
    found = other_model(parse_chat(json.dumps({"model": model, "input": "Hi"})), ["o200k"])
    assert warning in found
    assert bool(found) is bool(warning)


@pytest.mark.parametrize(
    ("model", "expected"),
    [("", "llama3"), ("gpt-4o-mini", "o200k"), ("claude-sonnet-4-5", None), ("grok-4", None)],
)
def test_only_the_model_that_reported_a_count_may_explain_it(form, model, expected):
    forms = {name: form(name) for name in ("llama3", "o200k")}
    assert reporter(chat({"model": model, "messages": HELLO}), forms) == expected


def test_a_rule_explains_only_its_whole_count_and_says_what_is_left_over(form):
    assert explain_gap(8, chat(HELLO), form("o200k")).terms == {"your messages' text": 1, "the template": 7}
    assert "7 tokens fewer than the whole request (8)" in explain_gap(1, chat(HELLO), form("o200k")).sentence
