"""What is wrong with an agent: in its settings, at its servers and in its toolboxes."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import Reason, SettingsError, ways_to_a_brain
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.brains.backup import BackupChain
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.plugins.diagnosis import OF_A_SERVER, of_brain, of_toolbox
from ovos_skill_agent.plugins.pipeline import installed_stages, pipeline_problems
from ovos_skill_agent.plugins.surroundings import missing_parts, read_guidance, unheard_speakers
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.settings.oversights import oversights
from ovos_skill_agent.settings.problems import (
    BRAIN_KEYS,
    Problem,
    problem_of,
    wording,
)
from ovos_skill_agent.settings.secrets import Withheld
from ovos_skill_agent.settings.toolboxes import HOME, LATER, MCP

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 60
_WATCHED_PAUSE = 10
_WARM_SECONDS = 10
_LIVE = (MCP, HOME, LATER)
"""These know their problems at once. Another may read a whole file to find them."""
_WHOSE_FAULT = (*OF_A_SERVER, Reason.NO_BRAIN, Reason.CERTIFICATE, Reason.SERVER)


class Health:
    def __init__(self, settings: Settings, agent: Agent) -> None:
        self.errors: Sequence[SettingsError] = ()
        """Those that were found before the agent was built."""
        self.of_the_file: Problem | None = None
        self.has_looked = False
        self.is_outdated = False
        """Something outside the settings has been mended, so a new agent would be a better one."""
        self._settings, self._agent = settings, agent
        self._found: list[Problem] = []
        self._looking: threading.Thread | None = None
        self._lock = threading.Lock()
        self._down: list[bool] = []
        self._looked_at, self._pause = 0.0, _FIRST_PAUSE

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
                found += of_toolbox(toolbox)
        found += oversights(self._settings, [*self.errors, *self._agent.problems])
        if (understanding := self._agent.understanding) and understanding.trouble:
            text = f"it did not load, so requests go by their words alone: {understanding.trouble}"
            cure = "Check the connection to huggingface.co and the disk; it is tried again"
            found.append(Problem("the sentence embedder", text, cure, "embedder"))
        found += unheard_speakers(self._settings)
        found += filter(None, [self.of_the_file])
        return sorted(dict.fromkeys(found), key=lambda problem: problem.row not in BRAIN_KEYS)

    def excuse(self, reason: Reason, lang: str) -> str:
        """The apology, where the usual one would name another cause. Otherwise empty."""
        own = [one for one in self._of_settings_and_brains() if one.row in BRAIN_KEYS]
        if own and own[0].kind == Reason.NO_BRAIN and self.of_the_file:
            own = [self.of_the_file]
        # A chain raises the error of its last backup.
        usual = (reason,) if len(self.brains) > 1 else (reason, "failing")
        if not own or own[0].kind in usual:
            return ""
        if reason not in _WHOSE_FAULT and own[0].kind != "not_a_server":
            return ""
        return f"{wording(lang, 'sorry')} {own[0].spoken(lang)}"

    def keep_up(self, *, watched: bool = False) -> None:
        """Look when it is time: soon after something has gone wrong, and then ever more seldom."""
        down = [brain.state is BrainState.DOWN for brain in self.brains]
        is_ill = self._found or any(brain.watch.trouble for brain in self.brains)
        if not is_ill:
            self._pause = _FIRST_PAUSE
        if self._looking and self._looking.is_alive():
            return
        pause = self._pause if is_ill else _LONGEST_PAUSE
        pause = min(pause, _WATCHED_PAUSE) if watched else pause
        if not self._looking or down != self._down or time.monotonic() > self._looked_at + pause:
            self._down, self._pause = down, min(self._pause * 2, _LONGEST_PAUSE)
            self.look(asked=False)

    def look(self, *, asked: bool = True) -> threading.Thread:
        """At the servers and the files, in the background."""
        with self._lock:
            before = self._looking
            if not before or asked or not before.is_alive():
                self._looking = before = threading.Thread(
                    target=self._look, args=(before, asked), name="health", daemon=True
                )
                before.start()
            return before

    def _look(self, before: threading.Thread | None, asked: bool) -> None:
        if before:
            before.join()  # what it saw may be from before the owner mended something
        try:
            for brain in self.brains:
                brain.watch.look(asked=asked)
            self._try_links(is_first=not before, asked=asked)
            guidance, skipped = read_guidance(self._settings)
            self._found = [*self._of_files_and_plugins(), *skipped]
            if before and (guidance not in self._agent.system_prompt or self._is_mended()):
                self.is_outdated = True
        except Exception as error:  # the agent may have been closed meanwhile
            log.debug("A look at the agent was cut short: %s", type(error).__name__)
        self.has_looked, self._looked_at = True, time.monotonic()

    def _try_links(self, *, is_first: bool, asked: bool) -> None:
        for toolbox in self._agent.toolboxes:
            # Home Assistant may ban an address that keeps failing to log in.
            is_due = toolbox.id == HOME and (asked or (is_first and not toolbox.problems()))
            if is_due or toolbox.id == MCP:
                toolbox.warm(_WARM_SECONDS)

    def _of_files_and_plugins(self) -> list[Problem]:
        from ovos_config import Configuration

        toolboxes = [one for one in self._agent.toolboxes if one.id not in _LIVE]
        return [
            *(problem for one in toolboxes for problem in of_toolbox(one)),
            *missing_parts(self._settings, self._agent),
            *pipeline_problems(Configuration(), self._settings, installed_stages()),
        ]

    def _is_mended(self) -> bool:
        """As when a package has been installed, or a file put where the settings say."""
        withheld = sum(isinstance(error, Withheld) for error in self.errors)
        if withheld and len(self._settings.withheld()) < withheld:
            return True
        if not self._agent.problems and (self._agent.brain or self._settings.brain == "none"):
            return False
        built = {one.id for one in self._agent.toolboxes}
        missing = [name for name in self._settings.toolbox_ids() if name not in built]
        with closing(build_agent(self._settings.model_copy(update={"toolboxes": missing}))) as new:
            has_gained = bool(new.brain) > bool(self._agent.brain)
            return has_gained or len(new.problems) < len(self._agent.problems)

    def _of_settings_and_brains(self) -> list[Problem]:
        found = [problem_of(error) for error in [*self.errors, *self._agent.problems]]
        found += filter(None, map(of_brain, self.brains))
        if not self._agent.brain and not any(one.row in BRAIN_KEYS for one in found):
            if self._settings.brain == "none":
                cure = ways_to_a_brain()
                found.append(Problem("brain", "is none, so no model answers", cure, "no_brain"))
            else:
                cure = "Enter a server's address, or install the 'local' extra"
                found.append(Problem("api_url", "is empty, so no model answers", cure, "no_brain"))
        return found
