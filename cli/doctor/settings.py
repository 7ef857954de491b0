"""Whether the settings can be read, and mean what their author meant."""

import stat
from collections.abc import Iterator, Sequence

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, warning
from ovos_skill_agent.cli.sources import Loaded
from ovos_skill_agent.settings.file import read_settings_bytes
from ovos_skill_agent.settings.hiding import clear_secrets
from ovos_skill_agent.settings.problems import oversights
from ovos_skill_agent.settings.secrets import Withheld


def check_settings(loaded: Loaded, problems: Sequence[SettingsError]) -> Iterator[Finding]:
    path, settings = loaded.path, loaded.settings
    for withheld in settings.withheld():
        yield fault(f"{withheld.key}: {withheld.why}", withheld.cure)
    for problem in (one for one in problems if not isinstance(one, Withheld)):
        yield fault(str(problem), f"correct it in {path} or --set; docs/settings.md lists the keys")
    if not problems:
        yield fine(f"read {path}" if path.exists() else f"the defaults, since {path} is not there")
    for denial in loaded.denied:
        yield fault(str(denial), f"add that to mycroft.conf, or take {denial.key} out of {path}")
    for one in oversights(settings, bool(problems)):
        if one.key != "home_url":  # it has a section of its own
            yield warning(f"{one.key} {one.text}", one.cure)
    is_open = path.is_file() and path.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)
    if is_open and clear_secrets(read_settings_bytes(path)):
        yield warning(f"other users can read {path}, and a key in it", f"chmod 600 {path}")
