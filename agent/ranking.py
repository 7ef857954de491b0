"""Rank tools by how well their words fit a question (BM25), in any of our languages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ovos_skill_agent.agent.tools import Tool
from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import plain

_STEM = 5
"""Words match by their first letters, which joins cognates: Temperatur, température."""
_K1, _B = 1.2, 0.6
_NAME_WEIGHT, _DESCRIPTION_WEIGHT = 3, 2


class Match(NamedTuple):
    tool: Tool
    score: float
    close: bool
    """The two share more than a stray word."""


class ToolIndex:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools = tools
        counts = [_tool_terms(tool) for tool in tools]
        usual = sum(count.total() for count in counts) / max(len(counts), 1) or 1
        holders = Counter(term for count in counts for term in count)
        self._weights: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, count in enumerate(counts):
            damping = _K1 * (1 - _B + _B * count.total() / usual)
            for term, times in count.items():
                rarity = math.log(1 + (len(tools) + 0.5) / holders[term])
                self._weights[term].append((position, rarity * times / (times + damping)))

    def rank(self, query: str, lang: str) -> list[Match]:
        """Tools that share a word with the query, best first."""
        skipped, english = _vocabulary(locale_folder(lang))
        stems = {_stem(word, lang) for word in _words(query) if word not in skipped}
        terms = stems | {_stem(meaning) for one in stems for meaning in english.get(one, ())}
        weights: dict[int, list[float]] = defaultdict(list)
        for term in terms:
            for position, weight in self._weights.get(term, ()):
                weights[position].append(weight)
        matches = [
            Match(self.tools[position], math.fsum(found), len(found) > 1 or len(stems) <= 3)
            for position, found in sorted(weights.items())
        ]
        return sorted(matches, key=lambda match: -match.score)


def _tool_terms(tool: Tool) -> Counter[str]:
    text = " ".join(
        [tool.name] * _NAME_WEIGHT
        + [tool.description] * _DESCRIPTION_WEIGHT
        + list(_schema_words(tool.parameters))
    )
    skipped, _ = _vocabulary(DEFAULT_FOLDER)
    return Counter(_stem(word) for word in _words(text) if word not in skipped)


def _schema_words(schema: Mapping[str, Any]) -> Iterator[str]:
    yield str(schema.get("description", ""))
    yield from map(str, schema.get("enum") or ())
    for key, inner in schema.get("properties", {}).items():
        yield key
        yield from _schema_words(inner)
    if "items" in schema:
        yield from _schema_words(schema["items"])


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d'’]", " ", text)
    return [word for word in plain(spaced).split() if len(word) > 1]


def _stem(word: str, lang: str = "en") -> str:
    return stem(word, lang)[:_STEM]


@cache
def _vocabulary(folder: str) -> tuple[frozenset[str], dict[str, list[str]]]:
    """Words that say nothing, and the English for common ones: most tools are described in it."""
    english: dict[str, list[str]] = defaultdict(list)
    for meaning, words in table(folder, "tool_words.list").items():
        for word in _words(" ".join(words)):
            english[_stem(word, folder)] += _words(meaning)
    return frozenset(_words(" ".join(table(folder, "memory_stop_words.list")["common"]))), english
