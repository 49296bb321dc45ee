"""The embedding table of a model on the Hub: that tensor's bytes alone are downloaded, and then kept."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rich import filesize

from tokviz.catalog import hub
from tokviz.catalog.embeddings import (
    PREFIX_BYTES,
    Embeddings,
    Tensor,
    choose_tensor,
    data_start,
    open_embeddings,
)
from tokviz.errors import Cause, InputError, UnavailableError
from tokviz.paths import cache_dir


@dataclass(frozen=True)
class HubModel:
    repo: str
    revision: str
    rows: range
    """How many rows its table may have."""
    tensor_name: str = ""

    def on_disk(self) -> Embeddings | None:
        """The table from an earlier download, ours or the whole model's. A damaged one counts as none."""
        whole = hub.cached(self.repo, "model.safetensors", self.revision)
        for path in filter(None, (self._path, whole)):
            with suppress(InputError):
                return open_embeddings(path, self.rows, self.tensor_name, self.repo)
        return None

    def look_up(self) -> "Download":
        """Read the headers on the Hub, to learn what the download would be."""
        from huggingface_hub import errors, get_hf_file_metadata, get_safetensors_metadata, hf_hub_url
        from huggingface_hub.utils.tqdm import disable_progress_bars

        if hub.is_offline():
            raise UnavailableError(
                Cause.OFFLINE,
                f"The embeddings of {self.repo} are not on this computer, and tokviz is in offline mode. "
                "Try again with a connection, and without --offline or HF_HUB_OFFLINE.",
            )
        with hub.explained(self.repo), disable_progress_bars():
            try:
                headers = get_safetensors_metadata(
                    self.repo, revision=self.revision, timeout=hub.TIMEOUT_SECONDS
                )
            except (errors.NotASafetensorsRepoError, errors.SafetensorsParsingError) as error:
                raise UnavailableError(
                    Cause.NOT_FOUND,
                    f"No safetensors weights could be read from {self.repo}. Check its spelling, and that it "
                    "has a model.safetensors; for a private repo, set HF_TOKEN.",
                ) from error
        tensor = choose_tensor(headers, self.repo, self.rows, self.tensor_name)
        with hub.explained(self.repo):
            url = hf_hub_url(self.repo, tensor.file, revision=self.revision)
            commit = get_hf_file_metadata(url, timeout=hub.TIMEOUT_SECONDS).commit_hash
        return Download(self, commit or self.revision, tensor)

    @property
    def _path(self) -> Path:
        key = hashlib.sha256(f"{self.revision}/{self.tensor_name}".encode()).hexdigest()[:12]
        return cache_dir() / "embeddings" / f"{self.repo.replace('/', '--')}-{key}.safetensors"


@dataclass(frozen=True)
class Download:
    model: HubModel
    commit: str
    tensor: Tensor

    @property
    def name(self) -> str:
        return f"the embeddings of {self.model.repo}"

    def __str__(self) -> str:
        return f"{self.tensor.name} of {self.model.repo}, {filesize.decimal(self.tensor.size)}"

    def run(self, progress: hub.Progress) -> Embeddings:
        model, tensor, path = self.model, self.tensor, self.model._path
        start = data_start(b"".join(self._bytes(0, PREFIX_BYTES))) + tensor.start
        partial = path.with_suffix(f".{uuid.uuid4().hex}.part")  # another process may be at it too
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                header = file.write(tensor.header({"revision": self.commit}))
                for chunk in self._bytes(start, tensor.size):
                    file.write(chunk)
                    progress(file.tell() - header, tensor.size)
            partial.replace(path)
        except OSError as error:
            raise hub.unwritable(model.repo, error, "TOKVIZ_CACHE_DIR") from error
        finally:
            with suppress(OSError):
                partial.unlink()
        return open_embeddings(path, model.rows, tensor.name, model.repo)

    def _bytes(self, start: int, size: int) -> Iterator[bytes]:
        from huggingface_hub import get_session, hf_hub_url
        from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

        repo, span = self.model.repo, f"{start}-{start + size - 1}"
        url = hf_hub_url(repo, self.tensor.file, revision=self.commit)
        headers = build_hf_headers() | {"Range": f"bytes={span}", "Accept-Encoding": "identity"}
        with (
            hub.explained(repo),
            get_session().stream("GET", url, headers=headers, timeout=hub.TIMEOUT_SECONDS) as response,
        ):
            hf_raise_for_status(response)
            if not response.headers.get("Content-Range", "").startswith(f"bytes {span}/"):
                raise UnavailableError(
                    Cause.DAMAGED,
                    f"The server did not send the part of {repo} that was asked for; a proxy can cause this. "
                    "Download the model yourself, and name its file.",
                )
            yield from response.iter_bytes(1 << 20)
