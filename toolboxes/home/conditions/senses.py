"""The home as the gate and the plans see it, which know nothing of devices."""

from collections.abc import Callable, Collection

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.senses import Fact, Sight, Unclear
from ovos_skill_agent.agent.tools import ToolContext
from ovos_skill_agent.settings.toolboxes import HOME
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER
from ovos_skill_agent.toolboxes.home.conditions.accounting import known_words
from ovos_skill_agent.toolboxes.home.conditions.checks import unpinned
from ovos_skill_agent.toolboxes.home.conditions.keeping import Keeping
from ovos_skill_agent.toolboxes.home.conditions.reading import read_fact
from ovos_skill_agent.toolboxes.home.conditions.subjects import Subjects
from ovos_skill_agent.toolboxes.home.conditions.wording import name_check, tell_check
from ovos_skill_agent.toolboxes.home.devices import Device, Home
from ovos_skill_agent.toolboxes.home.labels import handle
from ovos_skill_agent.toolboxes.home.link import HomeError
from ovos_skill_agent.toolboxes.home.listening import Listening
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.steps import LIST_ACTIONS
from ovos_skill_agent.toolboxes.home.targets import ACT
from ovos_skill_agent.toolboxes.home.wording import Voice
from ovos_skill_agent.understanding.unaccounted import Known


class HomeSenses:
    def __init__(self, mirror: Mirror, listening: Listening) -> None:
        self._mirror, self._listening = mirror, listening
        keeping = Keeping(mirror)
        self.as_left, self.untouched = keeping.as_left, keeping.untouched

    def read(self, words: str, context: ToolContext, waits: bool, answer: str) -> Fact | None:
        index = self._mirror.index(context.asker.lang)
        scene = self._listening.scene(context, index)
        return read_fact(words, Subjects(index, scene, answer), waits)

    def known(self, text: str, call: ToolCall, context: ToolContext) -> Known | None:
        if call.name != ACT or call.arguments.get("action") in LIST_ACTIONS:
            return None
        return known_words(text, context.dialogue.it(HOME), self._mirror.index(context.asker.lang))

    def catch_up(self, lang: str) -> None:
        try:
            self._mirror.link()
        except HomeError as error:
            raise Unclear(Voice(lang).say(error.cause, names="Home Assistant")) from None

    def look(self, fact: Fact) -> Sight:
        """Without a link, the copy of the home shows how things were."""
        if not (check := unpinned(fact.pinned)):
            return {}
        home, is_live = self._home, bool(self._mirror.version)
        devices = {one: self._device(one) if is_live else None for one in check.ids}
        return {
            key: check.passes(one, home.state(one)) if one else None for key, one in devices.items()
        }

    def name(self, fact: Fact, lang: str, waits: bool) -> str:
        check = unpinned(fact.pinned)
        devices = list(filter(None, map(self._device, check.ids))) if check else []
        if not check or len(devices) < len(check.ids):
            raise Unclear(Voice(lang).say("none_at_all"))
        return name_check(check, devices, self._home, fact.needs_all, waits, lang)

    def tell(self, fact: Fact, things: Collection[str], lang: str) -> str:
        check, devices = unpinned(fact.pinned), list(filter(None, map(self._device, things)))
        return tell_check(check, devices, self._home, lang) if check else ""

    def watch(self, on_change: Callable[[str], None]) -> Callable[[], None]:
        self._mirror.begin()
        return self._mirror.watch(lambda entity_id, old, new: on_change(handle(entity_id)))

    @property
    def _home(self) -> Home:
        return self._mirror.index(DEFAULT_FOLDER).home

    def _device(self, name: str) -> Device | None:
        index = self._mirror.index(DEFAULT_FOLDER)
        return index.home.devices.get(name) or index.home.devices.get(index.by_handle.get(name, ""))
