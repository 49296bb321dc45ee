"""The catalog's entries, and the one way from a name to an entry."""

import difflib
import re
import tomllib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any
from urllib.parse import unquote

from tokviz.catalog.models import bare, match, models, words_of
from tokviz.errors import InputError
from tokviz.limits import MAX_TOKENIZERS
from tokviz.paths import asset
from tokviz.tokenization import Basis

FILE_ENDINGS = (".json", ".model", ".txt", ".tiktoken", ".gguf")

_REPO = re.compile(r"(?!.*(?:\.\.|--))\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<repo>[^/]+/[^/?#]+)"
    r"(?:/(?P<view>tree|blob|resolve|raw)/(?P<revision>[^/?#]+)(?:/(?P<path>[^?#]*?))?)?/?(?:[?#].*)?"
)


@dataclass(frozen=True)
class Entry:
    """A published tokenizer. `assets/catalog.toml` explains the fields."""

    name: str
    models: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    licence: str = "see its page on the Hub"
    format: str = "file"
    encoding: str = ""
    package: str = ""
    url: str = ""
    repo: str = ""
    file: str = ""
    revision: str = "main"
    sha256: str = ""
    gated: bool = False
    verified: bool = True
    publisher: str = ""
    counts: str = ""
    counts_like: str = ""
    subfolder: str = ""
    """Where in the repo to look, if `file` is not given."""
    pattern: str = ""
    """The user's `--pattern`, for a repo's tiktoken file."""
    basis: Basis = field(default=Basis.OWN, compare=False)
    """How surely it is the tokenizer of the name that was resolved. Its file is the same either way."""
    decode_only: tuple[tuple[str, int], ...] = ()
    library: str = ""
    install: str = ""
    beside: str = ""
    note: str = ""

    @property
    def is_computed(self) -> bool:
        """Whether it has no file, and so is never downloaded."""
        return not (self.package or self.url or self.repo)

    @property
    def title(self) -> str:
        """The best-known models that use it: `GPT-5, GPT-4o`."""
        return ", ".join(self.models[:2]) or self.name

    @property
    def label(self) -> str:
        return f"{self.title} · {self.name}" if self.models else self.name

    @property
    def source(self) -> str:
        if package := self.package or self.library:
            return f"the {package.replace('_', '-')} package"
        if self.url:
            return f"{self.publisher}'s download host"
        return f"huggingface.co/{self.repo}" if self.repo else "computed"


@dataclass(frozen=True)
class Catalog:
    tokenizers: Mapping[str, Entry]
    defaults: tuple[str, ...]
    stand_ins: tuple[str, ...]
    workshop: tuple[str, ...]
    unpublished: tuple[str, ...]
    version_1_defaults: tuple[str, ...] = ()


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    table = {key: list(value.items()) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}


@cache
def catalog() -> Catalog:
    table = tomllib.loads(asset("catalog.toml").read_text(encoding="utf-8"))
    entries = {
        name: Entry(name, basis=Basis(fields.pop("basis", Basis.OWN)), **_frozen(fields))
        for name, fields in table.pop("tokenizers").items()
    }
    return Catalog(entries, **_frozen(table))


def resolve(name: str) -> Entry:
    """The entry for a catalog name, a model's name as any host spells it, a Hub repo or its address.

    Its `basis` says how sure that is. Nothing is downloaded, and a name is never taken for a path.

    >>> [resolve(name).name for name in ("GPT-4o mini", "azure/gpt-4", "llama3.1:8b", "google/flan-t5-small")]
    ['o200k', 'cl100k', 'llama3', 'google/flan-t5-small']
    """
    name = name.strip()
    if address := _HUB_ADDRESS.fullmatch(name):
        entry = _at_address(address)
    elif _REPO.fullmatch(name):
        entry = _repos().get(name.lower()) or _repo_or_model(name)
    else:
        entry = named(name) or (of_model(name) if _may_be_model(name) else None)
    if entry is None:
        raise _unknown(name)
    return entry


def with_companions(names: Iterable[str]) -> tuple[str, ...]:
    """For a view of tokens: a model that has two inputs is followed by its second, while there is room.

    >>> with_companions(["CharBERT", "gpt2"])
    ('CharBERT', 'chars', 'gpt2')
    """
    shown = list(dict.fromkeys(names))
    for name in list(shown):
        if (entry := named(name)) and entry.beside not in ("", *shown) and len(shown) < MAX_TOKENIZERS:
            shown.insert(shown.index(name) + 1, entry.beside)
    return tuple(shown)


def named(name: str) -> Entry | None:
    """The entry that the catalog itself calls so, whatever the case and punctuation."""
    return _spellings().get(bare(name)) if re.fullmatch(r"\w[\w .()-]*", name) else None


def of_model(model: str) -> Entry | None:
    """`resolve`, for what is known to be a model and not a repo, such as a row of the price list."""
    if not (found := match(model)):
        return None
    entry = catalog().tokenizers[found.tokenizer]
    return replace(entry, basis=Basis.ASSUMED) if found.is_assumed else entry


@cache
def _spellings() -> dict[str, Entry]:
    entries = catalog().tokenizers.values()
    return {bare(one): entry for entry in entries for one in (entry.name, *entry.aliases, *entry.models)}


@cache
def _repos() -> dict[str, Entry]:
    """Of entries that share a repo, the last is the repo's own model."""
    entries = catalog().tokenizers.values()
    return {entry.repo.lower(): entry for entry in entries if entry.repo and not entry.beside}


def _repo(repo: str) -> Entry:
    return Entry(repo, repo=repo, verified=False)


def _at_address(address: re.Match[str]) -> Entry | None:
    repo, revision, path = (
        address["repo"],
        unquote(address["revision"] or "main"),
        unquote(address["path"] or ""),
    )
    if not _REPO.fullmatch(repo) or ".." in re.split(r"[/\\]", f"{revision}/{path}"):
        return None
    known = _repos().get(repo.lower())
    if known and revision in ("main", known.revision) and path in ("", known.file):
        return known
    place = {"subfolder": path} if address["view"] == "tree" else {"file": path}
    name = repo if revision == "main" and not path else address[0].partition("?")[0].rpartition("://")[2]
    return replace(_repo(repo), name=name, revision=revision, **place)  # type: ignore[arg-type]


def _repo_or_model(name: str) -> Entry:
    """`owner/name` is a repo, unless it is not in the Hub's cache and is how a host spells a known model."""
    from tokviz.catalog.downloads import on_disk

    repo, model = _repo(name), of_model(name)
    if model is None or on_disk(repo):
        return repo
    owner, _, rest = name.lower().partition("/")
    hosts_of = _price_list()
    if owner in _hosts():
        # Google and OpenAI are hosts, and publish on the Hub too.
        on_the_hub = model.repo.lower().startswith(f"{owner}/") or rest.startswith("gemma")
        return repo if on_the_hub and owner not in hosts_of.get(rest, ()) else model
    # A repo has its own special tokens and chat template, so its relative is not downloaded in its place.
    hosts = hosts_of.get(name.lower(), ())
    is_repo = any(host.startswith("huggingface") for host in hosts)
    return model if hosts and (not is_repo or (model.package and model.basis is Basis.OWN)) else repo


def _may_be_model(name: str) -> bool:
    """Whether it is not a path or a file that happens to be named after one."""
    host, slash, _ = name.lower().partition("/")
    is_hosted = not slash or host.startswith("arn:aws") or host in _hosts() or name.lower() in _price_list()
    return is_hosted and "\\" not in name and not name.lower().endswith(FILE_ENDINGS)


@cache
def _price_list() -> dict[str, set[str]]:
    """Each model's ID, with the hosts that spell it so."""
    from genai_prices.data import providers

    hosts_of: dict[str, set[str]] = {}
    for host in providers:
        for model in host.models:
            hosts_of.setdefault(model.id.lower(), set()).add(host.id)
    return hosts_of


@cache
def _hosts() -> set[str]:
    return set(models().hosts).union(*_price_list().values())


def first_models(names: Iterable[str], own: Container[str] = ()) -> dict[str, str]:
    """One model for each tokenizer. A name that is not the catalog's, or is the user's `own`, stays as it is.

    >>> first_models(["o200k", "my.json"])
    {'o200k': 'GPT-5', 'my.json': 'my.json'}
    """
    known = {name: entry for entry in catalog().tokenizers.values() for name in (entry.name, *entry.aliases)}
    found = {name: known[name].models[0] if name in known and name not in own else name for name in names}
    chosen = list(found.values())
    return {name: model if chosen.count(model) == 1 else name for name, model in found.items()}


def _unknown(name: str) -> InputError:
    for model in catalog().unpublished:
        if words_of(name)[: len(words_of(model))] == words_of(model):
            return InputError(
                f"{model}'s tokenizer is neither published nor reconstructed, so no tool can show its "
                "tokens. The Cost page estimates its counts from the public tokenizers."
            )
    close = difflib.get_close_matches(bare(name[:100].rpartition("/")[2]), _spellings())
    near = dict.fromkeys(_spellings()[spelling].name for spelling in close)
    hint = (
        f"Did you mean {' or '.join(near)}?" if near else "Give a model, a Hub repo (owner/name) or a file."
    )
    return InputError(f"There is no tokenizer named {name[:100]!r}. {hint} `tokviz list` shows every name.")
