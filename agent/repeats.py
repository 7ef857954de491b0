"""Which calls of a turn only repeat an earlier one, and so are not run."""

import json
from collections.abc import Sequence

from ovos_skill_agent.agent.history import Step
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.permission import DENIED

_STATES = ("true", "false", "on", "off")


class Repeats:
    def __init__(self) -> None:
        self._looks: dict[str, Step] = {}
        self._acts: dict[str, Step] = {}
        self._of_attempt: list[ToolCall] = []
        self._of_reply: list[ToolCall] = []
        self._last_reply: list[str] = []
        self._echo = False

    def begin_attempt(self) -> None:
        self._of_attempt = []

    def begin_reply(self, calls: Sequence[ToolCall]) -> None:
        keys = list(map(_key, calls))
        self._echo, self._last_reply, self._of_reply = keys == self._last_reply, keys, []

    def has_seen(self, call: ToolCall, acts: bool) -> bool:
        return _key(call) in (self._acts if acts else self._looks)

    def twin(self, step: Step, acts: bool) -> Step | None:
        """The earlier step whose outcome stands for this one. Without one, `step` is noted."""
        made, key = self._acts if acts else self._looks, _key(step.call)
        if earlier := made.get(key):
            error = earlier.outcome.error if earlier.outcome else ""
            again = not error and self._is_due_again(step.call) if acts else bool(error)
            if not again or error == DENIED:
                return earlier
        made[key] = step
        return None

    def acted(self, call: ToolCall) -> None:
        self._looks.clear()  # what was seen before may have changed
        self._acts = {key: one for key, one in self._acts.items() if not _was_refused(one)}
        self._of_attempt.append(call)
        self._of_reply.append(call)

    def _is_due_again(self, call: ToolCall) -> bool:
        """As the last of "on, off, on" is. A model that has lost its place repeats itself too."""
        if self._echo:
            return False
        since = _since(call, self._of_attempt)
        return bool(_since(call, self._of_reply)) or any(_undoes(one, call) for one in since)


def _was_refused(step: Step) -> bool:
    """By its tool, for a reason that another act may remove."""
    return bool(step.outcome and not step.outcome.ran and not step.outcome.error)


def _since(call: ToolCall, acts: list[ToolCall]) -> list[ToolCall]:
    places = [place for place, act in enumerate(acts) if _key(act) == _key(call)]
    return acts[places[-1] + 1 :] if places else []


def _undoes(later: ToolCall, call: ToolCall) -> bool:
    """Another tool on the same target, or the same tool with only a switch set otherwise."""
    if later.name != call.name:
        return bool(call.arguments) and later.arguments == call.arguments
    changed = [one for key, one in call.arguments.items() if later.arguments.get(key) != one]
    return bool(changed) and all(str(value).lower() in _STATES for value in changed)


def _key(call: ToolCall) -> str:
    return json.dumps([call.name, call.arguments, call.problem], sort_keys=True, default=str)
