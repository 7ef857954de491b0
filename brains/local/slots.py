"""llama.cpp's caches of prompts in one process of the model, and who may use the main one."""

import threading
from collections.abc import Generator
from contextlib import ExitStack

from ovos_skill_agent.agent.brain import Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.brains.backend import BackendOutput, Prompt
from ovos_skill_agent.brains.local.saved_prompt import SavedPrompt
from ovos_skill_agent.brains.local.serving import SLOTS

MAIN = SLOTS - 1  # when the cache is full, llama.cpp empties the lowest slots first
_POLL_SECONDS = 0.1


class Slots:
    def __init__(self, saved: SavedPrompt) -> None:
        self.saved = saved
        self._held: dict[int, int] = {}
        """The slot of each beginning of a prompt, by its hash."""
        self._lock = threading.Lock()
        self._main = threading.Lock()
        self._idle_work = Cancellation()

    def slot_for(self, prompt: Prompt, main: bool = False) -> int:
        """Prompts that begin alike share a slot, so that no other kind can evict them."""
        key = hash((prompt.messages[0].content, *(tool.name for tool in prompt.tools)))
        with self._lock:
            if main or key not in self._held:
                with_tools = "call ::=" in prompt.grammar or bool(prompt.tools)
                slot = MAIN if main or not self._held else int(with_tools)
                self._held = {other: held for other, held in self._held.items() if held != slot}
                self._held[key] = slot
            return self._held[key]

    def take_main(self, cancel: Cancellation) -> Generator[BackendOutput, None, ExitStack]:
        """Yields signs of life while it waits. The slot is free again once the stack is closed."""
        while not self._main.acquire(timeout=_POLL_SECONDS):
            cancel.check()
            yield Thought()
        held = ExitStack()
        held.callback(self._main.release)
        return held

    def begin_idle_work(self) -> Cancellation:
        """Ends any that is under way. The stop fires as soon as there is anything else to do."""
        with self._lock:
            former, self._idle_work = self._idle_work, Cancellation()
            stop = self._idle_work
        former.cancel()
        return stop

    def end_idle_work(self) -> None:
        self._idle_work.cancel()
