"""Find the GGUF file that `local_model` names, fetching it the first time.

python -m ovos_skill_agent.brains.local.files [MODEL]
"""

import fcntl
import re
import sys
from pathlib import Path

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.brains.local.defaults import SMALLER, known_model
from ovos_skill_agent.brains.local.machine import (
    Lacking,
    require_free_memory,
    spell_size,
    total_memory,
)
from ovos_skill_agent.brains.local.processor import WAY_OUT, UnfitProcessor, check_processor
from ovos_skill_agent.places import models_dir
from ovos_skill_agent.understanding.embedder import Report

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w./+-]*))?")
_PREFERRED = ("q4_k_m", "q4_0", "q4", "q5", "q8")


def model_name(spec: str) -> str:
    """What a value of `local_model` means here, spelled one way."""
    return known.name if (known := known_model(spec)) else spec.strip()


def find_model(spec: str) -> Path | None:
    """Without the network: None if the model has yet to be fetched."""
    path = _place(model_name(spec))
    return path if path.is_file() else None


def check_memory(spec: str) -> None:
    """Raises Lacking if the model cannot be loaded now or, before its download, at all."""
    known, path = known_model(spec), find_model(spec)
    needed = known.memory if known else path.stat().st_size if path else 0
    try:
        if path:
            require_free_memory(model_name(spec), needed)
        elif (total := total_memory(with_swap=True)) < needed:
            # Not the free memory: the model that this one is to replace may still be loaded.
            raise Lacking(
                f"{model_name(spec)} needs {spell_size(needed)} of memory, "
                f"and this machine allows {spell_size(total)}"
            )
    except Lacking as error:
        smaller = "a smaller model" if known in (None, SMALLER) else SMALLER.name
        raise Lacking(f"{error}; set local_model to {smaller}, or api_url to a server") from None


def ensure_model(spec: str, report: Report = lambda *_: None) -> Path:
    spec = model_name(spec)
    target = _place(spec)
    if target.is_file():
        return target
    try:
        check_processor(by_trial=True)
        check_memory(spec)
        target.parent.mkdir(parents=True, exist_ok=True)
        with (target.parent / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the skill and the command line may both be at it
            if not target.is_file():
                _fetch(spec, target, report)
    except UnfitProcessor as error:
        raise SettingsError("local_model", f"{error}; {WAY_OUT}") from None
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SettingsError("local_model", f"{spec} could not be fetched: {cause}") from error
    return target


def ensure_model_with_progress(spec: str) -> Path:
    """Like ensure_model, with progress bars on standard error."""
    if path := find_model(spec):
        return path
    from rich.console import Console
    from rich.progress import Progress, TaskID

    with Progress(console=Console(stderr=True)) as bars:
        tasks: dict[str, TaskID] = {}

        def report(label: str, done: int, total: int) -> None:
            if label not in tasks:
                size = f" ({total / 1e9:.1f} GB)" if total > 1e8 else ""
                tasks[label] = bars.add_task(label + size, total=total or None)
            bars.update(tasks[label], completed=done)

        return ensure_model(spec, report)


def _place(spec: str) -> Path:
    path = Path(spec).expanduser()
    if path.is_dir():
        if name := _best([one.name for one in path.iterdir()]):
            return path / name
        raise SettingsError("local_model", f"the folder {spec} holds no .gguf file")
    if path.is_file():
        return path
    match = _HUB_NAME.fullmatch(spec)
    if not match or match[1].lower().endswith(".gguf"):
        raise SettingsError(
            "local_model", f"{spec} is not a GGUF file, a hub repository or repository:file"
        )
    return (
        models_dir() / match[1].replace("/", "--") / (match[2] or "model.gguf").replace("/", "--")
    )


def _best(names: list[str]) -> str | None:
    """The usual four-bit file among several."""
    models = sorted(
        name for name in names if name.lower().endswith(".gguf") and "mmproj" not in name.lower()
    )
    whole = [name for name in models if "-of-0" not in name]
    return next(
        (name for kind in (*_PREFERRED, "") for name in whole if kind in name.lower()), None
    )


def _fetch(spec: str, target: Path, report: Report) -> None:
    from huggingface_hub import list_repo_files

    from ovos_skill_agent.brains.local.download import NotServed, download

    if not (known := known_model(spec)):
        repository, _, named = spec.partition(":")
        if not (filename := named or _best(list_repo_files(repository))):
            raise NotServed("the repository holds no GGUF file; its name often ends in -GGUF")
        download(repository, filename, target, report)
        return
    try:
        download(*known.ready, target, report)
    except NotServed:
        from ovos_skill_agent.brains.local.convert import convert_from_hub

        convert_from_hub(known.name, target, report)


if __name__ == "__main__":
    try:
        print(ensure_model_with_progress(" ".join(sys.argv[1:])))
    except SettingsError as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The download goes on from here next time.")
