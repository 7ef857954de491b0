"""The words of a request that an act does not account for.

No list holds every way to say a condition, a time or an exception. So this lists what is harmless
instead: the order itself, courtesy, and a reason. Whatever else was said may limit the act.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from ovos_skill_agent.speech.phrases import has_words_for
from ovos_skill_agent.speech.stems import stem
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import Span, overlap, plain, within
from ovos_skill_agent.understanding.clauses import Clause, Mood, find_clauses, grammar, later_order
from ovos_skill_agent.understanding.conditions import condition_words
from ovos_skill_agent.understanding.utterance import Utterance

_TELLING = 2
"""A word alone is a name for the listener, an oath or a manner. A circumstance takes two."""


@dataclass(frozen=True)
class Known:
    """Where the words stand that a toolbox knows."""

    own: Sequence[Span] = ()
    """They name what the call acts on."""
    ways: Sequence[Span] = ()
    """They say which way, or how far: "off", "a bit"."""
    verbs: Sequence[Span] = ()
    names: Sequence[Span] = ()
    """Of any of its things."""
    others: Sequence[Span] = ()


class _Role(Enum):
    OWN = auto()
    WAY = auto()
    SLIGHT = auto()
    VERB = auto()
    OTHER = auto()
    UNKNOWN = auto()


_STRANGE = (_Role.UNKNOWN, _Role.OTHER)


@dataclass
class _RoledWord:
    span: Span
    role: _Role


def unaccounted(said: Utterance, values: str, known: Known) -> str:
    """The first words that may limit the act, if any. `values` are the call's own words."""
    return _Account(said, values, known).left() if has_words_for(said.lang) else ""


def unaccounted_reason(said: Utterance) -> str:
    """For an order that code has read, which passes over the remarks before it."""
    clauses = find_clauses(said.text, said.lang)
    remarks = len(list(takewhile(lambda one: one.mood is Mood.remark, clauses)))
    if remarks in (0, len(clauses)):
        return ""
    return unaccounted(said, "", Known(own=[(clauses[remarks].span[0], len(said.text))]))


class _Account:
    def __init__(self, said: Utterance, values: str, known: Known) -> None:
        self._said = said
        self._cues = word_classes(said.lang, "aside_words.list")
        self._clauses = find_clauses(said.text, said.lang)
        self._names = known.names
        self._tokens = list(self._sorted(values, known))

    def left(self) -> str:
        if not any(self._has(one, _Role.OWN, _Role.WAY, _Role.VERB) for one in self._clauses):
            return ""  # "movie time" is the request itself
        limits = [one for one in self._spans("limits") if not self._has_at(one, _Role.OWN)]
        if limits:
            return self._said.at(next(c.span for c in self._clauses if c.span[1] > limits[0][0]))
        joints = [one.joint for one in self._clauses[1:]]
        for clause, following in zip(self._clauses, [*joints, ""], strict=True):
            is_beside = clause.joint in ("and", "then") or following == "and"
            is_beside &= clause.joint != "but" and not self._has(clause, _Role.OWN)
            if self._is_a_question(clause, is_beside):
                continue
            if self._holds_back(clause):
                return self._said.at(clause.span)
            is_strict = not is_beside or self._has(clause, _Role.WAY)
            for stretch in self._stretches(clause, is_beside):
                has_a_subject = any(self._is("subject", one) for one in stretch)
                is_new = any(one.role is _Role.UNKNOWN for one in stretch)
                if len(stretch) >= _TELLING and is_new and (is_strict or has_a_subject):
                    return self._said.at(self._around(stretch, clause))
        return ""

    def _sorted(self, values: str, known: Known) -> Iterator[_RoledWord]:
        said, words, lang = self._said, grammar(self._said.lang), self._said.lang
        given = {stem(one, lang) for one in plain(values).split()}
        terms = [*said.conditions, *(one.negation for one in self._clauses if one.negation)]
        terms += [one.span for one in said.times if one.lead != "for" or one.when]
        courtesy = word_classes(lang, "move_words.list").spans(said.text, "courtesy")
        courtesy += words.spans(said.text, "frame", "lead_in", "no_condition")
        moments = self._spans("moment")
        courtesy = [one for one in courtesy if not any(within(one, other) for other in moments)]
        places = {
            _Role.SLIGHT: [*terms, *courtesy, *self._spans("padding", "slight", "article")],
            _Role.OWN: known.own,
            _Role.WAY: [*known.ways, *(one.span for one in said.numbers)],
            _Role.VERB: [*known.verbs, *words.spans(said.text, "verb")],
            _Role.OTHER: known.others,
        }
        for word in (one for one in said.words if not one.is_sign):
            roles = (role for role, at in places.items() if any(overlap(word.span, s) for s in at))
            role = next(roles, _Role.UNKNOWN)
            is_given = role is _Role.UNKNOWN and stem(word.key, lang) in given
            yield _RoledWord(word.span, _Role.OWN if is_given else role)

    def _holds_back(self, clause: Clause) -> bool:
        """As "but not yet" does. "But not the hall" is the call's own matter."""
        if clause.joint != "but" or self._has(clause, _Role.OWN, _Role.WAY, _Role.VERB):
            return False
        denies = condition_words(self._said.lang).spans(self._said.at(clause.span), "but_not")
        return bool(denies) and not any(overlap(clause.span, one) for one in self._names)

    def _is_a_question(self, clause: Clause, is_beside: bool) -> bool:
        """Of its own. "Should it rain" has the form of one, too."""
        is_marked = self._said.text[clause.span[1] :].startswith("?")
        is_first = clause is self._clauses[0]
        return clause.mood is Mood.question and (is_beside or is_marked and is_first)

    def _stretches(self, clause: Clause, is_beside: bool) -> Iterator[list[_RoledWord]]:
        """The strange words before the thing is named, and after. `is_beside` another request."""
        tokens = self._of(clause)
        self._name_the_act(tokens, clause)
        is_an_order = clause.mood is Mood.request and self._has(clause, _Role.VERB, _Role.WAY)
        is_apart = not (is_beside or is_an_order or self._has(clause, _Role.OWN))
        is_apart &= len(self._clauses) > 1
        stretch: list[_RoledWord] = []
        is_named, at = False, 0
        while at < len(tokens):
            if not stretch and (passed := self._harmless(tokens, at, clause, is_named)):
                at += passed
                continue
            counts = {
                _Role.UNKNOWN: True,
                _Role.OTHER: stretch or is_named or is_apart,
                _Role.VERB: stretch and (is_named or is_apart),
                _Role.WAY: stretch and is_apart,
            }
            if counts.get(tokens[at].role):
                stretch.append(tokens[at])
            elif tokens[at].role is _Role.OWN and not is_named:
                yield stretch
                stretch, is_named = [], True
            at += 1
        yield stretch

    def _name_the_act(self, tokens: Sequence[_RoledWord], clause: Clause) -> None:
        """The model has understood "brew" and "the roomba", which no list of ours has."""
        says_what_to_do = self._has(clause, _Role.VERB, _Role.WAY)
        if self._has(clause, _Role.OWN) and not says_what_to_do:
            first, *_ = telling = [one for one in tokens if one.role is not _Role.SLIGHT]
            verb = first if first.role is _Role.UNKNOWN else telling[-1]
            if verb.role is _Role.UNKNOWN and not self._opens("aside", verb, clause):
                verb.role = _Role.SLIGHT
        elif says_what_to_do and not any(one.role is _Role.OWN for one in self._tokens):
            nouns = (at for at, one in enumerate(tokens) if one.role in _STRANGE)
            if (at := next(nouns, 0)) and tokens[at].role is _Role.UNKNOWN:
                for token in self._phrase(tokens, at):
                    token.role = _Role.OWN

    def _harmless(
        self, tokens: Sequence[_RoledWord], at: int, clause: Clause, is_named: bool
    ) -> int:
        """How many words from there on give a reason or a purpose, or describe the thing."""
        token, follows_an_article = tokens[at], at and self._is("article", tokens[at - 1])
        is_aside = self._opens("aside", token, clause) or not at and clause.mood is Mood.remark
        is_aside &= is_named or clause.mood is not Mood.request and clause.joint != "but"
        if is_named or not self._has(clause, _Role.OWN):
            is_aside |= self._opens("reason", token, clause)
        if is_aside and not follows_an_article and not self._opens("moment", token, clause):
            rest = plain(self._said.text[token.span[0] : clause.span[1]])
            order = later_order(rest, 0, grammar(self._said.lang))
            return max(rest[: order.start()].count(" "), 1) if order else len(tokens) - at
        if at and self._opens("purpose", token, clause):
            start = at + 1 + any(self._is("article", one) for one in tokens[at + 1 : at + 2])
            return start - at + len(self._phrase(tokens, start))
        size = len(self._phrase(tokens, at)) if follows_an_article else 0
        return size if any(one.role is _Role.OWN for one in tokens[at + size :][:1]) else 0

    def _phrase(self, tokens: Sequence[_RoledWord], at: int) -> list[_RoledWord]:
        """A noun, and a word that describes it."""

        def belongs(token: _RoledWord) -> bool:
            return token.role in _STRANGE and not self._is("subject", token)

        return list(takewhile(belongs, tokens[at : at + 2]))

    def _around(self, stretch: Sequence[_RoledWord], clause: Clause) -> Span:
        """With the small words that lead it."""
        if not self._has(clause, _Role.OWN):
            return clause.span
        before = [one for one in self._of(clause) if one.span < stretch[0].span]
        small = takewhile(lambda one: self._is(("article", "slight"), one), reversed(before))
        return [stretch[0], *small][-1].span[0], stretch[-1].span[1]

    def _of(self, clause: Clause) -> list[_RoledWord]:
        return [one for one in self._tokens if overlap(one.span, clause.span)]

    def _has(self, clause: Clause, *roles: _Role) -> bool:
        return self._has_at(clause.span, *roles)

    def _has_at(self, span: Span, *roles: _Role) -> bool:
        return any(one.role in roles and overlap(one.span, span) for one in self._tokens)

    def _is(self, name: str | tuple[str, ...], token: _RoledWord) -> bool:
        return bool(self._cues[name].fullmatch(plain(self._said.at(token.span))))

    def _opens(self, name: str, token: _RoledWord, clause: Clause) -> bool:
        return bool(self._cues[name].match(plain(self._said.text[token.span[0] : clause.span[1]])))

    def _spans(self, *names: str) -> list[Span]:
        return self._cues.spans(self._said.text, *names)
