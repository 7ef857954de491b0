"""The local model as a backend: waits while it loads, and keeps its prompt cache warm."""

import logging
import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.brains.backend import Backend, BackendOutput, Opening, Prompt, Protocol
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.local.saved_prompt import digest
from ovos_skill_agent.brains.local.slots import MAIN
from ovos_skill_agent.brains.openai import OpenAIBackend

log = logging.getLogger(__name__)

_PROTOCOLS: Sequence[Protocol] = ("grammar", "native", "text")
_REPLY_TOKENS = 400
_POLL_SECONDS = 0.1
_RECHECK_SECONDS = 2
_IDLE_SECONDS = 0.2
SETTLE_SECONDS = 20
"""While OVOS loads its skills the instructions change often, and an SD card wears with writing."""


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

    def complete(self, prompt: Prompt, cancel: Cancellation) -> Iterator[BackendOutput]:
        for last_try in (False, True):
            client = yield from self._await_client(cancel)
            while self._started and self._warm_pid != self.process.pid and not last_try:
                yield Thought()  # the instructions go first, or they could not be saved
                cancel.sleep(_POLL_SECONDS)
                client = yield from self._await_client(cancel)
            self.process.slots.end_idle_work()
            try:
                yield from self._send(client, prompt, cancel)
                return
            except TurnError as error:
                if last_try or error.reason is not Reason.UNREACHABLE:
                    raise
                cancel.sleep(1)  # the process has just died, and is about to be started again

    def read_ahead(self, coming: Opening) -> None:
        if self.state is not BrainState.READY or self._client is None:
            return
        client, stop = self._client[1], self.process.slots.begin_idle_work()

        def read() -> None:
            with suppress(Cancelled, TurnError), self._closed.on_cancel(stop.cancel):
                stop.sleep(_IDLE_SECONDS)
                list(self._send(client, coming(_PROTOCOLS), stop))

        threading.Thread(target=read, name="model read-ahead", daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed.cancel()
            process, self._process = self._process, None
            if self._client:
                self._client[1].close()
        if process:
            process.release()

    def _await_client(self, cancel: Cancellation) -> Generator[BackendOutput, None, OpenAIBackend]:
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

    def _send(
        self, client: OpenAIBackend, prompt: Prompt, cancel: Cancellation
    ) -> Iterator[BackendOutput]:
        slots = self.process.slots
        slot = slots.slot_for(prompt)
        prompt = replace(
            prompt,
            max_tokens=prompt.max_tokens or _REPLY_TOKENS,
            temperature=prompt.temperature or 0,
        )
        with (yield from slots.take_main(cancel)) if slot == MAIN else nullcontext():
            if slot == MAIN:
                slots.saved.restore(prompt.messages[0].content)
            yield from client.complete(prompt, cancel, id_slot=slot)

    def _keep_warm(self, first: Opening) -> None:
        """Have the model read how prompts begin before anyone asks, and again on a change."""
        warmed, save_at = None, math.inf
        with suppress(Cancelled):
            while True:
                process = self.process
                if process.state is BrainState.READY:
                    pid = process.pid
                    try:
                        prompt = first(_PROTOCOLS)
                        if warmed != (pid, prompt.messages):
                            self._warm_pid, warmed = 0, (pid, prompt.messages)
                            list(self._read_instructions(prompt, settled=False))
                            save_at = time.monotonic() + SETTLE_SECONDS
                        elif time.monotonic() > save_at:
                            save_at = math.inf
                            if process.slots.saved.prompt != digest(prompt.messages):
                                list(self._read_instructions(prompt, settled=True))
                    except Exception as error:
                        self._closed.check()
                        log.warning("The local model could not read its instructions: %s", error)
                    self._warm_pid = pid  # questions wait for this, so it is set whatever happened
                self._closed.sleep(
                    _RECHECK_SECONDS if self._warm_pid == process.pid > 0 else _POLL_SECONDS
                )

    def _read_instructions(self, prompt: Prompt, settled: bool) -> Iterator[BackendOutput]:
        """They are saved while the slot is held, so that no question can get into the file."""
        slots, name = self.process.slots, digest(prompt.messages)
        slots.end_idle_work()
        client = yield from self._await_client(self._closed)
        with (yield from slots.take_main(self._closed)):
            slot = slots.slot_for(prompt, main=True)
            slots.saved.restore(prompt.messages[0].content)
            outputs = client.complete(replace(prompt, temperature=0), self._closed, id_slot=slot)
            usage = sum((one for one in outputs if isinstance(one, Usage)), Usage())
            # A file can be restored without complaint, and be of no use all the same.
            if settled or not slots.saved.prompt or usage.tokens_read > usage.tokens_cached:
                slots.saved.save(name)
