"""The owner's sentence templates, read here so that what fits none need not be sent."""

import re
from contextlib import suppress

import regex

from ovos_skill_agent.speech.words import plain

_SLOT = re.compile(r"\{[^{}]*\}|<[^<>]*>")
_PIECE = re.compile(rf"{_SLOT.pattern}|[()\[\]|;]|[^()\[\]|;{{<]+")
_SIGNS = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", ";": "|"}
_MATCH_SECONDS = 0.02


class Template:
    """As "(turn|switch) on [the] {colour} lights". It may fit more than Home Assistant finds."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.has_slots = bool(_SLOT.search(text))
        self.words = frozenset(plain(_SLOT.sub(" ", text)).split())

    def fits(self, said: str) -> bool:
        """Never one of slots alone, by which some owners pass every sentence on to a model."""
        signs = _SIGNS | ({")": ")+"} if ";" in self._text else {})  # ";" allows any order
        pattern = "".join(
            signs.get(piece) or (".*" if _SLOT.match(piece) else _letters(piece))
            for piece in _PIECE.findall(self._text)
        )
        with suppress(regex.error, TimeoutError):
            found = regex.fullmatch(pattern, _letters(said), timeout=_MATCH_SECONDS)
            return bool(self.words and found)
        return False


def _letters(text: str) -> str:
    return plain(text).replace(" ", "")
