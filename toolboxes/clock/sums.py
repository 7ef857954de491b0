"""Sums with a time of day, such as when to leave. A small model gets them wrong in base ten."""

from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import Span, within
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import Utterance

_MAX_CHARS = 240


def read_clock_sum(said: Utterance) -> ToolCall | None:
    """Every number must have its part in it, and every word that bears on the direction."""
    if len(said.text) > _MAX_CHARS or not said.times or not has_words_for(said.lang):
        return None
    if not all(any(within(one.span, time.span) for time in said.times) for one in said.numbers):
        return None
    words = word_classes(said.lang, "clock_sums.list")
    around = said.without(one.span for one in said.times).plain
    if words["complication"].search(around):
        return None
    return _stretch(said, around, words) or _shift(said, around, words)


def _stretch(said: Utterance, around: str, words: WordClasses) -> ToolCall | None:
    """ "How long is it from 9:15 to 11:40", and "how long until five"."""
    opening = words["how_long"].match(around)
    if not opening or words["range"].sub("", around[opening.end() :]).strip():
        return None
    whole = said.part((said.times[0].span[0], said.times[-1].span[1]))
    ends = [_clock(whole.at(one), said.lang) for one in _between(whole, words)]
    if len(ends) == 2 and all(ends):
        return ToolCall("days_until", {"date": str(ends[1]), "start": str(ends[0])})
    if len(ends) == 1 and ends[0] and said.times[0].lead == "until":
        return ToolCall("days_until", {"date": str(ends[0])})
    return None


def _shift(said: Utterance, around: str, words: WordClasses) -> ToolCall | None:
    whens = [one.when for one in said.times]
    lengths = [one.length for one in whens if one and one.length]
    clocks = [one for one in whens if one and one.clock and not one.repeat]
    if len(clocks) != 1 or len(lengths) + 1 != len(whens):
        return None
    if any(one.days or one.months for one in lengths):
        return None
    if lengths:
        sign = _direction(said.plain, around, len(lengths), words)
        minutes = sum(one.seconds for one in lengths) / 60
    else:  # "25 minutes before 8:40" is read as one time already
        is_sum = len(said.numbers) > 1 and words["offset"].search(said.plain)
        sign, minutes = int(bool(is_sum and words["bare_question"].fullmatch(around))), 0
    start = When(clock=clocks[0].clock, exact=clocks[0].exact, part=clocks[0].part)
    arguments = {"amount": sign * minutes, "unit": "minutes", "start": str(start)}
    return ToolCall("add_to_date", arguments) if sign else None


def _direction(said: str, around: str, lengths: int, words: WordClasses) -> int:
    """1 for later, -1 for earlier, and 0 where that is not plain."""
    for name, sign in (("plus", 1), ("minus", -1)):
        rest = " ".join(words[name].sub("", around).split())
        if rest != around and (not rest or words["bare_question"].fullmatch(rest)):
            return sign
    *_, asking = None, *words["when"].finditer(said)
    if not asking or not (asked := words["beginning", "end", "waking"].search(said, asking.end())):
        return 0
    is_early = bool(words["early"].search(said))
    if words["waking"].match(said, asked.start()):
        return 1 if words["sleep"].search(said) else -1
    if words["beginning"].match(said, asked.start()):
        return -1
    return -1 * (lengths == 1) if is_early else 1


def _between(whole: Utterance, words: WordClasses) -> list[Span]:
    """The words of each end, without the "from" and the "to"."""
    spans = words.spans(whole.text, "range")
    edges = [0, *(edge for span in spans for edge in span), len(whole.text)]
    ends = zip(edges[::2], edges[1::2], strict=True)
    return [one for one in ends if whole.at(one).strip()]


def _clock(text: str, lang: str) -> When | None:
    when = read_when(text.strip(), lang)
    return when if when and when.clock and not when.names_day else None
