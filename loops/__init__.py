"""Strategies, one a file. A loop is a generator over a Run; its keyword arguments are its keys."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from ovos_skill_agent.agent.agent import Loop
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.loops.chain_of_thought import chain_of_thought
from ovos_skill_agent.loops.critic import critic
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.loops.plan_execute import plan_execute
from ovos_skill_agent.loops.react import react
from ovos_skill_agent.loops.reflexion import reflexion
from ovos_skill_agent.loops.self_ask import self_ask
from ovos_skill_agent.loops.tree_of_thoughts import tree_of_thoughts

DEFAULT_LOOP = "ovos-native-toolcall-loop"
LOOPS: dict[str, Callable[..., Iterator[Event]]] = {
    DEFAULT_LOOP: native,
    "ovos-react-loop": react,
    "ovos-plan-execute-loop": plan_execute,
    "ovos-reflexion-loop": reflexion,
    "ovos-self-ask-loop": self_ask,
    "ovos-chain-of-thought-loop": chain_of_thought,
    "ovos-critic-loop": critic,
    "ovos-tree-of-thoughts-loop": tree_of_thoughts,
}


def build_loop(loop_id: str, config: Mapping[str, Any]) -> Loop:
    """Numbers in `config` may be text; keys that the loop does not take are ignored."""
    loop = LOOPS[loop_id]
    keys = list(inspect.signature(loop).parameters)[1:]
    options = {key: _count(f"{loop_id}.{key}", config[key]) for key in keys if key in config}
    return partial(loop, **options)


def _count(key: str, value: Any) -> int:
    text = str(value).strip().removesuffix(".0")
    if not text.isdecimal() or len(text) > 3 or int(text) > 100:
        raise SettingsError(key, f"{value!r} is not a whole number from 0 to 100")
    return int(text)
