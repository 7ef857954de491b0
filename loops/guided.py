"""The default loop for a small model: the route of the question says what it is asked to do."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from ovos_skill_agent.agent.events import Event
from ovos_skill_agent.agent.gate import NOT_ASKED, STOPPED
from ovos_skill_agent.agent.guessing import leans_back, why_not
from ovos_skill_agent.agent.leftovers import is_groundless, leaves_a_number, two_requests
from ovos_skill_agent.agent.messages import Message, ToolCall, assistant, user
from ovos_skill_agent.agent.results import Outcome, settled
from ovos_skill_agent.agent.route import FACT, NEEDS, QUIZ, STORY, UNSURE
from ovos_skill_agent.agent.run import Run
from ovos_skill_agent.agent.thinking import Reply
from ovos_skill_agent.agent.understand import is_a_guess, only_recalls
from ovos_skill_agent.agent.vetting import GROUNDLESS, SHAKY, certainty, declines, echoes
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.speech.sentences import SentenceStream
from ovos_skill_agent.understanding.utterance import read

NO_TOOL_FITS = ("None",)
_FIRST_QUESTION = "Ask me one short question on that, without giving away its answer."
_NEXT_QUESTION = "Tell me the right answer, then ask me the next question."
"""In the place of the user's guess, since a small model agrees with a wrong one."""
_OF_A_SUM = re.compile(r"[-+*/\d)]")
_PLAINLY_A_FACT = 0.8
_PLAIN_SAILING = 0.8
"""A word problem's sum is worked out in words first if any of its tokens was less likely."""


def guided(run: Run) -> Iterator[Event]:
    route, lang = run.route, run.asker.lang
    messages = [user(route.text)]
    reply = yield from _next_reply(run, messages)
    failed = False
    while reply.calls:
        outcomes = yield from run.call(reply.calls, speak=True)
        # In a word problem, an "and" joins no requests, and a number may be there to mislead.
        first = len(messages) == 1 and not route.kind.endswith(STORY)
        if first and (halves := two_requests(route.text, lang, outcomes)):
            # A small model does better with a follow-up than with two requests in one.
            (outcome,), (done, rest) = outcomes, halves
            yield from run.say(outcome.spoken)
            call = Message("assistant", calls=(replace(outcome.call, final=True),))
            messages = [user(done), call, outcome.message, assistant(outcome.spoken), user(rest)]
            yield from run.take_up(read(rest, lang))
            if (yield from run.make_the_calls()):
                return
            reply = yield from _next_reply(run, messages)
            continue
        unfinished = first and leaves_a_number(route.text, outcomes)
        # With no other tool to go on to, the model could only retell a memory, or make one up.
        are_final = only_recalls(run.route, run.agent.catalog(run.asker))
        if (answer := settled(outcomes, True, are_final)) is not None and not unfinished:
            if assistant(answer) not in messages:
                yield from run.say(answer)
            yield from run.own_up_to_guesses()
            return
        calls = tuple(outcome.call for outcome in outcomes)
        messages += [Message("assistant", reply.text, calls), *(one.message for one in outcomes)]
        if not route.kind or not outcomes[-1].error or _has_acted(run, outcomes):
            reply = yield from run.think(messages, tools=True, speak=True)
            continue
        # Left to speak after a failure, a small model reads the error out or makes up a result.
        hopeless = failed or route.kind.startswith(NEEDS) or _were_stopped(outcomes)
        reply = Reply("") if hopeless else (yield from _call_or_nothing(run, messages))
        failed = True
        if not reply.calls:
            yield from _give_up(run, outcomes)


def _next_reply(run: Run, messages: list[Message]) -> Generator[Event, None, Reply]:
    route = run.route
    if route.kind == FACT:
        return (yield from _state_a_fact(run, messages))
    if route.kind == QUIZ:
        asked = user(_NEXT_QUESTION if is_a_guess(route) else f"{route.text}\n{_FIRST_QUESTION}")
        return (yield from run.think([asked], speak=True))
    if not route.needs_a_tool:
        return (yield from run.think(messages, tools=True, speak=True))
    if route.kind.startswith(NEEDS):
        reply = (yield from _call_or_nothing(run, messages)) if route.tools else Reply("")
    else:
        story = route.kind.endswith(STORY)
        reply = yield from run.think(
            messages, tools=True, aids={"must_call": True, "wants_odds": story}
        )
        chances = [one.probability for one in reply.odds if _OF_A_SUM.search(one.token)]
        if story and min(chances, default=1) < _PLAIN_SAILING:
            reply = yield from run.think(
                messages, tools=True, aids={"must_call": True, "works_out": True}
            )
        tools = (run.offer.find(one.name) for one in reply.calls)
        is_a_sum = reply.calls and all(one and one.teaching.calculator for one in tools)
        if is_a_sum and not route.is_follow_up and is_groundless(route.text, reply.calls):
            yield from run.say(phrase(run.asker.lang, "not_known"))
            return Reply("")
    if not reply.calls:
        yield from _give_up(run, ())
    return reply


def _call_or_nothing(run: Run, messages: Sequence[Message]) -> Generator[Event, None, Reply]:
    return (yield from run.think(messages, tools=True, aids={"choices": NO_TOOL_FITS}))


def _state_a_fact(run: Run, messages: list[Message]) -> Generator[Event, None, Reply]:
    """One sentence, since whatever a small model adds to an answer is the likeliest to be wrong."""
    lang = run.asker.lang
    reply = yield from run.think(
        messages, tools=True, aids={"wants_odds": True, "one_sentence": True}
    )
    if reply.calls or not reply.text or not run.profile.is_guided:
        return reply
    sure = certainty(reply.odds, " ".join(run.said), lang, run.route.kind_weight < _PLAINLY_A_FACT)
    if _builds_on_a_guess(run):
        sure = min(sure, GROUNDLESS)
    stream = SentenceStream(lang)
    (sentence, *_) = [*stream.feed(reply.text), *stream.flush(), ""]
    if echoes(sentence, run.route.text, lang):
        sure = 0
    if sure < SHAKY and run.agent.when_unsure == "backup" and (yield from run.pass_on(messages)):
        return Reply("")
    if sure < SHAKY and run.agent.when_unsure == "look_up" and (yield from _look_up(run, messages)):
        return Reply("")
    if (instead := run.speech.vetted(sentence)) != sentence or sure >= SHAKY:
        yield from run.say(instead or phrase(lang, "not_known"))
    elif sure < GROUNDLESS or declines(sentence, lang):
        yield from run.say(phrase(lang, "not_known"))
    else:
        yield from run.say(phrase(lang, "not_sure", answer=sentence.rstrip(".!")))
    return Reply("")


def _builds_on_a_guess(run: Run) -> bool:
    """The model may well know when he died, but "he" was only its guess."""
    lang = run.asker.lang
    hedge = phrase(lang, "not_sure", answer="\0").partition("\0")[2]
    before = (sentence for turn in run.conversation.turns[-2:-1] for sentence in turn.sentences)
    return any(one.endswith(hedge) for one in before) and leans_back(run.route.utterance)


def _look_up(run: Run, messages: list[Message]) -> Generator[Event, None, bool]:
    for tool in run.agent.catalog(run.asker).serving(UNSURE):
        (argument, *_) = tool.parameters["required"]
        run.admit_only(tool.name)
        call = ToolCall(tool.name, {argument: run.route.text})
        (outcome,) = yield from run.call([call], speak=True)
        if not outcome.error:
            if not outcome.heard:
                found = [*messages, Message("assistant", calls=(call,)), outcome.message]
                yield from run.think(found, speak=True)
            return True
    return False


def _has_acted(run: Run, outcomes: Sequence[Outcome]) -> bool:
    tools = (run.offer.find(outcome.call.name) for outcome in outcomes if not outcome.error)
    return any(tool and tool.acts for tool in tools)


def _were_stopped(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.error in STOPPED for outcome in outcomes)


def _give_up(run: Run, outcomes: Sequence[Outcome]) -> Iterator[Event]:
    lang = run.asker.lang
    if not run.profile.is_guided and run.turn.sentences:
        return  # a capable backup has answered
    is_unserved = all(
        not one.ran and one.error not in STOPPED.keys() - {NOT_ASKED} for one in outcomes
    )
    if run.route.kind.startswith(NEEDS) and is_unserved and not run.speech.untold():
        yield from run.say(phrase(lang, why_not(run.route, run.agent.catalog(run.asker))))
    else:
        yield from run.say(run.speech.failure())
