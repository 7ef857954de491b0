"""A forgiving reader for the JSON and calls that models write. It never mends what is cut off."""

import json
import math
import re
from typing import Any

from ovos_skill_agent.agent.results import encodable

_DEPTH = 32
_SPACE = re.compile(r"\s*")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"|' r"'((?:[^'\\]|\\.)*+)'", re.S)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.S)
_NUMBER = re.compile(r"-?\d{1,300}(\.\d+)?([eE][-+]?\d{1,3})?")
_KEY = re.compile(r"([\w$.-]+)\s*[:=]")
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_WORD = re.compile("|".join(_WORDS), re.I)


class Unreadable(ValueError):
    def __init__(self, problem: str, unfinished: bool = False) -> None:
        super().__init__(problem)
        self.unfinished = unfinished


def read_json(data: str | bytes) -> Any:
    """Strictly, as servers write it. None if it is no JSON."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def unescape(body: str) -> str:
    def one(match: re.Match[str]) -> str:
        written = "'" if match[0] == "\\'" else read_json(f'"{match[0]}"')
        return encodable(written or match[0])

    return _ESCAPE.sub(one, body)


class Scanner:
    """Takes single quotes, bare keys, trailing commas and Python's constants."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.at = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, literal: str) -> bool:
        self.take(_SPACE)
        found = self.text.startswith(literal, self.at)
        self.at += len(literal) if found else 0
        return found

    @property
    def at_end(self) -> bool:
        self.take(_SPACE)
        return self.at == len(self.text)

    def value(self, depth: int = 0) -> Any:
        if depth > _DEPTH:
            raise Unreadable("nested too deeply")
        if self.skip("{"):
            loose, named = self.members("}", depth)
            if loose:
                raise Unreadable("a value has no name")
            return named
        if self.skip("["):
            loose, named = self.members("]", depth)
            if named:
                raise Unreadable("a list has no names")
            return loose
        if match := self.take(_STRING):
            return unescape(match[1] if match[1] is not None else match[2])
        if match := self.take(_NUMBER):
            number = float(match[0]) if match[1] or match[2] else int(match[0])
            if math.isinf(number):  # JSON has no such value, so no server would take the call back
                raise Unreadable("a number is too large")
            return number
        if match := self.take(_WORD):
            return _WORDS.get(match[0].lower())
        raise self._unexpected()

    def members(self, closer: str, depth: int = 0) -> tuple[list[Any], dict[str, Any]]:
        """The unnamed and the named values up to `closer`."""
        loose: list[Any] = []
        named: dict[str, Any] = {}
        while not self.skip(closer):
            if key := self.take(_KEY):
                named[key[1]] = self.value(depth + 1)
            else:
                value = self.value(depth + 1)
                if isinstance(value, str) and (self.skip(":") or self.skip("=")):
                    named[value] = self.value(depth + 1)
                else:
                    loose.append(value)
            if not self.skip(",") and not self.text.startswith(closer, self.at):
                raise self._unexpected()
        return loose, named

    def _unexpected(self) -> Unreadable:
        if self.at_end or (self.text[self.at] in "\"'" and not _STRING.match(self.text, self.at)):
            return Unreadable("it ends too soon", unfinished=True)
        return Unreadable(f"unexpected text at character {self.at + 1}")
