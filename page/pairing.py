"""Who may get in: the paired browsers, and the invitations that each pair one more.

They lie in a private file, which is also how `ovos-agent page` reaches a running skill. The bus
will not do for that, since it has no login. For the same reason any program on it can ask for a
spoken code and hear it, so a code opens the set-up at once only to the first browser.
"""

import fcntl
import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from ovos_skill_agent.documents.saving import save

INVITATION_SECONDS = 300
WAITING_SECONDS = 24 * 3600
"""Not for good, or an owner whose only browser has lost its cookie would need a terminal."""
WRONG_TRIES = 5
CODE_DIGITS = 6
_OPEN_AT_ONCE = 5
_SEEN_SECONDS = 3600


class Invitation(BaseModel):
    id: str
    made: float
    keys: list[str]
    """Digests of its link's token and of its code. Empty once it is used or void."""
    is_spoken: bool = False
    host: str = ""
    port: int = 0
    """These two where they were asked for. Otherwise the settings tell."""
    served_at: tuple[str, int] | None = None
    trouble: str = ""
    """One of these two is the answer of the process that serves the page."""


class PairedBrowser(BaseModel):
    id: str
    """The digest of the token in its cookie."""
    name: str
    paired: float
    seen: float
    waits_until: float = 0
    """Until then it cannot change the set-up, unless a browser that can allows it."""
    host: str = ""
    port: int = 0

    @property
    def is_waiting(self) -> bool:
        return time.time() < self.waits_until


class GuestList(BaseModel):
    cookie_key: str = ""
    browsers: list[PairedBrowser] = []
    invitations: list[Invitation] = []
    wrong_tries: int = 0


@dataclass(frozen=True)
class Ticket:
    """An invitation's secrets, which only its inviter ever has."""

    id: str
    token: str
    code: str


class CutOff(Exception):
    """There were too many wrong tries. Nothing pairs until the owner asks again."""


class Pairings:
    """For any thread and process. A change raises OSError where it cannot be saved."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.announce: Callable[[], None] = lambda: None
        """Called when a spoken code has let a new browser in."""

    def read(self) -> GuestList:
        """A damaged file lets nobody in, and gives way to the next invitation."""
        with suppress(OSError, ValueError):
            guests = GuestList.model_validate_json(self.path.read_bytes())
            # Either way, since a device without a battery may have its clock set back.
            guests.invitations = [
                one
                for one in guests.invitations
                if abs(time.time() - one.made) < INVITATION_SECONDS
            ]
            return guests
        return GuestList()

    @contextmanager
    def changed(self) -> Iterator[GuestList]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(self.path.with_suffix(".lock"), os.O_RDONLY | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            guests = self.read()
            before = guests.model_copy(deep=True)
            yield guests
            if guests != before:
                save(self.path, guests.model_dump_json(indent=2).encode())
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # a fork of ovos-core may hold a copy
            os.close(lock)

    def invite(self, host: str = "", port: int = 0, *, with_code: bool = False) -> Ticket:
        code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}" if with_code else ""
        ticket = Ticket(secrets.token_hex(8), secrets.token_hex(16), code)
        keys = [_digest(key) for key in (ticket.token, code) if key]
        new = Invitation(id=ticket.id, made=time.time(), keys=keys, host=host, port=port)
        new.is_spoken = with_code
        with self.changed() as guests:
            guests.invitations = [*guests.invitations, new][-_OPEN_AT_ONCE:]
            guests.wrong_tries = 0
            guests.cookie_key = guests.cookie_key or secrets.token_hex()
        return ticket

    def pair(self, key: str, name: str, token: str = "") -> str | None:
        """The browser's token, which stays the same if it is paired already. None for a wrong key.

        Tries are counted for all browsers together, since a guesser can change its address.
        """
        with self.changed() as guests:
            if guests.wrong_tries >= WRONG_TRIES and guests.invitations:
                raise CutOff
            known = next((one for one in guests.browsers if one.id == _digest(token)), None)
            used = next((one for one in guests.invitations if _digest(key) in one.keys), None)
            if used is None:
                guests.wrong_tries += bool(guests.invitations and not known)
                for one in guests.invitations if guests.wrong_tries >= WRONG_TRIES else ():
                    one.keys = []
                return token if known else None
            used.keys = []
            is_announced = used.is_spoken and known is None
            if known is None:
                token, now = secrets.token_hex(), time.time()
                known = PairedBrowser(id=_digest(token), name=name, paired=now, seen=now)
                known.waits_until = now + WAITING_SECONDS if guests.browsers else 0
                guests.browsers.append(known)
            known.host, known.port = used.host, used.port
            known.waits_until = known.waits_until if used.is_spoken else 0
        if is_announced:
            self.announce()
        return token

    def browser(self, token: str) -> PairedBrowser | None:
        """The one that holds this token, which is thereby seen."""
        found = next((one for one in self.read().browsers if one.id == _digest(token)), None)
        if found and abs(time.time() - found.seen) > _SEEN_SECONDS:
            with suppress(OSError), self.changed() as guests:
                for one in guests.browsers:
                    one.seen = time.time() if one.id == found.id else one.seen
        return found

    def allow(self, browser_id: str) -> None:
        with self.changed() as guests:
            for one in guests.browsers:
                one.waits_until = 0 if one.id == browser_id else one.waits_until

    def remove(self, browser_id: str) -> None:
        with self.changed() as guests:
            guests.browsers = [one for one in guests.browsers if one.id != browser_id]


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
