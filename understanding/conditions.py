"""Clauses that an act waits for or depends on: "if it rains", "while I'm away"."""

from bisect import bisect_right
from collections.abc import Sequence

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.words import Plain, Span, plain, within
from ovos_skill_agent.understanding.clauses import Clause, Mood, grammar, later_order

_ACTS = (Mood.request, Mood.negation)


def find_conditions(
    text: str, clauses: Sequence[Clause], times: Sequence[Span], lang: str
) -> tuple[Span, ...]:
    """In doubt it is one, since an act that is done too early cannot be made to wait."""
    said, words = Plain(text), grammar(lang)
    if not has_words_for(lang) or not words["condition"].search(said.text):
        return ()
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
    return tuple(found)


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
    end = clauses[0].span[1]
    rest = Plain(text[start:end])
    if order := later_order(rest.text, 0, grammar(lang)):
        return start + rest.span(0, order.start() - 1)[1]
    for clause in clauses[1:]:
        if clause.joint not in ("and", "or") or clause.mood in _ACTS:
            break
        end = clause.span[1]
    return end
