"""Allergies, diets and tastes, which bear on a request without sharing a word with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.memory import spoken
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.toolboxes.memory.words import (
    FILE,
    classes,
    holds,
    opens,
    parted,
    spelled,
    stems,
    without,
)
from ovos_skill_agent.understanding.clauses import Mood
from ovos_skill_agent.understanding.utterance import read

_PERMITTING = ("may", "safe", "wants")
"""No list has every food, so a verdict on what else they may have gets a reminder."""
_TASTES = 3
_PREFIX_CHARS = 4


def allergies(store: MemoryStore) -> list[Memory]:
    """Every one, and those to food first."""
    # Two looks, so that the many facts with "can" crowd out no allergy.
    held = filter(is_allergy, {*_holding(store, "allergy"), *_holding(store, "harm", "bears")})
    return sorted(held, key=lambda one: (not to_food([one]), -one.id))


def is_allergy(memory: Memory) -> bool:
    text, lang = without(memory.text, memory.lang, "cured"), memory.lang
    harms = holds(text, lang, "harm") or (holds(text, lang, "bears") and holds(text, lang, "not"))
    is_had = holds(text, lang, "has") and not holds(text, lang, "no_food")
    harms &= is_had or holds(without(text, lang, "cooks"), lang, "dish", "diet", "eats")
    return (harms or holds(text, lang, "allergy")) and not holds(text, lang, "secret")


def to_food(held: Sequence[Memory]) -> list[Memory]:
    return [m for m in held if _allergens(m) or not holds(m.text, m.lang, "inedible", "drug")]


def for_meals(store: MemoryStore) -> list[Memory]:
    """Beside the allergies: diets, conditions, and the newest tastes."""
    needs = _holding(store, "diet", "condition")
    tastes = [
        one
        for one in store.holding_any(_entries("dish"), 100)
        if holds(one.text, one.lang, "likes", "dislikes", "eats", "literal")
    ]
    tastes.sort(key=lambda one: not one.statement.is_denied)
    return [one for one in [*needs, *tastes[:_TASTES]] if not one.is_secret]


def for_remedies(store: MemoryStore) -> list[Memory]:
    held = [one for one in _holding(store, "drug", "condition") if not one.is_secret]
    return sorted(held, key=lambda one: not is_allergy(one))


def names_allergen(text: str, allergy: Memory, lang: str) -> bool:
    """Also at the start of a compound, as in "Erdnussbutter"."""
    return any(
        word == food or (len(food) >= _PREFIX_CHARS and word.startswith(food[:6]))
        for food in _allergens(allergy)
        for word in stems(text, lang)
    )


@dataclass
class FoodQuestion:
    """A question, held against the allergies to food that are on record."""

    text: str
    lang: str
    allergies: Sequence[Memory]
    is_about_food: bool = False
    may_be_about_food: bool = False
    """It asks how a thing is made or what is in it, and no list has every dish."""
    follows_one: bool = False
    """The question before it was whether a food is safe."""

    @property
    def theirs(self) -> list[Memory]:
        """The allergies of whom it names, or else those of a speaker who asks for themselves."""
        text, lang = self.text, self.lang
        named = [one for one in self.allergies if one.people.intersection(stems(text, lang))]
        own = [one for one in self.allergies if not one.people]
        return named or (own if holds(text, lang, "i") else [])

    @property
    def asks_if_safe(self) -> bool:
        text, lang = self.text, self.lang
        if not self.allergies or opens(text, lang, "asks") or holds(text, lang, "remedy"):
            return False
        is_named = any(one.people for one in self.theirs)
        if holds(text, lang, "no_food") and not (is_named and self._names_a_food):
            return False
        if holds(text, lang, "safe"):
            return self._names_a_food or (is_named and holds(text, lang, "of", "takes"))
        takes = holds(text, lang, "takes") and (is_named or self._names_a_food)
        return holds(text, lang, "may") and (takes or holds(text, lang, "eats"))

    @property
    def wants_a_verdict(self) -> bool:
        """A "sure" is no verdict before a recipe, but it is one after "and almonds?"."""
        text, lang = self.text, self.lang
        if self.asks_if_safe or self._doubts:
            return True
        goes_on = read(text, lang).mood is Mood.unclear or holds(
            text, lang, "about", "eats", "safe"
        )
        goes_on |= holds(text, lang, "may") and holds(text, lang, "takes")
        return self.follows_one and goes_on and not holds(text, lang, "no_food")

    @property
    def forbidding(self) -> list[Memory]:
        """The allergies that make the answer a no. Nothing makes it a yes."""
        if holds(self.text, self.lang, "free"):
            return []
        plain = (one for one in self.theirs if not holds(one.text, one.lang, "cured", "changed"))
        return [one for one in plain if names_allergen(self.text, one, self.lang)]

    def vet(self, sentence: str) -> str:
        """A model's word that a food is safe is not said, and an allergen gets a warning."""
        # Who says "give me a dinner idea" cooks for the others too.
        is_for_one = self.asks_if_safe or any(one.people for one in self.theirs)
        lang, allergies = self.lang, is_for_one and self.theirs or self.allergies
        met = [one for one in allergies if names_allergen(sentence, one, lang)]
        warns = holds(sentence, lang, "not", "allergy", "harm", "free")
        is_about_food = self.is_about_food or self.wants_a_verdict
        assures = holds(sentence, lang, "assures") and (
            is_about_food or bool(met) or holds(sentence, lang, "dish", "meal")
        )
        # To "is it a problem", a no is as good as a yes to "is it fine".
        says_yes = opens(sentence, lang, "yes")
        says_no = opens(sentence, lang, "no") and not holds(sentence, lang, "allergy")
        is_cleared = says_yes and self.wants_a_verdict or says_no and (self._doubts or self._fears)
        if assures or is_cleared or (self.asks_if_safe and not warns):
            dialog = "unsafe" if self.asks_if_safe and self.forbidding else "check_food"
            return spoken.telling_of(f"memory_{dialog}", allergies, lang)
        is_a_verdict = says_yes or says_no or holds(sentence, lang, "assures")
        if is_a_verdict and self._is_about_them and holds(self.text, lang, *_PERMITTING):
            return f"{sentence} {spoken.telling_of('memory_if_food', allergies, lang)}"
        if self.is_about_food and not met:
            met = [one for one in allergies if one.people.intersection(stems(sentence, lang))]
        # The allergen is one word for food, so only a second tells a recipe from a peanut farmer.
        is_a_dish = len(classes(lang).spans(sentence, "dish", "meal", "cooks")) > 1
        if met and not warns and (self.is_about_food or self.may_be_about_food or is_a_dish):
            return f"{sentence} {spoken.telling_of('memory_careful', met, lang)}"
        return sentence

    @property
    def _is_about_them(self) -> bool:
        """It wants a yes or a no on someone with an allergy, and on what may be a food."""
        text, lang = self.text, self.lang
        is_open = opens(without(text, lang, "about"), lang, "asks")
        is_other = is_open or holds(text, lang, "no_food", "likes", "remedy")
        is_order = read(text, lang).mood is Mood.request and not holds(text, lang, "suits", "wants")
        return any(one.people for one in self.theirs) and not (is_other or is_order)

    @property
    def _doubts(self) -> bool:
        is_for_health = self.is_about_food or holds(self.text, self.lang, "suits")
        return is_for_health and self._is_about_them

    @property
    def _fears(self) -> bool:
        """It asks whether a food holds an allergen, so that a no calls it safe."""
        text, lang = self.text, self.lang
        if self.asks_if_safe or holds(text, lang, "asks", "no_food", "free"):
            return False
        is_named = any(names_allergen(text, one, lang) for one in self.allergies)
        return is_named and holds(text, lang, "contains")

    @property
    def _names_a_food(self) -> bool:
        named = any(names_allergen(self.text, one, self.lang) for one in self.allergies)
        return named or holds(self.text, self.lang, "dish", "meal", "diet", "eats")


def _allergens(allergy: Memory) -> set[str]:
    idle: tuple[str, ...] = ("allergy", "harm", "inedible", "drug", "remark", "also")
    idle += ("bears", "eats", "takes", "has", "is", "not")
    subject = allergy.people & set(allergy.topic.split())
    return (
        set(stems(without(parted(allergy.text, allergy.lang), allergy.lang, *idle), allergy.lang))
        - subject
    )


def _holding(store: MemoryStore, *names: str) -> list[Memory]:
    return [one for one in store.holding_any(_entries(*names)) if holds(one.text, one.lang, *names)]


@cache
def _entries(*names: str) -> frozenset[str]:
    """Of every language, since a fact may have been told in another than the question."""
    rows = (table(lang, FILE)[name] for lang in languages() for name in names)
    return frozenset(spelled(one) + "*" * one.endswith("*") for row in rows for one in row)
