"""Whether Home Assistant answers, what it exposes, and whether `rooms` names its areas."""

from collections.abc import Iterator

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, note, warning
from ovos_skill_agent.plugins.diagnosis import of_toolbox
from ovos_skill_agent.settings.model import Settings
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER


def check_home(agent: Agent, settings: Settings) -> Iterator[Finding]:
    from ovos_skill_agent.toolboxes.home import HomeTools

    toolbox = next((one for one in agent.toolboxes if isinstance(one, HomeTools)), None)
    if toolbox is None:
        yield warning(f"home_url is set, but {HOME} is off", "set home_token, and switch it on")
        return
    # The check of the toolboxes has tried the link, and told why it failed.
    if not (version := toolbox.mirror.version):
        yield warning("no link, so the devices and rooms are unchecked", "see Toolboxes")
        return
    if count := len(toolbox.mirror.index(DEFAULT_FOLDER).home.devices):
        yield fine(f"Home Assistant {version} exposes {count} entities to Assist")
    else:
        yield warning(
            f"Home Assistant {version} exposes nothing to Assist",
            "expose devices under Settings, Voice assistants, Expose",
        )
    yield from (fault(f"{one.key}: {one.text}", one.cure) for one in of_toolbox(toolbox))
    if not toolbox.rooms:
        yield note('"the lights" and "in here" mean no room', 'set rooms, as {"default": "Hall"}')
