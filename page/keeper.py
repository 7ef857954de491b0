"""Have the page listen just where a paired browser or an open invitation needs it."""

import fcntl
import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ovos_skill_agent.page.addresses import EVERYWHERE, Spot, why_not
from ovos_skill_agent.page.desk import Desk
from ovos_skill_agent.page.pairing import GuestList, Invitation, PairedBrowser, Pairings
from ovos_skill_agent.places import settings_file

if TYPE_CHECKING:
    from ovos_skill_agent.page.server import PageServer

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
SWITCHED_OFF = "the page is switched off, since page_port is 0"
_ANSWER_SECONDS = 30


class PageUnserved(Exception):
    """For the owner: why no browser can be paired."""


@dataclass(frozen=True)
class WayIn:
    address: str
    link: str
    code: str


class Duty:
    """One process serves the page: a skill, or else `ovos-agent page`."""

    def __init__(self) -> None:
        self._folder: int | None = None
        self._is_held = False

    def take(self) -> bool:
        # The folder, so that an unopened page leaves no file.
        with suppress(BlockingIOError):
            if self._folder is None:
                settings_file().parent.mkdir(parents=True, exist_ok=True)
                self._folder = os.open(settings_file().parent, os.O_RDONLY)
            if not self._is_held:
                fcntl.flock(self._folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._is_held = True
        return self._is_held

    def close(self) -> None:
        if self._folder is not None:
            fcntl.flock(self._folder, fcntl.LOCK_UN)  # a fork of ovos-core may hold a copy
            os.close(self._folder)
        self._folder, self._is_held = None, False


def invite(pairings: Pairings, host: str = "", port: int = 0, *, with_code: bool = False) -> WayIn:
    """Returns once the process on duty listens for the browser."""
    try:
        ticket = pairings.invite(host, port, with_code=with_code)
    except OSError as error:
        raise PageUnserved(f"{pairings.path} cannot be saved: {error.strerror}") from None
    deadline = time.monotonic() + _ANSWER_SECONDS
    while time.monotonic() < deadline:
        for one in pairings.read().invitations:
            if one.id == ticket.id and one.trouble:
                raise PageUnserved(one.trouble)
            if one.id == ticket.id and one.served_at:
                address = Spot(*one.served_at).address
                return WayIn(address, f"http://{address}/pair/{ticket.token}", ticket.code)
        time.sleep(0.05)
    raise PageUnserved("the running skill does not answer; see OVOS's log")


class PageKeeper:
    def __init__(
        self, desk: Desk, duty: Duty | None = None, standing: tuple[str, int] | None = None
    ) -> None:
        """With `standing`, a host and a port of which either may be empty, it listens there for
        good, and not where browsers were paired before.
        """
        self._desk, self._duty, self._standing = desk, duty or Duty(), standing
        self._servers: dict[Spot, PageServer] = {}
        self._troubles: dict[Spot, str] = {}
        self._cookie_key = ""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="agent page keeper", daemon=True)

    def start(self) -> None:
        with suppress(OSError):
            self._duty.take()
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()
        self._desk.close()
        self._listen_at(set())
        self._duty.close()

    def _watch(self) -> None:
        last = ""
        while not self._closed.wait(POLL_SECONDS):
            try:
                self._keep_up()
                last = ""
            except Exception as error:
                if last != (last := repr(error)):
                    log.exception("The page cannot be served")

    def _keep_up(self) -> None:
        is_asked_for = self._servers or self._desk.pairings.path.exists()
        if not (self._duty.take() and is_asked_for):
            return
        guests = self._desk.pairings.read()
        if guests.cookie_key != self._cookie_key:  # the file is new
            self._listen_at(set())
            self._cookie_key = guests.cookie_key
        self._listen_at(self._wanted(guests) if guests.cookie_key else set())
        self._desk.tidy()
        asked = {one.id for one in guests.invitations if not (one.served_at or one.trouble)}
        if asked:
            with self._desk.pairings.changed() as guests:
                for one in guests.invitations:
                    if one.id in asked:
                        self._answer(one)

    def _answer(self, invitation: Invitation) -> None:
        spot = self._spot(invitation)
        if spot is None:
            invitation.trouble = SWITCHED_OFF
        elif spot in self._servers or Spot(EVERYWHERE, spot.port) in self._servers:
            invitation.served_at = spot
            # So that a browser that was let in on loopback never opens the page to the network.
            invitation.host = invitation.host or (self._standing or ("", 0))[0]
            if invitation.port == self._desk.settings.page_port:
                invitation.port = 0  # it then follows that setting
        else:
            invitation.trouble = next(
                why for at, why in self._troubles.items() if at in (spot, (EVERYWHERE, spot.port))
            )
        if invitation.trouble:
            invitation.keys = []

    def _wanted(self, guests: GuestList) -> set[Spot]:
        guests_of_now: list[Invitation | PairedBrowser | None] = [
            *(one for one in guests.invitations if not one.trouble),
            *([None] if self._standing else guests.browsers),
        ]
        spots = {spot for spot in map(self._spot, guests_of_now) if spot}
        everywhere = {spot.port for spot in spots if spot.host == EVERYWHERE}
        return {spot for spot in spots if spot.host == EVERYWHERE or spot.port not in everywhere}

    def _spot(self, guest: Invitation | PairedBrowser | None) -> Spot | None:
        settings, (host, port) = self._desk.settings, self._standing or ("", 0)
        if not (port := port or settings.page_port):
            return None
        if guest:
            host, port = guest.host or host, guest.port or port
        return Spot(host or settings.page_host or EVERYWHERE, port)

    def _listen_at(self, spots: set[Spot]) -> None:
        for spot in self._servers.keys() - spots:
            self._servers.pop(spot).close()
        self._desk.hosts = {spot.host for spot in spots}
        before, self._troubles = self._troubles, {}
        for spot in spots - self._servers.keys():
            try:
                self._servers[spot] = self._open(spot)
                log.info("The page listens at %s:%s", *spot)
            except (OSError, TypeError) as error:
                self._troubles[spot] = (
                    f"the page cannot listen at {spot.host:.100}:{spot.port}: {why_not(error)}. "
                    "Change page_port or page_host"
                )
                if spot not in before:
                    log.error("Settings: %s", self._troubles[spot])

    def _open(self, spot: Spot) -> "PageServer":
        from ovos_skill_agent.page.app import make_app
        from ovos_skill_agent.page.server import PageServer

        listener = spot.listen()
        return PageServer(make_app(self._desk), listener)
