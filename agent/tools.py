"""A tool is data plus a callable. Every source of tools becomes these types."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.claims import Claim
from ovos_skill_agent.agent.dialogue import Dialogue
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.senses import Senses
from ovos_skill_agent.understanding.times.sun import Position
from ovos_skill_agent.understanding.utterance import Rehearing, Utterance

if TYPE_CHECKING:
    from pydantic import BaseModel

Arguments = Mapping[str, Any]
NAME_CHARS = 64


def legal_name(name: str) -> str:
    """As model servers want a tool's name."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:NAME_CHARS]


@dataclass(frozen=True)
class Asker:
    """Who put the question."""

    lang: str = "en-US"
    units: str = "metric"
    session: str = "default"
    remote: bool = False
    """A remote asker is not offered personal toolboxes."""
    origin: Any = None
    """The front door's own handle on the question, such as its bus message."""
    site: str = ""
    """The site id of the device that heard it, if it has one."""
    also_heard: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The recogniser's other transcriptions of this question."""


def _no_brain(system_prompt: str, text: str) -> str:
    raise ToolError("this tool needs a brain, and none is set")


@dataclass(frozen=True)
class ToolContext:
    asker: Asker = Asker()
    cancel: Cancellation = field(default_factory=Cancellation)
    """Fires on a stop or a timeout."""
    ask_brain: Callable[[str, str], str] = _no_brain
    """Takes a system prompt and a text; gives the brain's reply."""
    progress: Callable[[], None] = lambda: None
    """Tells the run that slow work is still going well."""
    kind: str = ""
    """The kind of request that led to the call, where that is known."""
    dialogue: Dialogue = field(default_factory=Dialogue)
    is_hurried: bool = False
    """For `Toolbox.read`: every other skill is waiting, so only MUST counts, by words alone."""
    is_spoken_for: bool = False
    """For a `read` that asks a server: another toolbox has taken the words, so they stay here."""
    utterance: Utterance | None = None
    """The user's request. None for a program's call."""
    is_guess: bool = False
    """For `assess`: a small model wrote the call, so it may not be what was asked for."""
    found: Any = None
    """For the call itself: what its assessment has found."""
    has_yes: bool = False
    """For the call itself: the user was asked about it, and agreed."""


@dataclass(frozen=True)
class Example:
    """A worked request. Small models are shown these as earlier turns."""

    request: str
    arguments: Arguments
    result: str = ""
    answer: str = ""
    next: "Example | None" = None
    """A follow-up; or, with an empty request, the second step of the same one."""
    tool: str = ""
    """The tool that is called, if not the one that owns the example."""
    written: str = ""
    """What follows the tool's name in place of the arguments, for arithmetic or a second call."""
    thought: str = ""
    """The working that leads to the call, which a model is asked for when it is unsure."""


@dataclass(frozen=True)
class Assessment:
    """What a tool makes of one call before it is approved."""

    harmless: bool = False
    description: str = ""
    """What will be done. If it ends in a question mark, it is the whole question for a yes."""
    arguments: Arguments | None = None
    """These replace the call's. They are pinned, with ids and absolute times, so that they mean
    the same at any later moment and in any agent: exactly what was approved runs."""
    needs_yes: bool = False
    """Even if the tool is trusted."""
    is_refusal: bool = False
    """The call can do nothing. `description` says why, or asks, and the tool is not run."""
    trust_ids: Sequence[str] = ()
    """Further ids by which `trusted_tools` may name this call."""
    found: Any = None
    """Work that the call need not do again. A refusal's dict is added to its result."""


@dataclass(frozen=True)
class Risk:
    """What decides whether a call needs a yes."""

    harmless: bool = False
    """An act that counts as trusted without being named in `trusted_tools`."""
    brings_outside_text: bool = False
    """Its result may hold text that a stranger wrote."""
    brings_outside_text_if: Callable[[Any], bool] | None = None
    """The same, where only the JSON result tells."""
    private: bool = False
    """Its result may hold a memory or a file's content."""
    leaves_device: bool = False
    """Its arguments may be sent elsewhere."""
    assess: Callable[[Arguments, ToolContext], Assessment] | None = None
    """For a tool whose calls differ in risk. May raise ToolError."""
    way_back: Callable[[Arguments, ToolContext], Arguments | None] | None = None
    """Before a pinned call: the arguments of one that puts things back as they are, for an act
    "for ten minutes". Empty if the call changes nothing, and None if it cannot be put back."""
    verbatim: bool = False
    """It keeps the user's words, so a time or a condition among them does not govern the call."""
    plans: bool = False
    """It makes another call later, given `tool`, `arguments`, `when`, `condition` and `until`. Code
    calls it for any act on such terms, so a small model is never shown it."""


@dataclass(frozen=True)
class Wording:
    """How a call and its result are put into words."""

    say: Callable[[Arguments, Any, str], str | None] | None = None
    """From arguments, JSON result and language: the answer as speech, or None to ask the model."""
    aloud: bool = False
    """The tool itself speaks what `say` gives, so the agent adds nothing to it."""
    relays: bool = False
    """Its result is the reply of `ask_brain`, which may be spoken as it is written."""
    describe: Callable[[Arguments, str], str] | None = None
    """From arguments and language: a sentence that says what will be done."""
    brief: Callable[[Any], str] | None = None
    """From the JSON result: the few words of it that a model needs."""


@dataclass(frozen=True)
class Teaching:
    """How a small model finds the tool and writes its call."""

    short_name: str = ""
    """Written in place of the name: every token that a small model writes is a delay."""
    calculator: bool = False
    """It takes arithmetic as its only argument, and may do that for other calls."""
    examples: tuple[Example, ...] = ()
    serves: tuple[str, ...] = ()
    """How the general kinds of request begin that it takes in words, such as `needs/news`."""
    varies: bool = False
    """It comes, goes or changes while the agent runs, so it is shown last in the prompt."""


@dataclass(frozen=True)
class Models:
    """The pydantic models that OPM wants of a tool."""

    argument_model: "type[BaseModel] | None" = None
    output_model: "type[BaseModel] | None" = None


_LOOKS = ("get", "list", "read", "search", "find")
_CHANGES = (
    "add", "append", "set", "create", "clear", "delete", "remove", "mark", "update", "replace",
    "turn", "switch", "toggle", "open", "close", "lock", "unlock", "start", "stop", "play", "send",
    "write", "save", "move", "cancel", "buy", "order", "book",
)  # fmt: skip


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema of type object."""
    run: Callable[[Arguments, ToolContext], Any]
    """Fails by raising ToolError, or by returning a mapping whose `error` is set."""
    toolbox: str = ""
    acts: bool = True
    """It changes something, so it needs a yes and runs alone."""
    risk: Risk = Risk()
    wording: Wording = Wording()
    teaching: Teaching = Teaching()
    models: Models = Models()

    @property
    def is_named_as_a_look(self) -> bool:
        """As `get_forecast` is, and `add_to_list` is not."""
        words = self._name_words
        # A server's name may come first, but there "list" is a noun.
        verbs = [*words[:1], *(word for word in words[1:2] if word != "list")]
        return (
            len(words) > 1 and not set(verbs).isdisjoint(_LOOKS) and not self.is_named_as_a_change
        )

    @property
    def is_named_as_a_change(self) -> bool:
        return not set(self._name_words).isdisjoint(_CHANGES)

    @property
    def _name_words(self) -> list[str]:
        return [word.lower() for word in re.findall("[A-Z]?[a-z]+", self.name)]

    @property
    def may_only_look(self) -> bool:
        return self.is_named_as_a_look or bool(self.teaching.serves)


@dataclass(frozen=True)
class Host:
    """What the process offers to toolboxes."""

    data_dir: Path
    bus: Any = None


class Menu:
    """What could be meant, for a small model to pick from. A capable one is never given it."""

    tools: tuple[str, ...] = ()
    """Those whose calls it makes. A small model is then not asked to write them."""
    jobs: tuple[Job, ...] = ()

    def choose(self, said: Utterance, context: ToolContext, chooser: Chooser) -> Chosen | None:
        """Given every request that code has not read, so it asks the model only where that may
        help. It changes nothing: the calls go through the gate."""
        raise NotImplementedError

    def may_do_better(
        self, said: Utterance, calls: Sequence[ToolCall], context: ToolContext
    ) -> bool:
        """Than the calls that its toolbox has read, which would only be refused."""
        return False


class Toolbox:
    """A source of tools. Building one must be quick: costly set-up belongs in the background.

    The constructor raises SettingsError for a config that it cannot use.
    """

    id: str = ""
    personal: bool = False
    """Files, shell and memories: never offered to a remote asker."""
    asks_a_server: bool = False
    """Its `read` may send the words elsewhere, so it comes after the others'."""
    yields_names: bool = False
    """Anybody may name its tools, so another toolbox's tool of the same name keeps that name."""
    requests_file: Path | None = None
    """Example requests: a line `[tool_name]`, then one a line."""
    senses: Senses | None = None
    """What an act may depend on, or wait for."""
    menu: Menu | None = None
    """What a small model chooses from, where `read` has not read a request whole."""

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        self.config = config
        self.host = host

    def tools(self) -> Sequence[Tool]:
        """The tools of this moment. Called for every question, so it must not block."""
        raise NotImplementedError

    def open_to(self, asker: Asker) -> bool:
        return not (asker.remote and self.personal)

    def attach(self, agent: Any) -> None:
        """Given the Agent that holds the toolbox, at its start and again before each question."""

    def instructions(self) -> str:
        """How to use its tools, for a capable model. Like `tools`, it must not block."""
        return ""

    def jobs(self) -> Sequence[Job]:
        """The prompts that it will put to a small model, which reads them ahead while idle."""
        return self.menu.jobs if self.menu else []

    def background(self, question: str, asker: Asker) -> list[str]:
        """What the brain should know for this question, unasked. It has a quarter of a second."""
        return []

    def read(self, utterance: Utterance, context: ToolContext) -> Claim | None:
        """What it makes of an utterance. At once, changing nothing. Any asker may be passed."""
        return None

    def rehear(self, utterance: Utterance, context: ToolContext) -> Iterable[Rehearing]:
        """The same with words of its own that sound alike, best first.

        If it has read the words itself, `context.is_spoken_for`, and a hearing displaces them.
        """
        return ()

    def now(self) -> datetime | None:
        """The time in the device's zone, if it keeps a clock."""
        return None

    def place(self) -> Position | None:
        """Where the home lies, if it knows. It may block."""
        return None

    def warm(self, timeout: float) -> None:
        """Do or await the costly set-up. Called off the start-up path."""

    def problems(self) -> list[str]:
        """What is wrong but not fatal, each with its fix."""
        return []

    def close(self) -> None:
        """End the threads, processes and bus handlers that the toolbox owns."""
