"""What becomes of a fact's words: its dates, what it outranks, and how it is said back."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.toolboxes.memory.corrections import corrected
from ovos_skill_agent.toolboxes.memory.days import with_dates
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.persons import turned
from ovos_skill_agent.toolboxes.memory.statements import bond, statement
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.understanding.utterance import read

WEDNESDAY = datetime(2026, 3, 4, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def rows(text):
    return [line.split("|") for line in text.strip().splitlines()]


DATED = """
en|the dentist is tomorrow|Thursday, March 5, 2026
en|the party is next Friday at 7|Friday, March 6, 2026
en|the party is on Friday|Friday, March 6, 2026
en|I paid Bob on Monday|Monday, March 2, 2026
en|the exam is in two weeks|Wednesday, March 18, 2026
en|the exam is in twenty one days|Wednesday, March 25, 2026
en|the exam is a week from Friday|Friday, March 13, 2026
en|Bob is coming tonight|Wednesday, March 4, 2026
en|the cake is ready in 20 minutes|Wednesday, March 4, 2026, 12:20 PM
en|it is valid until next month|April 2026
en|Ann arrives next week on Tuesday|Tuesday, March 10, 2026
en|the builders come next week|the week of March 9, 2026
en|the exam is tomorrow, Thursday|Thursday, March 5, 2026
de|Oma kommt nächsten Freitag|Freitag, sechster März 2026
de|ich war heute Morgen dort|Mittwoch, vierter März 2026
de|die Prüfung ist in zwei Wochen|Mittwoch, achtzehnter März 2026
es|la cita es mañana por la mañana|jueves, 5 de marzo de 2026
es|el examen es en quince días|jueves, 19 de marzo de 2026
fr|la fête est vendredi prochain|vendredi, 6 mars 2026
fr|j'ai payé hier|mardi, 3 mars 2026
nl|Anna komt vanavond|woensdag, 4 maart 2026
nl|het feest is volgende week vrijdag|vrijdag, 13 maart 2026
pt|a festa é na próxima sexta-feira|sexta-feira, 6 de março de 2026
pt|o exame é daqui a duas semanas|quarta-feira, 18 de março de 2026
"""
UNDATED = """
en|the bins go out every Tuesday
en|bin day is Tuesday
en|yoga is on Tuesdays
en|the party is on Friday, March 13
en|my favourite song is yesterday
en|the password is tomorrow
en|I read USA Today
en|paint dries in two hours
en|the file is today.txt
en|the lease ends in 9999 years
de|ich laufe jeden morgen
es|tomo la pastilla a las 8 de la mañana
es|la basura sale los martes
fr|les poubelles sortent le mardi
fr|il y a deux jours fériés en mai
nl|elke dinsdag is er markt
pt|a chave está na segunda gaveta
it|today è una parola inglese
en|Omar's birthday is on a Friday this year
en|the code is 9876 now
"""
OUTRANKED = """
en|the gate code is 1234|the gate code is now 9876
en|the gate code is 1234|the new gate code is 9876
en|the gate code is 1234|the code for the gate has changed to 9876
en|my bike is in bay 6|my bike's in bay 9
en|the spare key is under the blue pot|the spare key is in the drawer
en|the wifi password is otter|the Wi-Fi password is badger42
en|the dentist is tomorrow|the dentist has moved to next Friday
en|my bike is in bay 6|I moved my bike to bay nine
en|the wifi password is otter|we changed the wifi password to daisy
en|gate code: 1234|gate code: 9876
en|I work at Acme|I now work at Globex
de|mein Pass liegt im Schrank|ich habe meinen Pass in den Tresor gelegt
es|la llave está en el cajón|dejé la llave en el coche
fr|la clé est sous le pot|j'ai mis la clé dans le tiroir
nl|de sleutel ligt in de la|ik heb de sleutel op de tafel gelegd
en|I parked on level 3|I parked on level 5
en|I live in Leeds|I now live in York
en|I am vegetarian|I am no longer vegetarian
en|Tom likes figs|Tom doesn't like figs anymore
en|my dentist is Dr Lee|my dentist is now Dr Patel
de|der Torcode ist 1234|jetzt ist der Torcode 9876
de|der Schlüssel liegt im Schuppen|der Schlüssel liegt unter dem Topf
es|el código de la puerta es 1234|el código de la puerta ahora es 9876
fr|le code du portail est 1234|le nouveau code du portail c'est 9876
nl|mijn fiets staat in vak 6|mijn fiets staat in vak 9
pt|a chave está na gaveta|a chave está debaixo do vaso
en|I love thai food|I hate thai food
en|I am vegan|I'm not vegan anymore
en|I don't like tea|I like tea again
en|I don't eat meat|I eat meat now
en|Leo is allergic to eggs|Leo isn't allergic to eggs anymore
en|the recycling goes out on Mondays|the recycling goes out on Fridays now
en|my phone unlocks with 1975|my phone unlocks with 2468
de|dass der Torcode 1234 ist|dass der Torcode 9876 ist
de|ich liebe Sushi|ich hasse Sushi
es|me encanta el sushi|odio el sushi
fr|j'aime le jazz|je n'aime plus le jazz
nl|ik hou van jazz|ik haat jazz
pt|adoro jazz|detesto jazz
"""
BOTH_HOLD = """
en|Tom likes figs|Tom now likes pears
en|Tom is allergic to peanuts|Tom is now allergic to eggs
en|the gate code is 1234|the garage code is 9876
en|the gate code is 1234|the back gate code is 9876
en|the gate code is 1234|the gate code is on the fridge
en|the code is 1234 for the gate|the code is 9876 for the garage
en|the wifi password is otter|the wifi password is case sensitive
en|the gate code is 1234|I put the gate code on the fridge
en|the gate code is 1234|I put the gate code in a note
en|I work at Acme|I work at Globex
en|I put sugar in the tea|I put sugar in the cake
de|der Schlüssel liegt im Flur|ich habe den Schlüssel in der Stadt gekauft
en|my son is 6|my son is 9
en|my car is in the garage|my car is in good shape
en|my bike is in bay 6|my new bike is in bay 9
en|my bike is in bay 6|her bike is in bay 9
en|the party is next Friday|the party is at 7
en|yoga is on Mondays|yoga is on Thursdays
en|my pills are at 8|my pills are at 20
en|I am away tomorrow|I am away next Friday
en|the key is in the shed|the key is also in the car
en|he likes figs|she doesn't like figs
de|ich bin gegen Nüsse allergisch|ich bin gegen Eier allergisch
es|el código de la puerta es 1234|el código del garaje es 9876
fr|le gâteau est au chocolat|le gâteau est dans le frigo
nl|ik ben allergisch voor pinda's|ik ben allergisch voor eieren
pt|o Tom está no coro|o Tom está no jardim
en|Tom's insulin is at 8 am|Tom's insulin is at 6 pm
en|the car is in the garage|the car is in my wife's name
en|Omar's birthday is on the 4th of June|Omar's birthday is on a Friday this year
en|the recycling goes out on Mondays|the recycling goes out on Fridays
en|the recycling goes out on Mondays|the garden waste goes out on Fridays now
en|the play is on Friday at 5|the play has moved to 7 pm
en|my son's name is Tom|my son's name is Leo
en|Ann owes Bob|Bob owes Ann
en|the train is from Leeds|the train is to Leeds
de|Toms Insulin ist um 8 Uhr|Toms Insulin ist um 18 Uhr
es|el coche está en el garaje|el coche está a nombre de mi mujer
fr|la voiture est dans le garage|la voiture est au nom de ma femme
nl|de auto staat in de garage|de auto staat op naam van mijn vrouw
"""
SECRET = """
en|my phone unlocks with 1975
en|my phone unlocks with one nine seven five
en|the bike lock is 5082
en|the wifi is bluebird
en|to get into the shed say swordfish
en|1975 gets me into my phone
en|the safe is 31 7 22
en|Leo's tablet is otter42
en|punch in 1999 at the side entrance
en|the locker opens with 42
en|the safe is left 20 right 35
en|my email is protected by purple monkey dishwasher
de|mein Handy entsperrt man mit 1975
es|mi móvil se desbloquea con 1975
fr|le wifi c'est mirabelle
nl|het fietsslot gaat open met 381
pt|o portão abre com 4410
nl|dat de wifi zonnebloem is
en|Dad's phone pattern is an L shape
"""
NO_SECRET = """
en|Leo was born in 2018
en|Leo is 120 cm tall
en|Leo's swimming is at 16:30
en|my daughter's birthday is June 3, 2019
en|the bakery opens at 7
en|my passport is in the drawer
en|my car is a Volvo
en|my phone is an iPhone
"""
CORRECTED = """
en|the ladder is in the loft|it's in the shed now|the ladder is in the shed now
en|the ladder is in the loft|no, I meant the shed|the ladder is in the shed now
en|the gate code is 1234|actually it is 9876|the gate code is 9876 now
en|the choir meets on Monday|they meet on Friday now|the choir meets on Friday now
en|the dentist is at three|it's been moved to five|the dentist is at 5 now
en|the vet is on May 4 at 3 pm|it's been moved to five|the vet is May 4 at 5 now
en|the vet is on May 4 at 3 pm|it has moved to May 6|the vet is on May 6 at 3 pm now
en|the dentist is at 5 now|it's been moved to six|the dentist is at 6 now
en|my bike is in bay 6|it's been moved to five|my bike is in bay 5 now
de|die Leiter ist im Keller|sie ist jetzt in der Garage|die Leiter ist in der Garage jetzt
de|der Termin ist um 3 Uhr|er wurde auf fünf verschoben|der Termin ist um 5 jetzt
es|la escalera está en el sótano|ahora está en el garaje|la escalera está en el garaje ahora
es|la cita es a las 3|la han cambiado a las cinco|la cita es a las 5 ahora
fr|le rendez-vous est à 15 h|il a été déplacé à 17 h|le rendez-vous est à 17 h maintenant
nl|de afspraak is om 3 uur|het is verplaatst naar vijf uur|de afspraak is om 5 uur nu
pt|a consulta é às 3|passou para as cinco|a consulta é às 5 agora
en|the ladder is in the loft|it's raining now|
en|the ladder is in the loft|the cat is in the shed now|
en|the ladder is in the loft|it's in the shed|
en|the choir meets on Monday|they meet on Friday too now|
en|Leo is allergic to nuts|no, I meant Tom|
"""


def told(text, lang):
    return Memory(1, text, lang, datetime.now(UTC).isoformat(), "", "", "", None)


@pytest.mark.parametrize(("lang", "text", "date"), rows(DATED))
def test_a_date_is_kept_beside_the_words_as_told(tmp_path, lang, text, date):
    memory = MemoryStore(tmp_path).add(text, lang, WEDNESDAY).added
    assert memory.text == text and f" {date})" in memory.dated


@pytest.mark.parametrize(("lang", "text"), rows(UNDATED))
def test_what_names_no_single_day_gets_no_date(lang, text):
    assert with_dates(text, lang, WEDNESDAY) == ""


def test_tomorrow_is_that_of_the_devices_zone(monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    assert with_dates("tomorrow", "en", WEDNESDAY) == "tomorrow (meaning Friday, March 6, 2026)"


@pytest.mark.parametrize(("lang", "old", "new"), rows(OUTRANKED))
def test_a_changed_fact_outranks_the_old_one_which_is_kept(tmp_path, lang, old, new):
    store = MemoryStore(tmp_path)
    _, second = (store.add(text, lang, WEDNESDAY).added for text in (old, new))
    kept = [(one.text, one.outranked_by) for one in store.latest(earlier=True)]
    assert kept == [(new, None), (old, second.id)]


@pytest.mark.parametrize(("lang", "old", "new"), rows(BOTH_HOLD))
def test_facts_that_can_both_hold_outrank_nothing(tmp_path, lang, old, new):
    store = MemoryStore(tmp_path)
    for text in (old, new):
        store.add(text, lang, WEDNESDAY)
    assert [one.text for one in store.latest()] == [new, old]


def test_the_same_tomorrow_on_another_day_is_another_fact(tmp_path):
    store = MemoryStore(tmp_path)
    for days in (0, 2):
        store.add("I am away tomorrow", "en", WEDNESDAY + timedelta(days))
    assert store.count() == 2


@pytest.mark.parametrize(("lang", "text"), rows(SECRET))
def test_a_code_is_known_however_it_is_worded(lang, text):
    assert statement(text, lang).is_secret


@pytest.mark.parametrize(("lang", "text"), rows(NO_SECRET))
def test_a_date_or_an_amount_is_no_code(lang, text):
    assert not statement(text, lang).is_secret


@pytest.mark.parametrize(("lang", "fact", "remark", "new"), rows(CORRECTED))
def test_a_remark_may_correct_the_fact_just_spoken_of(lang, fact, remark, new):
    assert corrected(told(fact, lang), read(remark, lang), was_just_told=True) == new


@pytest.mark.parametrize(
    ("lang", "fact", "said"),
    [
        ("en", "I'm sure my bike is in row I", "you're sure your bike is in row I"),
        ("en", "my password is my dog", "your password is my dog"),
        ("en", "you should call me Captain", None),
        ("de", "ich habe meinen Pass", "du hast deinen Pass"),
        ("de", "ich parke mein Auto dort", None),
        ("es", "mi bici está aquí", "tu bici está aquí"),
        ("es", "aparqué mi coche aquí", None),
        ("fr", "j'ai rendez-vous", "vous avez rendez-vous"),
        ("nl", "ik ben mijn sleutel kwijt", "je bent je sleutel kwijt"),
        ("pt", "a minha chave está aqui", "a tua chave está aqui"),
    ],
)
def test_the_speakers_words_are_turned_wholly_or_not_at_all(lang, fact, said):
    assert turned(fact, lang) == said


WORDS = sorted(set((DATED + OUTRANKED + BOTH_HOLD + CORRECTED).replace("|", " ").split()))
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8).map(" ".join)


@given(TEXTS, TEXTS, st.sampled_from(languages()))
def test_any_words_can_be_dated_compared_and_said(first, second, lang):
    assert not with_dates(first, lang, WEDNESDAY).isspace()
    ladder, hammer = (statement(one, lang) for one in (f"ladder {first}", f"hammer {second}"))
    assert bond(ladder, hammer) is None
    assert turned(first, lang) != "" or not first
    assert not corrected(told(first, lang), read(second, lang), was_just_told=True).isspace()
