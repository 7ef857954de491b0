"""What must hold for every turn of a soak."""

import re

from support.soak.plan import ACTS, TAG

_OF_THE_BRAIN = re.compile("Here is|More on|That ends")
_ASIDES = ("one_moment", "still_working", "confirm")


def outcome(turn):
    return next((said for _, kind, said in turn.events if kind == "done"), None)


def violations(turn, runs):
    """`runs` is how often the turn's action was really carried out."""
    kinds = [kind for _, kind, _ in turn.events if kind not in _ASIDES]
    spoken = [said for _, kind, said in turn.events if kind == "sentence"]
    reports = [said for said in spoken if not _OF_THE_BRAIN.match(said)]
    sentences = [said for said in spoken if _OF_THE_BRAIN.match(said)]
    apologies = [kind for kind in kinds if kind.startswith("error_")]
    confirmations = sum(kind == "confirm" for _, kind, _ in turn.events)
    ended = outcome(turn)
    # An item for a list needs no yes, but a no must hold if the question was put.
    agreed = turn.said_yes if confirmations else turn.task == "home"
    rules = {
        "it ends once": kinds.count("done") == 1,
        "nothing follows its end": not ended or turn.events[-1][1] == "done",
        "all of it is in its session": all(where == turn.session for where, _, _ in turn.events),
        "its prompts hold no other session's words": not turn.strangers,
        "its sentences are its own, once and in order": sentences == turn.answer[: len(sentences)],
        "an answer is whole": ended != "answered" or (sentences == turn.answer and not apologies),
        "a failure ends in an apology": ended != "failed" or [kinds[-2:][0]] == apologies,
        "there is at most one apology": len(apologies) <= 1,
        "an apology has a cause": not apologies
        or (turn.faults and apologies != ["error_internal"]),
        "a stop was asked for": ended != "stopped" or turn.interrupted,
        "its action runs at most once": runs <= (turn.task in ACTS) and confirmations <= 1,
        "its action runs only after a yes": not runs or agreed,
        "an action that got its yes ran": runs or turn.interrupted or not turn.said_yes,
        "an action is told if the brain then fails": reports
        or ended != "failed"
        or not turn.act_reported,
        "nothing else is told": not reports
        or (agreed and ended != "answered" and len(reports) == len(set(reports))),
        "an action that is told as done ran": runs or not any("is done" in one for one in reports),
        "what is told is its own": {one[0] for one in TAG.finditer(str(reports))} <= {turn.tag},
        "an action that was reported ran": runs or not turn.act_reported,
    }
    return [f"{turn.tag}: not so that {rule}: {turn.events}" for rule in rules if not rules[rule]]
