"""To-do lists: read a request in code, and match spoken items with those on a list."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import fold, plain
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.targets import Order, Scene, as_said, as_target, find
from ovos_skill_agent.toolboxes.home.words import NAME, SLIGHT, Tagged, as_written, has, home_words
from ovos_skill_agent.understanding.enumerations import with_commas

_VERBS = ("add", "remove", "complete", "take")
_AROUND_ITEMS = ("filler", "and", "off", "out", "away", "done")
_LEADS = ("to", "in", "on", "of", "from", "off", "out")
_NO_ITEM = ("it", "all", "thing", "except", "ask", "any", "is", "did")
_LONGEST_NAME = 7
_LONGEST_ITEMS = 2000


def read_list_change(words: Sequence[Tagged], index: Index, scene: Scene) -> dict[str, str]:
    """The arguments of `home`, or none."""
    if not has(words, *_VERBS):
        return {}
    for start, end, target in _lists_named(words, index, scene):
        before, after = list(words[:start]), list(words[end:])
        marks = [words[start]] if words[start].has(*_LEADS) else []
        marks += _stripped(before, marks, index) if before else []
        marks += _stripped(after, marks, index)
        items = before or after
        if (before and after) or (items is after and not words[start].has(*_LEADS)):
            continue
        if (action := _action(marks)) and are_items(items):
            either = find(Order(action, target), index, scene).choices
            target = handles(either) if either and action == "complete" else target
            return Order(action, target, items=as_written(items)).arguments()
    # "Take the eggs off", with the list just spoken of. "Put the eggs on" is not so plain.
    items, lists = list(words), index.by_domain.get("todo", set())
    action = _action(marks := _stripped(items, [], index))
    if len(scene.last) == 1 and scene.last[0] in lists:
        lists = set(scene.last)
    elif not (has(marks, "tick") or (has(marks, "complete") and has(marks, "off", "away", "done"))):
        return {}  # only "check off" can mean nothing but a list
    is_whole = lists and are_items(items) and "*list" not in (one.key for one in items)
    if action in ("", "add") or not is_whole:
        return {}
    return Order(action, handles(sorted(lists)), items=as_written(items)).arguments()


def are_items(words: Sequence[Tagged]) -> bool:
    if any(one.has("and") and other.has(*_VERBS[:2]) for one, other in pairwise(words)):
        return False  # a second request
    is_no_item = any(word.has(*_NO_ITEM) and not word.has("and", "the", *_VERBS) for word in words)
    return bool(words) and not is_no_item and not has(words, "turn_on", "turn_off")


def read_list_question(words: Sequence[Tagged], index: Index, scene: Scene) -> dict[str, str]:
    """Whatever is asked about a list, reading it out answers it."""
    opening = next((word for word in words if not word.has("filler")), None)
    if not opening or not opening.has("ask", "is", "count", "any"):
        return {}
    if has(words[1:], *_VERBS, "turn", "put", "go") and not opening.has("is"):
        return {}
    for start, end, target in _lists_named(words, index, scene):
        if not has(words[:start], "and") and all(
            word.has("filler", "is", "ask", "still") for word in words[end:]
        ):
            return {"target": target}
    return {}


def items_of(value: str, lang: str) -> list[str]:
    value = with_commas(value, lang) if len(value) <= _LONGEST_ITEMS else ""
    words = home_words(lang).terms(value)
    style = table(lang, "home_style.list")
    pairs, flavors = ([*map(fold, style[row])] for row in ("one_item", "flavors"))
    items: list[list[Tagged]] = [[]]
    for at, word in enumerate(words):
        around = " ".join(one.text for one in words[max(at - 1, 0) : at + 2])
        is_inner = word.text == "&" and value[word.span[0] - 1] != " "
        is_inner |= around in flavors and any(not one.has("and") for one in words[at + 2 : at + 3])
        if word.has("and") and around not in pairs and not is_inner:
            items.append([])
        elif items[-1] or not word.has("the", "a", "of"):
            items[-1].append(word)
    if not any(items):
        raise ToolError(f"value must name the items, in at most {_LONGEST_ITEMS} characters")
    return list(dict.fromkeys(as_written(one) for one in items if one))


def same_item(said: str, items: Mapping[str, str], lang: str) -> str | None:
    """The uid of the one with just these words, but for a count. Peanut butter is no butter."""

    def stems(text: str) -> set[str]:
        return {stem(word, lang) for word in plain(text).split()}

    wanted = stems(said)
    more = {uid: stems(one) - wanted for uid, one in items.items() if wanted <= stems(one)}
    exact = [uid for uid, words in more.items() if not words]
    wider = [uid for uid, words in more.items() if wanted and all(map(str.isdecimal, words))]
    return exact[0] if exact else wider[0] if len(wider) == 1 else None


def _stripped(words: list[Tagged], found: Sequence[Tagged], index: Index) -> list[Tagged]:
    """Takes away the words around the items, and gives them. One verb will do: "add pop tarts"."""
    marks: list[Tagged] = []
    is_bare = all(word.has(*_VERBS, *_AROUND_ITEMS) for word in words)
    for end in (0, -1):
        while words:
            takes_verb = not has([*found, *marks], *_VERBS)
            if end:
                is_the_items = has([*found, *marks], "add") and not words[end].has("add")
                takes_verb = "verb last" in index.words.style and not is_the_items
            is_around = words[end].has(*_AROUND_ITEMS, *_VERBS * takes_verb)
            if not (is_bare or is_around) or words[end].has("noun"):
                break
            marks.append(words.pop(end))
    return marks


def _action(marks: Sequence[Tagged]) -> str:
    if has(marks, "complete") or (has(marks, "done") and not has(marks, "add", "remove")):
        return "" if has(marks, "add") and not has(marks, "done") else "complete"
    if has(marks, "off", "out", "from", "of") and has(marks, "remove", "take"):
        return "remove"
    if has(marks, "remove"):
        return "" if has(marks, "add") else "remove"
    return "add" if has(marks, "add") and not has(marks, "off", "out", "done") else ""


def _lists_named(words: Sequence[Tagged], index: Index, scene: Scene) -> list[tuple[int, int, str]]:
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
            target = as_said(said)
            found = find(Order("add", target), index, scene)
            # The room that a list is kept in is no name for it: "put the kitchen lights on".
            names = (form for one in found.ids for form in index.names[one])
            is_named = any(form <= found.keys | {"*list"} for form in names)
            if found.trouble in ("", "which") and (is_named or found.keys - index.place_keys):
                named.append((start, stop, target))
                break
    # In "my list of chores", the longer name wins.
    return sorted(named, key=lambda one: (-one[1], one[0]))
