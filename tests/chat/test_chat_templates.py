"""Templates from a folder, as a repo would hold them: how they are read, and the bounds on running them."""

import json

import pytest

from tests.conftest import CACHE
from tests.support import TOOL, with_call
from tokviz.catalog import resolve
from tokviz.chat import ChatPart, chat_format, count_chat, parse_chat, template
from tokviz.chat.template import TemplateFormat
from tokviz.engines.base import ChatTemplate
from tokviz.errors import InputError, UnavailableError

EACH = "{% for m in messages %}<{{ m.role }}>{{ m.content | trim }}{% endfor %}"


@pytest.fixture
def count(load, tmp_path):
    def count(source, roles=("user",), **config):
        (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": source, **config}))
        messages = [{"role": role, "content": " é "} for role in roles]
        return count_chat(parse_chat(json.dumps(messages)), chat_format(load("byt5"), tmp_path))

    return count


def test_a_template_has_what_transformers_gives_it(count):
    source = (
        "{{ bos_token }}\n  {% for m in messages %}\n"
        "{% generation %}{{ m.content | tojson }}{% endgeneration %}"
        "{% break %}{% endfor %}{{ strftime_now('%%') }}{{ add_generation_prompt }}{{ tools is none }}"
    )
    assert count(source, bos_token={"content": "<b>"}).sequence.text == '<b>\n" é "%TrueTrue'


def test_trimmed_text_is_found_and_its_loss_is_counted(count):
    found = count([{"name": "default", "template": EACH}], ("user", "assistant"))
    assert found.sequence.text == "<user>é<assistant>é"
    assert found.template_spans == [(0, 6), (7, 18)]
    assert {part: size for part, size in found.parts.items() if size} == {
        "text": 8,
        "template": 17,
        "seams": -4,
    }


def test_a_file_of_its_own_wins_over_the_config(count, tmp_path):
    (tmp_path / "chat_template.jinja").write_text(EACH)
    assert count("other").sequence.text == "<user>é"


def test_a_refusal_names_the_message(count):
    source = (
        "{% for m in messages %}{% if (m.role == 'user') != (loop.index is odd) %}"
        "{{ raise_exception('Roles must alternate') }}{% endif %}{% endfor %}"
    )
    with pytest.raises(InputError, match=r"refuses message 3 \(assistant\): Roles must alternate"):
        count(source, ("user", "assistant", "assistant", "user", "user"))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("{{ messages.__class__.__name__ }}", "unsafe"),
        ("{{ messages.pop() }}", "unsafe"),
        ("{% include 'other.jinja' %}", "no loader"),
        ("{% for i in range(99999) %}{{ 'x' * 99 }}{% endfor %}", "more than 2,000,000 characters"),
        ("{% if %}", "Expected an expression"),
        ("", "has no chat template"),
        ([1], "cannot be read"),
    ],
)
def test_a_bad_template_gets_a_message(count, source, reason):
    with pytest.raises(InputError, match=reason):
        count(source)


@pytest.mark.parametrize(
    ("bound", "value", "reason"), [("MAX_SECONDS", 0.5, "0.5 seconds"), ("MAX_MEGABYTES", 60, "60 MB")]
)
def test_a_template_that_never_ends_is_stopped(count, monkeypatch, bound, value, reason):
    monkeypatch.setattr(template, bound, value)
    loops = "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"
    with pytest.raises(InputError, match=reason):
        count("{% set held = 'x' * (messages | length * 70000000) %}" + loops + "{{ held[0] }}")


def test_offline_a_missing_template_says_how_to_get_it(load, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UnavailableError, match="chat template of some/repo is not on this computer"):
        chat_format(load("byt5"), resolve("some/repo"))


def test_what_a_template_drops_is_named_and_not_counted(count):
    found = count(
        "{% for m in messages if m.role != 'system' %}{{ m.content }}{% endfor %}", ("system", "user")
    )
    assert {part: size for part, size in found.parts.items() if size} == {"text": 4}
    assert found.uncounted == ("the text of message 1 (system)",)


def test_a_request_with_tools_takes_the_template_for_them(load, tmp_path):
    named = [
        {"name": "default", "template": "plain"},
        {"name": "tool_use", "template": "{{ tools | length }}"},
    ]
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": named}))
    body = {"messages": [{"role": "user", "content": ""}], "tools": [TOOL]}
    assert count_chat(parse_chat(json.dumps(body)), chat_format(load("byt5"), tmp_path)).sequence.text == "1"


def template_of(name):
    if not (path := CACHE / "templates" / f"{name}.jinja").exists():
        pytest.skip(f"no copy of {name}'s template: run scripts/fetch_test_data.py")
    return path.read_text(encoding="utf-8")


def rendered(source, messages, **options):
    """By transformers, which takes a call's arguments as an object."""
    from transformers.utils.chat_template_utils import render_jinja_template

    messages = json.loads(json.dumps(messages))
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    messages = [message | {"content": message["content"] or ""} for message in messages]
    options = {"add_generation_prompt": "continue_final_message" not in options, **options}
    return render_jinja_template([messages], chat_template=source, **options)[0][0]


ASKED, CALLED, RESULT = with_call("call_1")
ANSWERED = {"role": "assistant", "content": "It is wet ", "reasoning_content": "It says rain."}
REQUESTS = {
    "no thinking": ([ASKED], {"enable_thinking": False}),
    "thinking": ([ASKED], {"enable_thinking": True}),
    "tools": ([{"role": "system", "content": "Be brief."}, ASKED, CALLED, RESULT], {"tools": [TOOL]}),
    "reasoning that is kept": (
        [ASKED, CALLED | {"reasoning_content": "Look it up."}, RESULT],
        {"tools": [TOOL]},
    ),
    "reasoning that is dropped": ([ASKED, ANSWERED, ASKED], {}),
    "continued": ([ASKED, ANSWERED], {"continue_final_message": True}),
    "no prompt": ([ASKED, ANSWERED], {"add_generation_prompt": False}),
}


def as_body(messages, options):
    kwargs = {"chat_template_kwargs": options} if "enable_thinking" in options else options
    return parse_chat(json.dumps({"messages": messages, **kwargs}))


@pytest.fixture(scope="module")
def qwen3_in_tokenizers():
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(CACHE / "qwen3.json"))


@pytest.mark.parametrize("name", REQUESTS)
def test_qwen3_is_as_in_transformers(load, qwen3_in_tokenizers, tmp_path, name):
    (tmp_path / "chat_template.jinja").write_text(source := template_of("Qwen-Qwen3-0.6B"), encoding="utf-8")
    messages, options = REQUESTS[name]
    theirs = qwen3_in_tokenizers.encode(rendered(source, messages, **options)).ids
    found = count_chat(as_body(messages, options), chat_format(load("qwen3"), tmp_path))
    assert (found.sequence.ids.tolist(), found.count) == (theirs, len(theirs))
    assert found.uncounted == (("earlier reasoning",) if name == "reasoning that is dropped" else ())
    assert all(size >= 0 for part, size in found.parts.items() if part is not ChatPart.SEAMS)
    assert all(found.parts[part] for part in (ChatPart.TOOLS, ChatPart.CALLS, ChatPart.RESULTS)) is (
        "tools" in options
    )


@pytest.mark.parametrize(
    "name",
    ["openai-gpt-oss-120b", "google-gemma-4-31B-it", "GLM-4.6", "Qwen3.5-4B", "deepseek-ai-DeepSeek-V3.1"],
)
def test_other_templates_give_the_text_that_transformers_does(load, name):
    tokens = {"bos_token": "<s>", "eos_token": "</s>"}
    form = TemplateFormat(load("byt5"), ChatTemplate(source := template_of(name), tokens))
    ours = form.sequences([as_body(*request) for request in REQUESTS.values()])
    assert [one.text for one in ours] == [
        rendered(source, messages, **more, **tokens) for messages, more in REQUESTS.values()
    ]


def test_mistrals_template_takes_openais_call_ids(load):
    form = TemplateFormat(
        load("byt5"), ChatTemplate(template_of("mistralai-Mistral-Nemo-Instruct-2407"), {"eos_token": ""})
    )
    assert (
        form.sequence(as_body(with_call("call_i8bNJ8oVFq9EVr3dZvYC0tiJ"), {})).text.count('"dZvYC0tiJ"') == 2
    )


def test_llamas_tools_take_what_they_do_in_the_hubs_template(load):
    source, messages = template_of("meta-llama-Llama-3.3-70B-Instruct"), REQUESTS["tools"][0][:2]
    sizes = [
        len(load("llama3").ids(rendered(source, messages, tools=one, bos_token=""), special=True))
        for one in ([TOOL], None)
    ]
    found = count_chat(as_body(messages, {"tools": [TOOL]}), chat_format(load("llama3"), resolve("llama3")))
    assert found.parts[ChatPart.TOOLS] == sizes[0] - sizes[1]


def test_an_option_that_a_format_does_not_read_is_named(load):
    found = count_chat(as_body(*REQUESTS["no thinking"]), chat_format(load("llama3"), resolve("llama3")))
    assert found.uncounted == ("the option enable_thinking",)
