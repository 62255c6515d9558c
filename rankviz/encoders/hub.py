"""Model files from the Hugging Face Hub: fetched once, with progress, then read offline."""

import functools
import math
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from rankviz.encoders.specs import ClipCheckpoint, TextCheckpoint
from rankviz.encoders.weights import is_whole_safetensors
from rankviz.errors import RankvizError
from rankviz.jobs import Cancelled, Progress
from rankviz.reading import ends_of

_PICKLE = b"\x80"
_VOCABULARIES = ("tokenizer.json", "spiece.model")
_TOKENIZER_SETTINGS = {"config.json", "tokenizer_config.json", "special_tokens_map.json"}


def hub_file(
    repository: str,
    *names: str,
    revision: str | None = None,
    progress: Progress | None = None,
    what: str = "model",
) -> Path:
    """The first of `names` that the repository has. A copy that is damaged is fetched again."""
    from huggingface_hub import try_to_load_from_cache

    for name in names:
        if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
            status = os.stat(cached)
            if _is_whole(Path(cached), (status.st_size, status.st_mtime_ns)):
                return Path(cached)
            return _download(repository, revision, (name,), progress or Progress(), what, damaged=cached)
    return _download(repository, revision, names, progress or Progress(), what)


def checkpoint_file(
    checkpoint: ClipCheckpoint | TextCheckpoint, name: str, progress: Progress | None = None
) -> Path:
    what = "language model" if isinstance(checkpoint, TextCheckpoint) else "model"
    return hub_file(checkpoint.repository, name, revision=checkpoint.revision, progress=progress, what=what)


def tokenizer_folder(repository: str) -> Path:
    """For transformers to load from. Given the repository's name, it would ask the Hub at every start."""
    from huggingface_hub import list_repo_files, try_to_load_from_cache

    if not any(isinstance(try_to_load_from_cache(repository, name), str) for name in _VOCABULARIES):
        try:
            names = list_repo_files(repository)
        except Exception as error:
            raise _unreachable(repository, error) from error
        for name in _TOKENIZER_SETTINGS.intersection(names):
            hub_file(repository, name)
    return hub_file(repository, *_VOCABULARIES).parent  # last, so it shows that the rest is there


@functools.lru_cache
def _is_whole(file: Path, _stamp: tuple[int, int]) -> bool:
    if file.suffix == ".safetensors":
        return is_whole_safetensors(file)
    if file.suffix == ".json":
        with suppress(msgspec.DecodeError):
            return bool(msgspec.json.decode(file.read_bytes(), type=msgspec.Raw))
        return False
    if file.suffix == ".model":  # SentencePiece's format has no mark at its end
        return file.stat().st_size > 0
    return zipfile.is_zipfile(file) or ends_of(file, 1, 0)[0] == _PICKLE  # torch's two formats


def _download(
    repository: str,
    revision: str | None,
    names: tuple[str, ...],
    progress: Progress,
    what: str,
    damaged: str = "",
) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from tqdm import tqdm

    class Reporter(tqdm):
        """The client counts bytes received and bytes written. Without `update_transfer` it makes two bars."""

        def __init__(self, *_: Any, total: float | None = None, initial: float = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)
            self.received = self.written = self.shown = initial
            if total:
                progress.begin(f"Downloading the {what}, once", total / 1e6, "MB", initial / 1e6)

        def update(self, n: float | None = 1) -> None:
            self.written += n or 0
            self.report()

        def update_transfer(self, n: float) -> None:
            self.received += n
            self.report()

        def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None:
            """Progress works out its own rate."""

        def report(self) -> None:
            # Writing lags behind receiving, and compression or a retry makes the two totals differ.
            before, self.shown = self.shown, min(max(self.received, self.written), self.total or math.inf)
            progress.advance((self.shown - before) / 1e6)

    progress.begin(f"Downloading the {what}, once", unit="MB")
    for name in names:
        try:
            return Path(
                hf_hub_download(
                    repository, name, revision=revision, tqdm_class=Reporter, force_download=bool(damaged)
                )
            )
        except RemoteEntryNotFoundError:
            continue
        except Cancelled:
            raise
        except Exception as error:  # the client has many errors for a network that is down
            progress.check()
            if damaged:
                raise RankvizError(
                    f"The model file {damaged} is damaged, and could not be downloaded again from "
                    "Hugging Face. Check the connection and try again."
                ) from error
            raise _unreachable(repository, error) from error
    raise RankvizError(f"{repository} on Hugging Face has no {' or '.join(names)}.")


def _unreachable(repository: str, error: Exception) -> RankvizError:
    cause = os.strerror(code) if (code := getattr(error, "errno", None)) else type(error).__name__
    return RankvizError(
        f"Could not download {repository} from Hugging Face ({cause}). "
        "A model is downloaded once; check the connection and try again."
    )
