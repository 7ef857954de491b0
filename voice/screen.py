"""Show a turn on the device's screen: the question on top, below it the tool or the answer."""

import re
from collections.abc import Callable

from ovos_skill_agent.speech.phrases import phrase

_TITLE_CHARS = 200
_TEXT_CHARS = 600


class Screen:
    def __init__(self, show: Callable[[str, str], None] | None, question: str, lang: str) -> None:
        self._show = show
        self._title = _plain(question[:_TITLE_CHARS])
        self._lang = lang
        self._said = ""

    def waiting(self) -> None:
        self._put("…")

    def tool(self, name: str) -> None:
        self._put(phrase(self._lang, "screen_tool", tool=name.replace("_", " ")))

    def said(self, sentence: str) -> None:
        self._said = f"{self._said} {sentence}".strip()[-_TEXT_CHARS:]
        self._put(self._said)

    def _put(self, text: str) -> None:
        if self._show:
            self._show(_plain(text[:_TEXT_CHARS]), self._title)


def _plain(text: str) -> str:
    """Qt renders a label as HTML once it sees a tag or an entity, and would fetch an image."""
    return re.sub(r"&(?=#?\w+;)", "& ", text.replace("<", "‹").replace(">", "›"))
