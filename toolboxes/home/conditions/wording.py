"""A condition of the home as it is read back, and what is so, from home_condition_replies.list."""

from collections.abc import Sequence

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home import answers
from ovos_skill_agent.toolboxes.home.conditions.checks import COMPARISONS, DeviceCheck
from ovos_skill_agent.toolboxes.home.devices import SILENT, Device, Home
from ovos_skill_agent.toolboxes.home.labels import is_a_value
from ovos_skill_agent.toolboxes.home.wording import MOST_NAMED, Voice

_FILE = "home_condition_replies.list"


def say_row(lang: str, row: str, **values: str) -> str:
    return ", ".join(table(lang, _FILE)[row]).format(**values)


def name_check(
    check: DeviceCheck,
    devices: Sequence[Device],
    home: Home,
    needs_all: bool,
    waits: bool,
    lang: str,
) -> str:
    """`waits`: as a change, and not as a state."""
    voice, rows = Voice(lang), table(lang, _FILE)
    name = f"not_{check.name}" if check.is_negated else check.name
    are_people = all(one.domain == "person" for one in devices)
    if (
        len(devices) > 1
        and are_people
        and len(devices) == sum(one.startswith("person.") for one in home.devices)
    ):
        who = say_row(lang, "everyone" if needs_all else "someone")
    elif len(devices) == 1:
        who = (
            voice.label(devices[0])
            if are_people
            else voice.name(devices[0], with_area=check.name in COMPARISONS)
        )
    elif needs_all or len(devices) > MOST_NAMED:
        names = (
            voice.joined([voice.label(one) for one in devices])
            if are_people
            else voice.names(devices)
        )
        who = say_row(lang, "each_of" if needs_all else "one_of", names=names)
    else:
        who = voice.names(devices, joint="or")
    row = next(
        one for one in (f"gets_{name}" * waits, f"is_{name}", "gets" * waits, "is") if one in rows
    )
    row = "is_not" if row in ("gets", "is") and check.is_negated else row
    value = _value(check, devices[0], home, voice)
    return say_row(lang, row, name=who, state=voice.state(check.name), value=value)


def tell_check(check: DeviceCheck, devices: Sequence[Device], home: Home, lang: str) -> str:
    voice, said = Voice(lang), []
    for device in devices[:MOST_NAMED]:
        state = home.state(device)
        is_so = check.passes(device, state)
        if state.value in SILENT or is_so is None:
            said.append(voice.say("is", name=voice.name(device), state=voice.state("unavailable")))
            continue
        row = f"tell_{'' if is_so != check.is_negated else 'not_'}{check.name}"
        if row in table(lang, _FILE):
            name = voice.label(device) if device.domain == "person" else voice.name(device)
            sentence = say_row(lang, row, name=name)
            said.append(sentence[0].upper() + sentence[1:])
        elif check.name in COMPARISONS:
            number = round(answers.reading(device, state, check.aspect) or 0, 1)
            value = _value(
                DeviceCheck((), "", number=number, aspect=check.aspect), device, home, voice
            )
            said.append(voice.say("reads", name=voice.name(device, with_area=True), value=value))
        else:
            word = voice.state(answers.state_word(device, state))
            said += (
                [] if voice.has_quoted else [voice.say("is", name=voice.name(device), state=word)]
            )
    return " ".join(dict.fromkeys(said))


def _value(check: DeviceCheck, device: Device, home: Home, voice: Voice) -> str:
    if device.domain in ("sensor", "number", "input_number"):
        unit = str(home.state(device).attributes.get("unit_of_measurement") or "")
        return voice.measure(check.number, unit if is_a_value(unit) else "")
    is_warmth = check.aspect == "temperature" or (
        not check.aspect and device.domain in ("climate", "weather", "water_heater")
    )
    return voice.word("degrees" if is_warmth else "percent", number=check.number)
