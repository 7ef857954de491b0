"""Run commands: through the shell if all are allowed, and without one if there is a list."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import SettingsError, ToolError
from ovos_skill_agent.agent.tools import Arguments, Host, Tool, Toolbox, ToolContext
from ovos_skill_agent.settings.values import as_bool, as_list, as_number
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.shell.process import CommandResult, run

MAX_COMMAND_CHARS = 2_000

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$\(")


class ShellTools(Toolbox):
    id = "ovos-shell-tools"
    personal = True

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self._on = as_bool("allow_shell", config.get("allow_shell", False))
        self._max_timeout = as_number("max_timeout", config.get("max_timeout", 120))
        if self._max_timeout <= 0:
            raise SettingsError("max_timeout", "must be a number of seconds above 0")
        listed = as_list("allowed_commands", config.get("allowed_commands"))
        try:
            self._allowed = [] if "*" in listed else [shlex.split(entry) for entry in listed]
        except ValueError as error:
            raise SettingsError("allowed_commands", str(error)) from None
        self._names = ", ".join(listed)
        self._tool = tool(
            self.run_command,
            description=f"Run a command: {self._names}."
            if self._allowed
            else "Run a shell command.",
            # Nobody should be asked to confirm what will be refused anyway.
            acts=self._on,
            brings_outside_text=self._on,
            private=self._on,
            describe=_describe,
            brief=_brief,
        )

    def tools(self) -> Sequence[Tool]:
        return (self._tool,)

    def run_command(
        self, command: str, context: ToolContext, cwd: str = ".", timeout: float = 30
    ) -> CommandResult:
        try:
            argv = self._argv(command)
            if not timeout > 0:
                raise ToolError("timeout must be a number of seconds above 0")
            return run(argv, Path(cwd).expanduser(), min(timeout, self._max_timeout), context)
        except (ToolError, OSError, ValueError, RuntimeError) as error:
            return CommandResult(stderr=str(error), returncode=-1, success=False, error=str(error))

    def _argv(self, command: str) -> list[str]:
        if not self._on:
            raise ToolError(
                "running commands is switched off: it needs allow_shell and, "
                "in the skill's settings, allowed_commands"
            )
        if not 0 < len(command.strip()) <= MAX_COMMAND_CHARS:
            raise ToolError(f"a command must have from 1 to {MAX_COMMAND_CHARS} characters")
        if not self._allowed:
            return ["/bin/sh", "-c", command]
        # These would be harmless arguments, but the command would not do what its writer meant.
        if _SHELL_SYNTAX.search(_QUOTED.sub("", command.strip())):
            raise ToolError("give one plain command: pipes, lists and redirection are not allowed")
        argv = shlex.split(command)
        if not any(argv[: len(start)] == start for start in self._allowed):
            raise ToolError(f"that command is not allowed. Allowed: {self._names}")
        return argv


def _describe(arguments: Arguments, lang: str) -> str:
    command, cwd = (_aloud(arguments.get(key, "."), lang) for key in ("command", "cwd"))
    return phrase(lang, "shell_run" if cwd == "." else "shell_run_in", command=command, cwd=cwd)


def _aloud(text: str, lang: str) -> str:
    """Speech would swallow the very signs that make a command dangerous."""
    words = table(lang, "shell_signs.list")
    lines = text.strip().replace("\n", ";")
    named = (f" {words[char][0]} " if char in words else char for char in lines)
    return " ".join("".join(part if part.isprintable() else " " for part in named).split())


def _brief(result: Any) -> str:
    status = "" if result["success"] else f"Failed with code {result['returncode']}."
    parts = [result["stdout"], result["stderr"]]
    ordered = parts if result["success"] else [status, *reversed(parts)]
    return "\n".join(part.strip() for part in ordered if part.strip()) or "Done, with no output."
