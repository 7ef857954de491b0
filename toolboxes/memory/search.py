"""The search by words and the search by meaning, put together for each use."""

from collections.abc import Callable, Sequence
from itertools import islice

from ovos_skill_agent.toolboxes.memory import needs, relevance
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.meaning import MeaningIndex
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.toolboxes.memory.words import holds, stems, telling

MATCHES = 8
ABOUT_A_PERSON = 30
# Cosines of the embedder. benchmarks/recall.py --meaning shows what they let through.
CLOSE = 0.6
LEAD = 0.1
CLOSE_WORD = 0.5
SAME_WORD = 0.75
MEAL = 0.45
NO_MEAL = 0.25
_MEAL_REQUESTS = (
    "what should I cook",
    "how do I prepare this dish",
    "suggest something tasty to eat",
    "what can I make with these ingredients",
    "what shall I order from the menu",
)
_WORDS_COMPARED = 12


class Search:
    def __init__(self, store: MemoryStore, meaning: MeaningIndex | None, wait: float = 0) -> None:
        """`wait` is how long to wait for the vector of a memory that was just stored."""
        self.store = store
        self._meaning = meaning
        self._wait = wait

    def about(self, query: str, lang: str) -> list[Memory]:
        """By words alone: those that hold all of the query and are about it, of any version."""
        return self._holding(query, lang, relevance.is_subject)

    def recall(self, query: str, lang: str) -> tuple[list[Memory], bool]:
        """Nothing, rather than a fact about something else. And whether the match is sure."""
        if found := self._holding(query, lang, relevance.fits):
            about = [
                m for m in found if relevance.is_subject(query, m, lang) or needs.is_allergy(m)
            ]
            return self._ranked(about or found, query, lang), True
        if holds(query, lang, "eats") and holds(query, lang, "not"):  # "what can't I eat"
            return needs.to_food(needs.allergies(self.store)), True
        return self._meant(query, lang)

    def answers(self, question: str, lang: str) -> list[Memory]:
        """Only what is sure to answer it."""
        if found := self._holding(question, lang, relevance.answers):
            return self._ranked(found, question, lang)
        if not relevance.is_personal(question, lang):
            return []
        found, is_sure = self._meant(question, lang)
        return found if is_sure else []

    def background(self, question: str, lang: str) -> list[Memory]:
        """What bears on a question, the weightiest first."""
        found = []
        if holds(question, lang, "remedy") and holds(question, lang, "advice", "may"):
            found += needs.for_remedies(self.store)
        allergies = needs.allergies(self.store)
        if (food := self.food_question(question, lang, allergies)).is_about_food:
            found += allergies
            found += needs.for_meals(self.store) if not food.asks_if_safe else []
        elif food.may_be_about_food:
            found += food.allergies
        found += self.answers(question, lang)
        held = self.store.holding_any(stems(question, lang), 100)
        theirs = (one for one in held if relevance.names_its_person(question, one, lang))
        things = (one for one in held if relevance.names_its_thing(question, one, lang))
        for named, most in ((theirs, ABOUT_A_PERSON), (things, MATCHES)):
            # Neither a code nor a hiding place is given for a mere mention of its subject.
            found += islice(
                (m for m in named if not (m.is_secret or holds(m.text, m.lang, "guarded"))), most
            )
        return list(dict.fromkeys(found))

    def food_question(self, question: str, lang: str, held: list[Memory]) -> needs.FoodQuestion:
        food = needs.FoodQuestion(question, lang, needs.to_food(held))
        is_sure = holds(question, lang, "meal", "eats", "diet") or food.asks_if_safe
        is_sure |= any(needs.names_allergen(question, one, lang) for one in food.allergies)
        has_dish, wants_advice = holds(question, lang, "dish"), holds(question, lang, "advice")
        food.is_about_food = is_sure or has_dish
        if not is_sure and wants_advice and self._meaning and self._meaning.ready:
            # Words cannot tell clearing cookies from baking them, nor know every dish.
            likeness = self._meaning.similarity(question, _MEAL_REQUESTS)
            food.is_about_food = likeness >= (NO_MEAL if has_dish else MEAL)
        food.may_be_about_food = holds(question, lang, "cooks")
        if holds(question, lang, "animal") and not (food.theirs or wants_advice):
            return needs.FoodQuestion(question, lang, [])
        return food

    def _holding(
        self, query: str, lang: str, fits: Callable[[str, Memory, str], bool]
    ) -> list[Memory]:
        wordings = dict.fromkeys(relevance.wording(query, lang))
        found = [one for words in wordings for one in self.store.candidates(words, lang)]
        allergies = needs.allergies(self.store) if holds(query, lang, "allergy") else []
        whole = (
            m for m in dict.fromkeys(found + allergies) if not relevance.lacking(query, m, lang)
        )
        fitting = islice((m for m in whole if fits(query, m, lang)), 2 * MATCHES + len(allergies))
        return sorted(fitting, key=lambda one: -one.id)

    def _ranked(self, found: Sequence[Memory], query: str, lang: str) -> list[Memory]:
        """An earlier version is given if it is asked for, or if no current fact will do."""
        current = [one for one in found if not one.outranked_by]
        if holds(query, lang, "where", "when"):  # of "the key", and not of "the key of the shed"
            named = set(stems(query, lang))
            current = [one for one in current if set(one.topic.split()) == named] or current
        if current and not holds(query, lang, "earlier"):
            return [one for at, one in enumerate(current) if at < MATCHES or needs.is_allergy(one)]
        newer = list(found)
        for one in newer:
            newer += self.store.get([one.outranked_by]) if one.outranked_by else []
        return self.store.with_earlier(one.id for one in newer)[:MATCHES]

    def _meant(self, query: str, lang: str) -> tuple[list[Memory], bool]:
        """Near sentences may differ in the one word that matters, so each word must be near too."""
        memory = self._meaning and self._meaning.nearest(query, self._wait, CLOSE, LEAD)
        if not self._meaning or not memory or not relevance.is_of_its_kind(query, memory, lang):
            return [], False
        missing, told = relevance.lacking(query, memory, lang), telling(memory.fact, memory.lang)
        # To an embedder, Ann is much like Ben and a son like a daughter.
        owners = memory.people.intersection(memory.topic.split())
        is_translated = memory.lang[:2] != lang[:2] and holds(memory.text, memory.lang, "person")
        is_another = not (is_translated or owners <= set(stems(query, lang)))
        if is_another or not 0 < len(missing) <= _WORDS_COMPARED:
            return [], False
        least = min(self._meaning.word_similarities(missing, told[:_WORDS_COMPARED]))
        if memory.is_secret:
            is_given = least >= SAME_WORD and holds(query, lang, "secret", "number")
        else:
            is_own = bool(owners) or relevance.is_personal(query, lang)
            is_given = least >= (CLOSE_WORD if is_own else SAME_WORD)
        return ([memory], least >= SAME_WORD) if is_given else ([], False)
