"""From what a brain or a toolbox has met with, to the setting at fault and its cure."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError
from ovos_skill_agent.agent.tools import Toolbox
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.refusals import NoModelServer
from ovos_skill_agent.settings.problems import BACKUPS, Problem, problem_of
from ovos_skill_agent.settings.toolboxes import HOME, MCP, WEB
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER

if TYPE_CHECKING:
    from ovos_skill_agent.toolboxes.home import HomeTools

_NAMED_MODELS = 12
OF_A_SERVER = {
    Reason.UNREACHABLE: ("api_url", "cannot be reached", "Start it, or correct the address"),
    Reason.UNAUTHORIZED: ("api_key", "refuses the key", "Enter a valid key for that server"),
    Reason.UNKNOWN_MODEL: ("model", "does not list this model", "Enter one that it has"),
    Reason.NO_MODEL: ("model", "needs a model's name", "Enter one that it has"),
    Reason.NO_CREDIT: ("api_key", "says that the account has no credit", "Top it up"),
    Reason.TIMEOUT: ("timeout", "took too long", "Raise timeout, or use a smaller model"),
    Reason.BUSY: ("api_url", "is busy", "Try again later, and check the account's quota"),
}
_OTHER_ADDRESS = "Enter a model server's address, such as http://192.168.1.5:11434/v1"


def of_brain(brain: ModelBrain, trouble: TurnError | None = None) -> Problem | None:
    """`trouble` stands in for what its watch has seen."""
    backend, trouble = brain.backend, trouble or brain.watch.trouble
    is_server = isinstance(backend, OpenAIBackend)

    def problem(key: str, text: str, cure: str, kind: str) -> Problem:
        return Problem(BACKUPS if brain.key == BACKUPS else key, text, cure, kind)

    if brain.state is BrainState.DOWN:
        if isinstance(backend, LocalBackend):
            text = f"the local model does not run: {backend.process.problem}"
            return problem("local_model", text, "Mend that, or use a server", "local")
        if not is_server:
            cure = "Check the plugin's own settings; OVOS's log has its error"
            return problem("brain", f"the plugin {brain.name} did not load", cure, "plugin")
        trouble = TurnError(Reason.UNREACHABLE, "")
    if trouble is None or (isinstance(backend, LocalBackend) and trouble.reason != Reason.TIMEOUT):
        return None  # its process is started again
    reason, listed = trouble.reason, brain.watch.listed
    if isinstance(trouble, NoModelServer):
        return problem("api_url", str(trouble), _OTHER_ADDRESS, "not_a_server")
    if reason is Reason.CERTIFICATE:
        return problem("api_url", str(trouble), "", reason)
    if reason is Reason.UNKNOWN_MODEL and is_server and brain.watch.has_no_model:
        cure = "Load one there; with Ollama, run: ollama pull qwen3:4b-instruct"
        return problem("model", f"{brain.name} has no model to talk to", cure, "empty_server")
    if reason is Reason.TIMEOUT or (is_server and reason in OF_A_SERVER):
        key, text, cure = OF_A_SERVER[reason]
        if key == "model" and listed:
            cure += f": {', '.join(listed[:_NAMED_MODELS])}"
        return problem(key, f"{brain.name} {text}", cure, reason)
    if is_server:
        return problem("api_url", str(trouble), "Check the address and the server's log", "failing")
    return problem("brain", str(trouble), "Check the plugin's own settings", "failing")


def of_toolbox(toolbox: Toolbox) -> Iterator[Problem]:
    try:
        texts = toolbox.problems()
    except Exception as error:
        texts = [f"{type(error).__name__}: {error}"]
    for text in texts:
        if toolbox.id == MCP:
            yield _of_mcp(*text.split(": ", 1))
        elif toolbox.id == HOME:
            key = "home_token" if "home_token" in text else "home_url"
            yield Problem(key, text, "", key)
        elif toolbox.id == WEB and toolbox.config.get("searxng_url"):
            yield Problem("searxng_url", text, "", "search")
        else:
            yield Problem(f"toolboxes.{toolbox.id}", text, "", "toolbox")
    if home := linked_home(toolbox):
        yield from _of_home(home)


def linked_home(toolbox: Toolbox) -> "HomeTools | None":
    """The toolbox, if it is the home's and its link works."""
    if toolbox.id != HOME:
        return None
    from ovos_skill_agent.toolboxes.home import HomeTools

    return toolbox if isinstance(toolbox, HomeTools) and toolbox.mirror.version else None


def exposure(toolbox: "HomeTools") -> str:
    count = len(toolbox.mirror.index(DEFAULT_FOLDER).home.devices)
    return f"Home Assistant {toolbox.mirror.version} exposes {count} entities to Assist"


def _of_mcp(key: str, text: str) -> Problem:
    if re.search(r"HTTP 40[13]", text):
        cure = 'Give it a valid token, as "headers": {"Authorization": "Bearer TOKEN"}'
        return Problem(key, text, cure, "mcp_refused")
    if key == "mcp_servers":
        return problem_of(SettingsError(key, text))
    return Problem(key, text, "Check that this server runs, and correct or delete its row", "mcp")


def _of_home(toolbox: "HomeTools") -> Iterator[Problem]:
    index = toolbox.mirror.index(DEFAULT_FOLDER)
    if not index.home.states:
        return  # the link is up, and the home is still being read
    if not index.home.devices:
        cure = "Expose devices there, under Settings, Voice assistants, Expose"
        yield Problem("home_url", "Home Assistant exposes nothing to Assist", cure, "unexposed")
    areas = ", ".join(place.names[0] for place in index.home.places)
    cure = f"Choose from {areas}" if areas else "Make that area in Home Assistant"
    for speaker, room in toolbox.rooms.items():
        if room and not index.place_named(room):
            yield Problem(f"rooms.{speaker}", f"there is no area {room!r}", cure, "no_area")
