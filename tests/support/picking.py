"""A scripted brain that keeps what it picks from the home's menu apart from its script."""

from ovos_skill_agent.toolboxes.home.choosing import HomeMenu
from support.scripted import ScriptedBrain, says


class PickingBrain(ScriptedBrain):
    """It picks nothing unless `picks` has a text or a reply. `menus` has those requests."""

    def __init__(self, *script, **how):
        self.picks, self.menus = [], []
        super().__init__(*script, **how)

    def next_reply(self, body):
        if not any(one.instructions in body["messages"][0]["content"] for one in HomeMenu.jobs):
            return super().next_reply(body)
        self.menus.append(self.requests.pop())
        pick = self.picks.pop(0) if self.picks else "Unknown"
        return says(pick) if isinstance(pick, str) else pick
