"""What is wrong with an agent: in its settings, at its servers and in its toolboxes."""

import logging
import re
import threading
import time
from collections.abc import Iterator, Sequence

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError
from ovos_skill_agent.agent.tools import Toolbox
from ovos_skill_agent.brains.backup import BackupChain
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.problems import (
    BACKUPS,
    BRAIN_KEYS,
    Problem,
    oversights,
    problem_of,
    wording,
)
from ovos_skill_agent.settings.toolboxes import HOME, LATER, MCP
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 300
_LIVE = (MCP, HOME, LATER)
"""These know their problems at once. Another may read a whole file to find them."""
_NAMED_MODELS = 12
_OF_A_SERVER = {
    Reason.UNREACHABLE: ("api_url", "cannot be reached", "Start it, or correct the address"),
    Reason.UNAUTHORIZED: ("api_key", "refuses the key", "Enter a valid key for that server"),
    Reason.UNKNOWN_MODEL: ("model", "does not list this model", "Enter one that it has"),
    Reason.NO_MODEL: ("model", "needs a model's name", "Enter one that it has"),
    Reason.NO_CREDIT: ("api_key", "says that the account has no credit", "Top it up"),
    Reason.TIMEOUT: ("timeout", "took too long", "Raise timeout, or use a smaller model"),
    Reason.BUSY: ("api_url", "is busy", "Try again later, and check the account's quota"),
}
_MAY_PASS = (Reason.UNREACHABLE, Reason.CERTIFICATE, Reason.UNKNOWN_MODEL)
"""What a look can find mended. Not a refused key, for which a server may ban this address."""
_WHOSE_FAULT = (*_OF_A_SERVER, Reason.NO_BRAIN, Reason.CERTIFICATE, Reason.SERVER)


class Health:
    def __init__(self, settings: Settings, agent: Agent) -> None:
        self.errors: Sequence[SettingsError] = ()
        """Those that were found before the agent was built."""
        self.of_the_file: Problem | None = None
        self.has_looked = False
        self._settings, self._agent = settings, agent
        self._found: list[Problem] = []
        self._looking: threading.Thread | None = None
        self._lock = threading.Lock()
        self._down: list[bool] = []
        self._due, self._pause = 0.0, _FIRST_PAUSE

    @property
    def brains(self) -> list[ModelBrain]:
        brain = self._agent.brain
        brains = brain.brains if isinstance(brain, BackupChain) else [brain]
        return [one for one in brains if isinstance(one, ModelBrain)]

    def problems(self) -> list[Problem]:
        """Known at once. Those of the brain come first."""
        found = [*self._of_settings_and_brains(), *self._found]
        for toolbox in self._agent.toolboxes:
            if toolbox.id in _LIVE:
                found += _of_toolbox(toolbox)
        found += oversights(self._settings, bool(self.errors or self._agent.problems))
        found += filter(None, [self.of_the_file])
        return sorted(dict.fromkeys(found), key=lambda problem: problem.row not in BRAIN_KEYS)

    def excuse(self, reason: Reason, lang: str) -> str:
        """The apology, where the usual one would name another cause. Otherwise empty."""
        own = [one for one in self._of_settings_and_brains() if one.row in BRAIN_KEYS]
        if own and own[0].kind == Reason.NO_BRAIN and self.of_the_file:
            own = [self.of_the_file]
        # A chain raises the error of its last backup.
        usual = (reason,) if len(self.brains) > 1 else (reason, "failing")
        if not own or reason not in _WHOSE_FAULT or own[0].kind in usual:
            return ""
        return f"{wording(lang, 'sorry')} {own[0].spoken(lang)}"

    def keep_up(self) -> None:
        """Look at first, and then only while something is wrong, ever more seldom."""
        down = [brain.state is BrainState.DOWN for brain in self.brains]
        troubles = [trouble.reason for brain in self.brains if (trouble := brain.watch.trouble)]
        is_ill = self._found or any(reason in _MAY_PASS for reason in troubles)
        if not is_ill:
            self._pause = _FIRST_PAUSE
        if self._looking and self._looking.is_alive():
            return
        if not self._looking or down != self._down or (is_ill and time.monotonic() > self._due):
            self._down, self._due = down, time.monotonic() + self._pause
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)
            self.look()

    def look(self) -> threading.Thread:
        """At the servers and the files, in the background."""
        with self._lock:
            if not (self._looking and self._looking.is_alive()):
                self._looking = threading.Thread(target=self._look, name="health", daemon=True)
                self._looking.start()
            return self._looking

    def _look(self) -> None:
        try:
            for brain in self.brains:
                brain.watch.look()
            toolboxes = [one for one in self._agent.toolboxes if one.id not in _LIVE]
            self._found = [problem for one in toolboxes for problem in _of_toolbox(one)]
        except Exception as error:  # the agent may have been closed meanwhile
            log.debug("A look at the agent was cut short: %s", type(error).__name__)
        self.has_looked = True

    def _of_settings_and_brains(self) -> list[Problem]:
        found = [problem_of(error) for error in [*self.errors, *self._agent.problems]]
        found += filter(None, map(_of_brain, self.brains))
        if not self._agent.brain and not any(one.row in BRAIN_KEYS for one in found):
            if self._settings.brain == "none":
                cure = "Set it to auto with a server's address, or to local"
                found.append(Problem("brain", "is none, so no model answers", cure, "no_brain"))
            else:
                cure = "Enter a server's address, or install the 'local' extra"
                found.append(Problem("api_url", "is empty, so no model answers", cure, "no_brain"))
        return found


def _of_brain(brain: ModelBrain) -> Problem | None:
    backend, trouble = brain.backend, brain.watch.trouble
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
    reason = trouble.reason
    if reason is Reason.CERTIFICATE:
        return problem("api_url", str(trouble), "", reason)
    if reason is Reason.TIMEOUT or (is_server and reason in _OF_A_SERVER):
        key, text, cure = _OF_A_SERVER[reason]
        if key == "model" and brain.watch.listed:
            cure += f": {', '.join(brain.watch.listed[:_NAMED_MODELS])}"
        return problem(key, f"{brain.name} {text}", cure, reason)
    if is_server:
        return problem("api_url", str(trouble), "Check the address and the server's log", "failing")
    return problem("brain", str(trouble), "Check the plugin's own settings", "failing")


def _of_toolbox(toolbox: Toolbox) -> Iterator[Problem]:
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
        else:
            yield Problem(f"toolboxes.{toolbox.id}", text, "", "toolbox")
    if toolbox.id == HOME:
        yield from of_rooms(toolbox)


def _of_mcp(key: str, text: str) -> Problem:
    if re.search(r"HTTP 40[13]", text):
        cure = 'Give it a valid token, as "headers": {"Authorization": "Bearer TOKEN"}'
        return Problem(key, text, cure, "mcp_refused")
    if key == "mcp_servers":
        return problem_of(SettingsError(key, text))
    return Problem(key, text, "Check that this server runs, and correct or delete its row", "mcp")


def of_rooms(toolbox: Toolbox) -> Iterator[Problem]:
    from ovos_skill_agent.toolboxes.home import HomeTools

    if not (isinstance(toolbox, HomeTools) and toolbox.mirror.version):
        return
    index = toolbox.mirror.index(DEFAULT_FOLDER)
    areas = ", ".join(place.names[0] for place in index.home.places)
    for session, room in toolbox.rooms.items():
        if areas and not index.place_named(room):
            yield Problem(f"rooms.{session}", f"there is no area {room!r}", f"choose from {areas}")
