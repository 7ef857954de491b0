"""The settings: the one source of their defaults, their checks and their descriptions."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.loops import LOOPS
from ovos_skill_agent.settings import values
from ovos_skill_agent.settings.brain_names import as_brain, with_address
from ovos_skill_agent.settings.secrets import VARIABLES, Withheld, sendable
from ovos_skill_agent.settings.toolboxes import DEFAULT_TOOLBOXES, HOME, SHELL, TOOLBOXES
from ovos_skill_agent.settings.vault import open_vault

HARMLESS_SKILLS = (
    *(f"ovos-skill-{name}.openvoiceos" for name in ("alerts", "date-time", "weather", "volume")),
    *(f"ovos-skill-{name}.openvoiceos" for name in ("wikipedia", "ddg", "wolfie", "wordnet")),
    "ovos.common_play",
    "common_query.openvoiceos",
)
# Older pydantic reserves every name that begins with "model_".
_CONFIG = ConfigDict(hide_input_in_errors=True, protected_namespaces=())


def _read(reader: Callable[[str, Any], Any]) -> BeforeValidator:
    def validate(value: Any) -> Any:
        try:
            return reader("", value)
        except SettingsError as error:
            raise ValueError(error.problem) from None

    return BeforeValidator(validate)


def _word(key: str, value: Any) -> str:
    return values.as_text(key, value).lower() or "auto"


def _when_unsure(key: str, value: Any) -> str:
    return values.plain_key(values.as_text(key, value)) or "say_so"


def _loop(key: str, value: Any) -> str:
    word = _word(key, value)
    if (full := f"ovos-{re.sub('[ _]', '-', word)}-loop") in LOOPS:
        return full
    if word not in ("auto", *LOOPS):
        raise SettingsError(key, f"{value!r:.60} is not one of auto, {', '.join(LOOPS)}")
    return word


def backup_rows(key: str, value: Any) -> list[Any]:
    """One for each row of the list. An empty row gives `{}`."""

    def row(item: Any) -> Any:
        item = values.or_none(values.from_json_text, item) or item
        if isinstance(item, str) and item.strip() != "{}":
            item = {"brain": item}
        if isinstance(item, Mapping):
            filled = (pair for pair in item.items() if str(pair[1]).strip() not in ("", "None"))
            return {values.plain_key(name): one for name, one in filled}
        return {} if item in (None, [], "{}") else item

    return [row(item) for item in values.as_items(key, value)]


Flag = Annotated[bool, _read(values.as_bool)]
Whole = Annotated[int, _read(values.as_number)]
Seconds = Annotated[float, _read(values.as_number)]
Names = Annotated[list[str], _read(values.as_list)]
TypedText = Annotated[str, _read(values.as_text)]
Url = Annotated[str, _read(values.as_url)]
Secret = Annotated[str, _read(values.as_secret)]
BrainName = Annotated[str, _read(as_brain)]
ModelSize = Annotated[Literal["auto", "small", "capable"], _read(_word)]


class BrainSettings(BaseModel):
    model_config = _CONFIG | ConfigDict(extra="forbid", frozen=True)

    brain: BrainName = "auto"
    api_url: Url = ""
    api_key: Secret = Field(default="", repr=False)
    model: TypedText = ""
    model_size: ModelSize = "auto"

    _fill_address = model_validator(mode="before")(with_address)


Backups = Annotated[
    list[BrainSettings],
    _read(backup_rows),
    # Empty rows go only now, so that an error numbers the rows as the page does.
    AfterValidator(lambda rows: [row for row in rows if row.model_fields_set]),
]


def _key(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default=default, description=description, **bounds)


class Settings(BaseModel):
    """Other keys are kept: a block under a plugin's id configures that plugin."""

    model_config = _CONFIG | ConfigDict(extra="allow")

    brain: BrainName = _key(
        "auto",
        "`auto`, `openai` (any OpenAI-compatible server), `ollama` (on this machine, unless "
        "`api_url` is set), `local`, `none`, or the id of an OPM chat plugin. `auto` takes "
        "`openai` if `api_url` is set, else `local` if that extra is installed. `local` downloads "
        "a gigabyte or more, once.",
    )
    api_url: Url = _key("", "The server's address, such as `http://127.0.0.1:11434/v1`.")
    api_key: Secret = _key(
        "",
        "The server's key; enter it after the address. If empty, `OVOS_AGENT_API_KEY` is read.",
        repr=False,
    )
    model: TypedText = _key(
        "",
        "The model's name on the server. If empty, the first that it lists; OpenAI needs a name.",
    )
    model_size: ModelSize = _key(
        "auto",
        "`small` or `capable`, for a server's model. A small one is shown fewer tools and less "
        "history, and gets hints. `auto` takes `capable` unless the server shows otherwise.",
    )
    local_model: TypedText = _key(
        "",
        "`HuggingFaceTB/SmolLM3-3B`, `HuggingFaceTB/SmolLM2-1.7B-Instruct`, a Hugging Face "
        "repository of GGUF files, `repository:file`, or the path of a GGUF file. If empty, the "
        "first with 6 GB of memory or more, else the second. A device that has only the second "
        "keeps it.",
    )
    backup_brains: Backups = _key(
        [],
        "Tried in order when the brain fails. Each is a `brain` value, an address, or `{brain, "
        "api_url, api_key, model, model_size}`. No key is inherited.",
    )
    tool_calling: Annotated[Literal["auto", "native", "constrained", "text"], _read(_word)] = _key(
        "auto",
        "How the model calls tools: `native`, `constrained` or `text`. `auto` finds one "
        "that works.",
    )
    reasoning: Flag = _key(
        False, "Let a reasoning model think before it answers. That takes longer."
    )
    loop: Annotated[str, _read(_loop)] = _key(
        "auto", "The id of a loop. `auto` is `ovos-native-toolcall-loop`, the fastest."
    )
    toolboxes: Annotated[dict[str, bool] | list[str], _read(values.as_switches)] = _key(
        dict.fromkeys(DEFAULT_TOOLBOXES, True),
        "Toolbox ids with true or false, on top of the defaults; or a list of exactly the "
        "ids to use.",
    )
    system_prompt: TypedText = _key("", "Added to the built-in instructions.")
    when_unsure: Annotated[Literal["say_so", "look_up", "backup"], _read(_when_unsure)] = _key(
        "say_so",
        "When the model is unsure of a fact: `say_so`; `look_up`, with the device's knowledge "
        "skills, and web search if it is on; or `backup`, which asks the next brain.",
    )
    max_iterations: Whole = _key(10, "Rounds of tool calls for one question.", ge=1, le=100)
    timeout: Seconds = _key(
        60, "Seconds without progress from a brain or a tool before giving up.", gt=0, le=3600
    )
    context_ttl: Seconds = _key(
        120, "Idle seconds until a conversation is forgotten.", ge=0, le=604800
    )
    fallback_enabled: Flag = _key(True, "Answer what no other skill understands.")
    fallback_priority: Whole = _key(
        85, "The place among fallback skills; lower numbers are asked first.", ge=1, le=101
    )
    confirm_actions: Flag = _key(
        True,
        "Ask before an act such as unlocking a door, writing a file or running a command, unless "
        "its tool is trusted. A lamp, a list or one memory needs no yes. If off, doors open "
        "unasked too. Either way it asks after outside text, and about what was not plainly "
        "asked for.",
    )
    trusted_tools: Names = _key(
        list(HARMLESS_SKILLS), "Ids of tools, toolboxes and skills that may act without asking."
    )
    trusted_sessions: Names = _key(
        [], "Sessions, besides `default`, that may use files, the shell, memories and MCP tools."
    )
    mcp_for_remote: Flag = _key(
        False, "Offer the tools of MCP servers to every session and persona, trusted or not."
    )
    bus_toolboxes: Names = _key(
        list(DEFAULT_TOOLBOXES[:2]), "Toolboxes that any client of the bus may call, unasked."
    )
    files_root: TypedText = _key(
        "",
        "The only folder that the file tools reach. If empty, a folder of the skill's own; another "
        "needs system access.",
    )
    allow_write: Flag = _key(True, "Let the file tools write.")
    allow_shell: Flag = _key(False, "Let the shell tool run commands. Needs system access.")
    allowed_commands: Names = _key(
        [], "The programs that the shell tool may run. With none listed, none runs; `*` allows all."
    )
    home_url: Url = _key(
        "",
        "Home Assistant's address, such as `http://homeassistant.local:8123`. It switches "
        "`ovos-home-tools` on.",
    )
    home_token: Secret = _key(
        "",
        "An administrator's long-lived access token for Home Assistant; enter it after the "
        "address. If empty, `OVOS_AGENT_HOME_TOKEN` is read.",
        repr=False,
    )
    rooms: Annotated[dict[str, str], _read(values.as_pairs)] = _key(
        {},
        "Session or site ids, each with the Home Assistant area that it stands in. A remote "
        "session that is listed may use the home.",
    )
    searxng_url: Url = _key("", "Search the web through this SearXNG server instead of ddgs.")
    context_plugin: TypedText = _key("", "The id of an `opm.agents.memory` plugin.")
    summarizer: TypedText = _key(
        "", "The id of an `opm.agents.summarizer` plugin, to shorten long tool results."
    )
    skill_md_paths: Names = _key([], "SKILL.md files, or folders that hold them.")
    agents_md_paths: Names = _key(
        [],
        "AGENTS.md files, or folders that hold them. A file not named `*.md` needs system access.",
    )
    include_sections: Names = _key([], "The headings of AGENTS.md to use. If empty, all.")
    mcp_servers: Annotated[dict[str, Any], _read(values.as_servers)] = _key(
        {},
        "MCP servers: name to `{command, args, env}` or `{url, headers}`. A `command` needs "
        "system access.",
        repr=False,
    )
    page_port: Whole = _key(
        8765, "The port of the agent's own page. `0` switches it off.", ge=0, le=65535
    )
    page_host: TypedText = _key(
        "", "The one address at which the page listens, such as `127.0.0.1`. If empty, all."
    )

    _fill_address = model_validator(mode="before")(with_address)

    def block(self, plugin_id: str) -> dict[str, Any]:
        return values.as_block(plugin_id, (self.model_extra or {}).get(plugin_id))

    def toolbox_ids(self) -> list[str]:
        if isinstance(self.toolboxes, list):
            return list(dict.fromkeys(self.toolboxes))
        switches = dict.fromkeys((*DEFAULT_TOOLBOXES, HOME), True) | self.toolboxes
        # Its switch is seeded as on, so that entering the address is all that it takes.
        switches[HOME] &= bool(self.home_url or (self.model_extra or {}).get(HOME))
        return [name for name, on in switches.items() if on]

    def toolbox_config(self, toolbox_id: str) -> dict[str, Any]:
        keys = TOOLBOXES[toolbox_id].flat_keys if toolbox_id in TOOLBOXES else {}
        flat = {key: getattr(self, own) for key, own in keys.items()}
        config = {key: value for key, value in flat.items() if value != ""} | self.block(toolbox_id)
        commands = "allowed_commands"
        if toolbox_id == SHELL and not values.as_list(commands, config[commands]):
            config["allow_shell"] = False  # to the toolbox itself, an empty list allows all
        return config

    def secrets(self) -> dict[str, Any]:
        """All that `without_secrets` must know."""
        urls = [self.api_url, self.searxng_url, *(one.api_url for one in self.backup_brains)]
        others = [value for url in urls for _, value in parse_qsl(urlsplit(url).query)]
        others += [one.api_key for one in self.backup_brains]
        others += [os.environ.get(name, "").strip() for name in VARIABLES.values()]
        with open_vault() as vault:
            others += [one.value for one in vault.secrets.values()]
        return self.model_dump() | {f"secret {number}": one for number, one in enumerate(others)}

    def brains(self) -> list[tuple[str, BrainSettings]]:
        """The brain and its backups in order, each with the key that names it in an error."""
        return [
            (name.partition(".")[0], BrainSettings.model_construct(**sendable(name, block)[0]))
            for name, block in self._brain_blocks().items()
        ]

    def withheld(self, *, environment: bool = True) -> list[Withheld]:
        """The secrets that are not sent. One that had no origin yet has it from now on."""
        blocks = self._brain_blocks()
        for name in [*TOOLBOXES, *(self.model_extra or {})]:
            with suppress(SettingsError):
                blocks.setdefault(name, self.toolbox_config(name))
        found = (sendable(*pair, environment=environment)[1] for pair in blocks.items())
        return [problem for problems in found for problem in problems]

    def _brain_blocks(self) -> dict[str, dict[str, Any]]:
        first = {key: getattr(self, key) for key in BrainSettings.model_fields}
        first["model"] = self.model if self.api_url and self.brain != "local" else ""
        backups = enumerate(self.backup_brains)
        return {"brain": first} | {f"backup_brains.{at}": dict(one) for at, one in backups}
