"""The rows of a `.list` file as classes of words, which match plain text.

A phrase matches whole words, whatever their case and accents. Unless it is only words, it is a
regular expression for plain text, with these short forms:

    <name>    any phrase of that class
    *         any further letters
    [a|b] c   c, with or without a or b before it
    a .. b    a, then b, with up to four words between
    a & b     a and b in either order, with up to six words between
    a !(b|c)  a, unless b or c follows

The first phrase that fits is the match. In a class of nothing but words, the longest is.
"""

import re
from functools import cache

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Plain, Span, plain, unaccented

_ONLY_WORDS = re.compile(r"[\w '’-]+")
_NEAR = r" (?:\w+ ){0,6}?"


class WordClasses:
    def __init__(self, folder: str, filename: str) -> None:
        self._rows = table(folder, filename)
        self._compiled: dict[str | tuple[str, ...], re.Pattern[str]] = {}

    def __getitem__(self, names: str | tuple[str, ...]) -> re.Pattern[str]:
        """Any of these classes. One that the language does not have matches nothing."""
        if names not in self._compiled:
            either = self._class(names) if isinstance(names, str) else self._class(*names)
            self._compiled[names] = re.compile(rf"\b(?=\w){either}\b")
        return self._compiled[names]

    def spans(self, text: str, *names: str) -> list[Span]:
        """Where phrases of these classes stand in a text as it was written."""
        said = Plain(text)
        return [said.span(*found.span()) for found in self[names].finditer(said.text)]

    def _class(self, *names: str) -> str:
        phrases = [phrase for name in names for phrase in self._rows.get(name, ())]
        if all(map(_ONLY_WORDS.fullmatch, phrases)):
            phrases.sort(key=len, reverse=True)
        return f"(?:{'|'.join(map(self._phrase, phrases)) or '(?!)'})"

    def _phrase(self, phrase: str) -> str:
        if _ONLY_WORDS.fullmatch(phrase):
            return plain(phrase) or "(?!)"
        one, both, other = phrase.partition(" & ")
        if both:
            one, other = self._phrase(one), self._phrase(other)
            return f"{one}{_NEAR}{other}|{other}{_NEAR}{one}"
        phrase = re.sub(r"(?<!\\)[^\W\d_]+", lambda word: unaccented(word[0]), phrase)
        phrase = re.sub(r"\[([^]]+)\] ", r"(?:(?:\1) )?", phrase)
        phrase = re.sub(r" !\(([^()]+)\)", r"\\b(?! (?:\1)\\b)", phrase)
        phrase = re.sub(r"\((?!\?)", "(?:", phrase)
        phrase = phrase.replace("*", r"\w{0,24}").replace(" .. ", r" (?:\w+ ){0,4}?")
        return re.sub(r"<(\w+)>", lambda slot: self._class(slot[1]), phrase)


def word_classes(lang: str, filename: str) -> WordClasses:
    return _load(locale_folder(lang), filename)


_load = cache(WordClasses)
