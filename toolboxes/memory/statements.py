"""A fact as a subject and a value, and a guess at what a newer fact does to an older one."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache

from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.memory.words import (
    classes,
    holds,
    opens,
    parted,
    spelled,
    stems,
    without,
)
from ovos_skill_agent.understanding.times import Time
from ovos_skill_agent.understanding.utterance import read

LINKS = ("becomes", "likes", "dislikes", "is", "lives", "does")
_NUMBERS = re.compile(r"\b\w*\d\w*(?: \d+\b)*")
_CODE = re.compile(r"\d(?: ?\d){2}|\b[^\W\d]{2,}\d|\d[^\W\d]{3}")


class Bond(Enum):
    OUTRANKS = "the older no longer holds"
    RIVALS = "both may hold, as two times for a medicine do, so both are said"


@dataclass(frozen=True)
class Statement:
    """Such as "the gate code", "is", "1234": in plain words, less its times, "not" and "now"."""

    text: str
    lang: str
    subject: str
    link: str
    value: str
    times: tuple[Time, ...]
    is_denied: bool
    is_changed: bool

    @property
    def is_placed(self) -> bool:
        return opens(self.value, self.lang, "place", "to", "spot")

    @property
    def is_bare(self) -> bool:
        """Its value is a few words with no article, as a password is."""
        is_short = self.link == "is" and 0 < len(self.value.split()) <= 3
        return is_short and not holds(
            self.value, self.lang, "definite", "indefinite", "my", "place"
        )

    @cached_property
    def is_secret(self) -> bool:
        """A code, a PIN or a password, perhaps. A doubt costs only that it must be asked for."""
        text, lang, words = self.text, self.lang, classes(self.lang)
        amount = rf"\d[\d ]* {words['unit'].pattern}|{words['place'].pattern} (?:19|20)\d\d\b"
        rest = re.sub(amount, "", f"{self.subject} {self.value}")
        if holds(text, lang, "secret") or _CODE.search(rest):
            return True
        if holds(text, lang, "opens"):
            return holds(text, lang, "device") or "hour" not in _grains(self)
        is_plain = self.times or opens(self.value, lang, "place", "spot", "indefinite", "remark")
        is_set = bool(self.value) and (self.link == "is" or bool(_NUMBERS.search(self.value)))
        return holds(self.subject, lang, "device") and is_set and not is_plain

    def key(self, part: str) -> list[str]:
        """The same for "the gate code" and "the code for the gate", but not for "her gate code"."""
        is_single = holds(part, self.lang, "single")
        small = ("definite", "indefinite", "my", *(("of", "new") if is_single else ()))
        words = classes(self.lang)["i"].sub(
            "i", without(parted(part, self.lang), self.lang, *small)
        )
        keys = [stem(word, self.lang) for word in words.split() if word != "s"]
        return sorted(keys) if is_single and words.split().count("s") < 2 else keys


@lru_cache(maxsize=1024)
def people(text: str, lang: str) -> frozenset[str]:
    """The stems of whom a fact names. Speech-to-text may have set no capitals."""
    words, said = classes(lang), without(text, lang, "helper")
    person, link = words["person"].pattern, words[LINKS].pattern
    found = re.findall(person, said) + re.findall(rf"{person} (\w+) {link}", said)
    found += [word for word in re.findall(rf"{person} (\w+)", said) if stem(word, lang) == word]
    if lang[:2] != "de":
        calendar = {name for row in table(lang, "calendar.list").values() for name in row}
        found += {word for word in re.findall(r"\W(\w+)", text) if word.istitle()} - calendar
    # A name has no article, except in Portuguese.
    if lang[:2] == "pt":
        found += re.findall(rf"^[oa] (\w+) {link}", said)
    if not opens(said, lang, "definite", "indefinite", "my", "i", "not", *LINKS):
        found += said.split()[:1]
    return frozenset(stems(" ".join(found), lang))


def topic(text: str, lang: str) -> str:
    return " ".join(sorted(set(stems(without(text, lang, "new"), lang))))


@lru_cache(maxsize=1024)
def statement(text: str, lang: str) -> Statement:
    reading, words = read(text, lang), classes(lang)
    times = tuple(time for time in reading.times if _is_a_time(time))
    whole = spelled(reading.without(time.span for time in times).text)
    said = without(whole, lang, "puts")
    link = "is" if said != whole else ""
    found = words["likes", "dislikes"].match(said) or words[LINKS].search(said, 1)
    found = found or words[LINKS].match(said)
    if found and not link:
        link = next(name for name in LINKS if words[name].match(said, found.start()))
    sides = (said[: found.start()], said[found.end() :]) if found else (said, "")
    subject, value = (without(side, lang, "not", "helper", "changed") for side in sides)
    if not subject or not value:  # no verb, or one that comes first or last
        said = f"{subject} {value}".strip()
        start = re.search(rf"(?<= )(?:\d|{words['place', 'to'].pattern})", said)
        single = words["single"].search(said)
        # "Dat mijn tandarts dokter Amin is" has its value between the noun and the verb.
        noun = single or (words["subject"].match(said) if link and subject else None)
        cut = start.start() if start else noun.end() if noun else len(said)
        subject, value = said[:cut].strip(), said[cut:].strip()
        value = without(value, lang, "to") if single else value
    is_denied = holds(whole, lang, "not") != (link == "dislikes")
    is_changed = holds(reading.text, lang, "changed", "becomes")
    link = {"becomes": "is", "dislikes": "likes"}.get(link, link)
    return Statement(text, lang, subject, link, value, times, is_denied, is_changed)


def bond(new: Statement, old: Statement, is_redated: bool = False) -> Bond | None:
    """`is_redated` if the same words for a day, such as "tomorrow", meant different days."""
    lang = new.lang
    if new.key(new.subject) != old.key(old.subject) or (new.link or "is") != (old.link or "is"):
        return None
    if holds(f"{new.subject} {new.value}", lang, "also"):
        return None
    is_same = new.key(new.value) == old.key(old.value)
    if is_redated or [one.when or one for one in new.times] != [
        one.when or one for one in old.times
    ]:
        ours, theirs = _grains(new), _grains(old)
        if new.is_denied or old.is_denied or not ours & theirs:
            return None
        if stems(new.value, lang) != stems(old.value, lang):
            return None
        return Bond.OUTRANKS if new.is_changed and theirs <= ours else Bond.RIVALS
    if is_same:
        return Bond.OUTRANKS
    both = f"{old.value} {new.value}"
    if new.is_denied or old.is_denied or new.link == "likes" or holds(both, lang, "clause"):
        return None
    is_sure = _is_replaced(new, old) if new.value and old.value else None
    if is_sure and (new.is_changed or not holds(new.subject, lang, "person", "indefinite")):
        return Bond.OUTRANKS
    return None if is_sure is None else Bond.RIVALS


def _is_replaced(new: Statement, old: Statement) -> bool | None:
    """None if the values are of different kinds. False if they are alike, but may both hold."""
    lang, values = new.lang, (new.value, old.value)
    frames = [stems(_NUMBERS.sub("", value), lang) for value in values]
    if frames[0] == frames[1] and all(map(_NUMBERS.search, values)):
        is_sure = new.is_changed or holds(new.subject, lang, "single", "opens")
        is_sure = is_sure or (new.is_placed and bool(frames[0]))
        return is_sure or (False if new.link else None)
    if new.is_placed and old.is_placed and new.link:
        # "In the garage" is a place, but "in my wife's name" and "in the choir" are not.
        are_spots = all(holds(value, lang, "spot") for value in values)
        is_thing = new.subject != without(new.subject, lang, "definite", "my")
        return (
            new.link == "lives"
            or (new.is_changed and new.link == "does")
            or (are_spots and (is_thing or new.is_changed))
        )
    if new.is_placed and old.is_placed and new.value.split()[0] == old.value.split()[0]:
        return False  # "Anna goes to Hill School", and "to Park School"
    if any(opens(value, lang, "place") or holds(value, lang, "remark", "of") for value in values):
        return None
    if holds(new.subject, lang, "literal") and max(map(len, frames)) <= 2:
        return True
    if holds(new.subject, lang, "single"):
        return new.is_changed or all(map(_NUMBERS.search, values)) or None
    if holds(new.subject, lang, "role") and new.link == "is":
        is_alike = new.value.split()[0] == old.value.split()[0]  # "Dr Lee" and "Dr Patel"
        if new.is_changed or is_alike or (new.is_bare and old.is_bare):
            return None if holds(" ".join(values), lang, "allergy") else new.is_changed and is_alike
    return None


def _is_a_time(time: Time) -> bool:
    is_length = time.when is not None and time.when.kind == "length"
    return not is_length and (not time.doubtful or time.lead == "at")


def _grains(one: Statement) -> set[str]:
    """Whether its times name a day, an hour or both."""
    whens = [(time.day_span, time.when) for time in one.times]
    days = {"day" for span, when in whens if span or when and (when.repeat or when.is_relative)}
    return days | {"hour" for _, when in whens if when and (when.clock or when.part)}
