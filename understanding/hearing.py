"""An utterance as its speaker meant it, with numbers in digits and corrections carried out."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.words import Span
from ovos_skill_agent.understanding.spoken.amounts import read_amount
from ovos_skill_agent.understanding.spoken.corrections import corrected, drop_filler
from ovos_skill_agent.understanding.spoken.digits import read_digits
from ovos_skill_agent.understanding.spoken.lexicon import Lexicon, lexicon
from ovos_skill_agent.understanding.spoken.measures import (
    read_measure,
    read_negative,
    with_cents_as_currency,
)
from ovos_skill_agent.understanding.spoken.ordinary import keep_wording, settle
from ovos_skill_agent.understanding.spoken.pairs import read_code, read_pair
from ovos_skill_agent.understanding.spoken.short_forms import read_short_form
from ovos_skill_agent.understanding.spoken.times import read_time
from ovos_skill_agent.understanding.spoken.tokens import Form, Line, Token, line_of


class Number(NamedTuple):
    """A time of day is two numbers: its hour and its minutes."""

    value: float
    form: Form
    span: Span
    guess: bool = False
    """Another reading was likely too."""


class Hearing(NamedTuple):
    text: str
    """Numbers are in digits, with a decimal point and no grouping, in every language."""
    placed: tuple[Number, ...]
    sources: tuple[tuple[Span, Span], ...]
    """Stretches of the text, each with where it was said."""

    @property
    def numbers(self) -> tuple[float, ...]:
        return tuple(number.value for number in self.placed)

    @property
    def guesses(self) -> tuple[str, ...]:
        return tuple(self.text[slice(*number.span)] for number in self.placed if number.guess)


def hear(text: str, lang: str) -> Hearing:
    """A language without word lists passes unchanged, with no numbers."""
    if not has_words_for(lang):
        return _unchanged(text)
    words = lexicon(lang)
    line = line_of(text, words)
    digits = partial(read_digits, group_mark=_group_mark(lang, words))
    if line.mentions("about_words"):
        return _unchanged(text, line.rewritten(digits).tokens)
    line = line.rewritten(drop_filler)
    if not line.tokens:
        return _unchanged(text)
    line = line.rewritten(read_short_form, digits).rewritten(keep_wording).rewritten(read_amount)
    line = line.rewritten(read_measure, read_time, read_code, read_pair)
    line = with_cents_as_currency(corrected(line.rewritten(read_negative))).rewritten(settle)
    return _written(line.tokens)


def in_digits(text: str, lang: str) -> str:
    """For a calculator: each number word is a number, a fraction has brackets, nothing is guessed.

    Digits are taken to have a decimal point, whatever the language.
    """
    line = line_of(text, lexicon(lang)).rewritten(partial(read_digits, group_mark=","))
    tokens = Line(line.tokens, line.words, is_sum=True).rewritten(read_amount).tokens
    for at, token in enumerate(tokens):
        if token.form is Form.FRACTION and token.source and token.text[0] != "(":
            is_spelt = any(map(str.isalpha, text[slice(*token.source)]))
            tokens[at] = replace(token, text=f"({token.text})") if is_spelt else token
    return _written(tokens).text


def is_only_filler(text: str, lang: str) -> bool:
    if not has_words_for(lang) or not any(map(str.isalpha, text)):
        return False
    rest = line_of(text, lexicon(lang)).rewritten(drop_filler).tokens
    return not any(char.isalnum() for token in rest for char in token.text)


def _group_mark(lang: str, words: Lexicon) -> str:
    region = re.split("[-_]", lang)[-1].upper()
    return "," if region in words.style.get("point_regions", ()) else words.style["group_mark"][0]


def _written(tokens: list[Token]) -> Hearing:
    """Digits must not run into a neighbour, and "demi-heure" loses its hyphen."""
    text = ""
    numbers: list[Number] = []
    sources = []
    for before, token in zip([Token("", ""), *tokens], tokens, strict=False):
        touches = before.values and token.values and not token.gap
        is_part_of = before.form is Form.FRACTION and token.gap == "-" and not token.values
        text += "" if not text else " " if touches or is_part_of else token.gap
        span = len(text), len(text) + len(token.text)
        text += token.text
        numbers += _numbers(token, span)
        sources.append((span, token.source or span))
    return Hearing(text, tuple(numbers), tuple(sources))


def _unchanged(text: str, tokens: Sequence[Token] = ()) -> Hearing:
    whole = 0, len(text)
    numbers = (one for token in tokens for one in _numbers(token, token.source or whole))
    return Hearing(text, tuple(numbers), ((whole, whole),))


def _numbers(token: Token, span: Span) -> list[Number]:
    spans = [(span[0], span[1] - 3), (span[1] - 2, span[1])] if token.form is Form.TIME else [span]
    return [
        Number(int(value) if value.denominator == 1 else float(value), token.form, at, token.guess)
        for value, at in zip(() if token.unsure else token.values, spans, strict=False)
    ]
