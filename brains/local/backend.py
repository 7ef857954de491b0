"""The local model as a backend: waits while it loads, and keeps its prompt cache warm."""

import logging
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.brains.backend import Backend, Opening, Output, Prompt, Protocol
from ovos_skill_agent.brains.local.child import SLOTS
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.openai import OpenAIBackend

log = logging.getLogger(__name__)

_PROTOCOLS: Sequence[Protocol] = ("grammar", "native", "text")
_REPLY_TOKENS = 400
_POLL_SECONDS = 0.1
_RECHECK_SECONDS = 2
_MAIN_SLOT = SLOTS - 1  # when the cache is full, llama.cpp empties the lowest slots first


class LocalBackend(Backend):
    name = "the local model"
    small = True

    def __init__(self, model: str) -> None:
        find_model(model)  # so that a name which cannot work is a settings error, at once
        self._model = model
        self._process: ModelProcess | None = None
        self._client: tuple[int, OpenAIBackend] | None = None
        self._started = False
        self._warm_pid = 0
        self._lock = threading.Lock()
        self._closed = Cancellation()

    @property
    def process(self) -> ModelProcess:
        with self._lock:
            self._closed.check()
            self._process = self._process or ModelProcess.acquire(self._model)
            return self._process

    @property
    def state(self) -> BrainState:
        process = self._process
        if process is None:
            return BrainState.LOADING
        if process.state is BrainState.READY and self._started and self._warm_pid != process.pid:
            return BrainState.LOADING
        return process.state

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        return _PROTOCOLS

    def start(self, first: Opening) -> None:
        if not self._started:
            self._started = True
            threading.Thread(
                target=self._keep_warm, args=(first,), name="model warm-up", daemon=True
            ).start()

    def complete(self, prompt: Prompt, cancel: Cancellation) -> Iterator[Output]:
        prompt = replace(
            prompt,
            max_tokens=prompt.max_tokens or _REPLY_TOKENS,
            temperature=prompt.temperature or 0,
        )
        for last_try in (False, True):
            client = yield from self._await_client(cancel)
            try:
                yield from client.complete(prompt, cancel, id_slot=self._slot(prompt))
                return
            except TurnError as error:
                if last_try or error.reason is not Reason.UNREACHABLE:
                    raise
                cancel.sleep(1)  # the process has just died, and is about to be started again

    def close(self) -> None:
        with self._lock:
            self._closed.cancel()
            process, self._process = self._process, None
            if self._client:
                self._client[1].close()
        if process:
            process.release()

    def _await_client(self, cancel: Cancellation) -> Generator[Output, None, OpenAIBackend]:
        while (process := self.process).state is not BrainState.READY:
            if process.state is BrainState.DOWN:
                raise TurnError(Reason.UNREACHABLE, f"{self.name}: {process.problem}")
            yield Thought()
            cancel.sleep(_POLL_SECONDS)
        with self._lock:
            if self._client is None or self._client[0] != process.pid:
                if self._client:
                    self._client[1].close()
                self._client = process.pid, OpenAIBackend(process.address, process.key, "")
            return self._client[1]

    def _slot(self, prompt: Prompt) -> int:
        """Prompts that begin alike share a slot, so that no other kind can evict them."""
        slots, key = self.process.slots, _beginning(prompt)
        with self._lock:
            if not slots:
                slots[key] = _MAIN_SLOT
            elif key not in slots:
                slot = 1 if prompt.grammar.count("call ::=") or prompt.tools else 0
                for evicted in [other for other, held in slots.items() if held == slot]:
                    del slots[evicted]
                slots[key] = slot
            return slots[key]

    def _keep_warm(self, first: Opening) -> None:
        """Have the model read how prompts begin before anyone asks, and again on a change."""
        warmed = None
        with suppress(Cancelled):
            while True:
                process = self.process
                if process.state is BrainState.READY:
                    pid, prompt = process.pid, first(_PROTOCOLS)
                    if warmed != (pid, prompt.messages):
                        self._warm_pid, warmed = 0, (pid, prompt.messages)
                        process.slots = {_beginning(prompt): _MAIN_SLOT}
                        try:
                            list(self.complete(prompt, self._closed))
                        except TurnError as error:
                            log.warning(
                                "The local model could not read its instructions: %s", error
                            )
                        self._warm_pid = pid
                self._closed.sleep(
                    _RECHECK_SECONDS if self._warm_pid == process.pid > 0 else _POLL_SECONDS
                )


def _beginning(prompt: Prompt) -> int:
    return hash((prompt.messages[0].content, *(tool.name for tool in prompt.tools)))
