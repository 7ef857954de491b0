"""Answer "open your page": say where it is and a code, and show both with a QR code."""

import io
import logging
import re
import secrets
from collections.abc import Callable
from contextlib import suppress

from ovos_skill_agent.agent.sessions import LOCAL_SESSION
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.page.keeper import SWITCHED_OFF, PageUnserved, WayIn, invite
from ovos_skill_agent.page.pairing import Pairings
from ovos_skill_agent.speech.phrases import phrase

log = logging.getLogger(__name__)

ShowPicture = Callable[[str, str, str], None]
"""Takes a file's path, a caption and a title."""


def announce(pairings: Pairings, show: ShowPicture, asker: Asker) -> tuple[str, list[str]]:
    """The name of the dialog, and its sentences."""
    lang = asker.lang
    if asker.remote:
        return "page_not_here", [phrase(lang, "page_not_here")]
    try:
        way = invite(pairings, with_code=True)
    except PageUnserved as error:
        log.warning("The page was asked for, but %s", error)
        dialog = "page_off" if str(error) == SWITCHED_OFF else "page_failed"
        return dialog, [phrase(lang, dialog)]
    if asker.session == LOCAL_SESSION:  # the screen stands in the device's own room
        with suppress(OSError):
            caption = phrase(lang, "page_caption", code=f"{way.code[:3]} {way.code[3:]}")
            show(_picture(pairings, way), caption, f"http://{way.address}")
    slots = {"address": spelled(way.address, lang), "code": ", ".join(way.code)}
    return "page_at", [
        phrase(lang, name, **slots) for name in ("page_at", "page_code", "page_again")
    ]


def spelled(address: str, lang: str) -> str:
    """Sign by sign, since a voice reads 192.168 as a decimal, and a port as thousands."""
    names = {".": phrase(lang, "sign_dot"), ":": phrase(lang, "sign_colon")}
    parts = re.findall(r"[\d.:]|[^\d.:]+", address)
    return " ".join(f"{names[part]}," if part in names else part for part in parts)


def _picture(pairings: Pairings, way: WayIn) -> str:
    import segno

    folder = pairings.path.parent
    for old in folder.glob("pairing-*.png"):
        old.unlink(missing_ok=True)
    segno.make_qr(way.link).save(picture := io.BytesIO(), kind="png", scale=10)
    # A new name each time, since the screen keeps a picture by its name.
    save(path := folder / f"pairing-{secrets.token_hex(4)}.png", picture.getvalue())
    return str(path)
