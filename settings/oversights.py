"""Settings that are valid, and still do not do what their author meant."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache, partial
from itertools import chain

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.settings import values
from ovos_skill_agent.settings.model import Settings
from ovos_skill_agent.settings.problems import Problem, nearest_key
from ovos_skill_agent.settings.toolboxes import (
    DEVICE,
    FILES,
    HOME,
    MCP,
    SHELL,
    SKILL_MD,
    TOOLBOXES,
    WEB,
)

_READ_BY = {
    "allow_shell": SHELL,
    "home_url": HOME,
    "mcp_servers": MCP,
    "searxng_url": WEB,
    "files_root": FILES,
    "skill_md_paths": SKILL_MD,
}
_FOLLOWS = {
    "model": ("api_url", "brain"),
    "api_key": ("api_url", "brain"),
    "when_unsure": ("backup_brains", "toolboxes", "searxng_url"),
    "include_sections": ("agents_md_paths",),
    "home_url": ("toolboxes", "home_token"),
    "allowed_commands": ("allow_shell",),
}
_ignored = partial(Problem, kind="ignored")


def oversights(settings: Settings, errors: Iterable[SettingsError]) -> Iterator[Problem]:
    for key, value in (settings.model_extra or {}).items():
        if meant := nearest_key(key) or _nearest_toolbox(key):
            yield _ignored(key, "is not a setting, and is ignored", f"write {meant}")
        elif key[:1].isalpha() and value and not _is_block(value):
            yield _ignored(
                key, "is not a setting, and is ignored", "delete it; help lists the keys"
            )
    # A bad value is dropped or switches its part off, and what follows is not a second problem.
    faulty = {part for error in errors for part in error.key.split(".")}
    with suppress(SettingsError):  # a toolbox's block is unreadable, which is among the errors
        for problem in chain(_of_brains(settings), _of_toolboxes(settings)):
            if faulty.isdisjoint((problem.key, *_FOLLOWS.get(problem.key, ("toolboxes",)))):
                yield problem


def _of_brains(settings: Settings) -> Iterator[Problem]:
    if settings.brain == "auto" and not settings.api_url:
        for key in filter(partial(getattr, settings), ("model", "api_key")):
            yield _ignored(key, "is for a server, and api_url is empty", "enter it, or empty this")
    if settings.when_unsure == "backup" and all(
        one.brain == "none" for one in settings.backup_brains
    ):
        cure = "add one under backup_brains, or set when_unsure to say_so"
        yield Problem("when_unsure", "is backup, but there is no backup", cure, "no_backup")
    if settings.when_unsure == "look_up" and not {WEB, DEVICE} & set(settings.toolbox_ids()):
        cure = f"switch {DEVICE} or {WEB} on"
        yield _ignored("when_unsure", "is look_up, but no toolbox can look anything up", cure)
    if settings.include_sections and not settings.agents_md_paths:
        cure = "name the files in agents_md_paths"
        yield _ignored("include_sections", "is set, but no AGENTS.md is read", cure)


def _of_toolboxes(settings: Settings) -> Iterator[Problem]:
    on = {*settings.toolbox_ids(), *settings.bus_toolboxes}
    for name in sorted(set(settings.toolboxes) - on):
        if (meant := _nearest_toolbox(name)) in on:
            yield _ignored(
                f"toolboxes.{name}", f"is no toolbox, so {meant} is on", f"write {meant}"
            )
    for key, toolbox in _READ_BY.items():
        if getattr(settings, key) and toolbox not in on:
            state = "on" if key == "allow_shell" else "set"
            yield _ignored(key, f"is {state}, but its toolbox is off", f"switch {toolbox} on")
    if not settings.toolbox_config(HOME).get("home_url"):
        is_listed = isinstance(settings.toolboxes, list) and HOME in on
        wants = [key for key in ("home_token", "rooms") if getattr(settings, key)]
        if wants or is_listed:
            text = f"is empty, so {' and '.join(wants) or HOME} has no effect"
            yield Problem("home_url", text, "enter Home Assistant's address", "no_address")
    shell = settings.toolbox_config(SHELL) if SHELL in on else None
    if shell and not values.or_none(values.as_bool, shell["allow_shell"]):
        if values.or_none(
            values.as_bool, settings.block(SHELL).get("allow_shell", settings.allow_shell)
        ):
            key, text, cure = "allowed_commands", "is empty", "list the programs that may run"
        else:
            key, text, cure = "allow_shell", "is off", "switch it on, and fill in allowed_commands"
        text += ", so the shell toolbox, which is on, runs no command"
        yield Problem(key, text, f"{cure}; or switch {SHELL} off", "no_shell")


def _is_block(value: object) -> bool:
    """It may be any plugin's."""
    return isinstance(values.or_none(values.from_json_text, value), Mapping)


@lru_cache  # the status asks at every poll
def _nearest_toolbox(key: str) -> str | None:
    near = get_close_matches(key, TOOLBOXES, 1, 0.95)
    return near[0] if near and near[0] != key else None
