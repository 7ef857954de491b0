"""One request of an utterance, apart from its time, its condition and its end."""

import re
from dataclasses import dataclass, replace

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Span, overlap, plain, within
from ovos_skill_agent.understanding.clauses import Mood, find_clauses, grammar
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.deferring import reverses
from ovos_skill_agent.understanding.times import read_when
from ovos_skill_agent.understanding.utterance import Utterance, read

_LENGTH_WORDS = 5


@dataclass(frozen=True)
class Wanted:
    """The time, the condition and the end are words that a plan reads. Empty where none is said."""

    part: Utterance
    """Without the time and the condition."""
    when: str = ""
    condition: str = ""
    until: str = ""
    """When it is to be put back: "for 10 minutes", "until 7", "until it is cool"."""
    bare: Utterance | None = None
    """Without the end as well, unless that may be a tool's own: "a timer for 10 minutes"."""
    rest: Utterance | None = None
    """The requests for other times or on other conditions."""


def first_request(said: Utterance) -> Wanted:
    if not has_words_for(said.lang):
        return Wanted(said)
    if delayed := _delayed(said):
        return delayed
    head, tail = _parted(said)
    cues = condition_words(said.lang)
    ends = [one for one in head.conditions if cues["until"].match(plain(head.at(one)))]
    condition = ", ".join(head.at(one) for one in head.conditions if one not in ends)
    until = " ".join(map(head.at, ends))
    asked = _without_conditions(head)
    part, when, rest = asked.first_request()
    if (condition or until) and (rest or cues["otherwise"].search(asked.plain)):
        # Which of them it governs is not plain, so it is passed on in words that read as none.
        return Wanted(asked, "", head.text)
    request = Wanted(part, when, condition, until, rest=rest or tail)
    request = _from_to(request, asked) or _with_its_end(request)
    return replace(request, part=head, condition=said.text) if rest and tail else request


def _delayed(said: Utterance) -> Wanted | None:
    """ "Five minutes after I leave", whose length is no end."""
    for start, _ in condition_words(said.lang).spans(said.text, "following"):
        is_read = any(one.when and within((start, start + 1), one.span) for one in said.times)
        words = [one.span[0] for one in said.words if one.span[1] <= start][-_LENGTH_WORDS:]
        for begin in () if is_read else words:
            when = read_when(said.text[begin:start], said.lang)
            if when and when.length:
                request = first_request(read(said.text[:begin] + said.text[start:], said.lang))
                is_plain = request.condition and not request.when
                return replace(request, when=str(when.as_delay())) if is_plain else None
    return None


def _from_to(request: Wanted, asked: Utterance) -> Wanted | None:
    """ "On from seven to nine" has a beginning and an end. "From 20 to 22" may be a setting."""
    cues, lang = condition_words(asked.lang), asked.lang
    switches = word_classes(lang, "deferring_words.list")["starts", "ends"]
    if len(asked.times) != 1 or not request.when or request.until or asked.times[0].when:
        return None
    words, part = asked.at(asked.times[0].span), asked.without([asked.times[0].span])
    for start, end in cues.spans(words, "between_and")[-1:]:
        first = (
            words[:start]
            if read_when(words[:start], lang)
            else cues["between"].sub("", words[:start], 1)
        )
        begin, until = read_when(first.strip(), lang), read_when(words[end:].strip(), lang)
        is_range = not cues["and"].fullmatch(plain(words[start:end])) and switches.search(
            part.plain
        )
        if (
            is_range
            and begin
            and until
            and (begin.clock or begin.sun)
            and (until.clock or until.sun)
        ):
            return replace(request, part=part, when=str(begin), until=str(until))
    return None


def _without_conditions(said: Utterance) -> Utterance:
    if not said.conditions:
        return said
    # "Then" belongs to the "if", and in Dutch stands in the midst of the order.
    then = condition_words(said.lang).spans(said.text, "in_that_case")
    then = [one for one in then if one[0] >= said.conditions[0][1]][:1] * _leads(said)
    kept = said.without([*said.conditions, *then])
    start, end = re.match(r"[\s,;:.?!]*", kept.text), re.search(r"[\s,;]*[.!]?$", kept.text)
    assert start and end
    return kept.part((start.end(), max(start.end(), end.start())))


def _leads(said: Utterance) -> bool:
    before = plain(said.text[: said.conditions[0][0]])
    return not grammar(said.lang)["lead_in", "joint"].sub("", before).strip()


def _parted(said: Utterance) -> tuple[Utterance, Utterance | None]:
    """Where a request begins that the condition before it, or its own, keeps apart."""
    if not said.conditions:
        return said, None
    clauses = find_clauses(said.text, said.lang)
    for before, clause in zip(clauses, clauses[1:], strict=False):
        start = clause.span[0]
        is_inside = any(first < start < last for first, last in said.conditions)
        is_sentence = "." in said.text[before.span[1] : start]
        if is_inside or not (clause.joint in ("and", "then", "but") or is_sentence):
            continue
        head, tail = said.part((0, before.span[1])), said.part((start, len(said.text)))
        is_whole = len(head.conditions) + len(tail.conditions) == len(said.conditions)
        if is_whole and _stand_apart(head, tail):
            return head, tail
    return said, None


def _stand_apart(head: Utterance, tail: Utterance) -> bool:
    first, second = _without_conditions(head), _without_conditions(tail)
    if first.mood is not Mood.request or not second.plain or second.mood is Mood.question:
        return False
    now = word_classes(head.lang, "deferring_words.list")["now"]
    if not tail.conditions:
        return bool(now.search(second.plain, 1))
    if head.conditions or _leads(tail):
        return True
    return bool(now.search(first.plain, 1)) or reverses(first.plain, second.plain, head.lang)


def _with_its_end(request: Wanted) -> Wanted:
    """Not "I'm out for two hours", and not the amount in "dim it bis 20"."""
    part = request.part
    told = [one.span for one in part.clauses if one.mood in (Mood.remark, Mood.question)]
    if part.mood is Mood.question or not part.times:
        return request
    told *= len(told) < len(part.clauses)
    cues = word_classes(part.lang, "deferring_words.list")
    spans: list[Span] = []
    for time in part.times:
        is_end = time.lead == "until" or (time.when and time.when.length)
        is_amount = time.doubtful and time.lead == "until" and _is_an_amount(part, time.span)
        if is_end and not is_amount and not any(overlap(time.span, one) for one in told):
            spans.append(time.span)
    if not spans:
        return request
    until = " ".join(filter(None, [request.until, *map(part.at, spans)]))
    is_its_own = cues["alert_nouns", "entries"].search(part.plain) and not cues["switches"].search(
        part.plain
    )
    tails = [
        one
        for one in condition_words(part.lang).spans(part.text, "length_tail")
        if one[0] - 1 == spans[-1][1]
    ]
    return replace(request, until=until, bare=None if is_its_own else part.without(spans + tails))


def _is_an_amount(part: Utterance, span: Span) -> bool:
    others = [one for one in part.numbers if not within(one.span, span)]
    words = read(part.text[: span[0]] + part.text[span[1] :], part.lang).plain
    cues = word_classes(part.lang, "deferring_words.list")
    return not others and bool(cues["amounts"].search(words)) and not cues["states"].search(words)
