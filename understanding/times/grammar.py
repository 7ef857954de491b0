"""The forms of a time's pieces in all languages, and the ways in which a text fits them.

A term is a form below or a class of words. `a/b` is either, `a?` may be missing and ` | ` parts
whole alternatives. A language has a form only if it has words for its classes.
"""

from functools import cache

from ovos_skill_agent.understanding.times.marks import Mark, Marked

_FORMS = {
    "ROLE": "for/until/since/by",
    "ON": "ROLE? on?",
    "AT": "ROLE? at/at_hour/near/at_last? about?",
    "AMOUNT": "count/a of? a/extra? unit AND_HALF? | whole_unit",
    "AND_HALF": "and a? half",
    "MORE": "comma? and AMOUNT | comma? count unit",
    "AMOUNTS": "about? AMOUNT MORE? MORE? MORE? SMALLER?",
    "SMALLER": "and? minute",
    "delay": "in AMOUNTS in_tail/later? | AMOUNTS later | since? ago_first AMOUNTS ago?"
    " | AMOUNTS ago",
    "offset": "in? AMOUNTS after/before/on? | ON the? one_day after/before",
    "length": "during/for? AMOUNTS",
    "HOUR": "hour/one_oclock | twelve? oclock/hours? noon/midnight",
    "MINUTES": "minute minutes? | a? quarter/half",
    "LATE": "plus? MINUTES | minus the? MINUTES",
    "EARLY": "MINUTES past/to the? half_before? | half_before/half_after/quarter_before",
    "clock": "AT hhmm/dotted/packed oclock/hours/military? meridiem? sharp?"
    " | AT HOUR oclock/hours? LATE? meridiem? sharp? | AT EARLY HOUR oclock/hours? meridiem?",
    "part": "ROLE? early? part | early? bare_part | ON the bare_part of",
    "days": "ROLE? early? days",
    "WEEKDAY": "weekday/short_weekday",
    "weekday": "ON WEEKDAY which_after? | ON the? which WEEKDAY | ON the WEEKDAY"
    " | ON the? WEEKDAY week_on",
    "ORDINAL": "nth | cardinal suffix",
    "DAY": "ORDINAL | day_word? cardinal/first",
    "YEAR": "comma? of/in_period? the? year_word? year",
    "NAMED": "WEEKDAY/abbreviated dot? comma? on?",
    "date": "ON which? NAMED? the? DAY one_day? of? month YEAR/which_after?"
    " | ON which? NAMED? month dot? the? DAY YEAR?"
    " | ON NAMED? the? iso/digits | ON NAMED? the? few_digits suffix?",
    "day_of_month": "ON which? NAMED? the? DAY",
    "end": "ROLE? on/at/near/in_period? the? end of? the? month/period? YEAR?",
    "nth": "ON which? the? ORDINAL/rank/final WEEKDAY of/in_period? the? month/period? YEAR?",
    "holiday": "ON the? which? holiday YEAR/which_after?",
    "period": "ROLE? on/at/in_period? the? PERIOD",
    "PERIOD": "which period | period which_after | this_period | which? month YEAR/which_after?"
    " | year_word? year",
    "OTHER_DAY": "comma? and? on/habit/every? weekday/weekdays/short_weekday",
    "OTHER_DAYS": "OTHER_DAY OTHER_DAY? OTHER_DAY?",
    "repeat": "every/habit WEEKDAY OTHER_DAYS? OTHER_DAYS?"
    " | on/habit/every? weekdays OTHER_DAYS? OTHER_DAYS? | every/from/on? WEEKDAY/weekdays through WEEKDAY/weekdays"
    " | every each/bare_part | on? repeat | weekly",
    "vague": "vague | at/at_hour odd_clock | ROLE? at/near/on/at_event/after/before the? event"
    " | after/before the? occasion | in/ago_first/during? about? few/number of? unit later/ago?"
    " | in number through/or number unit | every other/few/number/ORDINAL/rank? unit/weekday/each"
    " | in? the? which count/few? unit | the? ORDINAL/rank/final period of/in_period"
    " | in/for/during? number and a? fraction/half/quarter of? a? unit"
    " | count? times a/every/per? the? unit | count unit a/per period"
    " | in bound AMOUNTS | on some_day | on unknown/occasion day_noun | in? count weekdays/repeat",
    "maybe": "in number | shifts_next BARE | from BARE through/and BARE",
    "BARE": "the/near? hour oclock/hours/meridiem?",
    "idiom": "idiom",
}
Fit = tuple[Mark, ...]


class Fitter:
    """Remembers what it has tried, since many forms begin alike."""

    def __init__(self, line: Marked) -> None:
        self._line = line
        self._known: dict[tuple[str, int], list[Fit]] = {}

    def fits(self, form: str, at: int) -> list[Fit]:
        if (form, at) not in self._known:
            self._known[form, at] = [fit for terms in _terms(form) for fit in self._all(terms, at)]
        return self._known[form, at]

    def _all(self, terms: list[tuple[list[str], bool]], at: int) -> list[Fit]:
        fits: list[Fit] = [()]
        for names, is_optional in terms:
            longer = [fit + more for fit in fits for more in self._any(names, fit, at)]
            if not (fits := longer + fits * is_optional):
                break
        return fits

    def _any(self, names: list[str], fit: Fit, start: int) -> list[Fit]:
        at = fit[-1].end if fit else start
        marks = self._line.marks[at] if at < len(self._line.marks) else []
        words: list[Fit] = [(mark,) for mark in marks if mark.name in names]
        return words + [one for name in names if name.isupper() for one in self.fits(name, at)]


@cache
def _terms(form: str) -> list[list[tuple[list[str], bool]]]:
    return [
        [(term.rstrip("?").split("/"), term.endswith("?")) for term in terms.split()]
        for terms in _FORMS[form].split(" | ")
    ]
