from concurrent.futures import ThreadPoolExecutor

import pytest

import tokviz
from tests.mock_hub import BODY
from tokviz.catalog import catalog, resolve
from tokviz.errors import InputError


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("GPT-4o", "o200k"),
        ("gpt-4o-mini-2024-07-18", "o200k"),
        ("GPT-5.1", "o200k"),
        ("O200K_BASE", "o200k"),
        ("gpt-3.5-turbo", "cl100k"),
        ("text-embedding-3-small", "cl100k"),
        ("gpt-oss-20b", "gpt-oss"),
        ("davinci", "gpt2"),
        ("Llama 3", "llama3"),
        ("google-bert/bert-base-uncased", "bert"),
        ("Llama-3.1", "llama3"),
        ("someone/some-model", "someone/some-model"),
        (" someone/some-model\n", "someone/some-model"),
        ("https://huggingface.co/openai-community/gpt2", "gpt2"),
        ("huggingface.co/someone/Some-Model/tree/main?library=transformers", "someone/Some-Model"),
        ("https://huggingface.co/openai-community/gpt2/blob/main/tokenizer.json", "gpt2"),
        # Repos that are named after a known model have tokens and templates of their own.
        ("someone/gpt-4o", "someone/gpt-4o"),
        ("unsloth/Llama-3.2-1B-Instruct", "unsloth/Llama-3.2-1B-Instruct"),
        ("Qwen/Qwen3-4B-Instruct-2507", "Qwen/Qwen3-4B-Instruct-2507"),
        ("google/gemma-2-9b-it", "google/gemma-2-9b-it"),
        ("openai/whisper-tiny", "openai/whisper-tiny"),
    ],
)
def test_names_that_people_use(given, name):
    assert resolve(given).name == name


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("lama3", "Did you mean llama3"),
        ("", "no tokenizer named ''"),
        ("gpt-4oo", "Did you mean o200k"),
        ("cluade", "Did you mean claude-5"),
        ("claude-2.1", "Claude 2's tokenizer is neither published nor reconstructed"),
        ("./models/llama3-8b", "no tokenizer named"),
        ("llama3-8b.gguf", "no tokenizer named"),
        ("huggingface.co/someone/model/blob/main/../../x.json", "no tokenizer named"),
        ("/etc/tokenizer.json", "no tokenizer named"),
        ("../tokenizer.json", "no tokenizer named"),
    ],
)
def test_an_unknown_name_is_an_error(given, message):
    with pytest.raises(InputError, match=message):
        resolve(given)


@pytest.mark.parametrize(
    ("rest", "place"),
    [
        ("resolve/main/tekken.json?download=true", ("main", "tekken.json", "")),
        ("blob/v2/text/spiece.model", ("v2", "text/spiece.model", "")),
        ("tree/refs%2Fpr%2F3/tokenizer", ("refs/pr/3", "", "tokenizer")),
    ],
)
def test_an_address_names_a_file_or_folder_at_a_revision(rest, place):
    entry = resolve(f"https://huggingface.co/someone/model/{rest}")
    assert (entry.repo, entry.revision, entry.file, entry.subfolder) == ("someone/model", *place)


def test_a_repo_in_the_hubs_cache_wins_over_a_hosts_spelling(tmp_path, monkeypatch):
    name = "meta-llama/Llama-3.3-70B-Instruct"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert resolve(name).name == "llama3"
    repo = tmp_path / f"models--{name.replace('/', '--')}"
    for path, content in {"refs/main": b"a" * 40, f"snapshots/{'a' * 40}/tokenizer.json": BODY}.items():
        (repo / path).parent.mkdir(parents=True)
        (repo / path).write_bytes(content)
    assert resolve(name).name == name


def test_an_assumed_model_shares_its_tokenizer_and_says_so(load, run):
    load("o200k")
    own, assumed = run("encode", "-t", "gpt-5", "-t", "gpt-6-sol", "--json", stdin="नमस्ते").json()["results"]
    assert (own["basis"], assumed["basis"], own["tokens"]) == ("own tokenizer", "assumed", assumed["tokens"])
    assert run("encode", "-t", "gpt-6-sol", stdin="a").out.startswith("gpt-6-sol (assumed): 1 token")


def test_a_folder_that_is_named_after_a_model_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "llama3-tuned").mkdir()
    (tmp_path / "llama3-tuned" / "tokenizer.json").write_bytes(BODY)
    assert tokviz.load("llama3-tuned").ids("one two").tolist() == [1, 2]


def test_every_verified_download_is_pinned():
    downloaded = [
        entry for entry in catalog().tokenizers.values() if entry.verified and (entry.repo or entry.url)
    ]
    assert all(len(entry.sha256) == 64 and (entry.url or len(entry.revision) == 40) for entry in downloaded)


def test_a_published_tokenizer_is_loaded_once():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(tokviz.load, ["llama4", "Llama 4", "LLAMA4", "llama-4"]))) == 1


def test_a_path_a_folder_and_a_missing_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my" / "model").mkdir(parents=True)
    (tmp_path / "my" / "model" / "tokenizer.json").write_bytes(BODY)
    (tmp_path / "byt5").write_bytes(BODY)
    for name in ("my/model", "my/model/tokenizer.json", tmp_path / "byt5"):
        assert tokviz.load(name).encode("one two").ids.tolist() == [1, 2]
    assert tokviz.load("byt5").size == 259
    with pytest.raises(InputError, match=r"Cannot read .*absent\.json"):
        tokviz.load("my/absent.json")


def test_a_folder_is_read_by_whichever_file_it_has(tmp_path):
    with pytest.raises(InputError, match="holds no tokenizer file"):
        tokviz.load(tmp_path)
    (tmp_path / "vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\none\ntwo\n")
    assert tokviz.load(tmp_path).ids("one two").tolist() == [3, 4]
