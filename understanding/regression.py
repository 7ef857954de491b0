"""Kernel ridge regression from a sentence's meaning and wording to its class.

The embedder hears the topic and little else: "remember the gate code" and "what is the gate code"
lie close. Their wording tells them apart. The fit has a closed form, so it is quick and the same
each time.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ovos_skill_agent.understanding.blas import one_core

_FALLOFF = 1.5
_WORDING_WEIGHT = 0.4
_RIDGE = 0.1
_SHARPNESS = 15.0  # fitted, so that unseen requests are right about as often as it says
_MAX_WORDS = 80
_ROWS_AT_ONCE = 128
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d]+|[%+*/=^$€£°]")


class Regression:
    def __init__(self, texts: Sequence[str], vectors: np.ndarray, classes: Sequence[int]) -> None:
        self._vectors = vectors
        holders = defaultdict(list)
        for row, text in enumerate(texts):
            for feature in _features(text):
                holders[feature].append(row)
        self._holders = {feature: np.array(rows) for feature, rows in holders.items()}
        squares = np.zeros(len(texts))
        for rows in self._holders.values():
            squares[rows] += self._weight(len(rows))
        self._lengths = np.sqrt(squares)
        targets = np.eye(max(classes) + 1)[list(classes)]
        # A few rows at a time, since each copy of the whole takes some 90 MB.
        likeness = np.empty((len(texts), len(texts)))
        with one_core():
            for start in range(0, len(texts), _ROWS_AT_ONCE):
                some = slice(start, start + _ROWS_AT_ONCE)
                likeness[some] = [self._wording_likeness(text) for text in texts[some]]
                likeness[some] += self._meaning_likeness(vectors[some])
            likeness[np.diag_indices(len(texts))] += _RIDGE
            self._coefficients = np.linalg.solve(likeness, targets)

    def probabilities(self, text: str, vector: np.ndarray) -> list[float]:
        with one_core():
            likeness = self._wording_likeness(text) + self._meaning_likeness(vector)
            scores = likeness @ self._coefficients
        odds = np.exp(_SHARPNESS * (scores - scores.max()))
        return (odds / odds.sum()).tolist()

    def _meaning_likeness(self, vectors: np.ndarray) -> np.ndarray:
        return np.exp(_FALLOFF * (vectors @ self._vectors.T - 1))

    def _wording_likeness(self, text: str) -> np.ndarray:
        """The cosine with each example, in which rare features count for more."""
        shared = np.zeros(len(self._lengths))
        square = 0.0
        for feature in _features(text):
            rows = self._holders.get(feature, ())
            weight = self._weight(len(rows))
            square += weight
            if len(rows):
                shared[rows] += weight
        return _WORDING_WEIGHT * shared / (self._lengths * math.sqrt(square))

    def _weight(self, holders: int) -> float:
        return 1 + math.log((1 + len(self._vectors)) / (1 + holders))


def _features(text: str) -> list[str]:
    words = ["0" if word[0].isdigit() else word for word in _WORD.findall(text)[:_MAX_WORDS]]
    pairs = [f"{one} {other}" for one, other in zip(["^", *words], [*words, "$"], strict=True)]
    stems = [f"{word[:4]}-" for word in words]
    shape = [f"numbers:{min(words.count('0'), 4)}", f"length:{len(words).bit_length()}"]
    return list(dict.fromkeys([*words, *pairs, *stems, *shape]))
