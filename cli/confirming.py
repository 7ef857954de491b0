"""Ask at the terminal before an act, and read the reply as the skill reads a spoken one."""

import sys

from ovos_skill_agent.agent.permission import Approval
from ovos_skill_agent.cli.terminal import is_terminal, tell
from ovos_skill_agent.understanding.controls import Control, find_control
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import read

_SHORT = {"y": Move.yes, "yes": Move.yes, "n": Move.no, "no": Move.no, "": Move.no}
_CONTROLS = {Control.stop: Move.no, Control.go_on: Move.doubt, None: None}


class Confirmer:
    def __init__(self, yes: bool, lang: str, has_turns: bool = True) -> None:
        self._yes, self._lang, self._has_turns = yes, lang, has_turns
        self.instead = ""
        """A new request that came in place of a reply. It has ended the run that asked."""

    def __call__(self, approval: Approval) -> bool:
        if self._yes or not is_terminal():  # piped lines are questions, never a yes
            return self._yes
        # On one line, so that an argument cannot push the real action off the screen.
        question = approval.description.replace("\n", "\\n") + " Go ahead? [y/N] "
        for lead in ("", "Please say yes or no. "):
            tell(lead + question, end="")
            line = sys.stdin.readline().strip()
            if (move := self._move(line, approval.description)) is not Move.doubt:
                break
        if move is None and self._has_turns:
            self.instead = line
            approval.cancel.cancel()
        return move is Move.yes

    def _move(self, line: str, question: str) -> Move | None:
        move = _SHORT.get(line.lower()) or read(line, self._lang).answer_to(question)
        return move or _CONTROLS.get(find_control(line, self._lang))
