"""The local model as a backend: waits while it loads, and keeps its prompt cache warm."""

import logging
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ovos_skill_agent.agent.brain import BrainState, Thought
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Cancelled, Reason, TurnError
from ovos_skill_agent.agent.events import Usage
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.brains.backend import (
    Backend,
    BackendOutput,
    Opening,
    Openings,
    Prompt,
    Protocol,
)
from ovos_skill_agent.brains.local.files import find_model
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.local.prompt_cache import UNFINISHED, digest
from ovos_skill_agent.brains.openai import OpenAIBackend

log = logging.getLogger(__name__)

_PROTOCOLS: Sequence[Protocol] = ("grammar", "native", "text")
_REPLY_TOKENS = 400
_POLL_SECONDS = 0.1
_RECHECK_SECONDS = 2
_IDLE_SECONDS = 0.2
_QUIET_SECONDS = 3
"""After a question, before other jobs' instructions are read: a follow-up may come."""
_SIGNS_OF_READING = 2
"""With fewer reports of progress, the cache may still hold the question before."""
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
                with (yield from self.process.cache.take(cancel)):
                    self.process.cache.load(prompt)
                    if prompt.steady and not self.process.cache.saved(prompt):
                        opening = [*prompt.messages[: prompt.steady], user("Hello")]
                        yield from self._learn(
                            client, replace(prompt, messages=opening), cancel, UNFINISHED
                        )
                    yield from _send(client, prompt, cancel)
                return
            except TurnError as error:
                if last_try or error.reason is not Reason.UNREACHABLE:
                    raise
                cancel.sleep(1)  # the process has just died, and is about to be started again

    def read_ahead(self, coming: Opening) -> None:
        if self.state is not BrainState.READY or self._client is None:
            return
        client, cache, stop = self._client[1], self.process.cache, Cancellation()

        def read() -> None:
            with suppress(Cancelled, TurnError), self._closed.on_cancel(stop.cancel):
                stop.sleep(_IDLE_SECONDS)
                prompt = coming(_PROTOCOLS)
                if cache.saved(prompt) and (held := cache.take_if_idle(stop)):
                    with held:
                        cache.load(prompt)
                        list(_send(client, prompt, stop))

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

    def _keep_warm(self, openings: Openings) -> None:
        """Have the model read each job's instructions before anyone asks, and again on a change."""
        due: dict[str, float] = {}
        with suppress(Cancelled):
            while True:
                if (process := self.process).state is BrainState.READY:
                    pid = process.pid
                    try:
                        prompts, settled = openings(_PROTOCOLS), time.monotonic() + SETTLE_SECONDS
                        names = [digest(one.messages) for one in prompts]
                        due = {name: due.get(name, settled) for name in names}
                        for prompt, name in zip(prompts, names, strict=True):
                            self._refresh(prompt, name, due[name], is_first=self._warm_pid != pid)
                            self._warm_pid = pid
                    except Exception as error:
                        self._closed.check()
                        log.warning("The local model could not read its instructions: %s", error)
                    self._warm_pid = pid  # it counts as loading until then, whatever happened
                self._closed.sleep(
                    _RECHECK_SECONDS if self._warm_pid == process.pid > 0 else _POLL_SECONDS
                )

    def _refresh(self, prompt: Prompt, name: str, due: float, is_first: bool) -> None:
        cache, stop = self.process.cache, Cancellation()

        def is_stale() -> bool:
            saved = cache.saved(prompt)
            return saved in ("", UNFINISHED) or saved != name and time.monotonic() >= due

        is_quiet = time.monotonic() - cache.asked_at > _QUIET_SECONDS
        if is_quiet and (is_first or is_stale()) and (held := cache.take_if_idle(stop)):
            with held, self._closed.on_cancel(stop.cancel), suppress(Cancelled):
                cache.load(prompt)  # which may find the file damaged
                if is_stale():
                    list(self._learn(self._ready_client(), prompt, stop, name))

    def _learn(
        self, client: OpenAIBackend, prompt: Prompt, cancel: Cancellation, name: str
    ) -> Iterator[BackendOutput]:
        """Read instructions and save them: if a question cuts that short, as far as they got."""
        cache, signs = self.process.cache, 0
        try:
            for output in _send(client, replace(prompt, max_tokens=1), cancel):
                signs += 1
                yield output if isinstance(output, Usage) else Thought()
        except Cancelled:
            if signs > _SIGNS_OF_READING and not self._closed.cancelled:
                cache.save(prompt, UNFINISHED)
            raise
        cache.save(prompt, name)


def _send(client: OpenAIBackend, prompt: Prompt, cancel: Cancellation) -> Iterator[BackendOutput]:
    most, temperature = prompt.max_tokens or _REPLY_TOKENS, prompt.temperature or 0
    return client.complete(replace(prompt, max_tokens=most, temperature=temperature), cancel)
