"""A small job for every command, which needs no download."""

import json

from tokviz.cli import _COMMANDS

_FILES = {
    "a.txt": "".join(f"In Zzyzx, {number} foxes jump over the lazy dog.\n" for number in range(50)),
    "chat.json": json.dumps([{"role": "user", "content": "Hello"}]),
}
_JOBS = {
    "list": "",
    "fetch": "llama3",
    "encode": "-t llama3 a.txt",
    "count": "-t llama3 a.txt",
    "decode": "-t llama3 9906",
    "inspect": "-t llama3 a.txt",
    "shorten": "-t llama3 chat.json",
    "languages": "-t llama3 -l hi",
    "chat": "-t llama3 chat.json",
    "cost": "-m openai/gpt-4o --prompt-size 100 --reply-size 100",
    "audit": "-t llama3 a.txt --html report.html",
    "morphemes": "-t llama3",
    "extend": "-t gpt2 --add 1 --out extended.json a.txt",
    "undertrained": "-t gpt2 --top 3",
    "handout": "--out handout.html",
}


def jobs(folder):
    """Each command's arguments, to be run in this folder, which is given their files."""
    for name, text in _FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [[command, "--offline", *_JOBS[command].split()] for command in _COMMANDS]
