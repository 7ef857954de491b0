"""The session that asked, in which the other skill must run."""

from copy import deepcopy
from typing import Any

from ovos_bus_client.message import Message
from ovos_bus_client.session import Session, SessionManager

from ovos_skill_agent.agent.tools import Asker


class Room:
    def __init__(self, asker: Asker) -> None:
        self.lang = asker.lang
        self._origin = asker.origin
        if not isinstance(self._origin, Message):
            named = asker.session != "default" and asker.remote
            # The alpha channel has no `default_session` until something has asked for it.
            default = SessionManager.default_session or SessionManager.get_default_session()
            session = Session(asker.session) if named else default
            self._origin = Message("", context={"session": session.serialize()})

    @property
    def session(self) -> Session:
        return SessionManager.get(self._origin)

    def context(self, **extra: Any) -> dict[str, Any]:
        """The question's own context, which routes a skill's speech and music to the asker."""
        context = deepcopy(self._origin.context)
        # It names the round of the question, which core has closed or will close by itself.
        context.pop("utterance_id", None)
        return {**context, "session": self.session.serialize(), **extra}

    def forbids(self, skill_id: str, intent: str) -> bool:
        # A client may list more than core's copy of the default session does.
        sessions = [self.session, Session.from_message(self._origin)]
        skills = {name for session in sessions for name in session.blacklisted_skills or ()}
        intents = {name for session in sessions for name in session.blacklisted_intents or ()}
        return skill_id in skills or _bare(intent) in map(_bare, intents)

    def give_floor(self, skill_id: str, question: Message) -> Message:
        """Let the next utterance answer a skill's question. Gives the message that tells core."""
        session = SessionManager.get(question)
        session.activate_skill(skill_id)
        if hasattr(session, "add_converse_handler"):
            session.add_converse_handler(skill_id)
        # A client keeps the session that it received last, so the rest of the turn must carry it.
        self._origin.context["session"] = session.serialize()
        if hasattr(SessionManager, "bind"):
            SessionManager.bind(self._origin, session)
        context = self.context(skill_id=skill_id)
        return Message("intent.service.skills.activate", {"skill_id": skill_id}, context)


def _bare(intent: str) -> str:
    """The channels differ in whether an intent's name keeps its file's ending."""
    return intent.removesuffix(".intent")
