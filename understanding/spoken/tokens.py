"""An utterance as a row of tokens, which each step of hearing rewrites."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction

from ovos_skill_agent.speech.words import Span, tokenize
from ovos_skill_agent.understanding.spoken.lexicon import Lexicon, key_of

_GLUE = re.compile(r"[-_'’.@/:]*")
_ELIDED = re.compile(r"(?:\w|qu)['’]", re.IGNORECASE)
_DAYPART = re.compile(r"[ap]\.m\.", re.IGNORECASE)
_DIGITS_THEN_UNIT = re.compile(r"(\d+[.,][\d.,]+)([^\W\d]+)")


class Form(Enum):
    WORD = auto()
    WHOLE = auto()
    DECIMAL = auto()
    FRACTION = auto()
    ORDINAL = auto()
    TIME = auto()
    CODE = auto()


@dataclass(frozen=True)
class Token:
    gap: str
    text: str
    form: Form = Form.WORD
    values: tuple[Fraction, ...] = ()
    guess: bool = False
    kept: bool = False
    """Part of an idiom or a name, and so never read as a number."""
    unsure: bool = False
    """A word such as "one" or "un", which stays a word unless its neighbours make it a number."""
    source: Span | None = None
    """Where the words that it stands for were said."""


Rewrite = tuple[int, list[Token]]
"""Where a stretch of tokens ends, and what takes its place."""


class Line:
    """Tokens, and questions about them. A place outside the row holds an empty word."""

    def __init__(self, tokens: list[Token], words: Lexicon, is_sum: bool = False) -> None:
        self.is_sum = is_sum
        """Every word that can be a number is one, as in a calculator's argument."""
        self.tokens = tokens
        self.words = words
        self.keys = [key_of(token.text) for token in tokens]
        self.number_count = sum(bool(token.values) and not token.unsure for token in tokens)
        self._mentions: dict[str, int | None] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at] if 0 <= at < len(self.tokens) else Token("", "")

    def past(self, at: int, *cues: str) -> int | None:
        """The end of a phrase of one of these cues, if one begins here."""
        for cue in cues:
            if found := self.words.cues[cue].at(self.keys, at):
                return found[1]
        return None

    def skip(self, at: int, *cues: str) -> int:
        return self.past(at, *cues) or at

    def follows(self, at: int, *cues: str) -> bool:
        return any(self.words.cues[cue].end_at(self.keys, at) for cue in cues)

    def first(self, cue: str) -> int | None:
        if cue not in self._mentions:
            opening = self.words.cues[cue].first_words
            places = (
                at for at, key in enumerate(self.keys) if key in opening and self.past(at, cue)
            )
            self._mentions[cue] = next(places, None)
        return self._mentions[cue]

    def mentions(self, *cues: str) -> bool:
        return any(self.first(cue) is not None for cue in cues)

    def whole(self, at: int, low: int, high: int) -> int | None:
        token = self[at]
        if token.form is Form.WHOLE and low <= token.values[0] <= high:
            return int(token.values[0])
        return None

    def is_number(self, at: int) -> bool:
        return bool(self[at].values) and not self[at].unsure

    def follows_a_device(self, at: int) -> bool:
        """As the 2 of "lamp 2" does, which is part of a name. A compound counts by its end."""
        devices = tuple(self.words.cues["devices"].first_words)
        return at > 0 and self.keys[at - 1].endswith(devices)

    def ends(self, at: int) -> bool:
        return self[at].text in ("", ".", ",", "?", "!", ";")

    def rewritten(self, *readers: Callable[["Line", int], Rewrite | None]) -> "Line":
        """From left to right, each stretch as the first reader that knows it reads it."""
        tokens: list[Token] = []
        at = 0
        while at < len(self):
            readings = (reading for read in readers if (reading := read(self, at)))
            end, new = next(readings, (at + 1, [self.tokens[at]]))
            if new and new[0].gap != self[at].gap:
                new[0] = replace(new[0], gap=self[at].gap)
            for token in new:
                source = token.source or self._source(at, end)
                tokens.append(token if token.source else replace(token, source=source))
            at = end
        return self if tokens == self.tokens else Line(tokens, self.words, self.is_sum)

    def _source(self, start: int, end: int) -> Span:
        edges = [edge for token in self.tokens[start:end] for edge in token.source or ()]
        return min(edges), max(edges)


def line_of(text: str, words: Lexicon) -> Line:
    tokens, at = [], 0
    for start, end in _written_as_one(text):
        tokens += _split(Token(text[at:start], text[start:end], source=(start, end)), words)
        at = end
    line = Line(tokens, words)
    return line.rewritten(_unglue_times) if words.cues["glued_times"].meanings else line


def _written_as_one(text: str) -> list[Span]:
    """No part of "one-way", "two.txt" or "p.m." is read by itself."""
    spans: list[Span] = []
    head = -1
    for word in tokenize(text):
        start, end = spans[head] if head >= 0 else (0, 0)
        if word.is_sign:
            joins = word.span[0] == end == start + 3 and bool(_DAYPART.match(text, start))
        else:
            is_glued = head >= 0 and bool(_GLUE.fullmatch(text, end, word.span[0]))
            joins = is_glued and not _ELIDED.fullmatch(text, start, end)
        if joins:
            spans[head:] = [(start, word.span[1])]
        else:
            head = head if word.is_sign else len(spans)
            spans.append(word.span)
    return spans


def _unglue_times(line: Line, at: int) -> Rewrite | None:
    """German "dreimal vier" is a sum, and "dreimal täglich" is not."""
    for times in line.words.cues["glued_times"].first_words:
        if line.keys[at].endswith(times):
            stem = line[at].text[: -len(times)]
            pair = [key_of(stem), key_of(line[at + 1].text)]
            if all(
                (key.isdecimal() or (key,) in line.words.numbers.meanings)
                and (key,) not in line.words.cues["articles"].meanings
                for key in pair
            ):
                return at + 1, [Token("", stem), Token(" ", times)]
    return None


def number(value: Fraction | int, places: int = 0, guess: bool = False) -> Token:
    """A value in digits. One without an exact decimal form is bracketed, as in (1+1/3)."""
    value = Fraction(value)
    if 10**40 % value.denominator:
        whole, part = divmod(value, 1)
        return Token(" ", f"({whole}+{part})" if whole else str(part), Form.FRACTION, (value,))
    while 10**places % value.denominator:
        places += 1
    text = format(Decimal(f"{int(value * 10**places)}e-{places}"), "f")
    return Token(" ", text, Form.DECIMAL if places else Form.WHOLE, (value,), guess)


def _split(whole: Token, words: Lexicon) -> list[Token]:
    """Only numbers are taken apart: "twenty-one" and "zweihundertdrei", but not "one-way"."""
    gap, word = whole.gap, whole.text
    if glued := _DIGITS_THEN_UNIT.fullmatch(word) if word[0].isdigit() else None:
        return [replace(whole, text=glued[1]), replace(whole, gap="", text=glued[2])]
    pieces = []
    for index, part in enumerate(word.split("-")):
        seamed = words.compound_seams.split(part) if words.compound_seams else [part]
        for place, piece in enumerate(filter(None, seamed)):
            pieces.append(("" if place else "-" if index else gap, piece))
    if len(pieces) > 1 and _are_number([key_of(piece) for _, piece in pieces], word, words):
        return [replace(whole, gap=gap, text=piece) for gap, piece in pieces]
    return [whole]


def _are_number(keys: list[str], word: str, words: Lexicon) -> bool:
    last = len(keys) - 1
    if words.cues["and"].at(keys, last) or "--" in word:
        return False
    if keys[0].isdecimal() and last == 1 and words.fractions.at(keys, 1):
        return keys[1].endswith("s")  # "3-quarters", but not "a 2-quarter course"
    has_unit = "-" in word and any(words.cues[cue].at(keys, last) for cue in ("units", "dozen"))
    return all(key in words.number_parts for key in (keys[:last] if has_unit else keys))
