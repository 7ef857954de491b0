"""What a memory has to do with a question or a query, as far as their words tell."""

import re
from datetime import UTC, datetime

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.toolboxes.memory.days import with_dates
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.words import holds, opens, stems, telling, without
from ovos_skill_agent.understanding.utterance import read

_ALIKE = (("likes", "dislikes"), ("allergy",))
"""A question with one word of these classes is about a fact with another."""
_PART_CHARS = 5


def is_personal(question: str, lang: str) -> bool:
    """It asks about "my bike" or "the gate", where "a gate" and "bikes" are general knowledge."""
    is_definite = holds(question, lang, "definite") and not holds(question, lang, "indefinite")
    return is_definite or holds(question, lang, "my", "i")


def wording(query: str, lang: str) -> tuple[str, str]:
    """Its words that a memory must hold: as they were said, and with dates for "tomorrow"."""
    said = dated = (reading := read(query, lang)).text
    if reading.times:
        dated = read(with_dates(query, lang, datetime.now(UTC), beside=False) or query, lang).text
    idle = ("asking", "asks", "earlier", "not")
    return without(said, lang, *idle), without(dated, lang, *idle)


def lacking(query: str, memory: Memory, lang: str) -> list[str]:
    """The query's telling words that the memory does not have."""
    terms = set(memory.terms.split())

    def unheld(words: str) -> list[str]:
        pairs = ((word, stem(word, lang)) for word in telling(words, lang))
        missing = (pair for pair in pairs if terms.isdisjoint(pair))
        # German and Dutch join their nouns: an "Ersatzschlüssel" is a "Schlüssel".
        ends = f"{memory.topic} " if lang[:2] in ("de", "nl") else ""
        return [word for word, end in missing if len(end) < _PART_CHARS or f"{end} " not in ends]

    said, dated = wording(query, lang)
    # The "tomorrow" of a memory is not that of today's question.
    words = dated if memory.dated or not unheld(dated) else said
    for names in _ALIKE:
        if holds(words, lang, *names) and holds(memory.text, memory.lang, *names):
            words = without(words, lang, *names)
    # The gate's code may be asked for as its PIN, but a phone's number not as its PIN.
    which = without(words, lang, "secret", "opens")
    if which != words and telling(which, lang) and memory.is_secret:
        words = words if holds(memory.text, memory.lang, "number") else which
    return unheld(words)


def is_subject(query: str, memory: Memory, lang: str) -> bool:
    """Of a memory that holds the query's words: whether it is about them, or only mentions them.

    "The garage code is on the gate" is not about the gate code, nor is Tom's bike "my bike".
    """
    named, subject = set(stems(query, lang)), set(memory.topic.split())
    owners = memory.people & subject
    if owners and owners.isdisjoint(named) and holds(query, lang, "my"):
        return False
    held = named.intersection(stems(memory.text, memory.lang))
    return subject <= named or held <= subject or not memory.statement.link


def is_anothers(question: str, memory: Memory, lang: str) -> bool:
    """Tom's shoe size, where the user asks for "my shoe size" and a model leaves out the "my"."""
    subject = set(memory.topic.split())
    owners, named = memory.people & subject, set(stems(question, lang))
    is_own = holds(question, lang, "my") and not holds(question, lang, "person")
    return is_own and bool(owners) and set() < subject - owners == named


def is_of_its_kind(question: str, memory: Memory, lang: str) -> bool:
    """Not if it asks for a place or a time that the memory has not, or about gates as such."""
    told = memory.statement
    is_placed = holds(told.value, memory.lang, "place", "to", "spot")
    if holds(question, lang, "where") and not is_placed and (told.link or told.is_secret):
        return False
    if holds(question, lang, "when") and not (told.times or is_placed):
        return False
    is_one_word = len(telling(question, lang)) == 1 and holds(question, lang, "is")
    is_general = holds(question, lang, "indefinite") or (is_one_word and _is_particular(memory))
    return is_personal(question, lang) or not is_general


def fits(query: str, memory: Memory, lang: str) -> bool:
    """To be mentioned will do for "the blue pot", but not for "my bike" or a code."""
    must_be_subject = memory.is_secret or holds(query, lang, "my", "secret", "where")
    is_about_it = not must_be_subject or is_subject(query, memory, lang)
    return is_about_it and is_of_its_kind(query, memory, lang)


def answers(question: str, memory: Memory, lang: str) -> bool:
    """Of a memory that holds the question's words."""
    if not (is_of_its_kind(question, memory, lang) and is_subject(question, memory, lang)):
        return False
    named, subject = set(stems(question, lang)), set(memory.topic.split())
    if memory.is_secret and not holds(question, lang, "secret", "number"):
        # "Is the gate open" and "what is my phone" do not ask for what opens them.
        asks = holds(question, lang, "asks") and not holds(question, lang, "why")
        is_plain = not holds(memory.text, memory.lang, "secret", "opens")
        is_whole = is_plain and (subject <= named or holds(question, lang, "where"))
        return asks and (is_whole or holds(question, lang, "opens"))
    asked = set(stems(without(wording(question, lang)[0], lang, "may"), lang))
    if (
        asked <= memory.people
        and holds(question, lang, "may")
        and not holds(question, lang, "where")
    ):
        return False  # "what should I get Tom" asks for advice
    # "Who is Tom" asks for a memory about him; "what are figs" for none.
    is_own = is_personal(question, lang) or not _is_particular(memory)
    is_named = any(word.endswith(tuple(named)) for word in subject)
    return (is_named and is_own) or holds(question, lang, "my", "i", "secret")


def names_its_person(question: str, memory: Memory, lang: str) -> bool:
    """A name that goes on is somebody else's: Tom Hanks."""
    for first, last in re.findall(r"\b(\w+)(?= ([A-Z]\w+))", question):
        if first.istitle() and lang[:2] != "de" and lacking(f"{first} {last}", memory, lang):
            question = question.replace(f"{first} {last}", last)
    return not memory.people.isdisjoint(stems(question, lang))


def names_its_thing(question: str, memory: Memory, lang: str) -> bool:
    """As "what oil does my car need" does for "my car is a Volvo"."""
    is_named = set() < set(memory.topic.split()) <= set(stems(question, lang))
    return is_named and holds(question, lang, "my", "i") and not memory.statement.is_bare


def _is_particular(memory: Memory) -> bool:
    return opens(memory.text, memory.lang, "definite", "my", "i")
