"""The calculator's expression for an utterance that is nothing but a sum.

Every word must be a number, an operator or part of a polite frame. A sum that people bracket in
two ways, such as "half of 10 plus 2", gives None, like anything else that is not certain.
"""

import re
from dataclasses import dataclass
from functools import cache

from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Word, tokenize
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.spoken.lexicon import Phrases
from ovos_skill_agent.understanding.utterance import Utterance, read

_MAX_CHARS = 300
_PLAIN = r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_NUMBER = re.compile(rf"-?(?:{_PLAIN}(?:/[1-9][0-9]*)?|\([0-9]+\+[0-9]+/[1-9][0-9]*\))")
_SIGNS = {"+": ["+"], "-": ["-", "−"], "*": ["*", "×", "x"], "/": ["/", "÷"], "^": ["^"]}
_CURRENCY_SIGNS = ("$", "€", "£")
_PAUSES = frozenset(",.?!¿¡=:")

_Parsed = tuple[str, int]


@dataclass(frozen=True)
class _Grammar:
    openings: Phrases
    closings: Phrases
    percent: Phrases
    of: Phrases
    off: Phrases
    money: Phrases
    people: Phrases
    infix: Phrases
    prefix: Phrases
    postfix: Phrases
    sentences: list[tuple[str, list[str]]]


def arithmetic(text: str, lang: str) -> str | None:
    return sum_in(read(text, lang))


def sum_in(utterance: Utterance) -> str | None:
    utterance = _as_a_difference(utterance)
    if not utterance.numbers or len(utterance.text) > _MAX_CHARS:
        return None
    if re.search(r"\d\s*!|\^\s*-?\d+/|(?<!\w)[.,]\d|\d-\d|\d:", utterance.text):
        return None  # A factorial or a cry; 2^1/2; a decimal without its zero; a range; a time.
    grammar = _grammar(locale_folder(utterance.lang))
    terms = (
        one.key if isinstance(one, Word) else utterance.at(one.span) for one in utterance.terms
    )
    words = _bare(_unframed(list(terms), grammar), grammar)
    return _sentence(words, grammar) or _chain(words, grammar)


def _as_a_difference(utterance: Utterance) -> Utterance:
    """A recogniser writes "112 minus 49" as 112-49. A range rises, and a score is not asked for."""
    found = re.fullmatch(r"(\D*)([1-9]\d{0,8})-([1-9]\d{0,8})(\D*)", utterance.text)
    if not found or utterance.mood is not Mood.question or int(found[2]) <= int(found[3]):
        return utterance
    return read(f"{found[1]}{found[2]} - {found[3]}{found[4]}", utterance.lang)


def _bare(words: list[str], grammar: _Grammar) -> list[str]:
    """Without the currency of one amount, and the people that it is shared among."""
    for nouns in (grammar.money, grammar.people):
        places = [(at, found[1]) for at in range(len(words)) if (found := nouns.at(words, at))]
        if len(places) == 1:
            [(start, end)] = places
            beside = words[end : end + 1] if words[start] in _CURRENCY_SIGNS else []
            if any(map(_number, [*words[max(start - 1, 0) : start], *beside])):
                words = words[:start] + words[end:]
    return words


def _unframed(words: list[str], grammar: _Grammar) -> list[str]:
    start = 0
    while start < len(words):
        if words[start] in _PAUSES:
            start += 1
        elif found := grammar.openings.at(words, start):
            start = found[1]
        else:
            break
    words = words[start:]
    while words:
        tails = range(max(len(words) - grammar.closings.longest, 0), len(words))
        cut = next((at for at in tails if tuple(words[at:]) in grammar.closings.meanings), None)
        if cut is None and words[-1] not in _PAUSES:
            break
        words = words[: -1 if cut is None else cut]
    return words


def _sentence(words: list[str], grammar: _Grammar) -> str | None:
    """A form with two places, such as "subtract {b} from {a}"."""
    for expression, pattern in grammar.sentences:
        if len(pattern) != len(words):
            continue
        pairs = list(zip(pattern, words, strict=True))
        places = {part[1]: _number(word) for part, word in pairs if part[0] == "{"}
        if all(places.values()) and all(part == word for part, word in pairs if part[0] != "{"):
            return expression.format_map(places)
    return None


def _chain(words: list[str], grammar: _Grammar) -> str | None:
    if whole := _to_the_end(words, 0, grammar):
        return whole
    expression, at, signs = "", 0, ""
    while True:
        if signs and (last := _to_the_end(words, at, grammar)):
            return None if signs[-1] == "^" else f"{expression}({last})"
        if not (operand := _operand(words, at, grammar)):
            return None
        text, at = operand
        if signs.endswith("^") and "^" in text:
            return None
        if signs in ("+", "-") and _ends_with(grammar.percent, words, at):
            return f"{expression}{text}%"
        expression += text
        if at == len(words):
            return expression if signs or text != _number(words[0]) else None
        if not (found := grammar.infix.at(words, at)):
            return None
        sign, at = found
        if sign == "^" and (signs.endswith("^") or "^" in text or text.startswith("(-")):
            return None
        expression += sign
        signs += sign


def _to_the_end(words: list[str], at: int, grammar: _Grammar) -> str | None:
    """An operator that stands in front, whose operand must then be all that is left."""
    if found := grammar.prefix.at(words, at):
        template, at = found
    elif at < len(words) and (amount := _number(words[at])):
        percent = grammar.percent.at(words, at + 1)
        if percent and (found := grammar.off.at(words, percent[1])):
            template = f"{{}}-{amount}%"
        elif percent and (found := grammar.of.at(words, percent[1])):
            template = f"{amount}%*{{}}"
        elif "/" in amount and (found := grammar.of.at(words, at + 1)):
            template = f"{amount}*{{}}"
        else:
            return None
        at = found[1]
    else:
        return None
    if at == len(words) - 1 and (operand := _number(words[at])):
        return template.format(operand)
    inner = _to_the_end(words, at, grammar)
    return template.format(f"({inner})") if inner else None


def _operand(words: list[str], at: int, grammar: _Grammar) -> _Parsed | None:
    if at >= len(words) or not (text := _number(words[at])):
        return None
    if found := grammar.postfix.at(words, at + 1):
        return None if text.startswith("(-") else (found[0].format(text), found[1])
    return text, at + 1


def _number(word: str) -> str | None:
    if not _NUMBER.fullmatch(word):
        return None
    return word if re.fullmatch(_PLAIN, word) or word[0] == "(" else f"({word})"


def _ends_with(phrases: Phrases, words: list[str], at: int) -> bool:
    return tuple(words[at:]) in phrases.meanings


def _keys(phrase: str) -> list[str]:
    if phrase[0] == "{":
        return [phrase]
    return [word.key for word in tokenize(phrase) if word.text != "'"]


@cache
def _grammar(folder: str) -> _Grammar:
    rows = table(folder, "hearing_sums.list")

    def named(name: str, *signs: str) -> Phrases:
        return Phrases({name: [*rows.get(name, ()), *signs]}, _keys)

    def placed(place: str) -> dict[str, tuple[str, ...]]:
        keys = (key for key in rows if key.startswith(f"{place} "))
        return {key.removeprefix(f"{place} "): rows[key] for key in keys}

    return _Grammar(
        openings=named("openings"),
        closings=named("closings"),
        percent=named("percent", "%"),
        of=named("of"),
        off=named("off"),
        money=named("money", *_CURRENCY_SIGNS),
        people=named("people"),
        infix=Phrases({sign: [*rows[sign], *written] for sign, written in _SIGNS.items()}, _keys),
        prefix=Phrases(placed("before"), _keys),
        postfix=Phrases(placed("after"), _keys),
        sentences=[
            (expression, [word for part in pattern.split() for word in _keys(part)])
            for expression, patterns in placed("whole").items()
            for pattern in patterns
        ],
    )
