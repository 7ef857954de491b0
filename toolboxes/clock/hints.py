"""Questions for which a small model needs to be told the tool."""

from ovos_skill_agent.speech.phrases import lines
from ovos_skill_agent.speech.vocabulary import fold, keys_by_word

_DATE_WORDS = 4


def asks_about_a_date(question: str, lang: str) -> bool:
    """As "how many days until the 4th of July" does, in which the model would see four days."""
    text = fold(question.rstrip(" .?!"))
    if not any(fold(cue) in text for cue in lines(lang, "countdowns.list")):
        return False
    words = text.split()[-_DATE_WORDS:]
    endings = (" ".join(words[start:]) for start in range(len(words)))
    if any(keys_by_word(lang, "days.list").get(end, "+")[0].isdigit() for end in endings):
        return True
    month = any(fold(name) in words for name in lines(lang, "months.list"))
    return month and any(word[0].isdigit() for word in words)
