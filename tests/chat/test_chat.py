import json
import random
from contextlib import suppress
from unittest.mock import MagicMock, patch

import pytest

from tests.support import MARKUP, mistrals_own
from tokviz.catalog import resolve
from tokviz.chat import ChatPart, chat_format, count_chat, explain_gap, other_model, parse_chat
from tokviz.errors import InputError, LimitError, TokvizError, UnavailableError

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
        lambda messages: theirs.encode_chat_completion(ChatCompletionRequest(messages=messages)).tokens,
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
    assert count_chat(chat(messages), form("llama3")).uncounted == ("tool calls",)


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


def test_llama_4s_format_is_metas(load):
    """Meta's formatter needs torch only for images."""
    from llama_models.datatypes import RawMessage
    from llama_models.llama4.tokenizer import Tokenizer

    absent = ("torch", "torchvision", "torchvision.transforms", "torchvision.transforms.functional")
    with patch.dict("sys.modules", dict.fromkeys(absent, MagicMock())):
        from llama_models.llama4.chat_format import ChatFormat

    messages = [
        {"role": role, "content": f" {role} <|eot|>\n"} for role in ("system", "user", "assistant", "tool")
    ]
    theirs = ChatFormat(Tokenizer.get_instance()).encode_dialog_prompt(
        [RawMessage(**one) for one in messages]
    )
    ours = count_chat(chat(messages), chat_format(load("llama4"), resolve("llama4")))
    assert ours.sequence.ids.tolist() == theirs.tokens


def test_a_claude_chat_includes_the_frame_as_the_api_does(load, reference_data):
    recorded = json.loads((reference_data / "api-counts" / "requests.json").read_text(encoding="utf-8"))
    plain = [
        one
        for one in recorded
        if one["request"].get("model", "").startswith("claude")
        and len(one["request"]["messages"]) == 1
        and one["request"].keys() <= {"model", "messages", "system", "max_tokens", "stream"}
        and set(one["has"]) <= {"system"}
    ]
    assert len(plain) > 5
    for one in plain:
        entry = resolve(one["request"]["model"])
        found = count_chat(parse_chat(json.dumps(one["request"])), chat_format(load(entry.name), entry))
        assert (found.count, found.estimate) == (one["reported"], True)


def test_a_gemini_chat_is_its_texts_as_in_googles_sdk(load):
    messages = [{"role": "user", "content": "What is your name?"}]  # the SDK's own example, which gives 5
    assert count_chat(chat(messages), chat_format(load("gemma3"), resolve("gemini-2.5-flash"))).count == 5


@pytest.mark.parametrize(
    "body",
    [
        {"model": "m", "messages": [SYSTEM, *HELLO]},
        {"system": [{"type": "text", "text": SYSTEM["content"]}], "messages": HELLO},
        {"instructions": SYSTEM["content"], "input": "Hello"},
        [
            SYSTEM | {"role": "developer"},
            {"role": "user", "content": [{"type": "input_text", "text": "Hello"}]},
        ],
    ],
)
def test_every_shape_of_request_gives_the_same_messages(body):
    messages = parse_chat("\ufeff" + json.dumps(body, indent=2).replace("\n", "\r\n")).messages
    assert [(m.open_role, m.content) for m in messages] == [("system", SYSTEM["content"]), ("user", "Hello")]


def test_tools_and_images_are_named_as_not_counted():
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    body = {"tools": [{}], "messages": [{"role": "user", "content": [image, {"type": "text", "text": "Hi"}]}]}
    assert chat(body).uncounted == ("tool definitions", "images")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('[{"role": "user", "content": "[{"},\n {"role": "user" "content": "b"}]', "in message 2, at line 2"),
        ('{"tools": [{}], "messages": [{"role": "user", "content": "a"} {}]}', "after message 1"),
        ('[{"role": "user", "content": "a"}, {"role": "user", "content": "b', "in message 2"),
        ('{"model": gpt}', "malformed, at line 1, column 11"),
        (
            '[{"role": "user", "content": "a"}, {"role": "robot", "content": "b"}]',
            "Message 2 .* role 'robot'",
        ),
        ('[{"content": "a"}]', "Message 1 has no role"),
        ('[{"role": "user"}]', 'Message 1 has no "content"'),
        ('[{"role": "user", "content": 7}]', "Message 1 has content that is not text"),
        ('["Hello"]', "Message 1 is not an object"),
        ("", "no messages"),
        ("[" * 100_000, "nests too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_json_names_the_message_at_fault(source, message):
    with pytest.raises(InputError, match=message):
        parse_chat(source)


def test_too_many_messages_are_refused():
    with pytest.raises(LimitError, match="5,000"):
        chat(HELLO * 5_001)


def test_fuzzed_requests_give_a_count_or_an_error(form):
    rng = random.Random(5)
    keys = ["role", "content", "name", "tool_calls", "tool_call_id", "type", "text", "messages", "system"]

    def value(depth):
        atoms = ["user", "assistant", "tool", "system", "text", "", "\ud83d", None, 1, True]
        if depth == 0 or rng.random() < 0.5:
            return rng.choice(atoms)
        items = [value(depth - 1) for _ in range(rng.randrange(3))]
        return items if rng.random() < 0.5 else {rng.choice(keys): item for item in items}

    forms, counted = [form(name) for name in ("llama3", "mistral-7b", "o200k")], 0
    for _ in range(600):
        names = rng.choices(["user", "user", "assistant", "system", "tool"], k=rng.randrange(1, 4))
        source = json.dumps([message | {rng.choice(keys): value(3)} for message in roles(*names)])
        if rng.random() < 0.3:
            at = rng.randrange(len(source))
            source = source[:at] + rng.choice(["", '"', "]", "{", "\\"]) + source[at + 1 :]
        with suppress(TokvizError):
            found = count_chat(parse_chat(source), rng.choice(forms))
            assert found.estimate or found.count == found.sequence.count
            counted += 1
    assert counted > 100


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
    gap = explain_gap(90, chat({"messages": HELLO, "tools": [{}]}), form("llama3"))
    assert not gap.terms
    assert "79 tokens more than the whole request (11)" in gap.sentence
    assert "tool definitions" in gap.sentence
    with pytest.raises(InputError, match="negative"):
        explain_gap(-1, chat(HELLO), form("llama3"))


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ('```json\n[{"role": "user", "content": "Hi"}]\n```', "Remove the code fence"),
        ('// from the log\n[{"role": "user", "content": "Hi"}]', "Remove the comment"),
        ('[{"role": "user", "content": "Hi"},\n]', "Remove the comma"),
        ('[{"role": "user", "content": "Hi",}]', "Remove the comma"),
        ("[{'role': 'user', 'content': 'Hi'}]", "json.dumps"),
        ("[{“role”: “user”}]", "straight quotes"),
        ('[{"role": }]', "Check its quotes"),
    ],
)
def test_json_as_people_paste_it_is_refused_with_the_cause(source, remedy):
    with pytest.raises(InputError, match=remedy):
        parse_chat(source)


def test_tool_items_of_the_responses_api_are_named_and_not_refused():
    items = [{"type": kind} for kind in ("reasoning", "function_call", "function_call_output")]
    chat = parse_chat(json.dumps({"input": [*items, {"role": "user", "content": "Hi"}]}))
    assert [message.label for message in chat.messages] == ["message 4 (user)"]
    assert chat.uncounted == ("reasoning items", "calls of tools", "tool results")
    with pytest.raises(InputError, match="Add the messages"):
        parse_chat(json.dumps({"input": items}))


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
