"""The ways in which a text fits the forms of grammar.txt."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from ovos_skill_agent.understanding.times.marks import Mark, Marked

Fit = tuple[Mark, ...]
_Terms = list[tuple[list[str], bool]]
"""For each term its choices, and whether it may be missing."""


class Fitter:
    """Remembers what it has tried, since many forms begin alike."""

    def __init__(self, line: Marked) -> None:
        self._line = line
        self._known: dict[tuple[str, int], list[Fit]] = {}

    def fits(self, form: str, at: int) -> list[Fit]:
        if (form, at) not in self._known:
            names = {mark.name for marks in self._line.marks[at : at + 1] for mark in marks}
            ways = _ways(form, frozenset(names))
            self._known[form, at] = [fit for terms in ways for fit in self._all(terms, at)]
        return self._known[form, at]

    def _all(self, terms: _Terms, at: int) -> list[Fit]:
        fits: list[Fit] = [()]
        for names, is_optional in terms:
            longer = [fit + more for fit in fits for more in self._any(names, fit, at)]
            if not (fits := longer + fits * is_optional):
                break
        return fits

    def _any(self, names: list[str], fit: Fit, start: int) -> list[Fit]:
        at = fit[-1].end if fit else start
        marks = self._line.marks[at] if at < len(self._line.marks) else []
        words: list[Fit] = [(mark,) for mark in marks if mark.name in names]
        return words + [one for name in names if name.isupper() for one in self.fits(name, at)]


@cache
def _ways(form: str, classes: frozenset[str]) -> list[_Terms]:
    """Those that can begin with a word of these classes, or can be empty."""

    def can_begin(terms: _Terms) -> bool:
        for names, is_optional in terms:
            if any(name in classes or (name.isupper() and _ways(name, classes)) for name in names):
                return True
            if not is_optional:
                return False
        return True

    return list(filter(can_begin, _forms()[form]))


@cache
def _forms() -> dict[str, list[_Terms]]:
    forms = defaultdict(list)
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            name, *terms = line.split()
            forms[name[:-1]].append([(one.rstrip("?").split("/"), "?" in one) for one in terms])
    return forms
