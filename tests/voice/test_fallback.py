import threading

import pytest

from support.ovos import SKILL_ID
from support.scripted import says

pytestmark = pytest.mark.slow


def test_core_learns_that_we_answer_before_the_model_has_said_a_word(room, brain):
    """So however long the model takes, core never passes the question on to another fallback."""
    go = threading.Event()
    brain.script.append(says(go, "Here it is."))
    room.say("ponder this")
    assert room.wait_for(f"ovos.skills.fallback.{SKILL_ID}.response").data["result"] is True
    go.set()
    room.done()
    assert room.answer == ["Here it is."]
