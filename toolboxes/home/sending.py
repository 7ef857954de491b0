"""Each step is sent once, and then followed to see what really happens."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any

from ovos_skill_agent.toolboxes.home.devices import EntityState, Home
from ovos_skill_agent.toolboxes.home.kinds import as_kind, kind_of
from ovos_skill_agent.toolboxes.home.link import REPLY_SECONDS, HomeError, Link
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.steps import Service

_MOST_ONE_BY_ONE = 30
"""A call of its own lets an error name its device."""
_BATCH = 100
"""Home Assistant drops a link on which some thousand messages wait, and each device sends one."""
_UNATTENDED_SECONDS = 30
"""Nobody waits for a plan, so it can see a garage door to its end."""
PARTLY = "partly"
"""The error of a batch may be that of one device, so the states must tell."""
Outcomes = list[tuple[Service, str]]
"""Each step with the row that tells of its failure, or with none."""


def send(steps: Sequence[Service], link: Link) -> Outcomes:
    """A device gets its next step once it has taken the one before."""
    outcomes: Outcomes = []
    failed: set[str] = set()
    for wave in _waves(steps):
        sent: list[tuple[list[Service], Future[Any]]] = []
        for batch in _batches([one for one in wave if one.item or one.device.id not in failed]):
            if sent and len(wave) > _MOST_ONE_BY_ONE:
                wait([sent[-1][1]], timeout=1)
            sent.append((batch, _call(batch, link)))
        deadline = time.monotonic() + REPLY_SECONDS
        for batch, reply in sent:
            try:
                reply.result(max(0, deadline - time.monotonic()))
                outcomes += [(one, "") for one in batch]
            except (TimeoutError, HomeError) as error:
                cause = error.cause if isinstance(error, HomeError) else "no_reply"
                cause = PARTLY if cause == "rejected" and batch[1:] else cause
                failed.update(one.device.id for one in batch if cause != PARTLY)
                outcomes += [(one, cause) for one in batch]
        if any(cause in ("no_reply", "lost") for _, cause in outcomes):
            taken = {id(one) for one, _ in outcomes}
            return outcomes + [(one, "no_reply") for one in steps if id(one) not in taken]
    return outcomes


def follow(
    outcomes: Outcomes,
    before: Mapping[str, EntityState],
    home: Home,
    link: Link,
    mirror: Mirror,
    is_awaited: bool,
) -> Outcomes:
    """A listener, if one `is_awaited`, is told that a blind has begun, and sees the rest."""
    last = {one.device.id: one for one, cause in outcomes if cause in ("", PARTLY)}
    pending = list(last.values())

    def has_ended(step: Service) -> bool:
        now, was = as_kind(step.device, home.state(step.device)), before[step.device.id]
        if now.state.value in now.under_way and step.shows_as and not is_awaited:
            return False
        return now.shows(step, was) or (now.state.value in now.faults and now.state is not was)

    def have_ended() -> bool:
        while pending and has_ended(pending[-1]):
            pending.pop()
        return not pending or not link.is_open

    def verdict(step: Service, cause: str) -> str:
        now, was = as_kind(step.device, home.state(step.device)), before[step.device.id]
        if cause == PARTLY:
            is_proven = now.state is not was or (step.shows_as and not step.data)
            return "" if is_proven and now.shows(step, was) else "rejected"
        if cause:
            # Some integrations answer only long after the device has done it.
            is_done = cause == "no_reply" and now.state.value in set(step.shows_as) - {was.value}
            return "" if is_done else now.why_rejected if cause == "rejected" else cause
        if step is not last[step.device.id] or now.shows(step, was):
            return ""
        if now.state.value in now.faults:
            return now.state.value
        is_back = now.state.value == was.value and now.state.since != was.since
        return "turned_back" if is_back else "unconfirmed"

    patience = max((kind_of(one).seconds for one in last), default=0)
    mirror.wait_until(have_ended, patience if is_awaited else _UNATTENDED_SECONDS)
    return [(step, verdict(step, cause)) for step, cause in outcomes]


def _waves(steps: Sequence[Service]) -> list[list[Service]]:
    waves: dict[int, list[Service]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for step in steps:
        waves[counts[step.device.id]].append(step)
        counts[step.device.id] += 1
    return list(waves.values())


def _batches(wave: Sequence[Service]) -> Iterator[list[Service]]:
    if len(wave) <= _MOST_ONE_BY_ONE:
        yield from ([one] for one in wave)
        return
    alike: dict[tuple[str, ...], list[Service]] = defaultdict(list)
    for step in wave:
        alike[step.device.domain, step.name, repr(step.data)].append(step)
    for steps in alike.values():
        yield from (steps[at : at + _BATCH] for at in range(0, len(steps), _BATCH))


def _call(batch: Sequence[Service], link: Link) -> Future[Any]:
    domain, _, service = batch[0].name.rpartition(".")
    return link.send(
        "call_service",
        domain=domain or batch[0].device.domain,
        service=service,
        target={"entity_id": [one.device.id for one in batch]},
        service_data=dict(batch[0].data),
    )
