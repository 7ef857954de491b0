"""What an utterance does in a dialogue: it agrees, declines, takes back or corrects."""

import re
from collections.abc import Collection
from enum import StrEnum

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import Plain, Span, plain
from ovos_skill_agent.understanding.clauses import Mood, find_clauses, grammar, mood_of
from ovos_skill_agent.understanding.times import find_times

_LONGEST = 160


class Move(StrEnum):
    undo = "undo"
    never_mind = "never_mind"
    no = "no"
    yes = "yes"
    doubt = "doubt"
    """It sounds like an answer, and is neither a clear yes nor a no: "yes, but not that one"."""


def find_move(text: str, lang: str, question: str = "") -> Move | None:
    """A yes lets someone in, so each of its words must be known to agree."""
    if len(text) > _LONGEST:
        return None
    # Speech recognition writes "O.K." as it likes, and OVOS's normalizer splits it further.
    said, words = re.sub(r"\bo k(ay)?\b", "ok", plain(text)), _words(lang)
    if not words[("undo", "never_mind", "no", "yes", "okay", "hedge")].search(said):
        return None
    echo = _echo(said, plain(question), lang) if question else ()
    opening = words["opening"].match(said)
    rest = said[opening.end() :].strip() if opening else ""
    is_firm = bool(opening and words["plain_yes"].search(opening[0]))
    further = ("harmless",) if is_firm and _mood(rest, lang) is not Mood.question else ()
    agrees = opening and _is_only(said, words, ("yes", "okay", "assent", *further), echo)
    # "Okay, forget it" gives up, even where the question was whether to forget.
    if agrees and (words["yes"].match(said) or not words["never_mind"].search(said)):
        return Move.doubt if "?" in text else Move.yes
    declining = ("undo", "never_mind", "no", "dissent", "okay")
    for move in (Move.undo, Move.never_mind, Move.no):
        if words[move].search(said) and _is_only(said, words, declining, echo):
            return move
    if _is_only(said, words, (*declining, "yes", "assent", "hedge", "reserve")):
        return Move.doubt
    if not opening or {_mood(said, lang), _mood(rest, lang)} & {Mood.request, Mood.question}:
        return None
    return Move.doubt if is_firm or words["reserve"].match(rest) else None


def is_courtesy(text: str, lang: str) -> bool:
    """As "okay, thanks", which changes no subject."""
    return 0 < len(text) <= _LONGEST and _is_only(plain(text), _words(lang), ("okay",))


def find_further(text: str, lang: str, question: str) -> str:
    """What follows a clear yes and an "and". Empty if it does not open so."""
    for start, end in grammar(lang).spans(text, "also")[:1]:
        if find_move(text[:start], lang, question) is Move.yes:
            return text[end:].strip(" ,")
    return ""


def may_qualify(further: str, lang: str) -> bool:
    """Whether words after a yes may change the act agreed to, as "and do it at seven" does."""
    mood = _mood(further, lang)
    is_timed = any(not one.when or one.when.kind != "length" for one in find_times(further, lang))
    is_limited = is_timed or bool(_words(lang)["reserve"].search(plain(further)))
    stands_alone = mood is Mood.question or (mood is Mood.request and not is_limited)
    return not stands_alone or find_correction(further, lang) is not None


def find_correction(text: str, lang: str) -> Span | None:
    """The new words: "6.45" of "actually, make that 6.45", and "flour" of "flour, not flowers"."""
    if len(text) > _LONGEST or not has_words_for(lang):
        return None
    spelled, words = Plain(text), _words(lang)
    said = spelled.text
    opening = words["correcting"].match(said) or words["correcting_a_part"].match(said)
    start = opening.end() + 1 if opening else 0
    closing = words[("corrected", "contrast", "closing")].search(said, start + 1)
    end = closing.start() - 1 if closing else len(said)
    if start >= end:
        return None
    left = spelled.span(0, start - 1)[1] if opening else 0
    right = spelled.span(end + 1, len(said))[0] if closing else len(text)
    new = text[left:right].lstrip(" ,.:;!…").rstrip(" ,.:;!?…")
    span = text.index(new, left), text.index(new, left) + len(new)
    if words["correcting"].match(said):
        return None if _mood(new, lang) in (Mood.question, Mood.remark) else span
    # "No, flour" corrects and "no flour" does not.
    is_apart = text[left] in ",.!…" or words["opens_a_part"].match(said, start)
    is_marked = (
        (opening and (is_apart or not words["also_negates"].fullmatch(opening[0])))
        or (closing and words["corrected"].match(closing[0]))
        or (closing and words["contrast"].match(closing[0]) and _is_pair(text, right, closing[0]))
        or words["the_other"].fullmatch(said, start, end)
    )
    if not is_marked or words["verdict"].search(said, start):
        return None
    return span if [clause.mood for clause in find_clauses(new, lang)] == [Mood.unclear] else None


def _is_pair(text: str, middle: int, rejected: str) -> bool:
    """Like for like, as in "7 not 6", and unlike "lights off, not the hall light"."""
    new = text[:middle]
    is_apart = new.rstrip().endswith(",") or new[0].isdigit()
    return is_apart and plain(new).count(" ") == rejected.count(" ") - 1


def _words(lang: str) -> WordClasses:
    return word_classes(lang, "move_words.list")


def _mood(text: str, lang: str) -> Mood:
    return mood_of(find_clauses(text, lang), text, lang)


def _echo(said: str, question: str, lang: str) -> Collection[str]:
    """The words that an answer may repeat. Of two things, a repeated one may be a choice."""
    ways = _words(lang)["direction"]
    if grammar(lang)["also"].search(question) or _mood(said, lang) is Mood.question:
        return ()
    if not set(ways.findall(said)) <= set(ways.findall(question)[:1]):
        return ()
    return {*question.split(), *_words(lang)["pronoun"].findall(said)}


def _is_only(
    said: str, words: WordClasses, classes: tuple[str, ...], also: Collection[str] = ()
) -> bool:
    """Whether it can be cut into phrases of these classes, courtesies and the words of `also`."""
    phrases, starts = words[(*classes, "courtesy")], {0}
    for word in re.finditer(r"\w+", said):
        is_echo = word.start() in starts and word[0] in also
        if is_echo or any(phrases.fullmatch(said, start, word.end()) for start in starts):
            starts.add(word.end() + 1)
    return len(said) + 1 in starts
