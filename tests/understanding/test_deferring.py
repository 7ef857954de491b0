"""Which requests are for later, and when that is."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_skill_agent.speech.vocabulary import languages, table
from ovos_skill_agent.toolboxes.later.clock import ClockReading
from ovos_skill_agent.toolboxes.later.schedule import NoTime, read_schedule
from ovos_skill_agent.toolboxes.later.wording import say_when
from ovos_skill_agent.understanding.utterance import read

NOW = datetime(2027, 3, 10, 15, 0, tzinfo=ZoneInfo("Europe/Berlin"))
"""A Wednesday."""
CLOCK = ClockReading(NOW)

# A language, a request, and its time: a delay in minutes, a day of March, or weekdays from Monday.
CASES = """
en | in ten minutes turn off the lamp | +10
en | turn off the lamp in half an hour | +30
en | in an hour and a half stop the music | +90
en | start the dryer in 1 hour and 10 minutes | +70
en | close the blinds twenty minutes from now | +20
en | can you turn off the fan in a quarter of an hour | +15
en | after 90 seconds stop the pump | +1.5
en | add milk to the list in ten minutes | +10
en | write hello to notes.txt in five minutes | +5
en | turn off the meeting room lights in ten minutes | +10
en | in ten minutes turn off the lamp and the fan | +10
en | at seven turn on the porch light | 10 19:00
en | turn on the porch light at two | 11 02:00
en | put the heating on at 7 | 10 19:00
en | set the thermostat to 20 at 6:30 am | 11 06:30
en | Tomorrow, start the coffee machine at half past six. | 11 06:30
en | start the mower tomorrow at three | 11 15:00
en | lock the door tonight at 11 | 10 23:00
en | lock the door tonight at one | 11 01:00
en | turn off everything at midnight | 11 00:00
en | turn off everything on friday at midnight | 13 00:00
en | open the blinds next wednesday at 5 pm | 17 17:00
en | open the gate on march 20th at noon | 20 12:00
en | in two days at 8 am water the lawn | 12 08:00
en | arm the alarm at ten pm | 10 22:00
en | turn on the lights at 7 am to wake me up | 11 07:00
en | at 5 pm send a message saying dinner is at 6 | 10 17:00
en | every weekday at seven start the coffee machine | 01234 07:00
en | every morning at 7 read me the weather | 0123456 07:00
en | turn off the tv every night at 11 | 0123456 23:00
en | on weekends open the blinds at nine | 56 09:00
en | run the vacuum mondays and thursdays at 10 | 03 10:00
en | monday to friday at 6:15 turn on the heating | 01234 06:15
en | every week on sunday at 8 pm run the backup | 6 20:00
en | run the daily backup at 5 pm | 10 17:00
en | turn off the lamp later | unread
en | turn off the lamp in a few minutes | unread
en | turn off the lamp in five | unread
en | close the blinds at sunset | no_place
en | start the dishwasher tomorrow | no_hour
en | lock the door tonight | no_hour
en | it's 8 o'clock, lock the door | now
es | son las ocho, cierra la puerta | now
en | run the pump every two hours | +120
en | water the lawn every other day at 7 | 0123456 07:00
en | every day except sunday at 7 start the coffee | 012345 07:00
en | turn on the light at 25:70 | unread
en | turn on the light at half past noon | 11 12:30
en | turn on the light at 7 or 8 | unread
en | turn on the fan at 7 and off at 9 | 10 19:00, 10 21:00
en | turn on the fan and turn it off in ten minutes | now, +10
en | run the fan for ten minutes and then turn it off | unread
en | open the coop at first light | no_place
en | give it 15 minutes and then turn off the oven | +15
en | switch on the hall light two weeks from tomorrow at 8 pm | 25 20:00
en | open the gate a week from friday at six | 19 06:00
en | water the lawn on the fourth at seven | 4 07:00 Apr
en | lock up at ten to midnight | 10 23:50
en | start the toaster and in 40 minutes turn on the fan | now, +40
en | start the toaster, and in 40 minutes, turn on the fan | now, +40
en | start the toaster. At six, turn on the fan and close the blinds | now, 10 18:00
en | start the toaster and then turn on the fan at six | now, 10 18:00
en | start the toaster now and the fan at six | now, 10 18:00
en | start the toaster at six and turn on the fan now | 10 18:00, now
en | start the toaster and later turn on the fan | now, unread
en | start the toaster and the fan at six | 10 18:00
en | start the toaster, at six, and turn on the fan | 10 18:00
en | turn on the fan and close the blinds at six please | 10 18:00
en | turn on the lights and turn them off at six | now, 10 18:00
en | in an hour please | +60
en | I am going to bed at eleven pm | 10 23:00
en | turn off everything except the lamp at ten | 10 22:00
en | turn on the lights except at night | unread
en | can the heating come on at six | 10 18:00
en | set the meeting room to 21 degrees at 8 | 10 20:00
en | okay, at six turn on the fan | 10 18:00
en | it is cold, at six turn on the heating | 10 18:00
en | tomorrow at 7 turn on the fan and at 9 turn it off | 11 07:00, 11 09:00
en | every day at 7 open the coop and at 9 pm close it | 0123456 07:00, 0123456 21:00
en | at 7 turn on the fan and ten minutes later turn it off | unread
en | turn on the fan at 7 and at 9 | unread
en | open the coop every day at 7 but not on sundays | 012345 07:00
en | open the coop every day at 7 except on sundays | 012345 07:00
en | turn on the lamp that i bought last week | now
en | what time is it, and turn off the lamp in an hour | +60
en | remind me at five to cook and turn on the lamp | now
en | turn on the light today at 9 am | passed
en | turn on the light in 900 weeks | too_far
en | turn on the fan for ten minutes | now
en | leave the light on until 7 pm | now
en | set an alarm for 7 | now
en | set a timer for ten minutes | now
en | remind me at five to turn off the oven | now
en | in ten minutes remind me to start the dryer | now
en | stop my alarm and make it 7 am instead | now
en | wake me at 6 | now
en | add milk for tomorrow | now
en | remember that the dentist is at five | now
en | what time is it in two hours | now
en | what's the weather tomorrow at 5 | now
en | keep the thermostat at 19 | now
en | set the lights at 20 percent | now
en | play the six o'clock news | now
en | play friday on my mind | now
en | start the sunday playlist | now
en | text ann that i'll be home at six | now
en | book a table tomorrow at 8 | now
en | convert 5 pm tomorrow to tokyo time | now
en | cancel the lamp at 7 | now
en | water the plants today | now
de | schalte in zehn Minuten die Lampe aus | +10
de | mach in einer Viertelstunde das Licht aus | +15
de | mach in einer halben Stunde das Radio aus | +30
de | morgen früh um halb acht die Kaffeemaschine starten | 11 07:30
de | schalte heute Abend um acht das Licht ein | 10 20:00
de | öffne jeden Morgen um sieben Uhr die Rollos | 0123456 07:00
de | starte werktags um 6 Uhr 30 die Heizung | 01234 06:30
de | starte montags um 9 den Sauger | 0 09:00
de | schalte morgen das Licht ein | no_hour
de | guten Morgen mach das Licht an | now
de | mach die Heizung um zwei Grad wärmer | now
de | erhöhe die Lautstärke um 2 | now
de | erhöhe die Heizung um 2 | now
de | dreh die Heizung um drei runter | now
de | mach es um 2 wärmer | now
de | erhöhe die Heizung um 7 Uhr | 10 19:00
de | erhöhe um 7 die Heizung auf 22 Grad | 10 19:00
de | mach die Heizung um 7 an | 10 19:00
de | fahr die Rollos um 7 hoch | 10 19:00
de | schalte den Toaster ein und schalte in 40 Minuten die Lampe ein | now, +40
de | schalte morgen die Lampe um acht ein | 11 08:00
de | weck mich um sechs | now
de | schalte den Lüfter für zehn Minuten ein | now
es | apaga la lámpara en diez minutos | +10
es | dentro de una hora y media apaga la luz | +90
es | enciende la cafetera mañana a las siete de la mañana | 11 07:00
es | apaga la tele a la una | 11 01:00
es | de lunes a viernes a las siete y media enciende la cafetera | 01234 07:30
es | los sábados a las diez abre las persianas | 5 10:00
es | riega el jardín mañana por la tarde | no_hour
es | enciende la tele y en diez minutos apaga la luz | now, +10
es | enciende las dos luces | now
es | recuérdame a las cinco llamar a mamá | now
es | enciende el ventilador durante dos horas | now
fr | éteins la lampe dans un quart d'heure | +15
fr | dans 1h30 éteins la lumière | +90
fr | éteins la lampe dans deux heures dix | +130
fr | allume la cafetière demain matin à sept heures | 11 07:00
fr | ferme les volets ce soir à 21h30 | 10 21:30
fr | tous les jours à huit heures moins le quart ouvre les volets | 0123456 07:45
fr | le lundi à 9h lance l'aspirateur | 0 09:00
fr | allume le four à midi et demi | 11 12:30
fr | allume la radio et dans dix minutes ferme les volets | now, +10
fr | mets le chauffage à 19 | now
fr | allume le ventilateur pendant deux heures | now
fr | réveille-moi à sept heures | now
nl | doe over een kwartier de lamp uit | +15
nl | zet over anderhalf uur de verwarming uit | +90
nl | zet morgenochtend om half acht de koffie aan | 11 07:30
nl | doe vanavond om tien uur het licht uit | 10 22:00
nl | elke werkdag om zeven uur de verwarming aan | 01234 07:00
nl | zet de radio aan en doe over tien minuten de lamp uit | now, +10
nl | doe straks het licht uit | unread
nl | zet de ventilator twee uur aan | now
nl | zet een wekker om zeven uur | now
pt | desliga a luz daqui a meia hora | +30
pt | liga a máquina de café amanhã às sete e meia | 11 07:30
pt | na sexta às oito da noite liga o forno | 12 20:00
pt | todos os dias úteis às 7h liga o aquecimento | 01234 07:00
pt | às segundas às nove liga o aspirador | 0 09:00
pt | fecha as persianas ao pôr do sol | no_place
pt | liga o rádio e daqui a dez minutos fecha as persianas | now, +10
pt | liga as duas luzes | now
pt | liga a segunda luz | now
pt | acorda-me às seis | now
"""


def reading(text, lang):
    said, found = read(text, lang), []
    while said:
        _, when, said = said.first_request()
        found.append(reading_of_phrase(when, lang) if when else "now")
    return ", ".join(found)


def reading_of_phrase(when, lang):
    try:
        schedule = read_schedule(when, lang, CLOCK)
    except NoTime as why:
        return str(why)
    assert read_schedule(schedule.pinned(CLOCK), lang, CLOCK) == schedule
    if schedule.next.tzinfo:
        return f"+{(schedule.next - NOW) / timedelta(minutes=1):g}"
    day = "".join(map(str, schedule.weekdays)) or schedule.next.day
    return f"{day} {schedule.next:%H:%M}" + (schedule.next.month != 3) * f" {schedule.next:%b}"


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_request_is_for_its_time(case):
    lang, text, expected = case.split(" | ")
    assert reading(text, lang) == expected


@pytest.mark.parametrize(
    ("lang", "text", "rest"),
    [
        ("en", "In ten minutes, turn off the lamp.", "turn off the lamp."),
        ("en", "turn the lamp on tomorrow at seven", "turn the lamp on"),
        ("en", "turn the lamp on friday at seven", "turn the lamp on"),
        ("en", "turn the lamp off on friday at seven", "turn the lamp off"),
        ("en", "at 7 pm set the heating to twenty degrees", "set the heating to 20 degrees"),
        ("en", "wait ten minutes and then turn off the lamp", "turn off the lamp"),
        ("de", "schalte morgen die Lampe um acht ein", "schalte die Lampe ein"),
    ],
)
def test_the_rest_is_the_request_without_its_time(lang, text, rest):
    assert read(text, lang).first_request()[0].text == rest


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("2027-03-12T07:00", "12 07:00"),
        ("2027-03-10T15:30:00Z", "+90"),
        ("2027-03-12 at 18:00", "12 18:00"),
        ("10 minutes", "+10"),
        ("every weekday at 07:00", "01234 07:00"),
        ("07:00", "11 07:00"),
        ("tomorrow 00:00", "11 00:00"),
        ("morgen um 8 Uhr", "11 08:00"),
        ("2027-02-30T07:00", "unread"),
        ("2020-01-01T07:00", "passed"),
        ("in 10 minutes unless it rains", "unread"),
        ("in 1/0 hours", "unread"),
        ("", "unread"),
    ],
)
def test_a_model_may_write_a_time_in_english_or_iso(when, expected):
    assert reading_of_phrase(when, "de-DE") == expected


@pytest.mark.parametrize(
    ("lang", "when", "said"),
    [
        ("en", "at 7", "today at 7 PM"),
        ("en", "in 90 minutes", "in 1 hour and 30 minutes"),
        ("en", "weekends at 9", "every Saturday and Sunday at 9 AM"),
        ("en", "april 2 at 9", "on Friday, April 2, 2027 at 9 AM"),
        ("de", "in 1 hour", "in einer Stunde"),
        ("es", "at 1 am", "mañana a la una en punto"),
    ],
)
def test_the_reading_is_shown(lang, when, said):
    assert say_when(read_schedule(when, lang, CLOCK), CLOCK, lang) == said


@pytest.mark.parametrize(
    ("lang", "text", "waits"),
    [
        ("en", "turn on the heating when i get home", True),
        ("en", "turn off the tv at the end of the episode", True),
        ("en", "turn off the lamp at the end of the hall", False),
        ("es", "apaga la luz luego", True),
    ],
)
def test_an_event_is_a_condition(lang, text, waits):
    assert bool(read(text, lang).conditions) is waits


@pytest.mark.parametrize("lang", languages())
@given(data=st.data())
def test_no_heap_of_time_words_breaks_the_reader(lang, data):
    rows = table(lang, "times.list").values()
    words = st.sampled_from([word for row in rows for word in row[:2]])
    numbers = st.sampled_from(["0", "7", "31", "7:30", "1/2", "999999", "x"])
    text = " ".join(data.draw(st.lists(words | numbers, max_size=6)))
    assert reading(f"{text} lamp and {text}", lang)


@pytest.mark.parametrize(
    ("text", "is_for_later"),
    [("have the kettle on by seven", True), ("take 6 and divide that by 2", False)],
)
def test_a_bare_number_after_by_is_a_time_only_for_a_state(text, is_for_later):
    assert bool(read(text, "en-US").first_request()[1]) == is_for_later
