"""The speakers that have been heard, kept on disk so that `rooms` can be held against them."""

import logging
import threading
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ovos_skill_agent.agent.sessions import LOCAL_SESSION, NAMELESS
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings import Settings

log = logging.getLogger(__name__)

_MOST = 50
_LONGEST_ID = 200
_NO_SITE = ("", "unknown", LOCAL_SESSION)
"""OVOS's word for none; and the one that `rooms` keeps for the device's own session."""


class HeardSpeaker(BaseModel, frozen=True):
    """Both ids are chosen by the client, so they are outside text."""

    session: str
    site: str = ""

    @property
    def id(self) -> str:
        """Its key in `rooms`. A satellite keeps its site, and may get a new session each day."""
        return self.session if self.session == LOCAL_SESSION else self.site or self.session


_FORMAT = TypeAdapter(list[HeardSpeaker])
_lock, _next_in_line = threading.Lock(), threading.Lock()
_known: dict[Path, list[HeardSpeaker]] = {}


def heard() -> list[HeardSpeaker]:
    """The device itself, then the others from the newest on, one for each id."""
    newest: dict[str, HeardSpeaker] = {}
    for one in sightings():
        newest.setdefault(one.id, one)
    return list(newest.values())


def sightings() -> list[HeardSpeaker]:
    """Also the earlier sessions of a site, and its earlier sites, as far as they are kept."""
    found = [*_known.get(_file(), ()), *_read(_file())]
    return list(dict.fromkeys([HeardSpeaker(session=LOCAL_SESSION), *found]))


def note(asker: Asker, settings: Settings) -> None:
    """Returns at once, since a bus handler calls it for every utterance."""
    site = "" if asker.site in _NO_SITE else asker.site
    ids = asker.session + site
    if asker.session == NAMELESS or len(ids) > _LONGEST_ID or not ids.isprintable():
        return
    speaker, path = HeardSpeaker(session=asker.session, site=site), _file()
    if speaker not in _known.get(path, ()) and speaker != HeardSpeaker(session=LOCAL_SESSION):
        _known[path] = _kept([speaker, *_known.get(path, ())], settings)
        if _next_in_line.acquire(blocking=False):  # or the one that waits saves this speaker too
            threading.Thread(
                target=_save, args=(path, settings), name="speakers", daemon=True
            ).start()


def _save(path: Path, settings: Settings) -> None:
    with _lock:
        _next_in_line.release()
        before = _read(path)
        if {*(speakers := _kept([*_known[path], *before], settings))} != {*before}:
            try:
                save(path, _FORMAT.dump_json(speakers))
            except OSError as error:
                log.warning("%s cannot be saved: %s", path, error.strerror)


def _kept(speakers: list[HeardSpeaker], settings: Settings) -> list[HeardSpeaker]:
    """Clients that make up a session for each question must not push out a satellite."""
    named = {*settings.rooms, *settings.trusted_sessions}
    newest: dict[tuple[str, str], HeardSpeaker] = {}
    for one in speakers:
        newest.setdefault((one.site, one.session * (one.session in named or not one.site)), one)
    return [one for at, (ids, one) in enumerate(newest.items()) if at < _MOST or named & {*ids}]


def _read(path: Path) -> list[HeardSpeaker]:
    try:
        return _FORMAT.validate_json(path.read_bytes())
    except (OSError, ValueError):
        return []


def _file() -> Path:
    return data_dir() / "speakers.json"
