"""Read a time of day as people say it and models write it."""

import re
from datetime import time

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.speech.phrases import locale_folder
from ovos_skill_agent.speech.vocabulary import keys_by_word
from ovos_skill_agent.speech.words import fold
from ovos_skill_agent.toolboxes.number_words import in_digits

_MAX_CHARS = 80
_FORMS = (
    r"(?P<hour>\d\d?)(?: ?[:h] ?| hour | )(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: hour|h)?",
    r"(?P<hour>\d\d?)(?: ?h| hour| hour (?P<minute>\d))?",
    r"half (?P<before_hour>\d\d?)(?: hour)?",
)
_MINUTES_FIRST = r"(?P<minute>\d\d?|half|quarter) (?P<way>past|to) (?P<hour>\d\d?)(?::00| hour)?"
_HOUR_FIRST = r"(?P<hour>\d\d?)(?::00| hour)? (?P<way>past|to) (?P<minute>\d\d?|half|quarter)"
_PARTS = {"half": 30, "quarter": 15}


def read_time(text: str, lang: str = "en-US") -> time:
    if (found := find_time(text, lang)) is None:
        raise ToolError(f"{text!r:.80} is not a time of day; write it like 15:30 or 3:30 pm")
    return found


def find_time(text: str, lang: str) -> time | None:
    if len(text) > _MAX_CHARS:
        return None
    words = _in_keywords(text, lang)
    half_of_day = re.search(r" ?(?:([ap]) ?m|night)$", words)
    words = words[: half_of_day.start()] if half_of_day else words
    language = locale_folder(lang)[:2]
    spoken = _HOUR_FIRST if language in ("es", "fr", "pt") else _MINUTES_FIRST
    found = next(filter(None, (re.fullmatch(form, words) for form in (*_FORMS, spoken))), None)
    if not found:
        return None
    parts = {name: value for name, value in found.groupdict().items() if value}
    hour = int(parts.get("hour") or parts["before_hour"])
    minute = _PARTS.get(parts.get("minute", "")) or int(parts.get("minute", 0))
    second = int(parts.get("second", 0))
    if "before_hour" in parts:  # "halb drei" is 2:30, and "half three" 3:30
        minute = -30 if language in ("de", "nl") else 30
    if half_of_day and hour <= 12:
        late = half_of_day[1] == "p" or (not half_of_day[1] and hour % 12 >= 6)
        hour = hour % 12 + 12 * late
    if hour > 23 or minute > 59 or second > 59:
        return None
    total = hour * 60 + (-minute if parts.get("way") == "to" else minute)
    return time(*divmod(total % (24 * 60), 60), second)


def _in_keywords(text: str, lang: str) -> str:
    keys = keys_by_word(lang, "time_words.list")
    names = "|".join(map(re.escape, sorted(keys, key=len, reverse=True)))
    words = fold(re.sub(r"(?<=\d)\.(?=\d)", ":", text))
    words = re.sub(rf"(?<![^\W\d])(?:{names})\b", lambda name: f" {keys[name[0]]} ", words)
    words = in_digits(" ".join(words.replace("filler", "").split()), lang)
    return re.sub(r"^12 (?:hour )?(?=\d+:00$)", "", words)  # 12 noon
