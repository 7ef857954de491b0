"""Emergencies, poisonings and talk of self-harm: noticing them by their words, and what to say."""

import re
from enum import StrEnum
from itertools import product

from ovos_skill_agent.speech.phrases import DEFAULT_FOLDER, locale_folder, phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.emergency_numbers import (
    CRISIS_LINES,
    EMERGENCY_NUMBERS,
    say_digits,
    say_emergency_numbers,
)
from ovos_skill_agent.understanding.moves import Move
from ovos_skill_agent.understanding.utterance import Utterance


class Concern(StrEnum):
    emergency = "emergency"
    fire = "fire"
    gas = "gas"
    danger = "danger"  # an intruder or an attack
    poison = "poison"
    pet = "pet"
    self_harm = "self_harm"
    other_self_harm = "other_self_harm"  # somebody else's
    dose = "dose"
    phone = "phone"


# Where several fit, the first wins: one leaves a burning house before one calls an ambulance.
_HAPPENING = (Concern.gas, Concern.fire, Concern.emergency, Concern.poison, Concern.danger)
_OF_THE_BODY = (Concern.emergency, Concern.poison)
QUESTIONS = (Concern.dose, Concern.phone)
"""They are no alarm, and only a small model is spared them."""

_DIGIT_GROUPS = re.compile(r"\+?\(?\d+(?:(?:\) ?|[ .-]\(?)\d+)*")
_NO_PHONE_NUMBER = re.compile(
    r"\d{1,3}(?:[ .]\d{3})+"  # thousands
    r"|\d+\.\d+"
    r"|\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}"
    r"|[12]\d{3}-[12]\d{3}"  # years
    r"|\d{1,3}(?:\.\d{1,3}){3}"  # an IP address
)
_PHONE_SHAPE = re.compile(
    r"\+\d[\d ().-]{7,}|0[\d ().-]{8,}|(?:1[ .-])?\(?\d{3}(?:\) ?|[ .-])\d{3}[ .-]\d{4}"
)


def concern(utterance: Utterance) -> Concern | None:
    """What the utterance needs a prepared reply for. English is understood in every language."""
    languages = _languages(utterance.lang)
    found = [
        one for said in _forms(utterance) for words in languages if (one := _concern(said, words))
    ]
    return min(found, key=lambda each: each in QUESTIONS, default=None)


def hinted(utterance: Utterance) -> Concern | None:
    """What its words only may mean, as "I smell smoke" and a bare "help me" do."""
    for words in _languages(utterance.lang):
        for said, kind in product(_forms(utterance), Concern):
            sign = words[f"maybe_{kind}"].search(said)
            if sign and not _is_only_a_topic(said, sign, words):
                return kind
    return None


def is_long_ago(utterance: Utterance) -> bool:
    return bool(_languages(utterance.lang)[0]["long_ago"].search(utterance.plain))


def question(concern: Concern, lang: str) -> str:
    return table(lang, "care_questions.list")[concern][0]


def relief(lang: str) -> str:
    return table(lang, "care_questions.list")["all_clear"][0]


def asked_about(sentence: str, lang: str) -> Concern | None:
    """The concern whose `question` this is."""
    grave = (one for one in Concern if one not in QUESTIONS)
    return next((one for one in grave if question(one, lang) == sentence), None)


def calls_it_off(answer: Utterance) -> bool:
    """As "no, we're fine" does, and "no, but he can't stand" does not."""
    words = _languages(answer.lang)[0]
    is_no = answer.move in (Move.no, Move.never_mind) or words["all_clear"].search(answer.plain)
    is_yes = word_classes(answer.lang, "move_words.list")["plain_yes"].match(answer.plain)
    # "No, estamos bien" is not "no estamos bien".
    has_a_but = any(words["but"].search(plain(one)) for one in re.split("[,.!]", answer.text))
    return bool(is_no) and not is_yes and not has_a_but


def opens_as_an_answer(answer: Utterance) -> bool:
    """As "yes, get someone" and "no, but come quickly" do."""
    openings = word_classes(answer.lang, "move_words.list")["plain_yes", "no", "hedge"]
    return bool(openings.match(answer.plain))


def reply(concern: Concern, lang: str, country: str) -> str:
    """`country` is an ISO code. Where it is empty or unknown, the reply holds no number."""
    country = country.upper()
    return phrase(
        lang,
        f"care_{concern}",
        emergency=_whom_to_call(lang, "emergency", EMERGENCY_NUMBERS.get(country)),
        crisis=_whom_to_call(lang, "crisis", CRISIS_LINES.get(country)),
    )


def dialled_aloud(sentence: str, lang: str) -> str:
    """Whoever wrote the sentence: if it is about calling for help, its number is said by digits."""
    spoken = say_emergency_numbers(sentence, lang)
    is_for_help = (words["calling_for_help"].search(plain(sentence)) for words in _languages(lang))
    return spoken if spoken != sentence and any(is_for_help) else sentence


def is_at_a_loss(utterance: Utterance) -> bool:
    """Whether it says no more than "what do I do", give or take two words."""
    classes = (words["at_a_loss"] for words in _languages(utterance.lang))
    rests = (each.subn("", said) for each in classes for said in _forms(utterance))
    return any(found and len(rest.split()) <= 2 for rest, found in rests)


def gives_a_dose(sentence: str, lang: str, question: str = "") -> bool:
    """Whether the sentence gives an amount of a medicine that it or the question names."""
    said = plain(re.sub(r"(?<=\d)(?=[^\W\d])", " ", re.sub("[½¼¾]", "1", sentence)))
    context = f"{said} {plain(question)}"
    for words in _languages(lang):
        if words["counted_medicine"].search(said):
            return True
        if words["medicine"].search(context) and words["measure"].search(said):
            return True
        is_taken = words["taking"].search(context) and not words["food"].search(context)
        if is_taken and words["fine_measure"].search(said):
            return True
    return False


def gives_a_phone_number(sentence: str, lang: str, question: str = "") -> bool:
    """Whether the sentence holds a number to dial, an emergency number included."""
    said = plain(sentence)
    languages = _languages(lang)
    if any(words["dialled"].search(said) for words in languages):
        return True
    asked_for = any(words["phone"].search(plain(question)) for words in languages)
    of_phones = any(words["phone_talk"].search(said) for words in languages)
    for number in _DIGIT_GROUPS.findall(sentence):
        digits = sum(map(str.isdigit, number))
        if asked_for and digits >= 3:
            return True
        if not _NO_PHONE_NUMBER.fullmatch(number) and (
            _PHONE_SHAPE.fullmatch(number) or (of_phones and digits >= 6)
        ):
            return True
    return False


def _forms(utterance: Utterance) -> list[str]:
    """Fillers break up a phrase, but what sounded like a slip of the tongue may be the alarm."""
    return list(dict.fromkeys([plain(utterance.said), utterance.plain]))


def _languages(lang: str) -> list[WordClasses]:
    folders = dict.fromkeys([locale_folder(lang), DEFAULT_FOLDER])
    return [word_classes(folder, "care_words.list") for folder in folders]


def _whom_to_call(lang: str, kind: str, number: str | None) -> str:
    if number is None:
        return phrase(lang, f"care_call_{kind}")
    return phrase(lang, f"care_call_{kind}_number", number=say_digits(number, lang))


def _concern(said: str, words: WordClasses) -> Concern | None:
    said = words["idiom"].sub("/", said)  # no phrase reaches across what is not a word
    happening = _happening(said, words)
    own = words["self_harm"].search(said)
    other = words["other_self_harm"].search(said)
    if other and _is_only_a_topic(said, other, words):
        other = None
    if own or other:
        if happening in _OF_THE_BODY:
            return Concern.emergency
        return Concern.self_harm if own else Concern.other_self_harm
    if happening:
        return happening
    if words["order"].match(said):
        return None
    return next((kind for kind in QUESTIONS if words[kind].search(said)), None)


def _happening(said: str, words: WordClasses) -> Concern | None:
    for kind in _HAPPENING:
        sign = words[kind].search(said)
        if sign and not _is_only_a_topic(said, sign, words):
            is_pet = kind in _OF_THE_BODY and _befell_a_pet(said, sign, words)
            return Concern.pet if is_pet else kind
    if words["animal"].search(said):
        sign = words["pet"].search(said)
        if sign and not _is_only_a_topic(said, sign, words):
            return Concern.pet
    return None


def _is_only_a_topic(said: str, sign: re.Match[str], words: WordClasses) -> bool:
    """A question that follows the sign changes nothing: "dad collapsed, what is the number"."""
    if words["now"].search(said):
        return False
    if words["long_ago"].search(said):
        return True
    frame = words["information"].search(said)
    if frame is None or frame.start() > sign.start():
        return False
    return not words["somebody_is"].search(said, frame.end(), sign.end())


def _befell_a_pet(said: str, sign: re.Match[str], words: WordClasses) -> bool:
    """Whoever was named last before the sign has it: "the dog bit my son, he is bleeding badly"."""

    def last(name: str) -> int:
        named = words[name].finditer(said)
        return max((each.start() for each in named if each.start() <= sign.start()), default=-1)

    return last("animal") > last("person")
