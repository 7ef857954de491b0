"""What code makes of everyday sentences, in a real Home Assistant and with no model."""

import json
from pathlib import Path

import pytest

from support.homes import COTTAGE, flat
from support.namesakes import NAMESAKES, ODDMENTS
from support.patient import patient  # noqa: F401

pytestmark = [pytest.mark.alpha, pytest.mark.slow, pytest.mark.usefixtures("patient")]


def cases(filename, home_of):
    for line in Path(__file__).with_name(filename).read_text("utf-8").splitlines():
        if line.startswith("["):
            lang, _, room = line.strip("[]").partition(" ")
        elif not line.startswith("#"):
            said, changes, reply = (part.strip() for part in [*line.split("|"), ""][:3])
            case = home_of(lang), room, lang, said.split(" // "), changes.split(), reply
            yield pytest.param(*case, id=f"{lang}{room}-{said}")


def expected(changes, home):
    found = {}
    for change in changes:
        name, value = change.split("=")
        key = "state"
        if not value.isalpha() or value == "true":
            name, key = name.rsplit(".", 1)
            value = json.loads(value.replace("_", " "))
        (entity,) = [one["id"] for one in home if name in (one["id"], one["id"].split(".")[1])]
        found.setdefault(entity, {})[key] = value
    return found


@pytest.mark.parametrize(
    ("home", "room", "lang", "turns", "changes", "reply"),
    [
        *cases("sentences.txt", lambda lang: COTTAGE if lang == "en" else flat(lang)),
        *cases("namesakes.txt", lambda lang: NAMESAKES),
        *cases("oddments.txt", lambda lang: ODDMENTS),
    ],
)
def test_a_sentence(move_in, home, room, lang, turns, changes, reply):
    resident = move_in(home=home, rooms={"default": room} if room else {})
    *_, turn = [resident.say(text, lang=lang) for text in turns]
    story = f"{turn.calls} {turn.said}"
    assert bool(turn.calls) == (changes != ["-"]), story
    assert turn.changed == expected([one for one in changes if "=" in one], home), story
    assert bool(turn.questions) == ("?" in changes), story
    assert reply in turn.said, story
