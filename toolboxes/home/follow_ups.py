"""Utterances that lean on the turn before: "undo that", and the answer to "which one?"."""

from collections.abc import Sequence
from typing import NamedTuple

from ovos_skill_agent.agent.tools import Arguments
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.targets import (
    LOOK,
    TARGET_TAGS,
    Found,
    Resolver,
    Scene,
    as_target,
)
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED
from ovos_skill_agent.toolboxes.home.words import NAME, NUMBER, SLIGHT, Word

_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


class Pending(NamedTuple):
    tool: str
    arguments: Arguments
    found: Found


def is_undo(words: Sequence[Word]) -> bool:
    return any(word.has("undo") for word in words) and all(
        word.has("undo", "it", "turn", "last", "and", *SLIGHT) for word in words
    )


def read_choice(
    words: Sequence[Word], pending: Pending | None, tool: str, index: Index
) -> list[Arguments]:
    if pending is None or pending.tool != tool:
        return []
    choices = tuple(one for one in pending.found.choices if one in index.home.devices)
    said = [word for word in words if not word.has("one") or word.has(NAME)]
    telling = [word for word in said if not word.has(*SLIGHT) or word.has(NAME)]
    if not telling or not choices:
        return []
    places = [_PLACES[tag] for tag in telling[0].tags if tag in _PLACES]
    if places and len(telling) == 1 and places[0] < len(choices) <= MOST_NAMED:
        ids: tuple[str, ...] = (choices[places[0]],)
    elif all(word.has(*TARGET_TAGS, NUMBER) for word in telling):
        resolver = Resolver(index, Scene(among=choices), LOOK, Amount())
        found = resolver.resolve(as_target(said))
        is_plural = any(word.has("all", "and") for word in said)
        ids = () if found.trouble or not (found.keys or is_plural) else found.ids
        # After "in which room?" all that are there are meant, if the request had a plural.
        if len(ids) > 1 and not is_plural and not pending.found.is_plural:
            ids = ()
        if found.trouble == "which" and pending.found.is_plural:
            areas = {index.home.devices[one].area for one in found.choices}
            ids = found.choices if len(areas) == 1 else ()
    else:
        return []
    return [{**pending.arguments, "target": handles(pending.found.ids + ids)}] if ids else []
