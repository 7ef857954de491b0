"""Private XDG folders, so that an OVOS started here never touches the user's own."""

import os
from pathlib import Path


def private_environment(home: Path) -> dict[str, str]:
    """Variables that move OVOS into `home`, and leave the large downloads where they are."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    shared = {
        "OVOS_AGENT_MODELS": cache / "ovos-skill-agent" / "models",
        "HF_HOME": cache / "huggingface",
        "PIP_CACHE_DIR": cache / "pip",
        "UV_CACHE_DIR": cache / "uv",
    }
    kinds = ("CONFIG", "DATA", "STATE", "CACHE")
    return {
        **{name: os.environ.get(name) or str(path) for name, path in shared.items()},
        **{f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in kinds},
        "XDG_CONFIG_DIRS": str(home / "config"),
        "OVOS_CONFIG_BASE_FOLDER": "mycroft",
        "OVOS_CONFIG_FILENAME": "mycroft.conf",
    }
