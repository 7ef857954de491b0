"""The OVOS handlers. Each returns at once: they share a few threads with every other skill.

An utterance goes from `_hear` to `Rooms.hear`, which starts a `SpokenTurn`, which asks the agent.
"""

import inspect
import os
import threading
from functools import partial
from pathlib import Path
from typing import Any

from ovos_bus_client.message import Message, dig_for_message
from ovos_bus_client.session import Session, SessionManager
from ovos_utils import classproperty
from ovos_utils.log import LOG
from ovos_utils.process_utils import RuntimeRequirements
from ovos_workshop.decorators import intent_handler
from ovos_workshop.skills import ovos
from ovos_workshop.skills.converse import ConversationalSkill
from ovos_workshop.skills.fallback import FallbackSkill

from ovos_skill_agent.agent.sessions import LOCAL_SESSION, UTTERANCES, session_id
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.page.announcing import announce
from ovos_skill_agent.page.desk import Desk
from ovos_skill_agent.page.keeper import PageKeeper
from ovos_skill_agent.page.pairing import INVITATION_SECONDS
from ovos_skill_agent.plugins.stage import CLAIM_ASKED, CLAIM_TOLD, NEARBY, place_stage
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice.agents import Agents
from ovos_skill_agent.voice.delivery import Delivery
from ovos_skill_agent.voice.handing_on import HandingOn
from ovos_skill_agent.voice.rooms import Rooms
from ovos_skill_agent.voice.settings_keeper import SettingsKeeper
from ovos_skill_agent.voice.speaker import HUSH, Outlet
from ovos_skill_agent.voice.transcripts import PASSED_ON, Transcripts

_SPEAK = "ovos.utterance.speak" if hasattr(ovos, "SpecMessage") else "speak"
_SCREEN_SECONDS = 30
STAGE_ONLY_VARIABLE = "OVOS_AGENT_STAGE_ONLY"


class _UnsavedSettings(dict[str, Any]):
    def store(self) -> None:
        """Workshop would save its own reading of the file, which after a typo is `{}`."""


class AgentSkill(FallbackSkill, ConversationalSkill):
    # Workshop runs these two on a thread that a stop may kill at any line, and on the testing
    # channel keeps that thread and a bus handler for good. Our handlers return at once.
    _handle_fallback_request = inspect.unwrap(FallbackSkill._handle_fallback_request)
    _handle_converse_request = inspect.unwrap(ConversationalSkill._handle_converse_request)

    def __new__(cls, *args: Any, **kwargs: Any) -> "AgentSkill":
        # A blacklist would bar the skill in every process, and a half-made one unregister it.
        if os.environ.get(STAGE_ONLY_VARIABLE):
            raise RuntimeError(f"{STAGE_ONLY_VARIABLE} is set: the skill runs in another process")
        return super().__new__(cls)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._unsaved = _UnsavedSettings({"__mycroft_skill_firstrun": False})
        self._is_shut_down = False
        super().__init__(*args, **kwargs)

    @classproperty
    def runtime_requirements(self) -> RuntimeRequirements:
        """Without this, the testing channel waits for the internet before it loads a skill."""
        return RuntimeRequirements(
            internet_before_load=False,
            network_before_load=False,
            requires_internet=False,
            requires_network=False,
            no_internet_fallback=True,
            no_network_fallback=True,
        )

    @property
    def settings(self) -> _UnsavedSettings:
        """Workshop's copy is kept away from the file, which SettingsKeeper alone writes."""
        return self._unsaved

    def bind(self, bus: Any) -> None:
        # Before workshop's handlers are in place, since they may be called at once.
        LOG.create_logger(__package__)
        self._transcripts = Transcripts()
        self._agents = Agents(bus, partial(self._announce, "download_begins"))
        outlet = Outlet(bus.emit, self._speak_to, self._show)
        self._rooms = Rooms(self._agents, outlet, partial(HandingOn, bus))
        self._keeper = SettingsKeeper(Path(self.settings_path), self._apply, self._agents.status)
        self._keeper.start()
        desk = Desk(self._agents, self._keeper, self._rooms.journal, self._usual_asker)
        self._rooms.open_page = partial(announce, desk.pairings, self._show_picture)
        desk.pairings.announce = partial(self._announce, "page_paired")
        self._page = PageKeeper(desk)
        self._page.start()
        super().bind(bus)

    def initialize(self) -> None:
        for topic, handler in {
            "recognizer_loop:audio_output_start": self._handle_audio_start,
            "recognizer_loop:utterance_start": self._handle_sentence_start,
            "recognizer_loop:audio_output_end": self._handle_audio_end,
            "mycroft.audio.is_speaking": self._handle_audio_status,
            "speak": self._handle_speech,
            HUSH: self._handle_hush,
            CLAIM_ASKED: self._handle_claim,
            f"{self.skill_id}.status": self._handle_status,
        }.items():
            self.add_event(topic, handler, speak_errors=False)
        self.bus.on("message", self._handle_frame)
        self.register_fallback(self.handle_fallback, self.priority)
        self._look_for_audio_service()
        NEARBY[self.bus] = self._answer_claim
        place_stage(True)
        self.bus.on("open", self._greet_stage)
        self._greet_stage()
        threading.Thread(target=self._rehearse_claims, name="claims warm-up", daemon=True).start()

    def shutdown(self) -> None:
        if hasattr(self, "_keeper"):
            NEARBY.pop(self.bus, None)
            place_stage(False)
            if hasattr(self, "_page"):
                self._page.close()
            self._keeper.close()
            self._rooms.close()
            self._agents.close()
            self.bus.remove("message", self._handle_frame)
            self.bus.remove("open", self._greet_stage)

    def default_shutdown(self) -> None:
        # The garbage collector calls this again, which would unregister a reloaded successor.
        if self._is_shut_down:
            return
        self._is_shut_down = True
        super().default_shutdown()
        # Workshop leaves these behind, and with them this instance.
        for probe in ("is_alive", "is_ready", "all_loaded"):
            self.bus.remove_all_listeners(f"mycroft.{self.skill_id}.{probe}")

    @property
    def priority(self) -> int:
        return self._agents.current.settings.fallback_priority

    @intent_handler("ask_agent.intent")
    @intent_handler("summon_agent.intent")
    def handle_ask(self, message: Message) -> None:
        self._hear(message, by_intent=True)

    def can_answer(self, message: Message) -> bool:
        return self._rooms.wants(Delivery.of(message, self._transcripts))

    def handle_fallback(self, message: Message) -> bool:
        self._hear(message)
        return True

    def can_converse(self, message: Message) -> bool:
        return self._rooms.offer(Delivery.of(message, self._transcripts))

    def converse(self, message: Message) -> bool:
        said = Delivery.of(message, self._transcripts)
        if self._rooms.expects(said) or PASSED_ON in message.context:
            self._hear(message)
        else:
            # The testing channel can take our yes for one session as a yes for another.
            data = {"utterances": message.data["utterances"], "lang": said.lang}
            self.bus.emit(message.reply(UTTERANCES[0], data, {PASSED_ON: True}))
        return True

    def can_stop(self, message: Message) -> bool:
        return self._rooms.can_stop(session_id(message))

    def stop_session(self, session: Session) -> bool:
        message = dig_for_message()
        name = session_id(message) if message else session.session_id
        if message and self._transcripts.legible:
            return self._rooms.acknowledge_stop(name)  # `_handle_frame` has the same message
        return self._rooms.stop(name)

    def handle_settings_change(self, message: Message) -> None:
        if isinstance(values := message.data.get(self.skill_id), dict):
            self._keeper.update(values)

    def _hear(self, message: Message, *, by_intent: bool = False) -> None:
        message.context.pop(PASSED_ON, None)
        said = Delivery.of(message, self._transcripts, by_intent=by_intent, take=True)
        self._activate_for(message)
        self._look_for_audio_service()
        self._rooms.hear(said)

    def _greet_stage(self) -> None:
        """It waits only for a skill that it has heard, and may have started while we were away."""
        self.bus.emit(Message(CLAIM_TOLD))

    def _handle_claim(self, message: Message) -> None:
        self.bus.emit(self._answer_claim(message))

    def _answer_claim(self, message: Message) -> Message:
        try:
            said = Delivery.of(message, self._transcripts)
            ahead = message.data.get("level") == "high"
            claimed = self._rooms.offer(said) or self._rooms.claims(said, ahead=ahead)
        except Exception:
            LOG.exception("The utterance is left to the other skills")
            claimed = False
        # Not as a reply, which HiveMind would pass on to the satellite.
        return message.forward(CLAIM_TOLD, {"id": message.data.get("id"), "claimed": claimed})

    def _rehearse_claims(self) -> None:
        """A language's patterns take longer to compile than the stage waits."""
        for lang in self.native_langs:
            data = {"utterances": ["x 7:30 y"], "lang": lang}
            said = Delivery.of(Message(CLAIM_ASKED, data))
            self._rooms.expects(said)
            self._rooms.claims(said, ahead=True)

    def _handle_frame(self, frame: str) -> None:
        """OVOS's own stop can be late, or go to another skill that is active."""
        if noted := self._transcripts.note(frame):
            message, at = noted
            if message.msg_type not in UTTERANCES or Delivery.of(message).control is Control.stop:
                self._rooms.stop_early(session_id(message), at)

    def _handle_audio_start(self, message: Message) -> None:
        if turn := self._rooms.turn(session_id(message)):
            turn.speaker.began(message)

    def _handle_sentence_start(self, message: Message) -> None:
        if session_id(message) == LOCAL_SESSION:
            self._rooms.local_player.runs = True
        self._handle_audio_start(message)

    def _handle_audio_end(self, message: Message) -> None:
        if turn := self._rooms.turn(session_id(message)):
            turn.speaker.ended(message)

    def _handle_audio_status(self, message: Message) -> None:
        if "speaking" in message.data:
            self._rooms.local_player.runs = True

    def _look_for_audio_service(self) -> None:
        if not self._rooms.local_player.runs:
            self.bus.emit(Message("mycroft.audio.speak.status"))

    def _handle_speech(self, message: Message) -> None:
        turn = self._rooms.turn(session_id(message))
        if turn and (message.data.get("meta") or {}).get("skill") != self.skill_id:
            turn.others_spoke()

    def _handle_hush(self, message: Message) -> None:
        turn = self._rooms.turn(session_id(message))
        if turn and turn.speaker.playing and message.data.get("skill_id") != self.skill_id:
            turn.stop()

    def _handle_status(self, message: Message) -> None:
        state = {"state": self._agents.current.agent.state.value, **self._rooms.count()}
        self.bus.emit(message.response(state))

    def _usual_asker(self) -> Asker:
        return Asker(self.core_lang, self.config_core.get("system_unit", "metric"))

    def _apply(self, raw: dict[str, Any], system_access: bool) -> None:
        self._agents.apply(raw, system_access, self._usual_asker())
        if self.is_fully_initialized:
            data = {"skill_id": self.skill_id, "priority": self.priority}
            self.bus.emit(Message("ovos.skills.fallback.register", data))

    def _activate_for(self, message: Message) -> None:
        """Have "stop" and replies offered to us. On the testing channel a fallback does not."""
        message.context["skill_id"] = self.skill_id
        session = SessionManager.get(message)
        if not session.is_active(self.skill_id):
            # A named session lives with its client, who returns what our speech carries.
            session.activate_skill(self.skill_id)
            message.context["session"] = session.serialize()
            self.activate()

    def _speak_to(self, message: Message, text: str, listen: bool, meta: dict[str, Any]) -> None:
        """`speak` searches the stack for a session, which is slow and can find the wrong one."""
        data = {
            "utterance": text,
            "expect_response": listen,
            "meta": {**meta, "skill": self.skill_id},
            "lang": message.data["lang"],
        }
        self.bus.emit(message.forward(_SPEAK, data))

    def _announce(self, dialog: str) -> None:
        here = Message("", {"lang": self.core_lang})
        self._speak_to(here, phrase(self.core_lang, dialog), False, {"dialog": dialog})

    def _show(self, text: str, title: str) -> None:
        self.gui.show_text(text, title, override_idle=_SCREEN_SECONDS)

    def _show_picture(self, path: str, caption: str, title: str) -> None:
        self.gui.show_image(
            path, caption, title, "PreserveAspectFit", override_idle=INVITATION_SECONDS
        )
