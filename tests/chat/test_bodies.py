"""Reading requests as people paste and log them."""

import json
import shlex

import pytest

from tests.support import BODIES, TOOL, TOWN, png
from tokviz.chat import parse_chat
from tokviz.chat.messages import Usage, image_sizes
from tokviz.chat.pasted import holds_key
from tokviz.errors import InputError, LimitError

SYSTEM = {"role": "system", "content": "Answer in 20 words. "}
HELLO = [{"role": "user", "content": "Hello"}]


def chat(body):
    return parse_chat(json.dumps(body))


@pytest.mark.parametrize("api", BODIES)
def test_every_api_gives_the_same_conversation(api):
    found = chat(BODIES[api])
    assert [(one.role, one.content, one.calls, one.tool_call_id) for one in found.messages] == [
        ("system", "Be brief.", [], ""),
        ("user", "Is it raining?", [], ""),
        ("assistant", "", [("weather", '{"town":"Köln"}')], ""),
        ("tool", '{"sky":"rain"}', [], "a"),
    ]
    assert (found.tools, found.tool_choice, found.schema["schema"]) == ((TOOL,), "required", TOWN)
    assert (found.model, found.uncounted) == (BODIES[api]["model"], ())


BODY = {"model": "gpt-4o", "messages": [{"role": "user", "content": "What's ``` in Köln's 🦊\\n $HOME?\n"}]}
TEXT = json.dumps(BODY, indent=1, ensure_ascii=False)
CURL = 'curl https://api.example/v1/chat \\\n  -H "Authorization: Bearer $KEY" \\\n '
ESCAPED = TEXT.replace("\\", "\\\\")
WRAPPED = {
    "fenced": f"Here it is:\n```json\n{TEXT}\n```\nThanks",
    "fenced, Windows": f"```\n{TEXT}\n```".replace("\n", "\r\n"),
    "curl": f"{CURL} -d {shlex.quote(TEXT)}",
    "curl, Windows line ends": f"{CURL} --data-raw {shlex.quote(TEXT)}".replace("\n", "\r\n"),
    "curl, fenced": f"```bash\n$ {CURL} --json={shlex.quote(TEXT)} | jq\n```",
    "curl, double quotes": CURL + ' -d "{}"'.format(ESCAPED.replace('"', '\\"')),
    "curl, from a browser": CURL + " --data-raw $'{}'".format(ESCAPED.replace("'", "\\'")),
    "curl, here-document": f"{CURL} -d @- <<'EOF'\n{TEXT}\nEOF\n",
    "logged": json.dumps({"time": 1, "request": BODY}),
    "logged as a string": json.dumps({"request": {"url": "", "body": TEXT}}),
    "a batch's line": json.dumps({"custom_id": "1", "method": "POST", "body": BODY}),
}


@pytest.mark.parametrize("name", WRAPPED)
def test_what_surrounds_a_body_changes_nothing(name):
    assert parse_chat(WRAPPED[name]) == chat(BODY)


def test_geminis_model_is_in_its_address():
    command = """curl "https://host.example/v1beta/models/gemini-3.5-flash:generateContent?key=$K" -d '%s'"""
    assert parse_chat(command % '{"contents": {"parts": {"text": "Hi"}}}').model == "gemini-3.5-flash"


def test_a_key_is_noticed_but_a_variable_is_not():
    assert not holds_key(WRAPPED["curl"])
    assert holds_key(WRAPPED["curl"].replace("$KEY", "sk-" + "a" * 30))


RESPONSES = {
    "chat": {
        "choices": [{"message": {"role": "assistant", "content": "Wet."}}],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 30,
            "prompt_tokens_details": {"cached_tokens": 60},
            "completion_tokens_details": {"reasoning_tokens": 20},
        },
    },
    "responses": {
        "output": [
            {"type": "reasoning", "summary": []},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Wet."}]},
        ],
        "usage": {
            "input_tokens": 100,
            "output_tokens": 30,
            "input_tokens_details": {"cached_tokens": 60},
            "output_tokens_details": {"reasoning_tokens": 20},
        },
    },
    "anthropic": {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": "Wet."}],
        "usage": {
            "input_tokens": 15,
            "cache_read_input_tokens": 60,
            "cache_creation_input_tokens": 25,
            "output_tokens": 30,
            "output_tokens_details": {"thinking_tokens": 20},
        },
    },
    "gemini": {
        "candidates": [
            {"content": {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": "Wet."}]}}
        ],
        "usageMetadata": {
            "promptTokenCount": 100,
            "cachedContentTokenCount": 60,
            "candidatesTokenCount": 10,
            "thoughtsTokenCount": 20,
        },
    },
}


@pytest.mark.parametrize("api", BODIES)
def test_a_logged_response_gives_the_reply_and_the_usage(api):
    request, response = BODIES[api], RESPONSES[api]
    for source in (
        json.dumps({"request": request, "response": response}),
        json.dumps({"request": {"body": request}, "response": {"status": 200, "body": json.dumps(response)}}),
        json.dumps(request | {"response": response}),
        f"{json.dumps(request)}\n{json.dumps(response)}",
    ):
        found = parse_chat(source)
        assert (found.messages, found.uncounted) == (chat(request).messages, ())
        assert (found.reply.content, found.usage) == (
            "Wet.",
            Usage(100, 30, 60, 25 * (api == "anthropic"), 20),
        )


def test_null_content_capitals_and_the_older_function_role_are_ordinary():
    messages = [
        {"role": "USER", "content": None},
        {"role": "Assistant", "function_call": {"name": "clock", "arguments": "{}"}},
        {"role": "function", "name": "clock", "content": "09:00"},
    ]
    for source in (json.dumps(messages), "\n".join(map(json.dumps, messages))):
        assert [(one.open_role, one.content, one.calls) for one in parse_chat(source).messages] == [
            ("user", "", []),
            ("assistant", "", [("clock", "{}")]),
            ("tool", "09:00", []),
        ]


def test_what_cannot_be_counted_is_named():
    parts = [{"type": "input_audio"}, {"type": "document"}, {"inlineData": {"mimeType": "video/mp4"}}]
    items = [{"type": "reasoning", "encrypted_content": "x"}, {"type": "web_search_call"}]
    body = {
        "input": [{"role": "user", "content": parts}, *items],
        "tools": [{"type": "web_search"}],
        "previous_response_id": "resp_1",
    }
    assert chat(body).uncounted == (
        "audio",
        "files",
        "video",
        "encrypted reasoning",
        "calls of built-in tools",
        "built-in tools",
        "what the provider keeps from earlier requests",
    )


def test_an_image_is_measured_in_every_apis_shape_and_a_remote_one_takes_a_given_size():
    data, address = png(30, 20), "https://images.example/a.png"
    parts = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}", "detail": "low"}},
        {"type": "input_image", "image_url": f"data:image/png;base64,{data}", "detail": "high"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        {"inline_data": {"mime_type": "image/png", "data": data}},
        {"type": "image_url", "image_url": {"url": address}},
        {"type": "image", "source": {"type": "url", "url": address}},
        {"fileData": {"mimeType": "image/png", "fileUri": address}},
    ]
    found = chat([{"role": "user", "content": parts}])
    assert found.images == [((30, 20), "low"), ((30, 20), "high"), *[((30, 20), "")] * 2, *[(None, "")] * 3]
    sized = found.with_image_sizes(image_sizes("1x2, 3 X 4"))
    assert [image.size for image in sized.images[3:]] == [(30, 20), (1, 2), (3, 4), (3, 4)]
    with pytest.raises(InputError, match="as in 1024x768"):
        image_sizes("big")


def with_schema(schema):
    return {"messages": HELLO, "tools": [{"name": "f", "parameters": schema}]}


def doubling(levels):
    twice = lambda level: {name: {"$ref": f"#/$defs/{level + 1}"} for name in "ab"}  # noqa: E731
    return {
        "$ref": "#/$defs/0",
        "$defs": {level: {"properties": twice(level)} for level in range(levels)} | {levels: {}},
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"prompt": "Hi", "n": 1}, "not a request that tokviz knows: it has “prompt” and “n”"),
        (7, "not a request that tokviz knows"),
        (with_schema("town"), "schema of the tool “f” is broken: 'town' is not a schema"),
        (with_schema({"properties": []}), '"properties" must be an object'),
        (with_schema({"properties": {"a": {"type": "str"}}}), "at properties/a: str is not a type"),
        (with_schema({"properties": {"a": {"$ref": "#/$defs/A"}}}), "'#/\\$defs/A' is not in it"),
        (with_schema({"$ref": "https://schemas.example/a.json"}), "is not in it"),
        (with_schema({"$ref": "#"}), "is circular"),
        (with_schema({"items": {"$ref": "#/a"}, "a": {"$ref": "#/b"}, "b": {"$ref": "#/a"}}), "is circular"),
        (with_schema(doubling(40)), "over 100,000 parts"),
        ({"messages": HELLO, "response_format": {"json_schema": {"schema": [1]}}}, "schema of the response"),
        ({"messages": HELLO, "tools": [{"type": "function", "function": {"x": 1}}]}, 'Tool 1 has no "name"'),
        (
            [{"role": "user", "content": [{"type": "image_url", "image_url": "data:,QUJD"}]}],
            "Image 1 is not an",
        ),
        ([{"role": "assistant", "tool_calls": [{}]}], 'a tool call with no "name"'),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_broken_body_gets_a_message(body, message):
    with pytest.raises(InputError, match=message):
        chat(body)


def test_a_schema_that_holds_itself_is_counted_once_and_says_so():
    tree = {"properties": {"children": {"type": "array", "items": {"$ref": "#"}}}}
    assert chat(with_schema(tree)).uncounted == ("the repeats of a circular $ref in the tool “f”",)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("curl https://api.example -d @body.json", "reads its body from body.json"),
        ("curl https://api.example", "has no body"),
        ("""curl https://api.example -d '{"input": "What's this?"}'""", "never closed"),
        ("How much is this?", "This is not a request"),
        (f"{TEXT}\n{TEXT}", "several requests"),
    ],
)
def test_what_holds_no_single_request_says_so(source, message):
    with pytest.raises(InputError, match=message):
        parse_chat(source)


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


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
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


def test_googles_sdk_form_with_its_null_fields_is_the_same_request():
    body = BODIES["gemini"]
    nulls = dict.fromkeys(("text", "thought", "inline_data", "function_call"))
    contents = [one | {"parts": [nulls | part for part in one["parts"]]} for one in body["contents"]]
    config = {key: body[key] for key in ("system_instruction", "tools", "toolConfig")} | body[
        "generationConfig"
    ]
    assert chat({"model": body["model"], "contents": contents, "config": config}) == chat(body)
    assert chat({"contents": ["Hi", "there"]}).messages[0].texts == ("Hi", "there")


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [{"type": None, "name": "weather", "description": "Today's weather", "inputSchema": TOWN}]},
        {
            "toolConfig": {
                "tools": [
                    {"toolSpec": TOOL["function"] | {"parameters": None, "inputSchema": {"json": TOWN}}}
                ]
            }
        },
        {"model_parameters": {"tools": [TOOL]}},
    ],
)
def test_tools_are_found_where_other_programs_put_them(fields):
    assert chat({"messages": HELLO} | fields).tools == (TOOL,)


def test_other_things_that_are_billed_are_counted_or_named():
    found = chat({"messages": [HELLO[0] | {"images": [png(3, 2)]}], "n": 5, "mcp_servers": [{}]})
    assert (found.images, found.uncounted) == (
        [((3, 2), "")],
        ("the tools of MCP servers", "all replies but one"),
    )


def test_a_response_may_follow_a_curl_command():
    found = parse_chat(f"{WRAPPED['curl']}\n\n{json.dumps(RESPONSES['chat'], indent=1)}")
    assert (found.messages, found.usage.input) == (chat(BODY).messages, 100)


@pytest.mark.parametrize(
    "response",
    [
        {"usage": {"input": 8, "output": 1010}},
        {"usage": {"prompt_tokens": 8, "completion_tokens": 10, "total_tokens": 1018}},
        [{"choices": [{"delta": {}}]}, {"usage": {"prompt_tokens": 8, "completion_tokens": 1010}}],
    ],
)
def test_gateways_usage_is_read(response):
    assert chat({"request": BODY, "response": response}).usage == Usage(8, 1010)


def test_an_alias_gives_way_to_the_model_that_answered():
    logged = {"request": BODY | {"model": "prod-chat"}, "response": RESPONSES["chat"] | {"model": "gpt-4.1"}}
    assert chat(logged).model == "gpt-4.1"
