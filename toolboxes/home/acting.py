"""Carry steps out, once, and find out what really happened."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ovos_skill_agent.toolboxes.home.devices import Device, Home
from ovos_skill_agent.toolboxes.home.link import REPLY_SECONDS, HomeError, Link
from ovos_skill_agent.toolboxes.home.lists import same_item
from ovos_skill_agent.toolboxes.home.mirror import Mirror
from ovos_skill_agent.toolboxes.home.services import Cannot, Step, reverse
from ovos_skill_agent.toolboxes.home.wording import Voice

_CONFIRM_SECONDS = 2
"""A radio device reports its new state a little after the service has returned."""
_UNKNOWN = frozenset({"no_reply", "lost", "unconfirmed", "item_unsure"})


@dataclass
class Report:
    done: list[Step] = field(default_factory=list)
    troubles: dict[str, list[Device]] = field(default_factory=lambda: defaultdict(list))
    """By their row of home_replies.list."""
    way_back: list[Step] = field(default_factory=list)


def verdict(troubles: Collection[str]) -> bool | None:
    """Whether all was done, from the rows that tell what was not. None if nobody can tell."""
    return not troubles if _UNKNOWN.isdisjoint(troubles) else None


def carry_out(steps: Sequence[Step], home: Home, link: Link, mirror: Mirror) -> Report:
    report = Report()
    before = {step.device.id: home.state(step.device) for step in steps}
    # One call a device, so that a failure names its device.
    sent = [(step, _send(step, link)) for step in steps]
    deadline = time.monotonic() + REPLY_SECONDS
    accepted = []
    for step, reply in sent:
        try:
            reply.result(max(0, deadline - time.monotonic()))
            accepted.append(step)
        except TimeoutError:
            report.troubles["no_reply"].append(step.device)
        except HomeError as error:
            report.troubles[error.cause].append(step.device)

    def shows(step: Step) -> bool:
        return not step.shows_as or home.state(step.device).value in step.shows_as

    mirror.wait_until(lambda: all(map(shows, accepted)) or not link.is_open, _CONFIRM_SECONDS)
    for step in accepted:
        if shows(step):
            report.done.append(step)
        else:
            is_jammed = home.state(step.device).value == "jammed"
            report.troubles["jammed" if is_jammed else "unconfirmed"].append(step.device)
        with suppress(Cannot):
            was = before[step.device.id]
            is_unchanged = was.value in step.shows_as and not step.data
            report.way_back += [] if is_unchanged else reverse(step, was)
    return report


def open_items(device: Device, link: Link) -> list[str]:
    reply = link.ask(
        "call_service",
        domain="todo",
        service="get_items",
        target={"entity_id": device.id},
        service_data={"status": ["needs_action"]},
        return_response=True,
    )
    (listed,) = reply["response"].values()
    return [str(item["summary"]) for item in listed["items"]]


def change_list(
    device: Device, action: str, items: Sequence[str], link: Link, voice: Voice
) -> tuple[str, list[Step], set[str]]:
    """The reply, in the speaker's own words for the items; the way back; and what went wrong."""
    present = open_items(device, link)
    outcomes: dict[str, list[str]] = defaultdict(list)
    way_back = []
    for item in items:
        known = same_item(item, present, voice.lang)
        if action == "add" and known and len(known.split()) == len(item.split()):
            outcomes["already_listed"].append(item)
        elif action != "add" and not known:
            outcomes["not_listed"].append(item)
        else:
            forth, back = _list_steps(device, action, item if action == "add" else str(known))
            try:
                _send(forth, link).result(REPLY_SECONDS)
                outcomes[f"did_{action}"].append(item)
                way_back.append(back)
            except TimeoutError:
                link.close()  # so that the other items do not queue up behind it
                outcomes["item_unsure"].append(item)
            except HomeError as error:
                outcomes["item_unsure" if error.cause == "lost" else "item_failed"].append(item)
    name = voice.name(device)
    said = (voice.say(row, items=voice.joined(some), names=name) for row, some in outcomes.items())
    return " ".join(said), way_back, outcomes.keys() - {f"did_{action}", "already_listed"}


def _list_steps(device: Device, action: str, item: str) -> tuple[Step, Step]:
    def step(service: str, **data: str) -> Step:
        return Step(device, service, "restore", {"item": item, **data})

    if action == "complete":
        return step("update_item", status="completed"), step("update_item", status="needs_action")
    add, remove = step("add_item"), step("remove_item")
    return (add, remove) if action == "add" else (remove, add)


def _send(step: Step, link: Link) -> Future[Any]:
    return link.send(
        "call_service",
        domain=step.device.domain,
        service=step.service,
        target={"entity_id": step.device.id},
        service_data=dict(step.data),
    )
