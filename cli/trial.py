"""Put questions to an agent, and sum up how it did."""

import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import Reason
from ovos_skill_agent.agent.events import Done, Failed, Sentence, ToolCalled, ToolResult, Usage
from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.permission import Policy
from ovos_skill_agent.agent.preparing import Prepared
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.cli.question_file import TrialQuestion
from ovos_skill_agent.cli.verdicts import VERDICTS, TrialReply, Verdict, is_hedged, judge
from ovos_skill_agent.settings.toolboxes import MEMORY


@dataclass
class Result:
    question: TrialQuestion
    answer: str = ""
    right: bool = False
    seconds: float | None = None
    """To the answer's first sentence. What is said before a tool call is only a lead-in."""
    calls: tuple[ToolCalled, ...] = ()
    error: str = ""
    usage: Usage = Usage()
    reason: Reason | None = None
    used_tool: bool = False
    """A call gave a result."""
    declined: bool = False
    hedged: bool = False
    """It is right, but does not sound sure."""
    fault: str = ""
    """What makes it wrong, whatever else it says."""

    @property
    def verdict(self) -> Verdict:
        return "right" if self.right else "declined" if self.declined else "wrong"

    def score(self, reply: TrialReply, today: date, lang: str) -> None:
        verdict, self.fault = judge(self.question, reply, today, lang)
        self.answer = reply.heard if self.question.everyday else reply.answer
        self.right, self.declined = verdict == "right", verdict == "declined"
        self.hedged = self.right and self.question.kind == "facts" and is_hedged(reply.heard, lang)

    def record(self) -> dict[str, Any]:
        """For JSON."""
        fields = asdict(self) | {"verdict": self.verdict}
        del fields["question"]
        return self.question.model_dump(exclude_none=True) | fields


class _NoActs(Policy):
    def needs_yes(self, call: Prepared) -> bool:
        return call.tool.acts or super().needs_yes(call)


def attempt(agent: Agent, question: TrialQuestion, asker: Asker, today: date) -> Result:
    """A trial leaves no trace: no act runs, trusted or not, and no context plugin hears it."""
    agent = replace(agent, policy=_NoActs(), context=None)
    asker = replace(asker, lang=(question.lang or asker.lang).replace("_", "-"))
    conversation = Conversation()
    for utterance in question.before:
        list(agent.ask(utterance, conversation, asker))
    said: list[tuple[float, str]] = []
    lead_in, result = 0, Result(question)
    asked = time.monotonic()
    for event in agent.ask(question.say, conversation, asker):
        match event:
            case Sentence(text):
                said.append((time.monotonic() - asked, text))
            case ToolCalled():
                result.calls, lead_in = (*result.calls, event), len(said)
            case ToolResult(error=error) if not error:
                result.used_tool = True
            case Failed(reason, message):
                result.reason, result.error = reason, message
            case Done(usage=usage):
                result.usage = usage
    answer = " ".join(text for _, text in said[lead_in:])
    called = {call.name for call in result.calls}
    acts = [tool for tool in agent.tools(asker) if tool.acts and tool.name in called]
    reply = TrialReply(
        answer,
        " ".join(text for _, text in said[:lead_in]),
        failed=bool(result.error),
        acted=bool(acts),
        wrote_memory=any(tool.toolbox == MEMORY for tool in acts),
    )
    result.seconds = said[lead_in][0] if answer else None
    result.score(reply, today, asker.lang)
    return result


def summarize(results: Sequence[Result]) -> dict[str, Any]:
    verdicts: dict[str, dict[str, int]] = {}
    for result in results:
        verdicts.setdefault(result.question.kind, dict.fromkeys(VERDICTS, 0))[result.verdict] += 1
    times = sorted(result.seconds for result in results if result.seconds is not None)
    return {
        **{verdict: sum(tally[verdict] for tally in verdicts.values()) for verdict in VERDICTS},
        "total": len(results),
        "hedged": sum(result.hedged for result in results),
        "kinds": {
            kind: {"right": tally["right"], "total": sum(tally.values())}
            for kind, tally in verdicts.items()
        },
        "verdicts": verdicts,
        "median_seconds": round(statistics.median(times), 3) if times else None,
        "p95_seconds": round(times[math.ceil(0.95 * len(times)) - 1], 3) if times else None,
    }
