"""Ollama's models, in a store that is laid out here as Ollama lays out its own."""

import hashlib
import json

import pytest

from tests.catalog.test_gguf import BPE, SPM, written
from tests.mock_hub import BODY
from tokviz.catalog import ollama
from tokviz.chat import chat_format, count_chat, parse_chat
from tokviz.errors import InputError, UnavailableError

OWN = "manifests/models.ollama.test"
TEMPLATE = {"tokenizer.chat_template": "{{ bos_token }}{% for m in messages %}{{ m.content }}{% endfor %}"}


class Store:
    def __init__(self, folder):
        self.folder = folder

    def write(self, path, data):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data)

    def layer(self, data, kind="model", **fields):
        digest = hashlib.sha256(data).hexdigest()
        self.write(f"blobs/sha256-{digest}", data)
        return {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{digest}"} | fields

    def tag(self, path, *layers, **fields):
        self.write(path, json.dumps({"schemaVersion": 2, "layers": layers or None} | fields).encode())


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    store = Store(tmp_path)
    model, go_template = store.layer(written(BPE, TEMPLATE)), store.layer(b"{{ .Prompt }}", "template")
    store.tag(f"{OWN}/library/llama3.1/8b", store.layer(b"GGUF", "projector"), model, go_template)
    store.tag(f"{OWN}/someone/mine/latest", model)
    store.tag("manifests/hub.test/Owner/Model-GGUF/Q4_K_M", store.layer(written(SPM)), go_template)
    return store


NAMES = ["ollama:hub.test/Owner/Model-GGUF:Q4_K_M", "ollama:llama3.1:8b", "ollama:someone/mine:latest"]


def test_models_are_named_as_ollama_names_them(store):
    assert ollama.installed() == NAMES
    assert [ollama.load(name).size for name in NAMES] == [266, 261, 261]
    assert [ollama.load(name).name for name in NAMES] == NAMES
    assert all(map(ollama.names_model, [*NAMES, "Ollama:absent"]))
    assert not any(map(ollama.names_model, ["llama3.1:8b", "ollama/llama3"]))


@pytest.mark.parametrize(
    "name", ["someone/mine", "LLAMA3.1:8B", "library/llama3.1:8b", "ollama.test/library/llama3.1:8b"]
)
def test_a_name_may_be_spelled_as_ollama_takes_it(store, name):
    assert ollama.load(f"ollama:{name}").ids("one").tolist() == [257]


def test_a_blob_is_read_once_until_its_tag_moves(store):
    first = ollama.load("ollama:llama3.1:8b")
    assert ollama.load("ollama:llama3.1:8b") is first
    assert ollama.load("ollama:someone/mine").backend is first.backend
    store.tag(f"{OWN}/library/llama3.1/8b", store.layer(written(SPM)))
    assert ollama.load("ollama:llama3.1:8b").size == 266


def test_the_newer_tree_wins_and_may_list_a_manifest_for_each_runner(store):
    pulled = store.layer(json.dumps({"layers": [store.layer(written(SPM))]}).encode())
    store.tag(
        "manifests-v2/ollama.test/library/llama3.1/8b", manifests=[{"digest": "sha256:" + "0" * 64}, pulled]
    )
    assert ollama.installed() == NAMES
    assert ollama.load("ollama:llama3.1:8b").size == 266


def test_a_model_in_safetensors_is_read_from_its_tokenizer_json(store):
    layers = (
        store.layer(b"weights", "tensor", name="lm_head"),
        store.layer(BODY, "json", name="tokenizer.json"),
    )
    store.tag(f"{OWN}/library/tensors/latest", *layers)
    assert ollama.load("ollama:tensors").ids("one").tolist() == [1]


def test_the_default_folders_are_the_users_and_the_services(tmp_path, monkeypatch):
    monkeypatch.delenv("OLLAMA_MODELS", raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(ollama, "SERVICE_FOLDER", tmp_path / "service")
    assert ollama.installed() == []
    with pytest.raises(InputError, match=r"No Ollama models were found.*OLLAMA_MODELS"):
        ollama.load("ollama:a")
    for name, folder in (("a", ".ollama/models"), ("b", "service")):
        store = Store(tmp_path / folder)
        store.tag(f"{OWN}/library/{name}/latest", store.layer(written(BPE)))
    assert ollama.installed() == ["ollama:a:latest", "ollama:b:latest"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("llama3.1", r"Did you mean ollama:llama3.1:8b\?"),
        ("lama3.1:8b", r"Did you mean ollama:llama3.1:8b\?"),
        ("", "It has ollama:hub.test"),
        ("../../blobs", "It has ollama:hub.test"),
    ],
)
def test_an_unknown_name_gets_near_matches(store, name, hint):
    with pytest.raises(InputError, match=hint):
        ollama.load(f"ollama:{name}")


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('{"layers": [', "manifest of odd:latest is damaged. Run `ollama pull odd:latest`"),
        ("[]", "is damaged"),
        ('{"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "../a"}]}', "is damaged"),
        (
            '{"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "DIGEST"}]}',
            "is missing",
        ),
        ('{"layers": []}', "runs in Ollama's cloud"),
    ],
)
def test_a_model_without_its_files_is_not_listed_and_says_why(store, manifest, message):
    store.write(f"{OWN}/library/odd/latest", manifest.replace("DIGEST", "sha256:" + "0" * 64).encode())
    assert ollama.installed() == NAMES
    with pytest.raises(UnavailableError, match=message):
        ollama.load("ollama:odd")


def test_an_error_in_the_blob_names_the_model(store):
    store.tag(f"{OWN}/library/cut/latest", store.layer(written(BPE)[:200]))
    with pytest.raises(UnavailableError, match=r"^ollama:cut is not a GGUF file.*cut short"):
        ollama.load("ollama:cut")


def test_a_chat_is_counted_by_the_jinja_template_and_never_by_a_guess_at_gos(store):
    chat = parse_chat('[{"role": "user", "content": "one"}]')
    assert count_chat(chat, chat_format(ollama.load(NAMES[1]), None)).count == 2
    with pytest.raises(InputError, match=r"Q4_K_M.* chat (format|template)"):
        chat_format(ollama.load(NAMES[0]), None)
