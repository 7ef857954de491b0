"""A remark that corrects the memory just spoken of: "it's been moved to five"."""

import re
from datetime import datetime

from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.words import Plain
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.statements import LINKS, bond, statement
from ovos_skill_agent.toolboxes.memory.words import FILE, classes, holds, opens, stems, without
from ovos_skill_agent.understanding.utterance import Utterance, read

_NUMBER = re.compile(r"\d+(?:[:.,h ]\d+)*")


def corrected(memory: Memory, remark: Utterance, was_just_told: bool) -> str:
    """The fact as it is now, or nothing. After a recall, "I meant ..." corrects the question."""
    lang = remark.lang
    new = remark.correction if was_just_told or holds(remark.text, lang, "moved") else None
    if not new and holds(remark.text, lang, "changed", "becomes"):
        new = _predicate(remark, memory)
    if not new or memory.lang[:2] != lang[:2] or holds(remark.text, lang, "also"):
        return ""
    new = new.without(classes(lang).spans(new.text, "changed"))
    is_stale = datetime.fromisoformat(memory.created).astimezone().date() != datetime.now().date()
    old = read(memory.timeless if is_stale else memory.text, lang)
    words = new.text.strip(" ,.!")
    fact = _with_time(old, words) or _with_value(old, words)
    if not fact.endswith(mark := f" {table(lang, FILE)['changed'][0]}"):
        fact += mark
    return fact if words and bond(statement(fact, lang), statement(old.text, lang)) else ""


def _predicate(remark: Utterance, memory: Memory) -> Utterance | None:
    """What follows the verb, unless the remark has a subject of its own."""
    links = classes(remark.lang).spans(remark.text, "it_is", *LINKS)
    verbs = set(stems(memory.statement.subject, memory.lang)[1:])
    for word in remark.words:
        telling = stems(without(word.text, remark.lang, "changed", "lead_in"), remark.lang)
        ends = [end for start, end in links if start == word.span[0]]
        if ends or verbs.intersection(telling):
            return remark.part((ends[0] if ends else word.span[1], len(remark.text)))
        if telling:
            break
    return None


def _with_time(old: Utterance, words: str) -> str:
    """A new hour keeps the day, and a new day the hour."""
    lang = old.lang
    if len(times := statement(old.text, lang).times) != 1:
        return ""
    is_bare = without(words, lang, "definite")[:1].isdigit()
    if is_bare and not any(one.day_span for one in read(words, lang).times):
        words = re.sub(r"^\D*", f"{table(lang, FILE)['at'][0]} ", words)
    if len(news := read(words, lang).times) != 1 or not (when := news[0].when):
        return ""
    (start, end), day = times[0].span, times[0].day_span
    if day and not news[0].day_span:
        words = f"{old.at(day)} {words}"
    elif day and not (when.clock or when.part):
        (start, end), words = day, read(words, lang).at(news[0].day_span or news[0].span)
    return old.text[:start] + words + old.text[end:]


def _with_value(old: Utterance, words: str) -> str:
    lang, said = old.lang, Plain(old.text)
    if _NUMBER.fullmatch(words) and len(_NUMBER.findall(old.text)) == 1:
        return _NUMBER.sub(words, old.text)
    # A new place with no "in" of its own keeps that of the old one.
    keeps = statement(old.text, lang).is_placed and not opens(words, lang, "place", "spot")
    if keeps and not opens(words, lang, "definite", "my"):
        return ""  # "it's raining now"
    found = classes(lang)[("place",) if keeps else LINKS].search(said.text, 1)
    return f"{old.text[: said.span(*found.span())[1]]} {words}" if found else ""
