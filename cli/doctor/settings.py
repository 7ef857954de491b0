"""Whether the settings can be read, and mean what their author meant."""

import stat
from collections.abc import Iterator, Sequence

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, warning
from ovos_skill_agent.cli.sources import Loaded, nearest_key
from ovos_skill_agent.toolboxes import SHELL


def check_settings(loaded: Loaded, problems: Sequence[SettingsError]) -> Iterator[Finding]:
    path, settings = loaded.path, loaded.settings
    for problem in problems:
        yield fault(str(problem), f"correct it in {path} or --set; docs/settings.md lists the keys")
    if not problems:
        yield fine(f"read {path}" if path.exists() else f"the defaults, since {path} is not there")
    for denial in loaded.denied:
        yield fault(str(denial), f"add that to mycroft.conf, or take {denial.key} out of {path}")
    for key in settings.model_extra or {}:
        if meant := nearest_key(key):
            yield warning(f"{key} is not a setting, and is ignored", f"write {meant}")
    if settings.allow_shell and not problems:
        if SHELL not in settings.toolbox_ids():
            yield warning("allow_shell is on, but its toolbox is off", f"switch {SHELL} on")
        elif not settings.toolbox_config(SHELL)["allow_shell"]:
            yield warning("allow_shell is on, but no command may run", "fill in allowed_commands")
    holds_key = settings.api_key or any(spec.api_key for spec in settings.backup_brains)
    if holds_key and path.is_file() and path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        yield warning(f"other users can read {path}, and a key in it", f"chmod 600 {path}")
