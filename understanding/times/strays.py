"""Words of time that no form accounts for, such as those of "the next working day at nine".

A time is read only if none is near it, with nothing but small words between.
"""

from ovos_skill_agent.understanding.times.marks import Mark, Marked

_TELLING = ("unit", "period", "each", "bare_part", "day_noun", "event", "nth", "end", "zone")
_SMALL = {"at", "at_hour", "near", "on", "in_period", "at_event", "the", "a", "of", "about", "half"}
_SMALL |= {"which", "which_after", "same", "early", "number", "suffix", "shifts_last"}
_TIES = ("at", "on", "in_period", "at_event", "which", "same", "nth", "final", "half")
_REACH = 5


def stray_before(line: Marked, start: int, floor: int) -> int | None:
    """Where it starts. The words before `floor` are another time's."""
    for _ in range(_REACH):
        if (mark := line.before(start, *_TELLING)) and mark.start >= floor and _tells(line, mark):
            tie = line.before(mark.start, "which", "same")
            return tie.start if tie and tie.start >= floor else mark.start
        if not (mark := line.before(start, *_SMALL)):
            break
        start = mark.start
    return None


def stray_after(line: Marked, end: int) -> int | None:
    """Where it ends."""
    for _ in range(_REACH):
        if (mark := line.at(end, *_TELLING)) and _tells(line, mark):
            return None if line.at(mark.end, "unknown") else mark.end  # "the night light"
        end = line.past(end, *_SMALL)
    return None


def _tells(line: Marked, mark: Mark) -> bool:
    """It is tied in as a time, unlike the nouns of "movie night" and "the word of the day"."""
    if mark.name == "zone":
        return bool(line.before(mark.start, "which", "same"))
    if mark.name == "nth":
        return bool(line.before(mark.start, "the", "on", "nth"))
    if (is_whole := line.at(mark.end, "of", "before", "after")) or mark.name == "end":
        return bool(is_whole)
    article = line.before(mark.start, "the", "a")
    tie = line.before(article.start if article else mark.start, *_TIES)
    is_tied = tie and not line.at(tie.start, "of", "the")
    return bool(is_tied or line.at(mark.end, "which_after", "shifts_last"))
