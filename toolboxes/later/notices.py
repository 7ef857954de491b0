"""Read a request to be told of something: "tell me when the washing machine is done"."""

from dataclasses import replace

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.senses import Unclear
from ovos_skill_agent.agent.terms import Surroundings
from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.repeats import when_word
from ovos_skill_agent.speech.words import Span, overlap, plain
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.provisos import CUES
from ovos_skill_agent.understanding.utterance import Utterance


def read_notice(said: Utterance, around: Surroundings) -> Claim | None:
    """ "Tell me if it is locked" and "tell me when the shop opens" are questions."""
    cues = condition_words(said.lang)
    if not has_words_for(said.lang) or said.mood is Mood.negation:
        return None
    verbs = cues.spans(said.text, "tell", "remind")
    if len(verbs) != 1 or not (span := _condition(said, verbs[0])):
        return None
    words, rest = said.at(span).strip(" ,.?!"), said.without([span, verbs[0]])
    times = [one for one in rest.times if not one.doubtful or one.lead == "at"]
    is_reminder = bool(cues["remind"].fullmatch(plain(said.at(verbs[0]))))
    times *= not is_reminder
    when = " ".join(rest.at(one.span) for one in times)
    rest = rest.without([*(one.span for one in times), *cues.spans(rest.text, "polite")])
    if bool(rest.plain) != is_reminder:
        return None
    is_plain = bool(cues["notify"].search(said.plain)) or verbs[0][0] > span[0]
    if not is_plain and cues["asks_when"].search(plain(words)):
        return None
    try:
        terms = around.read(words, when)
        if terms.is_for_now and is_plain and said.part(span).numbers:
            # "Warn me if it is above 25" asks for no reading.
            words += f", {when_word(said.lang, 'once', what='')}".rstrip()
            terms = around.read(words, when)
        if terms.is_for_now or not (is_reminder or (terms.condition and terms.condition.facts)):
            return None
    except Unclear as trouble:
        is_if = cues["check"].match(plain(words))
        if not (is_plain or (trouble.said and trouble.is_ours and not is_if)):
            return None
    text = rest.said.strip(" ,.")
    given = {"when": when, "condition": words, "arguments": text and {"text": text}}
    call = ToolCall("plan", {key: one for key, one in given.items() if one})
    claim = Claim(Sure.MUST, "a request to be told of something", (call,))
    return replace(claim, covers=(0, len(said.text)))


def _condition(said: Utterance, verb: Span) -> Span | None:
    """From its conjunction up to the verb, or to the end."""
    found = condition_words(said.lang).spans(said.text, *CUES)
    starts = [one[0] for one in (*found, *said.conditions) if not overlap(one, verb)]
    if not starts:
        return None
    if min(starts) > verb[0]:
        return min(starts), len(said.text)
    return min(starts), min(verb[0], max((one[1] for one in said.conditions), default=verb[0]))
