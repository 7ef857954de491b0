"""Times as people say them and models write them."""

from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.understanding.times import find_times, read_when
from ovos_skill_agent.understanding.utterance import read

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 10, 15, 0, tzinfo=BERLIN)
LINES = Path(__file__).with_name("times.txt").read_text("utf-8").splitlines()
CASES = [[part.strip() for part in line.split("|")] for line in LINES if "|" in line]


def meaning(when):
    if when is None:
        return "unread"
    if when.length or when.sun or when.every:
        return str(when)
    if when.repeat:
        pinned = when.pinned(NOW)
        return f"{''.join(map(str, pinned.repeat))} {pinned.clock:%H:%M}"
    moment, day = when.resolve(NOW), when.date(NOW.date())
    if when.has_two_weeks(NOW.date()) and not (moment or day):
        return "two days"
    said = f"{moment:%Y-%m-%d %H:%M}" if moment else str(day or "no such day")
    return said.removeprefix("2027-")


@pytest.mark.parametrize(("lang", "said", "expected"), CASES)
def test_a_time_is_read_whole_or_not_at_all(lang, said, expected):
    heard = read(said, lang)
    times = [f"[{heard.at(t.span)}]{'?' * t.doubtful} {meaning(t.when)}" for t in heard.times]
    assert "; ".join(times) == expected


def test_the_text_of_a_time_reads_back_to_it_in_any_language():
    for lang, said, _ in CASES:
        for when in filter(None, (one.when for one in read(said, lang).times)):
            for form in filter(None, (when, when.pinned(NOW))):
                assert read_when(str(form), lang) == form, said


@pytest.mark.parametrize(
    ("lang", "said", "lead", "day"),
    [
        ("en", "milk for tomorrow", "for", "tomorrow"),
        ("en", "leave it on until friday at 7", "until", "friday"),
        ("en", "it is at 5 pm on next tuesday", "at", "next tuesday"),
        ("en", "record the six o'clock news", "", None),
        ("en", "it's eight o'clock, lock up", "now", None),
        ("de", "seit gestern Abend", "since", "gestern"),
        ("es", "hasta las siete de la tarde", "until", None),
    ],
)
def test_a_time_knows_its_preposition_and_the_words_of_its_day(lang, said, lead, day):
    heard = read(f"so, {said}", lang)
    heard = heard.without([(0, 3)])
    (time,) = heard.times
    assert (time.lead, time.day_span and heard.at(time.day_span)) == (lead, day)


@pytest.mark.parametrize(
    ("lang", "phrase", "expected"),
    [
        ("de", "2027-03-12T07:00", "03-12 07:00"),
        ("de", "2027-03-10T15:30:00Z", "03-10 16:30"),
        ("de", "2027-03-10 15:30:00.250-05:00", "03-10 21:30"),
        ("de", "2027-03-12 at 18:00", "03-12 18:00"),
        ("en", "2027-03-12 07:00 PM", "03-12 19:00"),
        ("de", "every weekday at 07:00", "01234 07:00"),
        ("de", "tomorrow 00:00", "03-11 00:00"),
        ("de", "10 minutes", "for 600 seconds"),
        ("en", "6.45", "03-10 18:45"),
        ("en", "six forty five", "03-10 18:45"),
        ("en", "ten to six", "03-10 17:50"),
        ("en", "now", "03-10 15:00"),
        ("fr", "sept", "03-10 19:00"),
        ("es", "cinco y cuarto", "03-10 17:15"),
        ("it", "tomorrow at 8", "03-11 08:00"),
        ("de", "2027-02-30T07:00", "unread"),
        ("de", "in 10 minutes unless it rains", "unread"),
        ("de", "in 1/0 hours", "unread"),
        ("de", "", "unread"),
    ],
)
def test_an_argument_is_one_time_as_a_whole(lang, phrase, expected):
    assert meaning(read_when(phrase, lang)) == expected


@pytest.mark.parametrize(
    ("now", "phrase", "expected"),
    [
        ("2027-03-27T12:00", "tomorrow at 2:30 am", "2027-03-28T03:30:00+02:00"),
        ("2027-03-27T12:00", "in 24 hours", "2027-03-28T13:00:00+02:00"),
        ("2027-03-27T12:00", "in 1 day", "2027-03-28T12:00:00+02:00"),
        ("2027-10-30T12:00", "tomorrow at 2:30 am", "2027-10-31T02:30:00+02:00"),
        ("2027-10-31T02:40", "every day at 2:30 am", "2027-11-01T02:30:00+01:00"),
        ("2027-10-31T02:40", "in 30 minutes", "2027-10-31T02:10:00+01:00"),
        ("2027-03-11T00:30", "tonight at 1", "2027-03-11T01:00:00+01:00"),
        ("2027-01-31T09:00", "in a month", "2027-02-28T09:00:00+01:00"),
    ],
)
def test_summer_time_and_the_ends_of_days_and_months(now, phrase, expected):
    now = datetime.fromisoformat(now).replace(tzinfo=BERLIN)
    assert read_when(phrase, "en").resolve(now).isoformat() == expected


def test_the_past_is_looked_for_on_request_unless_the_words_say_otherwise():
    assert read_when("at 7", "en").resolve(NOW, past=True) == NOW.replace(hour=7)
    assert read_when("friday", "en").date(NOW.date(), past=True) == date(2027, 3, 5)
    assert read_when("next monday", "en").date(NOW.date(), past=True) == date(2027, 3, 15)


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ("tomorrow at 6:30", "6.45", "03-11 06:45"),
        ("tomorrow at 7 pm", "8", "03-11 20:00"),
        ("tomorrow at 8 am", "3", "03-11 15:00"),
        ("friday at 11 pm", "1", "03-13 01:00"),
        ("friday at midnight", "11", "03-12 23:00"),
        ("friday at midnight", "saturday", "03-14 00:00"),
        ("at 7", "tomorrow", "03-11 19:00"),
        ("tomorrow at 7", "in the evening", "03-11 19:00"),
        ("tomorrow evening", "at 7", "03-11 19:00"),
        ("tomorrow evening", "7 am", "03-11 07:00"),
        ("next week", "tuesday at 9", "03-16 09:00"),
        ("next friday at 7 pm", "this week", "03-12 19:00"),
        ("next friday at 7 pm", "next week", "03-19 19:00"),
        ("in 10 minutes", "20 minutes", "03-10 15:20"),
        ("in 10 minutes", "at 6 pm", "03-10 18:00"),
        ("tomorrow at 7", "in 10 minutes", "03-10 15:10"),
        ("every weekday at 7", "7:30", "01234 07:30"),
        ("2027-03-12T06:30", "quarter to seven", "03-12 06:45"),
    ],
)
def test_a_correction_keeps_what_it_leaves_out(first, then, expected):
    assert meaning(read_when(first, "en").corrected(read_when(then, "en"), NOW)) == expected


@pytest.mark.parametrize(
    ("lang", "first", "then", "expected"),
    [
        ("nl", "morgen", "acht uur", "03-11 08:00"),
        ("fr", "demain soir à 7 heures", "huit heures et demie", "03-11 20:30"),
        ("nl", "over een uur", "twee uur", "03-10 17:00"),
        ("en", "at 7", "two hours", "03-10 17:00"),
    ],
)
def test_hours_that_may_be_a_clock_are_of_the_kind_that_they_correct(lang, first, then, expected):
    assert meaning(read_when(first, lang).corrected(read_when(then, lang), NOW)) == expected


@pytest.mark.parametrize("lang", languages())
@given(data=st.data())
def test_any_heap_of_time_words_is_read_soundly(lang, data):
    rows = [*table(lang, "times.list").values(), *table(lang, "calendar.list").values()]
    words = st.sampled_from([word for row in rows for word in row[:2]])
    numbers = st.sampled_from(["0", "7", "12", "31", "7:30", "1/2", "2030", "999999", "3.10", ","])
    text = " ".join(data.draw(st.lists(words | numbers, max_size=7)))
    end = 0
    for time in find_times(text, lang):
        assert end <= time.span[0] < time.span[1] <= len(text)
        end = time.span[1]
        if time.when and (pinned := time.when.pinned(NOW)):
            assert pinned.resolve(NOW) == time.when.resolve(NOW)
            assert read_when(str(pinned), lang) == pinned
