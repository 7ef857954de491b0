"""Whether the settings can be read, and mean what their author meant."""

import stat
from collections.abc import Iterator, Sequence

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.cli.doctor.finding import Finding, fine, note, warning
from ovos_skill_agent.cli.sources import Loaded
from ovos_skill_agent.plugins.surroundings import read_guidance
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.file import read_settings_bytes
from ovos_skill_agent.settings.hiding import clear_secrets


def check_settings(loaded: Loaded, problems: Sequence[SettingsError]) -> Iterator[Finding]:
    path = loaded.path
    if not problems:
        yield fine(f"read {path}" if path.exists() else f"the defaults, since {path} is not there")
    else:
        yield note(f"{path} or --set has mistakes", "see Status below, and docs/settings.md")
    is_open = path.is_file() and path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    if is_open and clear_secrets(read_settings_bytes(path)):
        yield warning(f"other users can read {path}, and a key in it", f"chmod 600 {path}")


def check_guidance(settings: Settings) -> Iterator[Finding]:
    yield fine(f"{len(read_guidance(settings)[0])} characters are added to the instructions")
