"""The dialogue of each session. It outlasts a conversation, so that a mistake can be undone."""

from collections.abc import Iterator
from contextlib import contextmanager

from ovos_skill_agent.agent.dialogue import LASTS_SECONDS, Dialogue
from ovos_skill_agent.agent.sessions import Sessions


class Dialogues(Sessions[Dialogue]):
    def __init__(self) -> None:
        super().__init__(LASTS_SECONDS)

    def of(self, session: str) -> Dialogue:
        """A new one if the session has none, and in use from now."""
        return self.put(session, self.get(session) or Dialogue())

    @contextmanager
    def serving(self, session: str) -> Iterator[Dialogue]:
        """For one call by a program, where no run moves the dialogue on."""
        dialogue = self.of(session)
        try:
            yield dialogue
        finally:
            dialogue.move_on()
