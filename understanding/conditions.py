"""Clauses that an act waits for or depends on: "if it rains", "while I'm away"."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.word_classes import WordClasses, word_classes
from ovos_skill_agent.speech.words import Plain, Span, overlap, plain, within
from ovos_skill_agent.understanding.clauses import Clause, Mood, grammar, later_order

_ACTS = (Mood.request, Mood.negation)


def condition_words(lang: str) -> WordClasses:
    return word_classes(lang, "condition_words.list")


def find_conditions(
    text: str, clauses: Sequence[Clause], times: Sequence[Span], lang: str
) -> tuple[Span, ...]:
    """In doubt it is one, since an act that is done too early cannot be made to wait."""
    if not has_words_for(lang):
        return ()
    found = _with_a_conjunction(text, clauses, times, lang)
    for span in _without_one(text, clauses, lang):
        found += [] if any(overlap(span, other) for other in (*found, *times)) else [span]
    return tuple(sorted(found))


def _with_a_conjunction(
    text: str, clauses: Sequence[Clause], times: Sequence[Span], lang: str
) -> list[Span]:
    said, words = Plain(text), grammar(lang)
    if not words["condition"].search(said.text):
        return []
    known = [said.span(*found.span()) for found in words["no_condition"].finditer(said.text)]
    starts = [clause.span[0] for clause in clauses]
    found: list[Span] = []
    passed = 0
    for cue in words["condition"].finditer(said.text):
        start, end = said.span(*cue.span())
        if start < passed or any(within((start, start + 1), span) for span in (*known, *times)):
            continue
        # Spanish for yes has an accent, or else a comma. "If so," stands for a whole clause.
        is_alone = text[start:end].lower() == "sí" or text[end : end + 1] == ","
        if is_alone and " " not in cue[0]:
            continue
        at = bisect_right(starts, start) - 1
        if at < 0 or start >= clauses[at].span[1]:
            found.append((start, end))
        elif _governs_an_act(plain(text[starts[at] : start]), clauses[at], lang):
            passed = _end(text, start, clauses[at:], lang)
            found.append((start, passed))
        else:
            passed = clauses[at].span[1]
    return found


def _without_one(text: str, clauses: Sequence[Clause], lang: str) -> Iterator[Span]:
    """ "Is it open? Then close it", "the door opens, turn it on", "above 25 degrees"."""
    cues, words = condition_words(lang), grammar(lang)
    for first, order in pairwise(clauses):
        said, wanted = plain(text[slice(*first.span)]), plain(text[slice(*order.span)])
        if order.mood is not Mood.request or order.joint not in ("", "pause", "then"):
            continue
        follows = order.joint == "then" or cues["in_that_case"].search(wanted)
        is_asked = "?" in text[first.span[1] : order.span[0]]
        leans = follows or (cues["refers"].search(wanted) and not is_asked)
        is_a_premise = first.mood is Mood.question and cues["yes_or_no"].match(said) and leans
        is_an_event = first.mood is not Mood.request and cues["happens"].search(said)
        if is_a_premise or (is_an_event and (follows or not is_asked)):
            yield first.span
    for clause in clauses:
        said = plain(text[slice(*clause.span)])
        is_order = clause.mood in (*_ACTS, Mood.unclear) and not words["dictated"].search(said)
        has_a_title = word_classes(lang, "deferring_words.list")["plays", "entries"].search(said)
        if is_order and not has_a_title and not words["no_condition"].search(said):
            for start, end in cues.spans(text[slice(*clause.span)], "circumstance"):
                yield clause.span[0] + start, clause.span[0] + end


def _governs_an_act(before: str, clause: Clause, lang: str) -> bool:
    """Not in a question, in dictated words, or in a remark: "I sneeze when it is cold"."""
    words = grammar(lang)
    if not before:
        return True
    if clause.mood is Mood.question or words["dictated"].search(before):
        return False
    is_told = clause.mood is Mood.remark and words["statement"].match(f"{before} ")
    return not is_told or bool(words[("verb", "wish")].search(before))


def _end(text: str, start: int, clauses: Sequence[Clause], lang: str) -> int:
    """Where the order that it leads begins, or else past all that "and" and "or" add to it."""
    words, cues, end = grammar(lang), condition_words(lang), start
    for clause in clauses:
        begin, is_first = max(start, clause.span[0]), clause is clauses[0]
        said = Plain(text[begin : clause.span[1]])
        # Portuguese for "then" is also its "after", as in "depois das 10".
        goes_on = clause.joint in ("and", "or") or cues["after"].match(plain(text[end:]))
        goes_on = goes_on or cues["compares"].search(plain(text[start:end]))
        is_order = words["request"].match(said.text) or cues["tell", "remind"].match(said.text)
        if not is_first and (not goes_on or is_order or clause.mood is Mood.negation):
            break
        if order := _order_in(said.text, lang, has_sequel=clause is not clauses[-1]):
            return begin + said.span(0, order - 1)[1]
        if not is_first and clause.mood is Mood.request:
            break
        end = clause.span[1]
    shorter = cues.spans(text[start:end], "before_a_particle")
    return start + shorter[0][1] if shorter else end


def _order_in(said: str, lang: str, has_sequel: bool) -> int | None:
    """The first verb of "when the lights turn on, close the blinds" orders nothing."""
    words, tells = grammar(lang), condition_words(lang)["tell", "remind"]
    starts = [found.start() for found in tells.finditer(said, 1)]
    at, cue = 0, words["condition"].match(said)
    while order := later_order(said, at, words):
        at, after = order.end(), said[order.end() + 1 :]
        if cue and order.start() <= cue.end() + len(" se "):
            continue  # the condition's own verb, as in "cuando se cierre la puerta"
        if not (words["later_order"].match(after) or tells.match(after) if after else has_sequel):
            return min([order.start(), *starts])
        if not after and not words["state"].search(order[0]):
            return min([order.start(), *starts])
    return min(starts, default=None)
