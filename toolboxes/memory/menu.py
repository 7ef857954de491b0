"""A fact to keep, in words that code has no rule for: a small model picks where it starts and ends.

Left to write the call, it would shorten the fact, or put it into English.
"""

from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Menu, ToolContext
from ovos_skill_agent.speech.words import tokenize
from ovos_skill_agent.toolboxes.memory.words import holds, telling
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import Utterance

REMEMBER, NOTHING = "remember", "nothing"
THE_FACT = Job(
    "memory",
    "The user wants a fact kept. Copy the whole fact from their words, without the words that ask "
    f'you to keep it. If they tell no fact, reply "{NOTHING}".',
    (
        ("for your records Tom is fond of figs", "Tom is fond of figs"),
        ("mein Rad steht in Reihe 6, das brauche ich später noch", "mein Rad steht in Reihe 6"),
        ("hang on to what you just told me", NOTHING),
    ),
)
_MOST_WORDS, _MOST_AROUND, _LEAST_WORDS = 40, 9, 3


class MemoryMenu(Menu):
    jobs = (THE_FACT,)

    def choose(self, said: Utterance, context: ToolContext, chooser: Chooser) -> Chosen | None:
        words = [one.span for one in tokenize(said.said) if not one.is_sign]
        asking = [one for one in said.clauses if one.mood in (Mood.request, Mood.question)]
        if context.kind != REMEMBER or words[_MOST_WORDS:] or asking[1:]:
            return None
        # A fact ends at a space or a pause, so that "4:30" and "12-B" stay whole.
        starts = [at for at, _ in words if not at or said.said[at - 1].isspace()][:_MOST_AROUND]
        # Nor does it start behind a "my".
        starts = [
            at for at in starts if not holds("".join(said.said[:at].split()[-1:]), said.lang, "my")
        ]
        ends = [at for _, at in words if not said.said[at:].lstrip(",.;:!?")[:1].strip()]
        runs = (said.said[start:end] for start in starts for end in ends[-_MOST_AROUND:])
        facts = [one for one in runs if len(one.split()) >= _LEAST_WORDS]
        fact = chooser.pick(THE_FACT, said.said, [*facts, NOTHING]).text if facts else ""
        if fact not in facts or not telling(fact, said.lang):
            return None
        is_cut_short = any(map(str.isdigit, said.said.replace(fact, "")))
        return Chosen((ToolCall(REMEMBER, {"fact": fact}),), is_in_doubt=is_cut_short)
