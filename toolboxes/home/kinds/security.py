"""Locks, alarm panels and sirens."""

from ovos_skill_agent.toolboxes.home.amounts import Amount
from ovos_skill_agent.toolboxes.home.devices import EntityState
from ovos_skill_agent.toolboxes.home.kinds.base import DeviceKind, Does, on_and_off
from ovos_skill_agent.toolboxes.home.steps import Consequence, Service

_ARMED = {"away": 2, "home": 1, "night": 4, "vacation": 32}
"""With the feature of each."""
_ARMED_STATES = tuple(f"armed_{one}" for one in (*_ARMED, "custom_bypass"))


class Coded(DeviceKind):
    """Home Assistant may hold a code of its own for it, so it is tried without."""

    weight = Consequence.GUARDED
    seconds = 12

    @property
    def why_rejected(self) -> str:
        return "needs_code" if self.state.attributes.get("code_format") else "rejected"


class DoorLock(Coded):
    domains = ("lock",)
    words = "*lock *door"
    actions = {
        "lock": [Does("lock", "lock", ("locked",))],
        **dict.fromkeys(("unlock", "open"), [Does("unlock", "unlock", ("unlocked", "open"))]),
    }
    if_named = {"close": "lock"}
    leads_to = {"locked": "lock", "unlocked": "unlock", "open": "unlock"}
    resting = ("unlocked", "open")
    counts_as = {"unlocked": resting, "open": resting, "closed": ("locked",)}
    under_way = ("locking", "unlocking", "opening")
    faults = ("jammed",)
    harmless_deeds = ("lock",)

    def shows(self, step: Service, before: EntityState) -> bool:
        """Only its own word will do."""
        return self.state.value in step.shows_as


class AlarmPanel(Coded):
    domains = ("alarm_control_panel",)
    words = "*alarm"
    actions = {
        "arm": [
            Does(f"alarm_arm_{one}", "arm", (f"armed_{one}", "arming"), feature)
            for one, feature in _ARMED.items()
        ],
        "disarm": [Does("alarm_disarm", "disarm", ("disarmed",))],
    }
    if_named = {"turn_on": "arm", "turn_off": "disarm"}
    leads_to = {"disarmed": "disarm"}
    resting = ("disarmed",)
    counts_as = {"armed": (*_ARMED_STATES, "pending", "triggered")}

    @classmethod
    def takes(cls, action: str, amount: Amount, is_named: bool = False) -> bool:
        if amount.option:
            return action == "arm" or (is_named and action in ("set", "turn_on"))
        return super().takes(action, amount, is_named)

    @property
    def options(self) -> list[str]:
        return [one for one, feature in _ARMED.items() if self.has(feature)]

    def choose(self, option: str) -> Service:
        if (option := option.removeprefix("armed_")) not in self.options:
            raise self.no_option()
        told, shows_as = Amount(option=option), (f"armed_{option}", "arming")
        return Service(self.device, f"alarm_arm_{option}", "arm_as", {}, told, shows_as)

    def remember(self, step: Service) -> EntityState | None:
        value = self.state.value
        return EntityState(value, {}) if value in (*_ARMED_STATES, "disarmed") else None

    def consequence(self, step: Service | None) -> Consequence:
        """To go from one way of being armed to another may switch sensors off."""
        is_stricter = self.is_at_rest or (step and step.name == "alarm_arm_away")
        return Consequence.SLIGHT if step and step.deed != "disarm" and is_stricter else self.weight


class Siren(DeviceKind):
    domains = ("siren",)
    words = "*siren"
    actions = on_and_off(1, 2)
    if_named = {"mute": "turn_off"}
    weight = Consequence.HEAVY
