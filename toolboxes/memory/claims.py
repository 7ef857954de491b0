"""What the memories make of an utterance."""

from ovos_skill_agent.agent.claims import Claim, Sure
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.speech.words import Plain
from ovos_skill_agent.toolboxes.memory.erasing import is_denied
from ovos_skill_agent.toolboxes.memory.needs import FoodQuestion
from ovos_skill_agent.toolboxes.memory.search import Search
from ovos_skill_agent.toolboxes.memory.statements import statement
from ovos_skill_agent.toolboxes.memory.words import classes, holds, opens, telling, without
from ovos_skill_agent.understanding.clauses import Mood, grammar
from ovos_skill_agent.understanding.utterance import Utterance, read


def to_store(said: Utterance) -> Claim | None:
    """Not so "remind me to", nor "play Remember the Time"."""
    lang, words, heard = said.lang, classes(said.lang), Plain(said.said)
    if found := words["store"].match(heard.text):
        fact = said.said[heard.span(*found.span())[1] :]
    elif said.mood is not Mood.question and (found := words["closing"].search(heard.text, 1)):
        fact = said.said[: heard.span(*found.span())[0]]
    else:
        is_ours = said.mood is Mood.request and holds(said.text, lang, "store_word")
        is_ours = is_ours or holds(said.text, lang, "memory_word")
        return Claim(Sure.SHOULD, "it speaks of remembering") if is_ours else None
    told = statement(fact := _trimmed(fact, lang), lang)
    # Without a "that", "my name" and "what I said" are asked for, not told.
    if holds(found[0], lang, "that") or opens(fact, lang, "helper"):
        is_whole = bool(told.link) or len(telling(fact, lang)) > 1
    else:
        is_whole = bool(told.link and (told.value or told.times))
        is_a_clause = read(fact, lang).mood is Mood.remark or holds(fact, lang, "bears")
        is_whole |= is_a_clause and len(telling(fact, lang)) > 1
        is_whole &= not opens(fact, lang, "asks")
    further = (read(fact[end:], lang) for _, end in grammar(lang).spans(fact, "joint"))
    is_whole &= all(one.mood not in (Mood.request, Mood.question) for one in further)
    calls = (ToolCall("remember", {"fact": fact}),) * is_whole
    return Claim(Sure.MUST, "a fact to keep", calls, binds=is_whole, is_secret=told.is_secret)


def to_erase(said: Utterance, search: Search) -> Claim | None:
    lang = said.lang
    opening = classes(lang)["erase"].match(said.plain)
    if not opening or said.move or holds(said.text, lang, "keeping"):
        return None
    if said.mood is Mood.negation and not holds(opening[0], lang, "that"):
        return None
    query = _trimmed(said.text[Plain(said.text).span(*opening.span())[1] :], lang)
    found = search.about(query, lang) if telling(without(query, lang, "everything"), lang) else []
    if not found or is_denied(said, found):
        return Claim(Sure.SHOULD, "it speaks of forgetting")
    is_whole = len(said.clauses) == 1 and not said.conditions
    calls = (ToolCall("forget", {"query": query}),) * is_whole
    return Claim(Sure.MUST, "a memory to erase", calls, ("forget",), binds=is_whole)


def to_recall(said: Utterance, search: Search) -> Claim | None:
    text, lang = said.text, said.lang
    if not is_asking(said) or not (found := search.answers(text, lang)):
        return None
    # "What's the weather" does not mean "the weather station is in the shed".
    is_narrow = len(telling(text, lang)) > 1 or holds(text, lang, "my", "secret", "where", "when")
    is_secret = any(one.is_secret for one in found)
    is_whole = is_narrow and len(said.clauses) == 1 and (is_secret or opens(text, lang, "asks"))
    calls = (ToolCall("recall", {"query": text}),) * is_whole
    sure = Sure.MUST if is_narrow else Sure.SHOULD
    # Where code can say a secret, no model needs to see it.
    binds = is_whole and is_secret
    return Claim(sure, "a memory answers it", calls, ("recall",), binds=binds, is_secret=is_secret)


def for_nobody_else(said: Utterance) -> Claim | None:
    """Neither the wifi password nor "my son's birthday" is to be had online, stored or not."""
    text, lang = said.text, said.lang
    is_private = holds(text, lang, "secret") and holds(text, lang, "my", "device")
    rest = without(text, lang, "secret", "device", "asking", "asks")
    if is_private and not telling(rest, lang) and not holds(text, lang, "indefinite"):
        return Claim(Sure.SHOULD, "it asks for a code", tools=("recall",))
    is_a_detail = holds(text, lang, "single", "role", "person", "guarded", "secret", "where")
    is_own = holds(text, lang, "my") and not holds(text, lang, "may", "bears", "why")
    if is_own and is_a_detail and opens(text, lang, "asks"):
        return Claim(Sure.SHOULD, "it asks for a private detail")
    return None


def about_food(said: Utterance, food: FoodQuestion) -> Claim | None:
    """No model decides what somebody with an allergy may eat."""
    if not food.asks_if_safe or not food.theirs or said.mood in (Mood.remark, Mood.negation):
        return None
    calls = (ToolCall("recall", {"query": said.text}),)
    return Claim(Sure.MUST, "it asks whether a food is safe", calls, binds=True)


def is_asking(said: Utterance) -> bool:
    """A code is also asked for by an order: "read me the gate code"."""
    is_order = said.mood is Mood.request and holds(said.text, said.lang, "secret")
    return is_order or said.mood in (Mood.question, Mood.unclear)


def _trimmed(words: str, lang: str) -> str:
    words = words.strip(" ,:;.?!")
    last = grammar(lang).spans(words, "please")[-1:]
    return words[: last[0][0]].rstrip(" ,") if last and last[0][1] == len(words) else words
