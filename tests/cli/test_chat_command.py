import json

import pytest

from tests.support import BODIES, png

HELLO = json.dumps([{"role": "user", "content": "Hello"}])
# From Meta's description of the format: a start, a header, the text, an end of turn, and the reply's header.
LLAMA3 = [128000, 128006, 882, 128007, 271, 9906, 128009, 128006, 78191, 128007, 271]


def test_json_is_as_for_encode_and_an_estimate_is_marked(run, load):
    load("o200k")
    output = run("chat", "-t", "llama3", "-t", "gpt-4o", "--json", stdin=HELLO).json()
    exact, rough = output["results"]
    assert [token["id"] for token in exact["tokens"]] == LLAMA3
    assert output["text"][exact["tokens"][5]["start"] : exact["tokens"][5]["end"]] == "Hello"
    assert (exact["count"], exact["overhead"], exact["estimate"], exact["dropped"]) == (11, 10, False, [])
    assert (rough["tokenizer"], rough["count"], rough["estimate"]) == ("gpt-4o", 8, True)
    assert "tokens" not in rough


def test_a_reported_count_is_explained(run):
    assert "without the start token" in run("chat", "-t", "llama3", "--reported", 10, stdin=HELLO).out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(run, tmp_path, encoding):
    (file := tmp_path / "chat.json").write_text(HELLO, encoding)
    flags = ["--encoding", encoding] * (encoding == "utf-16")
    assert run("chat", "-t", "llama3", "--json", *flags, file).json()["results"][0]["count"] == 11


def test_a_folders_own_template_is_used(run, tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nhello\nuser\n")
    (tmp_path / "chat_template.jinja").write_text("{{ messages[0].role }} {{ messages[0].content }}")
    (result,) = run("chat", "-t", tmp_path / "vocab.txt", "--json", stdin=HELLO).json()["results"]
    assert [token["id"] for token in result["tokens"]] == [4, 3]


def test_a_terminal_gets_no_control_characters(run):
    out = run("chat", "-t", "llama3", stdin=HELLO.replace("Hello", "\\u001b[2J\\u202e")).out
    assert "\\x1b" in out
    assert not {"\x1b", "\u202e"} & set(out)


@pytest.mark.parametrize(
    ("stdin", "message"),
    [
        (HELLO[:-2], "in message 1"),
        (HELLO.encode("utf-16"), "--encoding"),
        (HELLO.replace("user", "x"), "'x'"),
    ],
)
def test_an_error_is_one_line(run, stdin, message):
    status, out, err = run("chat", "-t", "llama3", stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_without_a_tokenizer_the_bodys_own_model_counts(run, load):
    load("o200k")
    (result,) = run("chat", "--json", stdin=json.dumps(BODIES["chat"])).json()["results"]
    assert (result["tokenizer"], result["basis"]) == ("gpt-4o", "own tokenizer")
    assert result["count"] == sum(result["parts"].values())
    assert result["parts"]["tool definitions"] > 20
    assert 'names no "model"' in run("chat", stdin=HELLO).err


def test_a_model_whose_tokenizer_is_not_to_be_had_gets_an_estimate(run):
    outcome = run("chat", "--json", "--offline", stdin=json.dumps({"model": "grok-4", "input": "Hello"}))
    assert outcome.json()["results"][0]["basis"] == "estimate"
    assert "This count is an estimate" in outcome.err


def test_a_bodys_model_is_never_read_as_a_path(run, tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\nhello\n")
    (tmp_path / "chat_template.jinja").write_text("hello")
    body = json.dumps({"model": str(tmp_path), "input": "Hello"})
    assert run("chat", "--json", "--offline", stdin=body).json()["results"][0]["basis"] == "estimate"


def test_another_models_count_is_not_explained_by_chance(run):
    body = json.dumps(
        {"model": "claude-sonnet-4-5", "messages": json.loads(HELLO), "usage": {"input_tokens": 11}}
    )
    llama, claude = run("chat", "-t", "llama3", "-t", "claude-3", "--json", stdin=body).json()["results"]
    assert (llama["count"], llama["reported"]["terms"]) == (11, {})
    assert "3 tokens more than the whole request (8)" in claude["reported"]["sentence"]


def test_images_are_counted_and_a_remote_ones_size_is_asked_for(run, load):
    def images(url, *flags):
        part = {"type": "image_url", "image_url": {"url": url, "detail": "high"}}
        outcome = run(
            "chat", "-t", "gpt-4o", "--json", *flags, stdin=json.dumps({"role": "user", "content": [part]})
        )
        return outcome.json()["results"][0]["parts"]["images"], "--image-size" in outcome.err

    load("o200k")
    assert images(f"data:image/png;base64,{png(1024, 1024)}") == (765, False)
    assert images("https://images.example/a.png") == (0, True)
    assert images("https://images.example/a.png", "--image-size", "1024x1024") == (765, False)
