"""Number words that are ordinary speech: idioms, names, titles, articles and pronouns."""

from dataclasses import replace

from ovos_skill_agent.understanding.spoken.cardinals import cardinal
from ovos_skill_agent.understanding.spoken.tokens import Line, Rewrite, number

_NOUN_PHRASE_WORDS = 3
_TITLE_WORDS = 6


def keep_wording(line: Line, at: int) -> Rewrite | None:
    if line[at].values:
        return None
    end = line.past(at, "idioms")
    if end and (_is_counted(line, at, end) or _continues_number(line, at)):
        end = None
    if not end and line.keys[at] in line.words.number_parts and (count := cardinal(line, at)):
        end = count.end
        if not (_in_title(line, at) or _is_name(line, at, end)):
            return end, line.tokens[at:end]
        while count := cardinal(line, end):
            end = count.end
        in_sum = line.follows(at, "operators", "point") or line.past(end, "operators", "point")
        if in_sum or line.past(end, "units", "dayparts"):
            return end, line.tokens[at:end]
    return (end, [replace(token, kept=True) for token in line.tokens[at:end]]) if end else None


def _is_counted(line: Line, start: int, end: int) -> bool:
    """Whether "nine eleven" is a time here, or "no one" the start of "no, one hundred"."""
    if not line.words.numbers.end_at(line.keys, end) or line.past(start, "percent"):
        return False
    count = cardinal(line, end - 1)
    return bool((count and count.end > end) or line.past(end, "dayparts", "currencies"))


def _continues_number(line: Line, at: int) -> bool:
    return bool(line.past(at - 1, "point")) and line.keys[at] in line.words.number_parts


def _is_name(line: Line, start: int, end: int) -> bool:
    """A capital in mid-sentence, beside another: "Ocean's Eleven", "Twenty One Pilots"."""
    if line.ends(start - 1) or not line[start].text.istitle():
        return False
    if "capital_nouns" in line.words.style:
        return line.follows(start, "determiners") and end == start + 1
    return line[end].text.istitle() or (start > 1 and line[start - 1].text[0].isupper())


def _in_title(line: Line, at: int) -> bool:
    cue = line.first("titles")
    opens = cue is not None and cue < min(at, 3) and not line.follows(cue, "determiners")
    if opens and not line.follows(at, "labels", "at", "before_values"):
        return at - _TITLE_WORDS <= (cue or 0)
    return line.follows(at, "works")


def settle(line: Line, at: int) -> Rewrite | None:
    """Writes "one" or "un" in digits where its neighbours show that it counts."""
    if not line[at].unsure or line.past(at, "only_articles"):
        return None
    return (at + 1, [number(line[at].values[0])]) if _counts(line, at) else None


def _counts(line: Line, at: int) -> bool:
    if line.follows_a_device(at) and line.past(at, "one_in_names"):
        is_closed = line.past(at + 1, "switches", "joints", "courtesy") or line.ends(at + 1)
        is_article = line.past(at, "articles") and not (is_closed or line.is_number(at + 1))
        return not is_article and not line.past(at + 1, "of")
    operator_end = line.past(at + 1, "operators", "out_of")
    if line.past(at, "articles"):
        if operator_end and line[operator_end].values:
            return True
        smaller = line.skip(at + 2, "and")
        has_unit = line.past(at + 1, "units") and line.past(smaller + 1, "units")
        if line.past(at + 1, "oclock") and line.follows(at, "at"):
            return True
        if has_unit and line.is_number(smaller):
            return True  # "Eine Stunde zwanzig Minuten."
        after_operand = any(line[at - back].values for back in (2, 3, 4, 5))
        closed = line.ends(at + 1) or operator_end or line.past(at + 1, "courtesy")
        return bool(closed and after_operand and line.follows(at, "operators"))
    if line.follows(at, "determiners") and not line.past(at + 1, "units"):
        return line.follows(at, "at")
    if line.past(at + 1, "loose_units"):
        return line.number_count > 0 or line.follows(at, "before_years")
    if line.past(at + 1, "units", "dayparts", "oclock", "months", "powers"):
        return True
    if line.follows(at, "labels", "months") or (operator_end and line[operator_end].values):
        return True
    if line.follows(at, "operators") and any(line[at - back].values for back in (2, 3, 4, 5)):
        return True
    if line.past(at + 1, "after_pronoun"):
        return False
    if line.is_number(at - 1) or line.is_number(at + 1):
        return True
    if line.follows(at, "before_values") and line.ends(at + 1):
        return True
    before = range(at - _NOUN_PHRASE_WORDS, at)
    in_noun_phrase = any(
        line.past(place, "determiners", "articles", "only_articles") for place in before
    )
    before_plural = line[at + 1].text.endswith(line.words.style.get("plural_endings", ()))
    return (line.number_count > 0 or before_plural) and (
        not in_noun_phrase or line.follows(at, "joints")
    )
