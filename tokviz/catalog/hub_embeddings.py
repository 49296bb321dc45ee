"""The embedding table of a model on the Hub: that tensor's bytes alone are downloaded, and then kept."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rich import filesize

from tokviz.catalog import hub, transfer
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
        from huggingface_hub import errors, get_safetensors_metadata
        from huggingface_hub.utils.tqdm import disable_progress_bars

        if hub.is_offline():
            raise UnavailableError(
                Cause.OFFLINE,
                f"The embeddings of {self.repo} are not on this computer, and tokviz is in offline mode. "
                "Try again with a connection, and without --offline or HF_HUB_OFFLINE.",
            )
        # By its commit, since the client would move the cache's `main` to fetch a sharded model's index.
        commit = self._commit()
        with hub.explained(self.repo), disable_progress_bars():
            try:
                headers = get_safetensors_metadata(self.repo, revision=commit, timeout=transfer.timeout())
            except (errors.NotASafetensorsRepoError, errors.SafetensorsParsingError) as error:
                raise self._no_weights() from error
        return Download(self, commit, choose_tensor(headers, self.repo, self.rows, self.tensor_name))

    def _commit(self) -> str:
        for file in ("model.safetensors", "model.safetensors.index.json"):
            try:
                return hub.look_up(self.repo, file, self.revision).commit
            except UnavailableError as error:
                if error.cause is not Cause.NOT_FOUND:
                    raise
        raise self._no_weights()

    def _no_weights(self) -> UnavailableError:
        return UnavailableError(
            Cause.NOT_FOUND,
            f"No safetensors weights could be read from {self.repo}. Check its spelling, and that it "
            "has a model.safetensors; for a private repo, set HF_TOKEN.",
        )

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
            raise hub.unwritable(model.repo, error, "TOKVIZ_CACHE_DIR", path.parent) from error
        finally:
            with suppress(OSError):
                partial.unlink()
        return open_embeddings(path, model.rows, tensor.name, model.repo)

    def _bytes(self, start: int, size: int) -> Iterator[bytes]:
        repo, span = self.model.repo, f"{start}-{start + size - 1}"
        request = hub.stream(repo, self.tensor.file, self.commit)
        with request({"Range": f"bytes={span}", "Accept-Encoding": "identity"}) as (headers, chunks):
            if not headers.get("Content-Range", "").startswith(f"bytes {span}/"):
                raise UnavailableError(
                    Cause.DAMAGED,
                    f"The server did not send the part of {repo} that was asked for; a proxy can cause this. "
                    "Download the model yourself, and name its file.",
                )
            yield from chunks
