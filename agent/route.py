"""The router's choice for one request."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.dialogue import Deed
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

FACT, EXPLAIN, CHAT = "fact", "explain", "chat"
QUIZ = "quiz"
STORY = "/story"
NEEDS = "needs/"
HOME = f"{NEEDS}home"
CARE = "care/"
OVERHEARD = "overheard"
UNSURE = "unsure"
"""No kind of request, but what a tool serves that can look up a shaky fact."""


class By(StrEnum):
    care = "care"
    """A prepared reply to a call for help."""
    dialogue = "dialogue"
    """It takes back or corrects the request before it."""
    code = "code"
    """A toolbox has read it whole."""
    choice = "choice"
    """A small model picks from a toolbox's menu, and code makes the calls."""
    reply = "reply"
    """One fixed sentence, such as that a service is missing."""
    model = "model"


@dataclass(frozen=True)
class Route:
    utterance: Utterance
    """What is served now. For a small model, the time of a plan is taken out."""
    by: By = By.model
    reason: str = "no toolbox has read it whole"
    sure: Sure = Sure.HELPS
    mood: Mood = Mood.unclear
    """The utterance's own, as the dialogue bears on it."""
    rest: Utterance | None = None
    """The requests for other times, which are routed next."""
    when: str = ""
    """The time that its acts are wanted for. Empty for now."""
    condition: str = ""
    """What they depend on or wait for, in the user's words."""
    until: str = ""
    """When they are to be put back, likewise."""
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """By toolbox, of those that are open to the asker."""

    reply: str = ""
    is_kept: bool = True
    """Otherwise the conversation forgets that it was said."""
    calls: tuple[ToolCall, ...] = ()
    """Made without a model."""
    undoes: tuple[Deed, ...] = ()
    is_in_doubt: bool = False
    """The words may not mean those deeds or the chosen calls, so they need a yes."""

    otherwise: "Route | None" = None
    """For when the model picks nothing."""
    answer: str = ""
    """Said in place of what the chosen calls look up."""

    kind: str = ""
    """A label of the example requests. Empty without the embedder, and for a capable model."""
    tools: tuple[str, ...] | None = None
    """Those that the model may call, likeliest first. None is all."""
    needs_a_tool: bool = False
    """The model's own words would be a guess or a pretence."""
    kind_weight: float = 1.0
    is_follow_up: bool = False
    """It may make sense only after the request before it."""

    @property
    def text(self) -> str:
        return self.utterance.text

    def pointed_at(self, least: Sure = Sure.HELPS) -> list[str]:
        """The tools that toolboxes have named for it."""
        return [name for one in self.claims.values() if one.sure >= least for name in one.tools]
