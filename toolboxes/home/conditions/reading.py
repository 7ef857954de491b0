"""Read "the back door opens" or "it is above 25 in the bedroom". Every word must have its part.

Each word that may say what is so is tried in turn, since a name may hold one too. What is left
must be the devices' name, and nothing else.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ovos_skill_agent.agent.senses import Fact, Unclear
from ovos_skill_agent.speech.words import Span, overlap, plain
from ovos_skill_agent.toolboxes.home import answers
from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.conditions.checks import (
    COMPARISONS,
    SENSED,
    STATES,
    DeviceCheck,
    home_cues,
)
from ovos_skill_agent.toolboxes.home.conditions.subjects import Subjects
from ovos_skill_agent.toolboxes.home.devices import Device
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.understanding.utterance import Utterance, read

_ID = re.compile(r"\b[a-z_]+\.[a-z0-9_]+\b")
_PREDICATES = (*COMPARISONS, "reaches", "done", "rain", "home", "away", *SENSED, *STATES)
_OF_ALL = ("off", "closed", "locked", "home", "away")
"""Said of several, these mean every one. "The lights are on" is so if one is."""
_OPPOSITES = {"on": "off", "open": "closed", "locked": "unlocked", "home": "away"}
_OPPOSITES |= {"above": "at_most", "below": "at_least"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
_UNITS = {"percent": ("%",), "watts": ("W", "kW"), "kilowatts": ("W", "kW"), "ppm": ("ppm",)}
_UNITS |= {"lux": ("lx",)}
_SCALES = ("celsius", "fahrenheit")
_QUIET_SECONDS = 180
"""A machine draws next to nothing between two steps of its programme too."""


@dataclass(frozen=True)
class _Parse:
    name: str
    subject: str
    cues: frozenset[str]
    """The classes of the small words that were taken out."""
    number: float | None = None


def read_fact(words: str, subjects: Subjects, waits: bool) -> Fact | None:
    lang, troubles = subjects.index.lang, list[Unclear]()
    ids = _ID.findall(words)
    said = read(_ID.sub(" ", words), lang)
    for parse in _parses(said):
        # A name may lead on with "on", and does not end in it.
        dangles = home_cues(lang)["on"].fullmatch(plain(parse.subject).rpartition(" ")[2])
        if dangles or (ids and plain(parse.subject)):
            continue
        try:
            subject = ", ".join(ids) or parse.subject
            return _fact(replace(parse, subject=subject), subjects, waits)
        except Unclear as trouble:
            troubles.append(trouble)
    if troubles:
        raise max(troubles, key=lambda one: (one.asks, bool(one.said)))
    return None


def _parses(said: Utterance) -> Iterator[_Parse]:
    cues = home_cues(said.lang)
    found = [(name, span) for name in _PREDICATES for span in cues.spans(said.text, name)]
    for name, span in sorted(found, key=lambda one: (one[1][0] - one[1][1], -one[1][0])):
        cut, number = [span], None
        if name in (*COMPARISONS, "reaches"):
            after = [one for one in said.numbers if one.span[0] >= span[1]]
            before = [one for one in said.numbers if one.span[1] <= span[0]]
            if not (near := after[:1] or before[-1:]):
                continue
            cut.append(near[0].span)
            number = float(near[0].value)
        small = {"not", "none", "any", "all", "me", "we", "someone", "or", "helper", "changes"}
        small |= {*_UNITS, *_SCALES, "degrees"} if number is not None else set()
        spans = {one: _beside(cues.spans(said.text, one), cut) for one in small}
        spans["not"] = _beside(spans["not"], spans["none"])
        heard = {one for one, places in spans.items() if places}
        heard |= {
            one
            for one in ("changes", "me", "we", "warmth")
            if cues[one].search(plain(said.at(span)))
        }
        # A word that says something of its own cannot be dropped as a mere sign of change.
        spans["changes"] = _beside(spans["changes"], [one for _, one in found])
        signs = {"%": "percent", "°": "degrees"}
        heard |= {one for sign, one in signs.items() if sign in said.text}
        joints, gone = spans.pop("or"), [one for places in spans.values() for one in places]
        letters = list(said.text)
        for start, end in (*cut, *gone, *joints):
            letters[start:end] = ("," if (start, end) in joints else " ").ljust(end - start)
        subject = " ".join(re.sub(r"°[CF]?|%", " ", "".join(letters)).split()).strip(" ,.?'’-")
        if len(spans["not"]) < 2:
            yield _Parse(name, subject, frozenset(heard), number)


def _beside(spans: list[Span], taken: list[Span]) -> list[Span]:
    return [one for one in spans if not any(overlap(one, other) for other in taken)]


def _fact(parse: _Parse, subjects: Subjects, waits: bool) -> Fact:
    name, cues = parse.name, parse.cues
    if "me" in cues and name in SENSED:
        raise Unclear  # no sensor knows who it is that moves
    devices, check = _checked(parse, subjects)
    is_none = "none" in cues
    needs_all = "all" in cues or (
        check.name in _OF_ALL and cues.isdisjoint(("any", "someone", "or"))
    )
    if "we" in cues and name == "home":
        needs_all = "all" in cues  # the light is wanted for the first of us
    if "not" in cues and not is_none and len(devices) > 1 and "all" in cues:
        raise Unclear  # "all are not shut" is said for two different things
    if is_none or "not" in cues:
        # "There isn't any motion" is the same as "no motion".
        needs_all = is_none or not needs_all
        opposite = _OPPOSITES.get(check.name)
        check = replace(check, name=opposite) if opposite else replace(check, is_negated=True)
    is_event = name != "rain" and ("changes" in cues or (name == "done" and waits))
    is_awaited = (
        name == "rain"
        and "changes" in cues
        or (waits and name in ("home", "away", "rain", "motion"))
    )
    settles = _QUIET_SECONDS * (check.name == "done" and devices[0].device_class == "power")
    about = subjects.namesakes(parse.subject, devices) if name in (*STATES, *COMPARISONS) else ()
    return Fact(
        check.pinned(), needs_all or len(devices) == 1, is_event, is_awaited, settles, about
    )


def _checked(parse: _Parse, subjects: Subjects) -> tuple[list[Device], DeviceCheck]:
    name, words, cues = parse.name, parse.subject, parse.cues
    if parse.number is not None:
        return _compared(parse, parse.number, subjects)
    is_negated = False
    if name in ("home", "away"):
        # Spanish and Portuguese say "when I arrive" with no pronoun.
        is_me = not words and cues.isdisjoint(("we", "someone", "none", "all", "any"))
        devices = subjects.people(words, is_me)
    elif name in SENSED:
        devices = subjects.sensing(words, name)
    elif name == "rain":
        devices = subjects.under_the_sky(words)
    elif name == "done":
        try:
            devices = subjects.running(words)
        except Unclear as trouble:
            trouble.is_ours |= "changes" not in cues  # unlike "when the film ends"
            raise
    else:
        # "Any" and "all" were taken out, and keep it from asking which.
        every = subjects.every if cues & {"any", "all", "none"} else ""
        devices = subjects.in_state(f"{every} {words}".strip() if "." not in words else words, name)
        if name in ("open", "closed") and all(one.domain == "lock" for one in devices):
            name = "unlocked" if name == "open" else "locked"
        elif all(one.domain == "sensor" for one in devices):
            name, is_negated = "done", name == "on"
    return devices, DeviceCheck(tuple(handle(one.id) for one in devices), name, is_negated)


def _compared(parse: _Parse, number: float, subjects: Subjects) -> tuple[list[Device], DeviceCheck]:
    cues, home, name = parse.cues, subjects.index.home, parse.name
    is_warmth = not cues.isdisjoint(("degrees", "warmth", *_SCALES))
    aspect = "temperature" if is_warmth else "humidity" if "percent" in cues else ""
    devices, aspect = subjects.measuring(
        parse.subject, aspect, not cues.isdisjoint(("any", "all", "none"))
    )
    state = home.state(devices[0])
    unit = state.attributes.get("unit_of_measurement")
    if unit and (
        is_warmth
        and "°" not in unit
        or any(unit not in _UNITS[one] for one in cues & _UNITS.keys())
    ):
        raise Unclear
    number *= (1000 if "kilowatts" in cues else 1) / (
        1000 if unit == "kW" and cues & _UNITS.keys() else 1
    )
    if scale := next((one for one in _SCALES if one in cues), ""):
        number = Amount(number=number, scale=scale).in_scale(home.scale, False).number or 0
    if name == "reaches":
        now = answers.reading(devices[0], state, aspect)
        name = "at_most" if now is not None and now > number else "at_least"
    ids = tuple(handle(one.id) for one in devices)
    return devices, DeviceCheck(ids, name, number=number, aspect=aspect)
