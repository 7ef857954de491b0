"""What kind of request an utterance is, learnt from examples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ovos_skill_agent.understanding.embedder import Embedder

GENERAL_REQUESTS = Path(__file__).with_name("requests.txt")
"""The kinds that belong to no toolbox."""
CARE_REQUESTS = Path(__file__).with_name("care_requests.txt")

MAY_SERVE = 0.3
"""The closeness from which a tool may serve a request. It misses one in five, so ask words too."""


@cache
def read_requests(path: Path | None) -> Mapping[str, tuple[str, ...]]:
    """Reads `[label]` sections with one utterance a line, and skips lines that begin with #."""
    sections: dict[str, list[str]] = {}
    section = None
    text = path.read_text(encoding="utf-8-sig") if path else ""
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.strip()
        if not line or line.startswith("#"):
            continue
        if line.startswith("[") and line.endswith("]"):
            section = sections.setdefault(line[1:-1].strip(), [])
        elif section is None:
            raise ValueError(f"{path}, line {number}: an example comes before any [label]")
        else:
            section.append(line)
    return {label: tuple(lines) for label, lines in sections.items()}


def merged(*paths: Path) -> dict[str, tuple[str, ...]]:
    """Several files may have examples of one label."""
    examples: dict[str, tuple[str, ...]] = {}
    for path in paths:
        for label, lines in read_requests(path).items():
            examples[label] = (*examples.get(label, ()), *lines)
    return examples


class Classifier:
    """Slow to build the first time that it meets its examples, so build it off a turn's thread."""

    def __init__(self, embedder: Embedder, examples: Mapping[str, Sequence[str]]) -> None:
        from ovos_skill_agent.understanding.regression import Regression

        self._embedder = embedder
        self.labels = tuple(label for label, lines in examples.items() if lines)
        if not self.labels:
            raise ValueError("a classifier needs at least one example")
        texts = [_plain(line) for label in self.labels for line in examples[label]]
        classes = [number for number, label in enumerate(self.labels) for _ in examples[label]]
        self._regression = Regression(texts, embedder.embed_cached(texts), classes)

    def weigh(self, text: str) -> dict[str, float]:
        """The probability of each label, best first."""
        text = _plain(text)
        chances = self._regression.probabilities(text, self._embedder.embed([text])[0])
        return dict(sorted(zip(self.labels, chances, strict=True), key=lambda pair: -pair[1]))


def closeness(embedder: Embedder, text: str, descriptions: Sequence[str]) -> list[float]:
    """How near each description is to the text in meaning, up to 1. Compare with MAY_SERVE."""
    described = embedder.embed_cached([_plain(one.replace("_", " ")) for one in descriptions])
    return (described * embedder.embed([_plain(text)])).sum(axis=1).tolist()


def _plain(text: str) -> str:
    """Capitals and a closing mark tell which speech-to-text engine wrote it, not what was meant."""
    return " ".join(text.lower().replace("’", "'").split()).strip("¿¡?!. ")
