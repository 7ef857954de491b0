"""The `ovos-agent` command."""

import io
import logging
import signal
import sys

import click

from ovos_skill_agent.cli.converse import ask, chat
from ovos_skill_agent.cli.doctor.command import doctor
from ovos_skill_agent.cli.evaluate import evaluate
from ovos_skill_agent.cli.memory import forget, memory
from ovos_skill_agent.cli.options import LANG, SETTINGS
from ovos_skill_agent.cli.page import page
from ovos_skill_agent.cli.terminal import LogHandler
from ovos_skill_agent.cli.tools import call, tools


@click.group(
    commands=[ask, chat, tools, call, memory, doctor, evaluate, page],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ovos-skill-agent")
def main() -> None:
    """Talk to the agent, try its tools and check its set-up, with no OVOS running.

    Exit status: 0 done, 1 the turn or call failed, 2 bad settings or usage.
    """
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[LogHandler()])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
    # Unwind, so that the model's process and those of tools are ended too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _leave)


for _command in (main, ask, chat, tools, call, evaluate):
    _command.params += [LANG, *SETTINGS]
for _command in (page, forget):
    _command.params.append(LANG)
for _command in (doctor, memory, *memory.commands.values()):
    _command.params += SETTINGS


def _leave(number: int, _: object) -> None:
    raise SystemExit(128 + number)
