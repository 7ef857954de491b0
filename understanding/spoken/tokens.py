"""An utterance as a row of tokens, which each step of hearing rewrites."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction

from ovos_skill_agent.speech.words import Span
from ovos_skill_agent.understanding.spoken.lexicon import Lexicon, key_of

_TOKEN = re.compile(
    r"""(\s*+)(
        [ap]\.m\b\.?
      | [cdjlmnst]['’](?=[^\W\d]{2}|[ahyà]\b) | qu['’]
      | \w(?:[\w\u0300-\u036f]|[-'’.@/:]++(?=\w)|(?<=\d)[,\u00a0\u202f](?=\d))*+
      | \S
    )""",
    re.VERBOSE | re.IGNORECASE,
)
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

    def __init__(self, tokens: list[Token], words: Lexicon) -> None:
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
            places = (at for at in range(len(self)) if self.past(at, cue))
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

    def ends(self, at: int) -> bool:
        return self[at].text in ("", ".", ",", "?", "!", ";")

    def rewritten(self, *readers: Callable[["Line", int], Rewrite | None]) -> "Line":
        """From left to right, each stretch as the first reader that knows it reads it."""
        tokens: list[Token] = []
        at = 0
        while at < len(self):
            readings = (reading for read in readers if (reading := read(self, at)))
            end, new = next(readings, (at + 1, [self[at]]))
            if new and new[0].gap != self[at].gap:
                new[0] = replace(new[0], gap=self[at].gap)
            for token in new:
                source = token.source or self._source(at, end)
                tokens.append(token if token.source else replace(token, source=source))
            at = end
        return Line(tokens, self.words)

    def _source(self, start: int, end: int) -> Span:
        edges = [edge for token in self.tokens[start:end] for edge in token.source or ()]
        return min(edges), max(edges)


def tokenize(text: str, words: Lexicon) -> Line:
    tokens = [
        replace(token, source=found.span(2))
        for found in _TOKEN.finditer(text.rstrip())
        for token in _split(found[1], found[2], words)
    ]
    line = Line(tokens, words)
    return line.rewritten(_unglue_times) if words.cues["glued_times"].meanings else line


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


def _split(gap: str, word: str, words: Lexicon) -> Iterator[Token]:
    """Only numbers are taken apart: "twenty-one" and "zweihundertdrei", but not "one-way"."""
    if glued := _DIGITS_THEN_UNIT.fullmatch(word) if word[0].isdigit() else None:
        yield from (Token(gap, glued[1]), Token("", glued[2]))
        return
    pieces = []
    for index, part in enumerate(word.split("-")):
        seamed = words.compound_seams.split(part) if words.compound_seams else [part]
        for place, piece in enumerate(filter(None, seamed)):
            pieces.append(Token("" if place else "-" if index else gap, piece))
    if len(pieces) > 1 and _are_number([key_of(piece.text) for piece in pieces], word, words):
        yield from pieces
    else:
        yield Token(gap, word)


def _are_number(keys: list[str], word: str, words: Lexicon) -> bool:
    last = len(keys) - 1
    if words.cues["and"].at(keys, last) or "--" in word:
        return False
    has_unit = "-" in word and any(words.cues[cue].at(keys, last) for cue in ("units", "dozen"))
    return all(key in words.number_parts for key in (keys[:last] if has_unit else keys))
