"""New terms for the last request, from an utterance that holds nothing else: "only if it rains"."""

from dataclasses import replace
from typing import NamedTuple

from ovos_skill_agent.agent.dialogue import Exchange
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import Surroundings
from ovos_skill_agent.speech.repeats import when_word
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.clauses import Mood, grammar
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.provisos import CUES
from ovos_skill_agent.understanding.requests import extension
from ovos_skill_agent.understanding.times import When, read_when
from ovos_skill_agent.understanding.utterance import Utterance, read


class NewTerms(NamedTuple):
    when: str
    condition: str
    until: str


def with_an_end(said: Utterance, last: Exchange, was_asked: bool) -> NewTerms | None:
    """`was_asked`: for how long."""
    old, lang = NewTerms(last.when, last.condition, last.until), said.lang
    words, cues = _bare(said), condition_words(lang)
    if was_asked and cues["for_good"].search(said.plain):
        return old._replace(until="")
    if was_asked and words.isdecimal():
        return old._replace(until=f"{words} minutes")
    if (
        last.until
        and last.has_acted
        and not (last.when or last.condition)
        and extension(said.text, lang)
    ):
        return old._replace(until=said.text)
    new = read(words, lang)
    is_awaited = new.conditions and not new.without(new.conditions).plain or was_asked
    if cues["until"].match(new.plain) and is_awaited and not new.as_time:
        return old._replace(until=words)
    is_led = any(one.lead == "until" or one.when and one.when.length for one in new.times)
    is_led &= not new.plain[:1].isdecimal() or bool(cues["length_tail", "only"].search(said.plain))
    if not last.until and not said.correction and is_led and new.as_time:
        return old._replace(until=words)
    return None


def with_a_condition(said: Utterance, last: Exchange, around: Surroundings) -> NewTerms | None:
    """For a plan."""
    if when := _without_days(said, last.when):
        return NewTerms(when, last.condition, last.until)
    words, cues = _bare(said), condition_words(said.lang)
    is_limited = cues["only"].search(said.plain)
    if (said.correction or said).mood is Mood.request:
        return None
    if not words or not (is_limited or cues[CUES].match(plain(words))):
        return None
    readings = [(last.when, ", ".join(filter(None, [last.condition, words]))), (last.when, words)]
    if not is_limited and _is_awaited(words, around):
        readings = [("", words)]  # it takes the place of the old terms, where others add to them
    for when, condition in readings:
        try:
            terms = around.read(condition, when)
        except Unclear:
            continue
        if not terms.is_for_now:
            return NewTerms(when, condition, last.until)
    return None


def after_a_check(said: Utterance, last: Exchange) -> NewTerms | None:
    """Its condition was not met, or not understood."""
    cues, words = condition_words(said.lang), plain(_bare(said))
    if cues["anyway"].fullmatch(words):
        return NewTerms(last.when, "", last.until)
    waits = any(one.end() == len(said.plain) for one in cues["wait_for_it"].finditer(said.plain))
    if said.mood is Mood.negation or not (waits or cues["once"].fullmatch(words)):
        return None
    once = when_word(said.lang, "once", what="").strip()
    return NewTerms(last.when, f"{last.condition}, {once}", last.until)


def _is_awaited(words: str, around: Surroundings) -> bool:
    try:
        condition = around.read(words).condition
    except Unclear:
        return False
    return bool(condition and condition.waits and condition.facts)


def _without_days(said: Utterance, when: str) -> str:
    """ "Not on Fridays"."""
    spans = [one.negation for one in said.clauses if one.negation]
    spans += condition_words(said.lang).spans(said.text, "but_not")
    days = read_when(_bare(said.without(spans)), said.lang) if spans else None
    old = read_when(when, said.lang)
    if not days or not old or days != When(repeat=days.repeat, weekday=days.weekday):
        return ""
    left = tuple(one for one in old.repeat if one not in (*days.repeat, days.weekday))
    return str(replace(old, repeat=left)) if left and left != old.repeat else ""


def _bare(said: Utterance) -> str:
    """Without "no", "but only" and "please"."""
    new, lang = said.correction or said, said.lang
    spans = grammar(lang).spans(new.text, "lead_in", "joint")
    spans += condition_words(lang).spans(new.text, "only")
    cues = condition_words(lang).spans(new.text, *CUES)
    start, end = 0, len(new.text)
    for first, last in sorted(spans):
        is_a_cue = any(first == one[0] and last == one[1] for one in cues)
        start = last if not plain(new.text[start:first]) and not is_a_cue else start
    for first, last in reversed(grammar(lang).spans(new.text, "please")):
        end = first if not plain(new.text[last:end]) else end
    return new.text[start:end].strip(" ,.!")
