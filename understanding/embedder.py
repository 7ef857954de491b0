"""The process's one sentence embedder: fetching it, loading it and asking whether it is there."""

from __future__ import annotations

import fcntl
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ovos_skill_agent.places import models_dir

if TYPE_CHECKING:
    import numpy as np

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PIECES, _WEIGHTS = _FILES = ("sentencepiece.bpe.model", "model.safetensors")

Report = Callable[[str, int, int], None]
"""Takes a label, the work done and the work in all."""
Download = Callable[[str, str, Path, Report], None]
"""Takes a repository, a file's name in it, where to put the file, and who is told the progress."""

_loading = threading.Lock()
_loaded: Embedder | None = None


class EmbedderError(Exception):
    """The embedder could not be fetched or loaded. The message says why."""


class Embedder:
    """Sentences that mean the same, in any of some fifty languages, get vectors that lie close."""

    def __init__(self, folder: Path) -> None:
        from ovos_skill_agent.understanding.encoder import Encoder
        from ovos_skill_agent.understanding.vector_cache import VectorCache

        self._encoder = Encoder(folder / _WEIGHTS, folder / _PIECES)
        self._cache = VectorCache(folder / "examples.vectors", self._encoder.width)
        # Several parts weigh the same utterance, one after the other.
        self._embed_one = lru_cache(maxsize=3)(lambda text: self._encoder.encode([text]))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A row of length one for each text, of which the first 128 tokens count."""
        return self._embed_one(texts[0]) if len(texts) == 1 else self._encoder.encode(texts)

    def embed_cached(self, texts: Sequence[str]) -> np.ndarray:
        """Like embed, but kept on disk: for examples and descriptions, never for what was said."""
        return self._cache.vectors(texts, self.embed)


def loaded() -> Embedder | None:
    """Never waits: None until `load` has succeeded in this process."""
    return _loaded


def is_fetched() -> bool:
    return all((_folder() / name).is_file() for name in _FILES)


def load(download: Download, report: Report = lambda *_: None) -> Embedder:
    """Waits for the download, the first time."""
    global _loaded
    with _loading:
        if _loaded is None:
            _require_packages()
            if not is_fetched():
                _fetch(download, report)
            try:
                _loaded = Embedder(_folder())
            except Exception as error:
                raise EmbedderError(
                    f"the embedder in {_folder()} could not be read ({_cause(error)}); "
                    "delete that folder to have it fetched again"
                ) from error
        return _loaded


def _require_packages() -> None:
    try:
        import ovos_skill_agent.understanding.encoder  # noqa: F401
    except ImportError as error:
        raise EmbedderError(
            f'the embedder needs {error.name}: pip install "ovos-skill-agent[local]"'
        ) from error


def _fetch(download: Download, report: Report) -> None:
    folder = _folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the skill and the command line may both be at it
            for name in _FILES:
                if not (folder / name).is_file():
                    download(MODEL, name, folder / name, report)
    except Exception as error:
        raise EmbedderError(f"{MODEL} could not be fetched: {_cause(error)}") from error


def _folder() -> Path:
    return models_dir() / MODEL.replace("/", "--")


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
