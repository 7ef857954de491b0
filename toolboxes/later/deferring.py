"""Whether a request is for later, as against one that only speaks of a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.toolboxes.later.pieces import Piece, find_pieces
from ovos_skill_agent.toolboxes.later.schedule import without
from ovos_skill_agent.toolboxes.later.words import Words, cue_words, lowered, time_words
from ovos_skill_agent.understanding.hearing import hear
from ovos_skill_agent.understanding.mood import Mood, mood

_PRECISE = ("clock", "delay")
_DAYS = ("day", "date", "weekday", "repeat", "part")
_ANSWER_WORDS = 8
_Run = list[Piece]
"""Pieces with nothing between them."""


@dataclass(frozen=True)
class Timed:
    rest: str
    when: str
    """The whole request, if that has no one time: it then cannot be read as one."""
    has_several: bool = False
    """It asks for acts at different times, of which one may be now."""
    is_request: bool = True
    """Otherwise it is a remark or a question, and `rest` is all of it."""


def find_timed(utterance: str, lang: str) -> Timed | None:
    if not has_words_for(lang):
        return None
    heard = hear(utterance, lang).text
    text, cues = lowered(heard), cue_words(lang)
    quote = cues.find(text, "quotes")
    found = list(find_pieces(text[: quote.start()] if quote else text, lang))
    runs = [run for run in _runs(found, text) if _times_the_act(run, text, cues)]
    pieces = [piece for run in runs for piece in run]
    if not any(piece.kind in _PRECISE for piece in pieces):
        pieces = [one for one in pieces if "short" not in one.marks or one.end == len(text)]
        pieces = [one for one in pieces if one.kind != "day" or one.number or one.part]
    if not pieces or _is_for_alerts(text, pieces, cues) or _is_the_subject(text, runs, cues):
        return None
    pieces = [_leaving_particle(piece, text, cues) for piece in pieces]
    rest = without(heard, [piece for piece in pieces if piece.kind != "event"])
    if _names_a_level(pieces, lowered(rest), cues) or not re.search(r"\w", rest):
        return None
    stance = mood(rest, lang)
    if stance is Mood.question and not _is_led_by_time(text, runs):
        return None
    if stance is Mood.question and not cues.find(text, "topics", "switches"):
        return None
    is_request = stance not in (Mood.remark, Mood.question)
    if not is_request and not any(piece.kind in _PRECISE for piece in pieces):
        return None
    has_several = _has_several(text, runs, cues)
    is_whole = not has_several and not any(
        _is_shifted(one, text, time_words(lang)) for one in pieces
    )
    when = " ".join(heard[piece.start : piece.end] for piece in pieces) if is_whole else heard
    return Timed(rest if is_request else heard, when, has_several, is_request)


def complete(earlier: Timed, answer: str, lang: str) -> Timed | None:
    """The request, if the answer only adds what it lacked: "at seven", or "the desk lamp"."""
    heard = hear(answer, lang).text
    text, cues = lowered(heard), cue_words(lang)
    if earlier.has_several or len(text.split()) > _ANSWER_WORDS:
        return None
    if pieces := list(find_pieces(text, lang)):
        if _says_something(without(text, pieces), cues):
            return None
        # The "tomorrow" of the request still holds, unless the answer has a day of its own.
        old = list(find_pieces(lowered(earlier.when), lang))
        is_hour = all(piece.kind == "clock" for piece in pieces)
        kept = [earlier.when[one.start : one.end] for one in old if is_hour and one.kind in _DAYS]
        return replace(
            earlier, when=" ".join([*kept, *(heard[one.start : one.end] for one in pieces)])
        )
    is_new = mood(heard, lang) not in (Mood.unclear, Mood.remark)
    if (
        is_new
        or cues.find(text, "now", "cancel", "starts", "ends")
        or not _says_something(text, cues)
    ):
        return None
    detail = " ".join(cues.pattern("filler").sub("", text).split())
    return replace(earlier, rest=f"{earlier.rest.rstrip('.!?')} {detail}")


def _says_something(text: str, cues: Words) -> bool:
    return bool(re.search(r"\w", cues.pattern("filler").sub("", text)))


def _runs(pieces: Sequence[Piece], text: str) -> list[_Run]:
    runs: list[_Run] = []
    for piece in pieces:
        if runs and not text[runs[-1][-1].end : piece.start].strip(" ,"):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _times_the_act(run: _Run, text: str, cues: Words) -> bool:
    """Not so "until 7", "milk for tomorrow", "the 6 o'clock news" and "play Friday on my mind"."""
    first = run[0]
    if "sequel" in first.marks:
        return True
    if cues.before(text, first.start, "until") or cues.pattern("until").match(text, first.start):
        return False
    if any(one.kind in _PRECISE and "unled" not in one.marks for one in run):
        return True
    if cues.before(text, first.start, "plays") and text[run[-1].end :].strip(" .!"):
        return False
    is_precise = any(one.kind in _PRECISE for one in run)
    return not cues.before(text, first.start, "article" if is_precise else "describes")


def _is_for_alerts(text: str, pieces: Sequence[Piece], cues: Words) -> bool:
    if verb := cues.find(text, "alert_verbs"):
        return not cues.find(text[: verb.start()], "switches")
    noun = cues.find(text, "alert_nouns")
    if noun is None or cues.find(text, "security"):
        return False
    # "Turn on the light when my alarm rings" sets no alarm.
    return not any(one.kind == "event" and one.start < noun.start() for one in pieces)


def _is_led_by_time(text: str, runs: Sequence[_Run]) -> bool:
    kinds = {piece.kind for run in runs for piece in run}
    return not kinds.isdisjoint(_PRECISE) and ("repeat" in kinds or runs[0][0].start == 0)


def _is_the_subject(text: str, runs: Sequence[_Run], cues: Words) -> bool:
    """As in "the weather tomorrow at 5" and "book a table at 7"."""
    if cues.find(text, "cancel") and cues.find(text, "plan") or cues.find(text, "calls_off"):
        return not any(piece.kind == "delay" for run in runs for piece in run)
    if (verb := cues.find(text, "messages")) and verb.start() < runs[0][0].start:
        is_inside = re.search(r"\w", text[runs[-1][-1].end :]) and not cues.find(text, "switches")
        if is_inside or cues.find(text[verb.end() : runs[0][0].start], "statements"):
            return True
    if cues.find(text, "switches"):
        return False
    if cues.find(text, "entries") and not cues.find(text, "topics"):
        return not any(piece.kind == "delay" for run in runs for piece in run)
    return bool(cues.find(text, "topics")) and not _is_led_by_time(text, runs)


def _names_a_level(pieces: Sequence[Piece], rest: str, cues: Words) -> bool:
    return bool(
        len(pieces) == 1
        and "bare" in pieces[0].marks
        and pieces[0].start
        and cues.find(rest, "sets")
        and cues.find(rest, "levels")
        and not cues.find(rest, "states")
        and not re.search(r"\d", rest)
    )


def _leaving_particle(piece: Piece, text: str, cues: Words) -> Piece:
    particle = cues.pattern("states").match(text, piece.start)
    if particle and piece.kind != "event" and (verb := cues.find(text, "needs_on")):
        others = text[: piece.start] + text[piece.end :]
        if verb.start() < piece.start and not cues.find(others, "states"):
            return replace(piece, start=particle.end() + 1)
    return piece


def _has_several(text: str, runs: Sequence[_Run], cues: Words) -> bool:
    if any("sequel" in piece.marks for run in runs for piece in run):
        return True
    timed = [piece for run in runs for piece in run if piece.kind in _PRECISE]
    if len({piece.kind for piece in timed}) < len(timed):
        return True
    joint = cues.pattern("joints").search(text, 1)
    if joint is None or not timed or runs[0][0].start == 0:
        return False
    first, second = text[: joint.start()], text[joint.start() :]
    reverses = any(
        cues.find(first, one) and cues.find(second, other)
        for one, other in (("starts", "ends"), ("ends", "starts"))
    )
    says_now = cues.find(without(text, timed), "now")
    is_second = timed[0].start > joint.start()
    return bool(says_now or (is_second and (reverses or cues.find(second, "again"))))


def _is_shifted(piece: Piece, text: str, words: Words) -> bool:
    """As in "half past noon" and "at 7 or 8"."""
    if piece.kind == "event":
        return False
    follows = words.pattern("shifts_last").match(text, piece.end + 1)
    is_unled = piece.kind != "delay" and (piece.kind != "clock" or "unled" in piece.marks)
    return bool(
        (follows and piece.kind in _PRECISE)
        or (is_unled and words.before(text, piece.start, "shifts_next"))
    )
