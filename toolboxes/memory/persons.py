"""Say "your bike" for a remembered "my bike"."""

import re
from functools import cache

from ovos_skill_agent.speech.phrases import has_words_for, locale_folder
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.toolboxes.memory.words import classes, holds

_FILE = "memory_persons.list"


def turned(fact: str, lang: str) -> str | None:
    """The fact as the agent would put it. None if it can only be quoted."""
    if not has_words_for(lang):
        return fact
    # The words of a name or a password are not to be touched.
    end = next((end for _, end in classes(lang).spans(fact, "literal")), len(fact))
    (swaps, pattern), signs = _swaps(locale_folder(lang)), word_classes(lang, _FILE)
    said, count = pattern.subn(lambda it: swaps[it[0].lower().replace("’", "'")], fact[:end])
    rest = pattern.sub("", fact[:end])
    if signs.spans(rest, "quoted"):
        return None if count or holds(rest, lang, "i") else fact
    if count and not signs.spans(said + fact[end:], "needs"):
        return None
    return said + fact[end:]


@cache
def _swaps(folder: str) -> tuple[dict[str, str], re.Pattern[str]]:
    rows = table(folder, _FILE).items()
    swaps = {mine: yours for mine, (yours, *_) in rows if mine not in ("quoted", "needs")}
    choices = "|".join(sorted(swaps, key=len, reverse=True)).replace("'", "['’]")
    # One letter at the end is a label, as in "row I".
    whole = rf"(?<![\w'’@/.<-])(?!\w\W*$)(?a:{choices})(?![\w'’@/-]|\.\w)"
    return swaps, re.compile(whole, re.IGNORECASE)
