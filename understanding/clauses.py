"""The clauses of an utterance, and whether each asks for something to be done, told by grammar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import Plain, Span, plain
from ovos_skill_agent.understanding.times import When

Joint = Literal["", "pause", "and", "or", "but", "then", "except"]


class Mood(StrEnum):
    request = "request"
    question = "question"
    negation = "negation"
    remark = "remark"
    unclear = "unclear"


class Timing(NamedTuple):
    """The time of an act. It may have been said in pieces, or in another clause."""

    when: When | None
    """None if it cannot be read, which stops the act."""
    spans: tuple[Span, ...] = ()
    """The words that the request does without. A remark keeps them."""


@dataclass(frozen=True)
class Clause:
    span: Span
    """Without its joint. Words that it quotes or dictates are part of it."""
    mood: Mood
    joint: Joint = ""
    """What ties it to the clause before."""
    ruled_out: Span | None = None
    """What is not to be done. Where the negation stands in its midst, that is part of it."""
    negation: Span | None = None
    """The words that rule it out: "don't", "nicht", "except"."""
    when: Timing | None = None
    """The time at which its act is wanted."""


class _PlainClause(NamedTuple):
    """A clause as it is found in plain text. It ends where the next begins."""

    start: int
    mood: Mood
    negation: Span | None = None
    ruled_out_from: int | None = None
    joint: Joint = ""


_PAUSE = re.compile(r"(?<![,;:.!?…])[,;:.!?…]++(?:\s|$)|[¿¡\n]|$")
_QUESTION_MARK = re.compile(r"[\s.!]{0,4}\?")
_UNMARKED = (Mood.remark, Mood.unclear)
_STRONGEST_FIRST = (Mood.request, Mood.negation, Mood.question, Mood.remark)


def grammar(lang: str) -> WordClasses:
    return word_classes(lang, "mood_words.list")


def mood_of(clauses: Sequence[Clause], text: str, lang: str) -> Mood:
    """One request among the clauses makes a request of the whole."""
    found = {clause.mood for clause in clauses}
    whole = next((each for each in _STRONGEST_FIRST if each in found), Mood.unclear)
    if whole is Mood.negation and grammar(lang)["wants_an_end"].search(plain(text)):
        return Mood.remark
    return whole


def find_clauses(text: str, lang: str) -> tuple[Clause, ...]:
    whole, words = (0, len(text)), grammar(lang)
    if not has_words_for(lang):
        return (Clause(whole, Mood.unclear),)
    all_said = plain(text)
    if words["taken_back_at_end"].search(all_said):
        return (Clause(whole, Mood.negation),)
    if words["reported_at_end"].search(all_said):
        return (Clause(whole, Mood.remark),)
    clauses: list[Clause] = []
    governed = quoting = False
    for joint, joint_words, start, end in _split(text, words):
        spelled = Plain(text[start:end])
        said = spelled.text
        if words["taken_back"].fullmatch(said):
            clauses = [Clause((0, end), Mood.negation)]
            continue
        is_quoted = quoting and not words["therefore"].fullmatch(joint_words)
        # "How do I open a file and delete it" and "he left and shut the door" order nothing.
        if is_quoted or (governed and joint in ("and", "or") and words["verb"].match(said)):
            clauses[-1] = replace(clauses[-1], span=(clauses[-1].span[0], end))
            continue
        if clauses and words["please"].fullmatch(said):
            last, before = clauses[-1], plain(text[slice(*clauses[-1].span)])
            is_terse = last.mood is Mood.unclear and before[_past_lead_in(before, words) :]
            mood = Mood.request if is_terse else last.mood
            clauses[-1] = replace(last, span=(last.span[0], end), mood=mood)
            continue
        first, *others = _read(said, words)
        if first.mood is Mood.unclear and _tells_a_state(text[start:end], words):
            first = first._replace(mood=Mood.remark)
        if first.mood in _UNMARKED and not others and _QUESTION_MARK.match(text, end):
            first = first._replace(mood=Mood.question)
        clauses += _placed([first._replace(start=0, joint=joint), *others], spelled, start, end)
        opening = _past_lead_in(said, words)
        is_remark = first.mood is Mood.remark
        governed = is_remark or bool(words["governing"].match(said[opening:]))
        quoting = bool(
            words["reported"].search(said)
            if is_remark
            else words["dictation"].match(said[opening:])
        )
    return tuple(clauses)


def _split(text: str, words: WordClasses) -> Iterator[tuple[Joint, str, int, int]]:
    """Where each clause starts and ends, with what joins it to the one before."""
    start, joint_words, is_first = 0, "", True
    for pause in _PAUSE.finditer(text):
        offset, said = start, Plain(text[start : pause.start()])
        joints = [(one[0], said.span(*one.span())) for one in words["joint"].finditer(said.text)]
        for following, (end, after) in [*joints, ("", (pause.start() - offset,) * 2)]:
            clause = text[start : offset + end]
            if any(map(str.isalnum, clause)):
                joint = "" if is_first and not joint_words else _joint(joint_words, words)
                start += len(clause) - len(clause.lstrip())
                yield joint, joint_words, start, start + len(clause.strip())
                joint_words, is_first = "", False
            start, joint_words = offset + after, following or joint_words
        start = pause.end()


def _joint(said: str, words: WordClasses) -> Joint:
    kinds: tuple[Joint, ...] = ("or", "but")
    if kind := next((kind for kind in kinds if words[kind].fullmatch(said)), None):
        return kind
    return "and" if words["also"].fullmatch(said) else "then" if said else "pause"


def _placed(parts: list[_PlainClause], said: Plain, start: int, end: int) -> Iterator[Clause]:
    def place(span: Span) -> Span:
        left, right = said.span(*span)
        return start + left, start + right

    for part, following in zip(parts, [*parts[1:], None], strict=True):
        until = following.start if following else len(said.text)
        left, right = place((part.start, until))
        span = left if part.start else start, right if following else end
        ruled_out = None
        if part.ruled_out_from is not None and said.text[part.ruled_out_from : until].strip():
            ruled_out = place((part.ruled_out_from, until))[0], span[1]
        yield Clause(span, part.mood, part.joint, ruled_out, part.negation and place(part.negation))


def _tells_a_state(clause: str, words: WordClasses) -> bool:
    """Plain text cannot tell "the oven's on" from "the ovens on"."""
    _, *after = re.split(r"(?<=\w)['’]s ", clause)
    is_contracted = any(words["after_is"].match(plain(rest)) for rest in after)
    return is_contracted or bool(words["observation"].search(plain(clause)))


def _past_lead_in(said: str, words: WordClasses) -> int:
    start = 0
    while not words["refusal"].match(said, start):
        lead_in = words["lead_in"].match(said, start)
        if lead_in is None:
            break
        start = lead_in.end() + 1
    return min(start, len(said))


def _read(said: str, words: WordClasses) -> list[_PlainClause]:
    """Speech-to-text sets no commas, so a second clause may follow with nothing to mark it."""
    at = _past_lead_in(said, words)
    is_polite = words["please"].search(said)
    # Blanks keep the places, and keep the lead-in from the patterns that look behind them.
    said = " " * at + said[at:]
    if words["vague"].fullmatch(said, at):
        return [_PlainClause(at, Mood.unclear)]
    if words["sounds_negative"].match(said, at):
        return [_PlainClause(at, Mood.request)]
    if refusal := words["refusal"].match(said, at):
        refused = _PlainClause(at, Mood.negation, refusal.span(), refusal.end())
        return [refused, *_order_after(said, refusal.end() + 1, words)]
    if words["wish_to_know"].match(said, at):
        return [_PlainClause(at, Mood.question)]
    if words["dictation"].match(said, at):
        return [_PlainClause(at, Mood.request)]
    if words["request"].match(said, at):
        return _order(said, at, words)
    if words["question"].match(said, at):
        order = None if words["governing"].match(said, at) else later_order(said, at, words)
        if order and words["closes_a_question"].fullmatch(_word_before(said, order)):
            return [_PlainClause(at, Mood.question), *_order(said, order.start(), words)]
        return [_PlainClause(at, Mood.question)]
    statement = words["statement"].match(said, at)
    if statement and words["reported"].search(said):
        return [_PlainClause(at, Mood.remark)]
    if order := later_order(said, at, words):
        if not statement:
            return _order(said, order.start(), words)
        if words["finite"].search(said, at, order.start()):
            return [_PlainClause(at, Mood.remark), *_order(said, order.start(), words)]
        return [_PlainClause(at, Mood.unclear)]
    if words["condition"].match(said, at) and words["question_after_condition"].search(said):
        return [_PlainClause(at, Mood.question)]
    if is_polite and said[at:] and not statement:
        return _order(said, at, words)
    if statement:
        if refusal := words["later_refusal"].search(said):
            return [_PlainClause(at, Mood.negation, refusal.span(), refusal.end())]
        return [_PlainClause(at, Mood.remark)]
    negated = words["not"].search(said) or words["later_refusal"].search(said)
    return [
        _PlainClause(at, Mood.negation, negated.span(), at)
        if negated
        else _PlainClause(at, Mood.unclear)
    ]


def _order(said: str, at: int, words: WordClasses) -> list[_PlainClause]:
    """An order, unless a "not" inside it turns it round or rules out a part."""
    content = words["that"].search(said, at)
    end = content.start() if content else len(said)
    exception = words["except"].search(said, at, end)
    if exception and said.count(" ", at, exception.start()) >= 3:
        spared = _PlainClause(
            exception.start(), Mood.negation, exception.span(), exception.end(), "except"
        )
        return [_PlainClause(at, Mood.request), spared]
    if negated := words["not"].search(said, at, end):
        refused = _PlainClause(at, Mood.negation, negated.span(), at)
        return [refused, *_order_after(said, negated.end(), words)]
    return [_PlainClause(at, Mood.request)]


def _order_after(said: str, at: int, words: WordClasses) -> list[_PlainClause]:
    order = later_order(said, at, words)
    return [_PlainClause(order.start(), Mood.request)] if order else []


def later_order(said: str, at: int, words: WordClasses) -> re.Match[str] | None:
    """An order past the first word, whose verb does not belong to the word before it."""
    for order in words["later_order"].finditer(said, at + 1):
        if not words["binds_a_verb"].fullmatch(_word_before(said, order)):
            return order
    return None


def _word_before(said: str, found: re.Match[str]) -> str:
    end = found.start() - 1
    return said[said.rfind(" ", 0, end) + 1 : end]
