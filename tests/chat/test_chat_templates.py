"""Templates from a folder, as a repo would hold them: how they are read, and the bounds on running them."""

import json

import pytest

from tokviz.catalog import resolve
from tokviz.chat import chat_format, count_chat, formats, parse_chat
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
    monkeypatch.setattr(formats, bound, value)
    loops = "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"
    with pytest.raises(InputError, match=reason):
        count("{% set held = 'x' * (messages | length * 70000000) %}" + loops + "{{ held[0] }}")


def test_offline_a_missing_template_says_how_to_get_it(load, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(UnavailableError, match="chat template of some/repo is not on this computer"):
        chat_format(load("byt5"), resolve("some/repo"))
