"""A toolbox that uses every part of the public route: it reads, pins, asks and can be undone."""

from ovos_skill_agent import Toolbox, tool
from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.tools import Assessment, ToolContext


class Lamps(Toolbox):
    id = "lamps"

    def __init__(self, harmless=True):
        self.lit = {"desk": False, "floor": False}
        self.switched = []
        self.harmless = harmless
        self._tools = [
            tool(self.lamp, acts=True, assess=self._assess, say=lambda _, result, __: result["say"])
        ]

    def tools(self):
        return self._tools

    def lamp(self, name: str, on: bool, context: ToolContext) -> dict:
        """Switch a lamp."""
        undo = ToolCall("lamp", {"name": name, "on": self.lit[name]})
        context.dialogue.did(self.id, undo)
        context.dialogue.mention(self.id, [name])
        self.lit[name] = on
        self.switched.append((name, on))
        return {"done": True, "say": f"The {name} lamp is {'on' if on else 'off'}."}

    def read(self, utterance, context):
        dialogue = context.dialogue
        words = (utterance.correction or utterance).plain.removeprefix("the ").split()
        if (asked := dialogue.question(self.id)) and words[0] in self.lit:
            return self._claim(words[0], asked["on"], binds=True)
        if utterance.correction and dialogue.last.calls and words[0] in self.lit:
            on = dialogue.last.calls[-1].arguments["on"]
            return self._claim(words[0], on, binds=True, replaces=True)
        match words:
            case ["turn", "on" | "off" as state, "the", *name, "lamp"]:
                return self._claim(" ".join(name), state == "on")
            case ["turn", "it", "on" | "off" as state] if dialogue.it(self.id):
                return self._claim(dialogue.it(self.id)[0], state == "on")
        return None

    def _claim(self, name, on, **more):
        return Claim(Sure.MUST, "a command", (ToolCall("lamp", {"name": name, "on": on}),), **more)

    def _assess(self, arguments, context):
        name = arguments["name"].removesuffix(" lamp")
        if name not in self.lit:
            context.dialogue.ask(self.id, arguments)
            return Assessment(description="Which lamp?", is_refusal=True)
        question = f"Switch the {name} lamp {'on' if arguments['on'] else 'off'}?"
        return Assessment(self.harmless, question, {**arguments, "name": name})
