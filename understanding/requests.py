"""One request of an utterance, apart from its time, its condition and its end."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Span, overlap, plain, within
from ovos_skill_agent.understanding.clauses import Mood, find_clauses, grammar
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.deferring import reverses
from ovos_skill_agent.understanding.times import Length, read_when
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
    if special := _delayed(said) or _for_a_while(said):
        return special
    head, tail = _parted(said)
    cues = condition_words(said.lang)
    spans, ends = _conditions_and_ends(head)
    condition = ", ".join(map(head.at, spans))
    until = " ".join(map(head.at, ends))
    asked, notice = _and_tell_me(_without_conditions(head), condition * (tail is None))
    part, when, rest = asked.first_request()
    if (condition or until) and (rest or cues["otherwise"].search(asked.plain)):
        # Which of them it governs is not plain, so it is passed on in words that read as none.
        return Wanted(asked, "", head.text)
    request = Wanted(part, when, condition, until, rest=rest or tail or notice)
    request = _two_times(request, asked) or _with_its_end(request)
    return replace(request, part=head, condition=said.text) if rest and tail else request


def names_an_entry(said: Utterance) -> bool:
    """A timer, or something for a list or a calendar, has a length of its own."""
    cues = word_classes(said.lang, "deferring_words.list")
    return bool(
        cues["alert_nouns", "entries"].search(said.plain)
        and not cues["switches"].search(said.plain)
    )


def _conditions_and_ends(said: Utterance) -> tuple[list[Span], list[Span]]:
    """ "When it gets dark until eleven" has one of each."""
    conditions, ends = [], []
    for start, end in said.conditions:
        hours = (one.span[0] for one in said.times if one.lead == "until" and one.span[1] == end)
        is_an_end = condition_words(said.lang)["until"].match(plain(said.text[start:end]))
        cut = start if is_an_end else max(start, next(hours, end))
        conditions += [(start, len(said.text[:cut].rstrip()))] * (cut > start)
        ends += [(cut, end)] * (cut < end)
    return conditions, ends


def _and_tell_me(asked: Utterance, condition: str) -> tuple[Utterance, Utterance | None]:
    """ "Turn it on and tell me" is two plans on one condition."""
    clauses = find_clauses(asked.text, asked.lang) if condition else ()
    tell = condition_words(asked.lang)["tell"]
    for clause in (clauses[0], clauses[-1]) if len(clauses) > 1 else ():
        if tell.fullmatch(plain(asked.at(clause.span))):
            kept = (
                (clauses[1].span[0], len(asked.text))
                if clause is clauses[0]
                else (0, clauses[-2].span[1])
            )
            return asked.part(kept), read(f"{asked.at(clause.span)} {condition}", asked.lang)
    return asked, None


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


def _for_a_while(said: Utterance) -> Wanted | None:
    """ "For a bit" is an end that cannot be read. What is shut "for the night" needs none."""
    cues = condition_words(said.lang)
    if not (spans := cues.spans(said.text, "a_while")) or names_an_entry(said):
        return None
    own = next((one for one in said.clauses if overlap(one.span, spans[0])), None)
    is_part = any(
        overlap(one.span, spans[0]) and not within(one.span, spans[0]) for one in said.times
    )
    if not own or own.mood not in (Mood.request, Mood.unclear) or is_part:
        return None
    request, words = first_request(said.without(spans[:1])), said.at(spans[0])
    if request.until or cues["the_night"].fullmatch(plain(words)) and only_ends(request.part):
        return request
    return replace(request, until=words)


def is_a_while(words: str, lang: str) -> bool:
    return bool(condition_words(lang)["a_while"].fullmatch(plain(words)))


def extension(words: str, lang: str) -> Length | None:
    """Of "five more minutes"."""
    said = read(words, lang)
    spans = condition_words(lang).spans(said.text, "more")
    when = read_when(said.without(spans).text, lang) if spans else None
    return when.length or None if when else None


def only_ends(said: Utterance) -> bool:
    """It turns off, shuts or pauses, which can be left so."""
    return bool(
        word_classes(said.lang, "deferring_words.list")["ends", "hushes"].search(said.plain)
    )


def _two_times(request: Wanted, asked: Utterance) -> Wanted | None:
    """ "On from seven to nine" has an end, and "at seven and at nine" is two requests."""
    cues, lang = condition_words(asked.lang), asked.lang
    if not asked.times or not request.when or request.until:
        return None
    span = asked.times[0].span[0], asked.times[-1].span[1]
    # In German the times stand after the verb, which alone is no request.
    is_cut_short = not grammar(lang)["lead_in", "verb"].sub("", request.part.plain).strip()
    if is_cut_short and len(asked.times) == 2:
        request = replace(request, rest=None)
    elif len(asked.times) > 1 or asked.times[0].when:
        return None
    words, part = asked.at(span), asked.without([span])
    for start, end in reversed(cues.spans(words, "between_and")):
        lead = words[:start].strip()
        first = read_when(lead, lang) or read_when(cues["between"].sub("", lead, 1).strip(), lang)
        second = read_when(words[end:].strip(), lang)
        if not (first and second and (first.clock or first.sun) and (second.clock or second.sun)):
            continue
        if not (first.repeat or first.names_day):  # "at 7 and at 9 every day"
            first = replace(first, repeat=second.repeat)
        if not cues["and"].fullmatch(plain(words[start:end])):
            # "From 20 to 22" may be a setting.
            switches = word_classes(lang, "deferring_words.list")["starts", "ends"]
            ranged = replace(request, part=part, when=str(first))
            until = str(replace(second, repeat=()))
            return replace(ranged, until=until) if switches.search(part.plain) else None
        rest = read(asked.text[: span[0]] + asked.text[span[0] + end :].lstrip(), lang)
        has_its_day = second.repeat or second.names_day or not (first.repeat or first.names_day)
        is_plain = not (request.condition or request.rest or cues["between"].match(plain(lead)))
        if is_plain and has_its_day and rest.first_request()[1] == str(second):
            return replace(request, part=part, when=str(first), rest=rest)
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
    for before, clause in pairwise(clauses):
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
    """Not "I'm out for two hours"."""
    part = request.part
    told = [one.span for one in part.clauses if one.mood in (Mood.remark, Mood.question)]
    if part.mood is Mood.question or not part.times:
        return request
    told *= len(told) < len(part.clauses)
    spans: list[Span] = []
    for time in part.times:
        is_end = time.lead == "until" or time.is_loose_length or (time.when and time.when.length)
        if is_end and not any(overlap(time.span, one) for one in told):
            spans.append(time.span)
    if not spans:
        return request
    clauses = part.clauses
    for own, following in pairwise(
        clauses if not (request.when or request.condition or request.rest) else ()
    ):
        # "Run the fan for an hour and turn on the lamp" has one end, for the fan.
        is_its_own = own.span[0] < spans[0][0] < own.span[1] and own.mood is Mood.request
        if is_its_own and following.mood is Mood.request and following.joint in ("and", "pause"):
            first = _with_its_end(Wanted(part.part((0, own.span[1]))))
            return replace(first, rest=part.part((following.span[0], len(part.text))))
    until = " ".join(filter(None, [request.until, *map(part.at, spans)]))
    tails = [
        one
        for one in condition_words(part.lang).spans(part.text, "length_tail")
        if one[0] - 1 == spans[-1][1]
    ]
    may_be_its_own = names_an_entry(part) or _may_be_an_amount(part, spans[0])
    return replace(
        request, until=until, bare=None if may_be_its_own else part.without(spans + tails)
    )


def _may_be_an_amount(part: Utterance, span: Span) -> bool:
    """As in "turn the heating up to 23". The call then tells, by holding that number or not."""
    is_alone = all(within(one.span, span) for one in part.numbers)
    is_doubtful = any(one.doubtful for one in part.times if one.span == span)
    switches = word_classes(part.lang, "deferring_words.list")["starts", "ends"]
    cues, words = condition_words(part.lang), plain(part.at(span))
    is_level = cues["up_to"].match(words) or not switches.search(part.plain)
    return is_alone and is_doubtful and bool(is_level)
