"""The options that say where settings come from, on any command or group."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.cli.sources import Loaded, load
from ovos_skill_agent.cli.terminal import only_results, tell
from ovos_skill_agent.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])


class BadInput(click.ClickException):
    exit_code = 2

    def show(self, file: Any = None) -> None:
        tell(f"Error: {self.message}")


def settings_options(command: F) -> F:
    """Adds --settings and --set. They pass no argument: the command calls `load_settings()`."""
    command = shared_option(
        "--set",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change one setting. VALUE is JSON or text; KEY may be BLOCK.KEY.",
    )(command)
    return shared_option(
        "--settings", metavar="FILE", help="Read this file, not the skill's settings.json."
    )(command)


def shared_option(name: str, **traits: Any) -> Callable[[F], F]:
    """An option that may stand before or after a subcommand. `given` has its values."""

    def keep(context: click.Context, _: click.Parameter, value: Any) -> None:
        if value is not None:
            values = value if isinstance(value, tuple) else [value]
            context.meta.setdefault(name, []).extend(values)

    return click.option(name, expose_value=False, callback=keep, **traits)


lang_option = shared_option(
    "--lang", metavar="TAG", help="Such as de-DE. Default: OVOS's language."
)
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
