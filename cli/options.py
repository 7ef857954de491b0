"""The options that say where settings come from, on any command or group."""

from functools import partial
from typing import Any

import click

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.cli.sources import Loaded, load
from ovos_skill_agent.cli.terminal import only_results, tell
from ovos_skill_agent.settings import Settings


class BadInput(click.ClickException):
    exit_code = 2

    def show(self, file: Any = None) -> None:
        tell(f"Error: {self.message}")


def _keep(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> None:
    context.meta.setdefault(option.opts[0], []).extend(values)


_shared = partial(click.Option, multiple=True, expose_value=False, callback=_keep)
"""It may stand before or after a subcommand, and passes no argument: `given` has its values."""
SETTINGS = [
    _shared(["--settings"], metavar="FILE", help="Read this file, not the skill's settings.json."),
    _shared(
        ["--set"],
        metavar="KEY=VALUE",
        help="Change one setting. VALUE is JSON or text; KEY may be BLOCK.KEY.",
    ),
]
LANG = _shared(["--lang"], metavar="TAG", help="Such as de-DE. Default: OVOS's language.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", is_flag=True, help="Confirm every action.")


def given(name: str) -> list[str]:
    return list(click.get_current_context().meta.get(name, []))


def read_sources() -> Loaded:
    with only_results():
        return load(next(reversed(given("--settings")), None), given("--set"))


def load_settings() -> Settings:
    """The settings of this command line. Bad ones end it with status 2."""
    loaded = read_sources()
    refuse(loaded.problems)
    for denial in [*loaded.denied, *loaded.settings.withheld()]:
        tell(f"Warning: {denial}")
    return loaded.settings


def refuse(problems: list[SettingsError]) -> None:
    if problems:
        raise BadInput("\n".join(map(str, problems)))
