"""To-do lists: read a request in code, and match spoken items with those on a list."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.toolboxes.home.orders import Order, find
from ovos_skill_agent.toolboxes.home.readings import as_said
from ovos_skill_agent.toolboxes.home.targets import Scene, as_target
from ovos_skill_agent.toolboxes.home.words import NAME, SLIGHT, Word, lexicon

_VERBS = ("add", "remove", "complete", "take")
_AROUND_ITEMS = (*_VERBS, "filler", "and", "off", "away", "done")
_LEADS = ("to", "in", "on", "of", "from", "off")
_NO_ITEM = ("it", "all", "thing", "except", "not", "ask", "any", "is", "did")
_LONGEST_NAME = 7


def read_list_change(
    text: str, words: Sequence[Word], index: Index, scene: Scene
) -> dict[str, str]:
    """The arguments of `home`, or none."""
    if not any(word.has(*_VERBS) for word in words):
        return {}
    for start, end, target in _lists_named(text, words, index, scene):
        before, after = list(words[:start]), list(words[end:])
        marks = [words[start]] if words[start].has(*_LEADS) else []
        for side in (before, after):
            while side and side[0].has(*_AROUND_ITEMS):
                marks.append(side.pop(0))
            while side and side[-1].has(*_AROUND_ITEMS):
                marks.append(side.pop())
        items = before or after
        if items is after and not words[start].has(*_LEADS):
            continue
        if any(one.has("and") and other.has(*_VERBS[:2]) for one, other in pairwise(items)):
            continue  # a second request
        if not items or (before and after) or any(_is_no_item(word) for word in items):
            continue
        if (action := _action(marks)) and not any(one.has("turn_on", "turn_off") for one in items):
            value = text[items[0].span[0] : items[-1].span[1]]
            return {"action": action, "target": target, "value": value}
    return {}


def read_change_to_last_list(
    text: str, words: Sequence[Word], index: Index, scene: Scene
) -> dict[str, str]:
    """ "Take the eggs off", with the list just spoken of. "Put the eggs on" is not so plain."""
    if len(scene.last) != 1 or scene.last[0] not in index.by_domain.get("todo", ()):
        return {}
    items, marks = list(words), []
    for end in (0, -1):
        while items and items[end].has(*_AROUND_ITEMS):
            marks.append(items.pop(end))
    action = _action(marks)
    if action in ("", "add") or not items or any(_is_no_item(word) for word in items):
        return {}
    value = text[items[0].span[0] : items[-1].span[1]]
    return {"action": action, "target": handle(scene.last[0]), "value": value}


def read_list_question(
    text: str, words: Sequence[Word], index: Index, scene: Scene
) -> dict[str, str]:
    """Whatever is asked about a list, reading it out answers it."""
    opening = next((word for word in words if not word.has("filler")), None)
    if not opening or not opening.has("ask", "is", "count", "any"):
        return {}
    if any(word.has(*_VERBS, "turn") for word in words[1:]) and not opening.has("is"):
        return {}
    for _, end, target in _lists_named(text, words, index, scene):
        if all(word.has("filler", "is", "ask", "still") for word in words[end:]):
            return {"target": target}
    return {}


def items_of(value: str, lang: str) -> list[str]:
    words = lexicon(lang).words(value)
    pairs = [fold(one) for one in table(lang, "home_style.list")["one_item"]]
    items: list[list[Word]] = [[]]
    for at, word in enumerate(words):
        around = " ".join(one.text for one in words[max(at - 1, 0) : at + 2])
        if word.has("and") and around not in pairs:
            items.append([])
        elif items[-1] or not word.has("the", "a", "of"):
            items[-1].append(word)
    said = (value[one[0].span[0] : one[-1].span[1]] for one in items if one)
    return list(dict.fromkeys(said))


def same_item(said: str, summaries: Sequence[str], lang: str) -> str | None:
    """The item that is meant: one with just these words, or the only one that has them all."""

    def stems(text: str) -> set[str]:
        return {stem(word, lang) for word in re.findall(r"\w+", fold(text))}

    wanted = stems(said)
    exact = [one for one in summaries if stems(one) == wanted]
    wider = [one for one in summaries if wanted and wanted <= stems(one)]
    return exact[0] if exact else wider[0] if len(wider) == 1 else None


def _is_no_item(word: Word) -> bool:
    return word.has(*_NO_ITEM) and not word.has("and", "the")


def _action(marks: Sequence[Word]) -> str:
    def has(*tags: str) -> bool:
        return any(word.has(*tags) for word in marks)

    if has("complete") or (has("done") and not has("add", "remove")):
        return "complete"
    if has("remove") or (has("take") and has("off", "from", "of")):
        return "" if has("add") and not has("from", "off", "of") else "remove"
    return "add" if has("add") and not has("off", "done") else ""


def _lists_named(
    text: str, words: Sequence[Word], index: Index, scene: Scene
) -> list[tuple[int, int, str]]:
    """Where a list is named, with its preposition. The last place in the utterance comes first."""
    if not index.by_domain.get("todo"):
        return []
    named = []
    for start in reversed(range(len(words))):
        if not words[start].has(*_LEADS, "the"):
            continue
        if words[start].has("the") and start and words[start - 1].has(*_LEADS):
            continue
        end = start + 1
        while end < min(len(words), start + _LONGEST_NAME) and words[end].has(NAME, *SLIGHT):
            end += 1
        for stop in range(end, start + 1, -1):
            if not words[stop - 1].has(NAME):
                continue
            said = as_target(words[start + (not words[start].has("the")) : stop])
            target = as_said(said, words, text)
            found = find(Order("add", target), index, scene)
            # The room that a list is kept in is no name for it: "put the kitchen lights on".
            names = (form for one in found.ids for form in index.names[one])
            is_named = any(form <= found.keys | {"*list"} for form in names)
            if found.trouble in ("", "which") and (is_named or found.keys - index.place_keys):
                named.append((start, stop, target))
                break
    # In "my list of chores", the longer name wins.
    return sorted(named, key=lambda one: (-one[1], one[0]))
