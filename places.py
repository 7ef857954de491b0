"""Where the skill keeps things, by the XDG rules that OVOS follows."""

import os
from pathlib import Path

SKILL_ID = "ovos-skill-agent.community"


def settings_file() -> Path:
    return _xdg("CONFIG", ".config") / _base() / "skills" / SKILL_ID / "settings.json"


def conf_file() -> Path:
    name = os.environ.get("OVOS_CONFIG_FILENAME") or "mycroft.conf"
    return _xdg("CONFIG", ".config") / _base() / name


def data_dir() -> Path:
    return _xdg("DATA", ".local/share") / _base() / "filesystem" / "skills" / SKILL_ID


def secrets_file() -> Path:
    """Away from settings.json, whose folder people copy and publish."""
    return data_dir() / "secrets.json"


def other_brain_mark() -> Path:
    """There while the skill's last brain was not the local model."""
    return data_dir() / "had-another-brain"


def models_dir() -> Path:
    """Shared by every OVOS set-up of this user, since a model is large."""
    if chosen := os.environ.get("OVOS_AGENT_MODELS"):
        return Path(chosen)
    cache = _xdg("CACHE", ".cache") / "ovos-skill-agent" / "models"
    # ovos-docker keeps the data folder in a volume, and loses the cache with each new container.
    is_lost = os.environ.get("IS_OVOS_CONTAINER") and not cache.exists()
    return data_dir() / "models" if is_lost else cache


def _base() -> str:
    return os.environ.get("OVOS_CONFIG_BASE_FOLDER") or "mycroft"


def _xdg(kind: str, default: str) -> Path:
    return Path(os.environ.get(f"XDG_{kind}_HOME") or Path.home() / default)
