import json

import tiktoken

DATA = [{"id": number, "city": "Zürich"} for number in range(5)]
PROMPT = f"Rank these:\n{json.dumps(DATA, indent=4)}\n"


def test_the_contract(run, load):
    load("o200k")
    record = run("shorten", "-t", "o200k", "-t", "byt5", "--json", stdin=PROMPT).json()
    rewrites = {rewrite["name"]: rewrite for rewrite in record["rewrites"]}
    assert record["format"] == 1
    assert {name: rewrite["lossless"] for name, rewrite in rewrites.items()} == {
        "csv": False,
        "toon": True,
        "minified-json": True,
        "yaml": True,
    }
    encoding = tiktoken.get_encoding("o200k_base")
    for rewrite in rewrites.values():
        text = rewrite["text"]
        assert rewrite["counts"] == {"o200k": len(encoding.encode(text)), "byt5": len(text.encode())}


def test_the_table_and_one_rewrites_text(run):
    minified = f"Rank these:\n{json.dumps(DATA, ensure_ascii=False, separators=',:')}\n"
    assert run("shorten", "-t", "byt5", "--apply", "minified-json", stdin=PROMPT).out == minified
    lines = run("shorten", "-t", "byt5", stdin=PROMPT).out.splitlines()
    assert lines[1].split()[-1] == str(len(PROMPT))
    assert lines[2].startswith("csv") and "Gives up types" in lines[2]


def test_a_text_that_nothing_shortens(run):
    assert run("shorten", "-t", "llama3", stdin="Hello").out.endswith("No rewrite saves tokens.\n")
    assert run("shorten", "-t", "llama3", "--json").json()["rewrites"] == []
    status, out, err = run("shorten", "-t", "llama3", "--apply", "csv", stdin="a   b")
    assert (status, out) == (2, "") and "Those that do: blank-space." in err
