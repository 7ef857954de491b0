"""A short timeout that a slow machine cannot set off."""

import queue
from types import SimpleNamespace

from ovos_skill_agent.agent import workers


def time_out_only_while(monkeypatch, is_stuck):
    """A wait for a brain or a tool goes on past its time, unless `is_stuck()` by then."""

    class Queue(queue.SimpleQueue):
        def get(self, timeout):
            while True:
                try:
                    return super().get(timeout=timeout)
                except queue.Empty:
                    if is_stuck():
                        raise

    monkeypatch.setattr(workers, "queue", SimpleNamespace(SimpleQueue=Queue, Empty=queue.Empty))
