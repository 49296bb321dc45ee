import os
import socket
import subprocess
import sys

import pytest

from scripts import harness
from tokviz.catalog import catalog


def test_encode_follows_the_contract(run, load):
    output = run("encode", "-t", "GPT2", "-t", "bert", "--json", stdin="a\r\nb").json()
    assert (output["format"], output["text"]) == (1, "a\r\nb")
    gpt2, bert = output["results"]
    assert (gpt2["tokenizer"], gpt2["count"]) == ("GPT2", 4)
    assert gpt2["fingerprint"] == catalog().tokenizers["gpt2"].sha256
    assert gpt2["tokens"][0] == {"id": 64, "piece": "a", "kind": "text", "start": 0, "end": 1}
    assert bert["dropped"] == [[1, 3]]


def test_a_file_is_read_exactly_as_it_is(run, tmp_path):
    (tmp_path / "text").write_bytes(b"\xef\xbb\xbfa\r\n")
    assert run("encode", "-t", "chars", "--json", tmp_path / "text").json()["text"] == "\ufeffa\r\n"


def test_special_tokens_are_read_on_request(run):
    def count(*flags):
        return run("encode", "-t", "llama3", "--json", *flags, stdin="<|eot_id|>").json()["results"][0][
            "count"
        ]

    assert (count() > 1, count("--special"), count("--special", "--bos-eos")) == (True, 1, 3)


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_terminal_is_sent_nothing_to_act_on(run, flags):
    out = run("encode", "-t", "chars", *flags, stdin="\x1b[2J\x9b\u202e[bold]\r").out
    assert not set(out) & set("\x1b\x9b\u202e\r")
    assert "[bold]" in out.replace("│", "")


def test_decode_gives_the_text(run):
    assert run("decode", "-t", "llama3", 9906, 1917).out.removesuffix("\n") == "Hello world"


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["encode", "-t", "lama3"], b"", "Did you mean llama3"),
        (["encode", "-t", "chars"], b"ab\xff", "not UTF-8: byte 0xFF at offset 2"),
        (["encode", "-t", "chars", "absent\n.txt"], b"", "Cannot read absent\\n.txt"),
        (["encode", "-t", "chars"], b"a" * 2_000_001, "the limit is 2,000,000"),
        (["encode"], b"", "required: -t"),
        (["encode", "--offline", "-t", "nobody/nothing"], b"", "offline mode"),
        (["decode", "-t", "llama3", "128256"], b"", "no ID 128256: its IDs run from 0 to 128255"),
        (["decode", "-t", "llama3", "-1"], b"", "-1"),
        (["--port", "70000"], b"", "no port 70000"),
        (["dance"], b"", "invalid choice"),
    ],
    ids=range(10),
)
def test_an_error_is_one_line(run, arguments, stdin, message):
    status, out, err = run(*arguments, stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in run("--port", taken.getsockname()[1]).err


def test_list_shows_every_name_and_what_is_on_disk(run):
    lines = {line.split()[0]: line for line in run("list").out.splitlines() if line}
    assert set(catalog().tokenizers) <= set(lines)
    assert "on disk" in lines["llama3"]
    assert "to fetch" in lines["p50k"]


def command(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=False, **options)


def test_fetch_says_whether_the_app_is_ready(load, tmp_path):
    for name in set(catalog().workshop) - {"gemini-3.5"}:
        load(name)
    with harness.with_every_default() as env:
        ready = command("-m", "tokviz", "fetch", "--offline", env=os.environ | env)
    assert ready.stdout.endswith(b"Ready for offline use.\n")
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "TIKTOKEN_CACHE_DIR": str(tmp_path)}
    empty = command("-m", "tokviz", "fetch", "--offline", env=env)
    assert (empty.returncode, b"Not ready for offline use" in empty.stdout) == (1, True)


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_help_and_list_import_nothing_heavy(argument):
    imported = command("-X", "importtime", "-m", "tokviz", argument).stderr.decode()
    modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "tokviz.cli" in modules
    assert not modules & {"streamlit", "pandas", "plotly", "tokenizers", "sentencepiece", "tiktoken"}


def test_output_is_utf8_whatever_the_system_says():
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    assert (
        "猫".encode() in command("-m", "tokviz", "encode", "-t", "chars", input="猫".encode(), env=env).stdout
    )
