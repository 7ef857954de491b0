"""Speakers, TVs and receivers."""

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import STEPS, DeviceKind, Dial, Does, Presets
from ovos_skill_agent.toolboxes.home.steps import Cannot, Service
from ovos_skill_agent.toolboxes.home.wording import Voice

_PLAYING = ("playing", "buffering")
_QUIET = ("paused", "idle", "on", "off", "standby")
_SET_VOLUME, _TURN_ON, _TURN_OFF, _STEP_VOLUME = 4, 128, 256, 1024
_ON = Does("turn_on", "turn_on", ("on", "idle", "paused", *_PLAYING), _TURN_ON)
# Many a TV drops off the network when it goes off, and a group of speakers only falls idle.
_OFF = Does("turn_off", "turn_off", ("off", "standby", "unavailable", "idle"), _TURN_OFF)
_PLAY = Does("media_play", "play", _PLAYING, 16384)
_PAUSE = Does("media_pause", "pause", _QUIET, 1)
_STOP = Does("media_stop", "stop", (), 4096)


class MediaPlayer(DeviceKind):
    domains = ("media_player",)
    words = "*player *media *speaker @volume"
    actions = {
        "turn_on": [_ON, _PLAY],
        "turn_off": [_OFF, _PAUSE, _STOP],
        "start": [_PLAY],
        "stop": [_STOP, _PAUSE],
        "pause": [_PAUSE, _STOP],
        "next": [Does("media_next_track", "next", feature=32)],
        "previous": [Does("media_previous_track", "previous", feature=16)],
        "mute": [Does("volume_mute", "mute", (), 8, {"is_volume_muted": True})],
        "unmute": [Does("volume_mute", "unmute", (), 8, {"is_volume_muted": False})],
    }
    toggles = ("turn_on", "turn_off")
    aspects = ("volume",)
    dial = Dial("volume_set", "volume_level", "volume_level", _SET_VOLUME, 1, 10, is_apart=True)
    presets = (
        Presets("select_source", "source", "source_list", "source"),
        Presets("select_sound_mode", "sound_mode", "sound_mode_list", "sound_mode"),
    )
    leads_to = {
        "on": "turn_on", "off": "turn_off", "standby": "turn_off", "idle": "stop",
        "paused": "pause", "playing": "start", "buffering": "start",
    }  # fmt: skip
    resting = ("off", "standby")
    counts_as = {"playing": _PLAYING}
    seconds = 12

    def do(self, action: str) -> Service:
        if action == "turn_off" and not self.has(_TURN_OFF) and not self.is_in("playing"):
            raise Cannot("is_quiet")
        is_woken = action == "start" and self.is_at_rest and self.has(_TURN_ON)
        return super().do("turn_on" if is_woken else action)

    def adjust(self, action: str, amount: Amount) -> list[Service]:
        is_blind = self.level is None or not self.has(_SET_VOLUME)
        if action in STEPS and is_blind and self.has(_STEP_VOLUME | _SET_VOLUME):
            service = "volume_up" if action == "increase" else "volume_down"
            return [Service(self.device, service, action)]
        return super().adjust(action, amount)

    def shows(self, step: Service, before: EntityState) -> bool:
        stays_idle = step.name == "turn_off" and self.state.value == before.value == "idle"
        return not stays_idle and super().shows(step, before)

    def remember(self, step: Service) -> EntityState | None:
        if step.name == "volume_mute":
            is_muted = bool(self.state.attributes.get("is_volume_muted"))
            return EntityState("", {"is_volume_muted": is_muted})
        was = super().remember(step)
        return (
            EntityState("on", {}) if was and step.name == "turn_off" and self.is_in("on") else was
        )

    def restore(self, was: EntityState) -> list[Service]:
        if "is_volume_muted" in was.attributes:
            return [self.do("mute" if was.attributes["is_volume_muted"] else "unmute")]
        return super().restore(was)

    def is_in(self, wanted: str) -> bool:
        """A speaker that cannot be turned off is on only while it plays."""
        if wanted in ("on", "off") and not self.has(_TURN_OFF) and self.state.value in _QUIET[:2]:
            return wanted == "off"
        is_muted = wanted == "muted" and bool(self.state.attributes.get("is_volume_muted"))
        return is_muted or super().is_in(wanted)

    def tell(self, aspect: str, voice: Voice, name: str) -> str:
        parts = (self.state.attributes.get(key) for key in ("media_title", "media_artist"))
        title = ", ".join(map(str, filter(None, parts)))
        if title and self.is_in("playing") and not aspect:
            return voice.word("title_media_player", name=name, title=voice.quote(title))
        if aspect == "volume" and self.is_in("muted"):
            return voice.word("is", name=name, state=voice.state("muted"))
        if aspect:
            return super().tell(aspect, voice, name)
        return voice.word("is", name=name, state=voice.state(self.word))
