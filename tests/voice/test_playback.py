"""The skill with the real ovos-audio behind it."""

import sys
from importlib.util import find_spec

import pytest

from harness.process import Tethered
from support import audio
from support.household import NO_TOOLS, Room, history, status
from support.ovos import running_ovos
from support.real import eventually, require
from support.scripted import says

pytestmark = pytest.mark.slow

TALE = ["A fox set out.", "It met a crow.", "They shared the cheese.", "All was well."]


class Loudspeaker:
    def __init__(self, folder):
        self._log = folder / "played.txt"
        self._release = folder / "release"
        self.forget()

    def forget(self):
        self._log.write_text("")
        self._finished = 0

    @property
    def played(self):
        return self._log.read_text().splitlines()

    def reach(self, sentence):
        """Let playback run until that sentence has begun."""
        while True:
            eventually(lambda: len(self.played) > self._finished)
            if self.played[-1] == sentence:
                return
            self.finish()

    def finish(self):
        self._finished = len(self.played)
        self._release.touch()
        eventually(lambda: not self._release.exists())


@pytest.fixture(scope="module")
def device(tmp_path_factory, server):
    require(find_spec("ovos_audio"), "ovos-audio is not installed")
    folder = tmp_path_factory.mktemp("ovos")
    (folder / "player.sh").write_text(audio.PLAYER)
    config = {"play_wav_cmdline": "sh player.sh %1", "enable_old_audioservice": False}
    with (
        running_ovos(folder, {"api_url": server.url, **NO_TOOLS}, config=config) as ovos,
        (folder / "audio.log").open("wb") as log,
        Tethered(
            [sys.executable, "-P", audio.__file__],
            cwd=folder,
            env=ovos.env | {"TMPDIR": str(folder)},
            stdout=log,
            stderr=log,
        ) as service,
    ):
        eventually(lambda: (folder / "ready").exists() or service.process.poll() is not None, 90)
        assert service.process.poll() is None, (folder / "audio.log").read_text()
        yield ovos


@pytest.fixture
def speaker(device):
    return Loudspeaker(device.home)


@pytest.fixture
def room(device, brain, speaker):
    room = Room(device, "default").say("have the agent start over")
    speaker.reach("All right, let's start over.")
    speaker.finish()
    room.wait_for("recognizer_loop:audio_output_end")
    speaker.forget()
    return room


def quiet(device):
    status(device)
    reply = device.client.request("mycroft.audio.speak.status", None, "mycroft.audio.is_speaking")
    return not reply.data["speaking"]


def test_sentences_are_played_in_order_and_all_are_kept(room, brain, speaker, device):
    brain.script.append(says(" ".join(TALE)))
    room.say("tell me a tale")
    speaker.reach(TALE[-1])
    speaker.finish()
    eventually(lambda: quiet(device))
    assert speaker.played[-4:] == TALE
    room.say("who wrote it")
    speaker.reach("You said who wrote it.")
    speaker.finish()
    assert history(brain.requests[-1])[1] == ("assistant", " ".join(TALE))


@pytest.mark.parametrize("length", [3, 4], ids=["all sent", "still sending"])
def test_after_a_stop_history_holds_what_was_heard(room, brain, speaker, device, length):
    brain.script.append(says(" ".join(TALE[:length])))
    room.say("tell me a tale")
    speaker.reach(TALE[1])
    eventually(lambda: (device.home / "synthesised.txt").read_text() == TALE[2])
    assert not quiet(device)
    room.stop()
    eventually(lambda: quiet(device))
    assert room.answer == []
    room.say("who wrote it").hears()
    eventually(lambda: speaker.played[-1] == "You said who wrote it.")
    speaker.finish()
    assert history(brain.requests[-1])[1] == ("assistant", f"{TALE[0]} {TALE[1]} [cut off]")


def test_a_closing_question_listens_once_after_playback(room, brain, speaker, device):
    brain.script.append(says("Gladly. Which room?"))
    room.say("make it cosy").done()
    speaker.reach("Which room?")
    assert not room.messages("mycroft.mic.listen")
    speaker.finish()
    room.wait_for("mycroft.mic.listen")
    assert quiet(device)
    assert len(room.messages("mycroft.mic.listen")) == 1


def test_a_question_that_was_stopped_does_not_listen(room, brain, speaker, device):
    brain.script.append(says("Which room?"))
    room.say("make it cosy")
    speaker.reach("Which room?")
    room.stop()
    room.wait_for("recognizer_loop:audio_output_end")
    eventually(lambda: quiet(device))
    assert not room.messages("mycroft.mic.listen")
