"""A question about the home: the few states that bear on it, and a small model's words for them."""

import re
from collections.abc import Sequence

from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.route import HOME
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.words import fold, plain
from ovos_skill_agent.toolboxes.home import acting, answers
from ovos_skill_agent.toolboxes.home.choosing.scent import LISTS
from ovos_skill_agent.toolboxes.home.choosing.shortlist import by_meaning, by_words, keys_said
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import LOOK
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, has

UNKNOWN = "Unknown"
FACTS = Job(
    "home facts",
    "Answer the question from the facts about the home alone, in one short sentence, in the "
    f'language of the question. If the facts do not tell, reply "{UNKNOWN}".',
    (
        ("The ink level reads 80 percent.\nAre we short of ink?", "No, it is at 80 percent."),
        ("The mower is docked.\nWho invented the lawn mower?", UNKNOWN),
        (
            "Keller: Pumpe ist aus.\nGarten: Brunnen ist an.\nWo läuft noch was?",
            "Im Garten ist der Brunnen an.",
        ),
        ("The oil tank reads 210 litres.\nWill the oil last the winter?", "There are 210 litres."),
    ),
)
_MOST_FACTS, _MOST_GUESSED = 8, 3
_NEAR, _AS_NEAR = 0.35, 0.08
_SURE, _OURS = 0.5, 0.5


def look_up(
    reader: RequestReader, mirror: Mirror, chooser: Chooser, is_of_lists: bool = False
) -> Chosen | None:
    """Where the model is unsure, or a figure of its own is in the answer, code tells the states."""
    index, text = reader.index, reader.utterance.text
    weights = chooser.weigh(text)
    ids, is_named = _bearing_on(reader, is_of_lists or weights.get(LISTS, 0) >= _OURS, chooser)
    if not ids:
        return None
    as_they_are = Chosen((ToolCall(LOOK, {"target": handles(ids)}),))
    if len(ids) > _MOST_FACTS:
        return as_they_are
    devices, voice = [index.home.devices[one] for one in ids], Voice(index.lang)
    try:
        facts = chooser.wait_for(lambda: _facts(devices, reader, mirror, voice))
    except HomeError:
        return as_they_are  # the tool says why it cannot tell
    if not facts:
        return as_they_are
    shown = "\n".join([*facts, f"{text[:1].upper()}{text[1:].rstrip('?.! ')}?"])
    answer = chooser.write(FACTS, shown)
    if not answer.text or plain(answer.text).startswith(plain(UNKNOWN)):
        is_ours = weights.get(HOME, 0) + weights.get(LISTS, 0) >= _OURS / 2
        return as_they_are if is_named and is_ours else None
    counts = map(str, range(len(ids) + shown.count(",") + 2))
    is_a_toss_up = answer.certainty < _SURE and re.match(r"\w+[,.]", answer.text)  # a yes or no
    if is_a_toss_up or not _figures(answer.text) <= {*_figures(shown), *counts}:
        return as_they_are
    return Chosen(as_they_are.calls, answer=answer.text, has_outside_text=voice.has_quoted)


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
        least = max([*near.values(), _AS_NEAR if is_of_lists else _NEAR + _AS_NEAR]) - _AS_NEAR
        ids = sorted((one for one in near if near[one] >= least), key=lambda one: -near[one])
        return ids[:_MOST_GUESSED], is_of_lists
    ids, left = [], set(keys)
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
        ids.sort(key=lambda one: -near.get(one, 0))
        ids = [one for one in ids if near.get(one, 0) >= near.get(ids[0], 0) - 2 * _AS_NEAR]
        ids = ids[: _MOST_FACTS // 2]
    return _extremes(ids, reader), True


def _extremes(ids: list[str], reader: RequestReader) -> list[str]:
    """Of many readings, a question is about the lowest or the highest."""
    values = {one: reader.index.home.states[one].value for one in ids}
    read = [one for one in ids if re.fullmatch(r"-?\d+(\.\d+)?", values[one])]
    if len(read) <= _MOST_FACTS or has(reader.terms, "count"):
        return ids
    read.sort(key=lambda one: float(values[one]))
    return [*read[: _MOST_FACTS // 2], *read[-_MOST_FACTS // 2 :]]


def _facts(
    devices: Sequence[Device], reader: RequestReader, mirror: Mirror, voice: Voice
) -> list[str]:
    """None where a list is simply to be read out."""
    link, home, facts = mirror.link(), reader.index.home, []
    aspect = next((one.key[1:] for one in reader.terms if one.key[:1] == ASPECT), "")
    for device in devices:
        if device.domain == "todo":
            items = [*acting.open_items(device, link).values()]
            if _picks_among(items, reader):
                facts.append(answers.of_lists({device: items}, voice)["say"])
                voice.has_quoted = True
            continue
        fact = answers.describe(device, home.state(device), aspect, voice)
        room = voice.label(device.area) if device.area else ""
        facts.append(fact if fold(room) in fold(fact) else f"{room}: {fact}")
    return facts


def _picks_among(items: Sequence[str], reader: RequestReader) -> bool:
    """Whether it asks if a thing is there, how many are, or which have one of its words."""
    terms, lang = reader.terms, reader.index.lang
    listed = {stem(word, lang) for item in items for word in plain(item).split()}
    is_narrow = has(terms[:1], "is", "did") and not has(terms, "thing") or has(terms, "count")
    is_narrow = is_narrow or any(one.key in listed and not one.tags for one in terms)
    return is_narrow and 0 < len(items) <= 2 * _MOST_FACTS - 1


def _figures(text: str) -> set[str]:
    return {one.replace(",", ".") for one in re.findall(r"\d+(?:[.,]\d+)?", text)}
