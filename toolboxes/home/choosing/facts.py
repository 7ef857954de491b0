"""A question about the home: the model is shown the few states that bear on it, and picks one.

Code words the answer. Left to write it, a small model says that a dry sensor shows a leak.
"""

import re
from collections.abc import Mapping, Sequence

from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.route import HOME
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, phrase
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.words import fold, plain
from ovos_skill_agent.toolboxes.home import acting, answers
from ovos_skill_agent.toolboxes.home.choosing.items import LISTS, is_for_a_list
from ovos_skill_agent.toolboxes.home.choosing.shortlist import by_meaning, by_words, keys_said
from ovos_skill_agent.toolboxes.home.devices import SILENT, Device
from ovos_skill_agent.toolboxes.home.features.history import HISTORY, of_the_past
from ovos_skill_agent.toolboxes.home.kinds import kind_of
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import LOOK
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, has

ALL, NONE, VERDICTS = "all", "none", ("yes", "no")
FACTS = Job(
    "home facts",
    "Reply with the number of the fact that answers the question. If that fact settles a yes-or-no "
    f'question, add "yes" or "no". Reply "{ALL}" if several facts are needed, and "{NONE}" if they '
    "are about something else.",
    (
        ("1 The printer is on.\n2 The ink reads 80 percent.\nAre we short of ink?", "2 no"),
        ("1 The mower is docked.\nWho invented the lawn mower?", NONE),
        ("1 The oil tank reads 210 litres.\nReicht das Öl für den Winter?", "1"),
        ("1 The loft reads 31 degrees.\n2 The shed reads 9 degrees.\nWhere is it warmest?", ALL),
        ("1 The shed door is open.\n2 The shed fan is off.\nHas the shed been left open?", "1 yes"),
    ),
)
_MOST_FACTS, _MOST_GUESSED = 6, 4
_FAR, _NEAR, _AS_IF_NAMED, _AS_NEAR = 0.15, 0.35, 0.5, 0.16
_LIKELY, _SURE, _OURS = 0.8, 0.88, 0.5


def look_up(
    reader: RequestReader, mirror: Mirror, chooser: Chooser, is_of_lists: bool = False
) -> Chosen | None:
    index, text = reader.index, reader.utterance.text
    weights = chooser.weigh(text)
    is_of_lists |= is_for_a_list(reader, weights) and weights.get(LISTS, 1) >= _LIKELY
    ids, is_named = _bearing_on(reader, is_of_lists, chooser)
    if not is_named and is_for_a_list(reader, weights) and weights.get(LISTS, 1) >= _OURS:
        ids, is_named = _bearing_on(reader, True, chooser)
    devices = [index.home.devices[one] for one in ids]
    share = weights.get(HOME, 0) + weights.get(LISTS, 0)
    if not devices or devices[_MOST_FACTS:]:
        return _told(devices) if share >= _OURS else None  # not "what is the speed of light"
    is_one = is_named and kind_of(ids[0]).is_yes_or_no and not devices[1:]
    if is_one and (share >= _OURS or not weights) and (past := of_the_past(reader.utterance)):
        return Chosen((ToolCall(HISTORY, {"target": handles(ids), **past}),))
    try:
        link = chooser.wait_for(mirror.link)
        if all(one.domain == "todo" for one in devices):
            items = chooser.wait_for(lambda: {one: acting.open_items(one, link) for one in devices})
            return _of_lists({one: [*items[one].values()] for one in devices}, reader)
    except HomeError:
        return _told(devices)  # the tool says why it cannot tell
    devices = [one for one in devices if one.domain != "todo"]
    aspect = next((one.key[1:] for one in reader.terms if one.key[:1] == ASPECT), "")
    shown = Voice(DEFAULT_FOLDER)
    facts = [f"{at} {_fact(one, aspect, reader, shown)}" for at, one in enumerate(devices, 1)]
    numbers = [str(at + 1) for at in range(len(devices))]
    verdicts = () if has(reader.terms, "or", "ask", "count") else VERDICTS
    options = [*numbers, *(f"{one} {each}" for one in numbers for each in verdicts), ALL, NONE]
    asked = f"{text[:1].upper()}{text[1:].rstrip('?.! ')}?"
    pick = chooser.pick(FACTS, "\n".join([*facts, asked]), options)
    number, _, verdict = pick.text.partition(" ")
    if number not in (*numbers, ALL):
        return _told(devices[:1]) if is_named and share >= _LIKELY else None
    if number == ALL:
        return _told(devices)
    voice, picked = Voice(index.lang), devices[int(number) - 1]
    # A small model often takes the wrong one for the lowest, so the others are told too.
    meant = [picked, *(one for one in devices if one is not picked)]
    if not _are_compared(reader):
        # In doubt, also the one that the embedder would have taken, or the next of its sort.
        rivals = [one for one in meant[1:] if one is devices[0] or _sort(one) == _sort(picked)]
        meant = [picked, *rivals[: pick.of_the_first < _LIKELY]]
    said = [answers.describe(one, index.home.state(one), aspect, voice, meant) for one in meant]
    is_settled = pick.certainty >= _SURE and index.home.state(picked).value not in SILENT
    if verdict and is_settled:
        told = acting.viewed(picked, index).tell(aspect, voice, voice.name(picked))
        said[0] = voice.say(verdict, sentence=told)
    return Chosen((_look(meant),), answer=" ".join(said), has_outside_text=voice.has_quoted)


def _sort(device: Device) -> tuple[str, str]:
    return device.domain, device.device_class


def _look(devices: Sequence[Device]) -> ToolCall:
    return ToolCall(LOOK, {"target": handles(one.id for one in devices)})


def _told(devices: Sequence[Device]) -> Chosen | None:
    return Chosen((_look(devices),)) if devices else None


def _fact(device: Device, aspect: str, reader: RequestReader, voice: Voice) -> str:
    fact = answers.describe(device, reader.index.home.state(device), aspect, voice)
    room = voice.label(device.area) if device.area else ""
    return fact if fold(room) in fold(fact) else f"{room}: {fact}"


def _are_compared(reader: RequestReader) -> bool:
    """As in "which battery ...", or where two rooms are named."""
    keys, places = {one.key for one in reader.terms}, reader.index.places.values()
    named = sum(any(form <= keys for form in forms) for forms in places)
    return named > 1 or has(reader.terms, "any")


def _of_lists(lists: dict[Device, list[str]], reader: RequestReader) -> Chosen:
    """The items that have a word of the question, or else all. That takes no model."""
    lang, voice = reader.index.lang, Voice(reader.index.lang)
    asked = {one.key for one in reader.terms if not one.tags}
    fitting = {
        device: [one for one in items if asked & {stem(word, lang) for word in plain(one).split()}]
        for device, items in lists.items()
    }
    fitting = {device: items for device, items in fitting.items() if items} or lists
    said = answers.of_lists(fitting, voice)["say"]
    if has(reader.terms, "count") and (count := sum(map(len, fitting.values()))):
        said += f" {phrase(lang, 'home_in_all', count=count)}"
    return Chosen((_look([*fitting]),), answer=said, has_outside_text=True)


def _bearing_on(
    reader: RequestReader, is_of_lists: bool, chooser: Chooser
) -> tuple[list[str], bool]:
    """The devices, and whether words of the question fit them."""
    index, scene = reader.index, reader.scene
    keys = keys_said(reader.terms, index)
    among = index.by_domain.get("todo", set()) if is_of_lists else index.home.devices.keys()
    worded = by_words(keys, among, index)
    if not worded and scene.last and has(reader.terms, "it"):
        return [one for one in scene.last if one in index.home.devices], True
    near = by_meaning(reader.utterance.text, among, worded, index, chooser)
    if not worded:
        # Where the question is plainly for the home, the model may see what the embedder does not.
        is_ours = chooser.weigh(reader.utterance.text).get(HOME, 0) >= _OURS
        least = -1 if is_of_lists else _FAR if is_ours else _NEAR
        return _nearest(near, least), is_of_lists or max(near.values()) >= _AS_IF_NAMED
    ids: list[str] = []
    left = set(keys)
    # The best fits, and then those for the words that are left: two rooms may be compared.
    while fitting := by_words(left, among, index):
        most = max(worded[one] for one in fitting)
        best = sorted(one for one in fitting if worded[one] == most)
        if ids and 2 * most < worded[ids[0]]:
            break
        ids += best
        left = {key for key in left if index.by_key.get(key, set()).isdisjoint(best)}
    if all(key[0] not in (KIND, ASPECT) for key in keys) and any(near.values()):
        # A room or a brand fits many, of which few are asked about.
        ids = _nearest({one: near.get(one, 0) for one in ids}, -1)
    # A word may have been meant otherwise: "how far can I drive on this charge".
    nearer = _nearest(near, max(near.get(one, 0) for one in ids) + _AS_NEAR / 2)[:2]
    return _extremes(ids, reader) + nearer * (len(ids) <= _MOST_GUESSED), True


def _nearest(near: Mapping[str, float], least: float) -> list[str]:
    least = max(least, max(near.values(), default=0) - _AS_NEAR)
    ids = sorted((one for one in near if near[one] >= least), key=lambda one: -near[one])
    return ids[:_MOST_GUESSED]


def _extremes(ids: list[str], reader: RequestReader) -> list[str]:
    """Of many readings, a question is about the lowest or the highest."""
    values = {one: reader.index.home.states[one].value for one in ids}
    read = [one for one in ids if re.fullmatch(r"-?\d+(\.\d+)?", values[one])]
    if len(read) <= _MOST_FACTS or has(reader.terms, "count"):
        return ids
    read.sort(key=lambda one: float(values[one]))
    return [*read[: _MOST_FACTS // 2], *read[-_MOST_FACTS // 2 :]]
