"""Another package's chat engine, or an older chat solver, as the backend."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ovos_skill_agent.agent.brain import BrainState, Text
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError
from ovos_skill_agent.agent.messages import Message, assistant, new_call_id, user
from ovos_skill_agent.brains.backend import (
    Backend,
    BackendOutput,
    Openings,
    Prompt,
    Protocol,
    Unsupported,
)
from ovos_skill_agent.brains.opm_messages import read_call, to_opm
from ovos_skill_agent.brains.refusals import reason_for
from ovos_skill_agent.brains.wire import request_body
from ovos_skill_agent.loops import LOOPS
from ovos_skill_agent.settings.installed import (
    QUESTION_SOLVERS,
    Plugin,
    PluginError,
    call,
    causes,
    find_plugin,
    is_ours,
    takes,
    without_secrets,
)

# ovos-openai-plugin lists its chat solver among the question solvers.
_GROUPS = ("opm.agents.chat", "opm.agents.chat.multimodal", "opm.solver.chat", *QUESTION_SOLVERS)
_TAKE_SYSTEM_PROMPTS = ("ovos-chat-openai-plugin", "ovos-solver-openai-plugin")
_LABEL = re.compile(r"\W{0,3}(thought|action|observation|final.answer)[\w ]{0,8}\W{0,2}:", re.I)


def load_backend(plugin_id: str, config: Mapping[str, Any], key: str) -> Backend:
    # A loop's block could name itself, or switch on the shell without mycroft.conf's leave.
    if plugin_id in LOOPS or is_ours(entry := find_plugin(plugin_id, _GROUPS, key)):
        raise SettingsError(key, f"{plugin_id!r} is an agent itself, and needs a brain of its own")
    if plugin_id in _TAKE_SYSTEM_PROMPTS:
        config = {"allow_system_prompts": True, **config}
    return EngineBackend(Plugin.load(entry, config, _check_chats))


def wrap_engine(engine: Any, owned: bool = False) -> Backend:
    """For an engine that is built already. Unless it is `owned`, closing leaves it open."""
    _check_chats(engine)
    return EngineBackend(Plugin.of(engine, type(engine).__name__), owned)


class EngineBackend(Backend):
    def __init__(self, plugin: Plugin, owned: bool = True) -> None:
        self.name = plugin.id
        self.plugin = plugin
        self._owned = owned

    @property
    def state(self) -> BrainState:
        attempt = self.plugin.start()
        if not attempt.done():
            return BrainState.LOADING
        return BrainState.DOWN if attempt.exception() else BrainState.READY

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        engine = self._engine()
        native = getattr(engine, "supports_tools", False) is True
        return ["native", "text"] if native and takes(engine.continue_chat, "tools") else ["text"]

    def start(self, openings: Openings) -> None:
        self.plugin.start()

    def complete(self, prompt: Prompt, cancel: Cancellation) -> Iterator[BackendOutput]:
        engine = self._engine()
        try:
            yield from _reply(engine, self._messages(engine, prompt.messages), prompt)
        except TurnError:
            raise
        except Exception as error:
            # Not chained: the plugin's own error may quote its key.
            raise self._failure(error, bool(prompt.tools)) from None

    def close(self) -> None:
        if self._owned:
            self.plugin.close()

    def _engine(self) -> Any:
        try:
            return self.plugin.get()
        except PluginError as error:
            raise TurnError(Reason.NO_BRAIN, str(error)) from None

    def _messages(self, engine: Any, messages: Sequence[Message]) -> list[Any]:
        """New objects each time, since engines change what they are given."""
        if messages[0].role == "system" and not self.plugin.config.get("allow_system_prompts"):
            # Nothing tells whether an engine drops system messages, so the user says it too.
            messages = [messages[0], user(messages[0].content), assistant("OK."), *messages[1:]]
        if _is_a(engine, "ChatMessageSolver"):
            return [{"role": each.role, "content": each.content} for each in messages]
        return [to_opm(each, _is_a(engine, "MultimodalChatEngine")) for each in messages]

    def _failure(self, error: Exception, offered_tools: bool) -> TurnError:
        chain = causes(error)
        responses = [getattr(cause, "response", None) for cause in chain]
        response = next((each for each in responses if hasattr(each, "status_code")), None)
        status = getattr(response, "status_code", 0)
        said = without_secrets(str(getattr(response, "text", ""))[:2000], self.plugin.config)
        message = f"{self.name}: {self.plugin.explain(error)} {said}".strip()[:600]
        # By name, because each HTTP library has classes of its own.
        kinds = " ".join(kind.__name__ for cause in chain for kind in type(cause).__mro__)
        if (reason := reason_for(status, message)) is not Reason.SERVER:
            return TurnError(reason, message)
        if offered_tools and (status in (400, 422, 501) or "tool" in said.lower()):
            return Unsupported(message)
        if "Timeout" in kinds:
            return TurnError(Reason.TIMEOUT, message)
        return TurnError(Reason.UNREACHABLE if "Connect" in kinds else Reason.SERVER, message)


def _reply(engine: Any, messages: list[Any], prompt: Prompt) -> Iterator[BackendOutput]:
    asker = prompt.asker
    who: dict[str, Any] = {"session_id": asker.session, "lang": asker.lang, "units": asker.units}
    # OPM's streaming methods take no tools.
    if prompt.tools:
        who["tools"] = deepcopy(request_body(prompt)["tools"])
    elif (chunks := _stream(engine, messages, who)) is not None:
        yield from (Text(chunk) for chunk in chunks if chunk)
        return
    reply = call(engine.continue_chat, messages, **who)
    if text := getattr(reply, "content", reply):
        yield Text(str(text))
    seen: set[str] = set()
    for found in map(read_call, getattr(reply, "tool_calls", None) or ()):
        yield replace(found, id=new_call_id()) if found.id in seen else found
        seen.add(found.id)


def _stream(engine: Any, messages: list[Any], who: dict[str, Any]) -> Iterable[str] | None:
    if _is_a(engine, "OpenAIChatCompletionsSolver") and _has(engine, "_do_streaming_api_request"):
        # Its public methods delete every "*", which would turn 17*240 into 17240.
        return engine._do_streaming_api_request(messages)
    if _has(engine, "stream_tokens"):
        return call(engine.stream_tokens, messages, **who)
    for name in ("stream_sentences", "stream_chat_utterances"):
        if _has(engine, name):
            return _joined(call(getattr(engine, name), messages, **who))
    return None


def _has(engine: Any, method: str) -> bool:
    """The templates' own methods only split a finished reply, and lose its spacing."""
    owner = next((kind for kind in type(engine).__mro__ if method in vars(kind)), None)
    return owner is not None and not owner.__module__.startswith("ovos_plugin_manager.")


def _joined(sentences: Iterable[str]) -> Iterator[str]:
    for sentence in filter(None, sentences):
        yield f"\n{sentence} " if _LABEL.match(sentence) else f"{sentence} "


def _is_a(engine: Any, class_name: str) -> bool:
    """By name, since no release of OPM is sure to have both kinds of template."""
    return any(kind.__name__ == class_name for kind in type(engine).__mro__)


def _check_chats(engine: Any) -> None:
    if not hasattr(engine, "continue_chat"):
        raise TypeError(
            f"{type(engine).__name__} holds no conversation; a question solver goes in toolboxes"
        )
