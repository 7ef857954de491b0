"""Score a reader of times: python benchmarks/times.py FILE [--reader NAME] [--half 0|1] [--show]

A line of FILE is JSON with `text`, `lang`, `kind` (date, time, datetime, duration or number),
`reference_time` and `values`, any of which is right. The reader gets the whole text, and is right,
declines or is wrong. A day without the hour that was said is wrong.

A text counts as said aloud unless it has notation that only writing has: a slash, a bracket or a
like sign, or digits joined by a dot or a hyphen. Other readers run in an environment of their own.
"""

import argparse
import hashlib
import json
import math
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime, time
from functools import reduce
from pathlib import Path

WRITTEN = re.compile(r"[/\\()\[\]@#+=*^~_]|\d[.-]\d")
TAGS = {"en": "en-US", "de": "de-DE", "es": "es-ES", "fr": "fr-FR", "nl": "nl-NL", "pt": "pt-PT"}
DAY = 86_400


def ours(text, lang, now, kind):
    """The kind only tells numbers, which have a reader of their own, from times."""
    from ovos_skill_agent.understanding.times import read_when
    from ovos_skill_agent.understanding.utterance import read

    heard = read(text, TAGS[lang])
    if kind == "number":
        return heard.numbers[0].value if len(heard.numbers) == 1 else None
    whens = [one.when for one in heard.times]
    when = read_when(text, TAGS[lang]) or (
        reduce(lambda one, other: one and other and one.joined(other), whens) if whens else None
    )
    if when is None:
        return None
    if length := when.length:
        years, months = divmod(length.months, 12)
        return (years * 365 + months * 30 + length.days) * DAY + length.seconds
    if when.kind in ("day", "period", "part"):
        return when.date(now.date())
    moment = when.resolve(now.replace(tzinfo=UTC))
    return moment and moment.replace(tzinfo=None)


def dateparser(text, lang, now, kind):
    from dateparser import parse
    from dateparser.search import search_dates

    if kind in ("duration", "number"):
        return None
    how = {"languages": [lang], "settings": {"RELATIVE_BASE": now, "PREFER_DATES_FROM": "future"}}
    found = parse(text, **how) or (search_dates(text, **how) or [(None, None)])[0][1]
    return found and found.replace(tzinfo=None)


def ovos_date_parser(text, lang, now, kind):
    from ovos_date_parser import extract_datetime, extract_duration

    if kind == "number":
        return None
    if kind == "duration":
        length = (extract_duration(text, lang) or [None])[0]
        return length.total_seconds() if length else None
    found = (extract_datetime(text, lang, now) or [None])[0]
    return found and found.replace(tzinfo=None)


def recognizers_text(text, lang, now, kind):
    from recognizers_date_time import recognize_datetime

    if kind == "number":
        return None
    found = recognize_datetime(text, TAGS[lang].lower(), reference=now)
    value = found[0].resolution["values"][-1].get("value") if len(found) == 1 else None
    if not value or value.isdecimal():
        return value and int(value)
    return datetime.fromisoformat(value if "-" in value else f"{now.date()} {value}")


READERS = {one.__name__: one for one in (ours, dateparser, ovos_date_parser, recognizers_text)}


def is_right(answer, kind, value):
    if kind in ("duration", "number"):
        return isinstance(answer, int | float) and math.isclose(answer, value, rel_tol=1e-6)
    if isinstance(answer, int | float):
        return False
    moment = answer if isinstance(answer, datetime) else datetime.combine(answer, time())
    return (
        f"{moment.date() if kind == 'date' else moment.time() if kind == 'time' else moment}"
        == (value.replace("T", " "))
    )


def judge(reader, row):
    now = datetime.fromisoformat(row["reference_time"] or "2020-01-01")
    try:
        answer = reader(row["text"], row["lang"], now, row["kind"])
    except Exception:
        if reader is ours:
            raise
        answer = None  # another library's crash counts in its favour
    if answer is None:
        return "declined", answer
    right = any(is_right(answer, row["kind"], value) for value in row["values"])
    return "right" if right else "wrong", answer


def is_rounded(answer, row):
    """Whether the file only drops the minutes of now, as Duckling does for "in three days"."""
    is_kept = isinstance(answer, datetime) and f"{answer.time()}" == str(row["reference_time"])[11:]
    return is_kept and answer.replace(minute=0, second=0).isoformat() in row["values"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--reader", choices=READERS, default="ours")
    parser.add_argument("--half", type=int, choices=(0, 1), help="by the hash of the text")
    parser.add_argument("--show", action="store_true", help="print each row that is not right")
    options = parser.parse_args()
    counts = defaultdict(Counter)
    for row in map(json.loads, options.file.read_text("utf-8").splitlines()):
        if options.half not in (None, hashlib.sha256(row["text"].encode()).digest()[0] % 2):
            continue
        verdict, answer = judge(READERS[options.reader], row)
        what = "numbers" if row["kind"] == "number" else "times"
        is_only_rounded = verdict == "wrong" and is_rounded(answer, row)
        for form in ["all"] if WRITTEN.search(row["text"]) else ["all", "aloud"]:
            for lang in (row["lang"], "total"):
                counts[what, form, lang][verdict] += 1
                counts[what, form, lang]["rounded"] += is_only_rounded
        if options.show and verdict != "right":
            print(verdict, what, row["lang"], repr(row["text"]), answer, row["values"])
    for (what, form, lang), count in sorted(counts.items()):
        rounded = count.pop("rounded")
        figures = "  ".join(f"{count[name]:4} {name}" for name in ("right", "declined", "wrong"))
        print(
            f"{what:8}{form:6}{lang:6}{figures}  {count['wrong'] / count.total():6.1%} wrong",
            end="",
        )
        print(f", {rounded} of them by the file's rounding" if rounded else "")


if __name__ == "__main__":
    main()
