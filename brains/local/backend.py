"""The local model as a backend: waits while it loads, and keeps its prompt cache warm."""

import logging
import math
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.brains.backend import (
    Backend,
    BackendOutput,
    Openings,
    Prompt,
    Protocol,
    as_opening,
)
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.local.prompt_cache import digest
from ovos_skill_agent.brains.local.serving import JOB_SLOT, SIDE_SLOT
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.progress import Progress

log = logging.getLogger(__name__)

_PROTOCOLS: Sequence[Protocol] = ("grammar", "native", "text")
_REPLY_TOKENS = 400
_POLL_SECONDS = 0.1
RECHECK_SECONDS = 2
_IDLE_SECONDS = 0.2
QUIET_SECONDS = 5
"""After a question, before other jobs' prompts are read: a follow-up may come."""
SETTLE_SECONDS = 20
"""While OVOS loads its skills the instructions change often, and an SD card wears with writing."""
_KEPT = math.inf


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

    @property
    def progress(self) -> Progress | None:
        """None once it is ready or down, and before anything has asked for the model."""
        process, client, state = self._process, self._client, self.state
        if process is None or state in (BrainState.READY, BrainState.DOWN):
            return None
        if state is BrainState.DOWNLOADING:
            return process.fetched
        if process.state is not BrainState.READY:
            return Progress("loading")
        return (client and client[0] == process.pid and client[1].reading) or Progress("reading")

    def protocols(self, cancel: Cancellation) -> Sequence[Protocol]:
        return _PROTOCOLS

    def start(self, openings: Openings) -> None:
        if not self._started:
            self._started = True
            threading.Thread(
                target=self._keep_warm, args=(openings,), name="model warm-up", daemon=True
            ).start()

    def complete(self, prompt: Prompt, cancel: Cancellation) -> Iterator[BackendOutput]:
        for last_try in (False, True):
            client = yield from self._await_client(cancel)
            try:
                yield from self._answer(client, prompt, cancel)
                return
            except TurnError as error:
                if last_try or error.reason is not Reason.UNREACHABLE:
                    raise
                cancel.sleep(1)  # the process has just died, and is about to be started again

    def read_ahead(self, coming: Openings) -> None:
        if self.state is not BrainState.READY or self._client is None:
            return
        client, cache = self._client[1], self.process.cache
        asked_at = cache.asked_at

        def read() -> None:
            with suppress(Cancelled, TurnError):
                self._closed.sleep(_IDLE_SECONDS)
                for prompt in coming(_PROTOCOLS):
                    if cache.asked_at == asked_at and cache.saved(prompt):
                        self._read_while_idle(client, prompt, save=False)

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
        return self._ready_client()

    def _ready_client(self) -> OpenAIBackend:
        process = self.process
        with self._lock:
            if self._client is None or self._client[0] != process.pid:
                if self._client:
                    self._client[1].close()
                self._client = process.pid, OpenAIBackend(process.address, process.key, "")
            return self._client[1]

    def _answer(
        self, client: OpenAIBackend, prompt: Prompt, cancel: Cancellation
    ) -> Iterator[BackendOutput]:
        cache = self.process.cache
        if not prompt.steady and not cache.saved(prompt):
            cache.give_way()
            yield from _send(client, prompt, cancel, SIDE_SLOT)
            return
        with (yield from cache.take(cancel)):
            cache.load(prompt)
            if not cache.saved(prompt):
                opening = as_opening(prompt, prompt.steady)
                yield from (Thought() for _ in _send(client, opening, cancel))
                cache.save(opening)
            yield from _send(client, prompt, cancel)

    def _keep_warm(self, openings: Openings) -> None:
        """Have the model read each job's prompt before anyone asks, and again on a change."""
        due: dict[str, float] = {}
        with suppress(Cancelled):
            while True:
                process = self.process
                if process.state is not BrainState.READY:
                    self._closed.sleep(_POLL_SECONDS)
                    continue
                pid = process.pid
                try:
                    prompts = {digest(one.messages): one for one in openings(_PROTOCOLS)}
                    settled = time.monotonic() + SETTLE_SECONDS
                    due = {name: due.get(name, settled) for name in prompts}
                    for name, prompt in prompts.items():
                        due[name] = self._refresh(prompt, due[name], self._warm_pid != pid)
                        self._warm_pid = pid
                except Exception as error:
                    self._closed.check()
                    log.warning("The local model could not read its instructions: %s", error)
                self._warm_pid = pid  # it counts as loading until then, whatever happened
                is_done = all(one == _KEPT for one in due.values())
                self._closed.sleep(RECHECK_SECONDS + SETTLE_SECONDS * is_done)

    def _refresh(self, opening: Prompt, due: float, is_first: bool) -> float:
        """When it may next replace its job's file. Each prompt does so once: two agents with
        different instructions would otherwise take the file from each other for ever."""
        cache, name, now = self.process.cache, digest(opening.messages), time.monotonic()
        saved = cache.saved(opening)
        is_stale = saved != name and due != _KEPT and (not saved or now >= due)
        if is_first or is_stale and now >= cache.asked_at + QUIET_SECONDS:
            self._read_while_idle(self._ready_client(), opening, save=is_stale)
        return _KEPT if cache.saved(opening) == name else due

    def _read_while_idle(self, client: OpenAIBackend, prompt: Prompt, save: bool) -> None:
        """It is saved while the slot is held, so that no question can get into the file."""
        cache, stop = self.process.cache, Cancellation()
        if held := cache.take_if_idle(stop):
            with held, suppress(Cancelled), self._closed.on_cancel(stop.cancel):
                cache.load(prompt)
                list(_send(client, prompt, stop))
                if save:
                    cache.save(prompt)


def _send(
    client: OpenAIBackend, prompt: Prompt, cancel: Cancellation, slot: int = JOB_SLOT
) -> Iterator[BackendOutput]:
    most, temperature = prompt.max_tokens or _REPLY_TOKENS, prompt.temperature or 0
    prompt = replace(prompt, max_tokens=most, temperature=temperature)
    return client.complete(prompt, cancel, id_slot=slot)
