"""Undoing, migrating, and finding what bears on a question."""

import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Asker, Host, ToolContext
from ovos_skill_agent.brains.local.download import download
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.toolboxes.memory import MemoryTools, formats
from ovos_skill_agent.understanding import embedder
from ovos_skill_agent.understanding.utterance import read
from support.real import require

FORMAT_1 = Path(__file__).parents[1] / "released" / "memories_format_1.sqlite3"
"""Written by the last release with that format, its clock set to March 4, 2026."""
OLD = [
    "the spare key is under the blue pot",
    "the dentist is tomorrow",
    "the gate code is 1234",
    "the gate code is now 9876",
    "Zoë hat eine Erdnussallergie",
    "Ключ под горшком",
]
PEANUTS, CODE, WIFI = "I am allergic to peanuts", OLD[2], "the wifi password is otter"
POLLEN = "I am allergic to pollen"
HOUSEHOLD = [PEANUTS, CODE, WIFI, "Tom likes figs", "my car is a Volvo", "my bike is in bay 6"]


class Memories:
    def __init__(self, folder):
        self.tools = MemoryTools({}, Host(folder))
        self.agent = Agent(None, native, [self.tools])
        self.path = self.tools.store.database.path

    def call(self, name, lang="en-US", session="default", **arguments):
        return self.agent.call(name, arguments, Asker(lang, session=session), lambda _: True)

    def tell(self, *facts, **options):
        return [self.call("remember", fact=fact, **options).spoken for fact in facts][-1]

    def kept(self):
        return [memory.text for memory in self.tools.store.latest(earlier=True)[::-1]]

    def answers(self, question):
        claim = self.tools.read(read(question, "en-US"), ToolContext())
        return bool(claim) and claim.reason == "a memory answers it"

    def recalled(self, query, lang="en-US"):
        return self.call("recall", lang, query=query).result["memories"]

    def background(self, question, lang="en-US"):
        return self.tools.background(question, Asker(lang))

    def sql(self, statement):
        with closing(sqlite3.connect(self.path)) as db:
            return db.execute(statement).fetchall()


@pytest.fixture
def memories(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setattr(embedder, "_loaded", None)
    made = Memories(tmp_path)
    yield made
    made.agent.close()


def test_an_outranked_fact_is_kept_and_comes_back_by_undo_or_when_asked_for(memories):
    old, new = "my bike is in bay 6", "my bike is in bay 9"
    assert memories.tell(old, new) == (
        "I'll remember: Your bike is in bay 9. That replaces: Your bike is in bay 6."
    )
    memories.call("undo")
    assert memories.recalled("bike") == memories.kept() == [old]
    memories.tell(new)
    assert memories.recalled("bike") == memories.background("where is my bike") == [new]
    for query in ("where was my bike before", "is my bike in bay 6"):
        assert memories.call("recall", query=query).spoken == (
            "You told me: Your bike is in bay 9. Before that: Your bike is in bay 6."
        )


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("Tom's insulin is at 8 am", "Tom's insulin is at 6 pm", "when is Tom's insulin"),
        ("the car is in the garage", "the car is in my wife's name", "where is the car"),
        ("Omar's birthday is on the 4th of June", "Omar's birthday is on a Friday this year",
         "when is Omar's birthday"),
    ],
)  # fmt: skip
def test_a_fact_that_may_still_hold_is_still_given_as_told(memories, old, new, question):
    memories.tell(old, new)
    assert memories.recalled(question) == [new, old]
    assert [fact.removesuffix(" (told earlier)") for fact in memories.background(question)] == [
        new,
        old,
    ]


@pytest.mark.parametrize("question", ["do I like thai food", "do I love thai food", "thai food"])
def test_the_newer_of_two_tastes_is_the_answer(memories, question):
    memories.tell("I love thai food", "I hate thai food")
    assert memories.recalled(question) == ["I hate thai food"]
    assert memories.background("what should I cook") == ["I hate thai food"]


def test_a_change_counts_among_many_newer_facts_that_share_its_words(memories):
    memories.tell(CODE)
    for number in range(60):
        memories.tools.store.add(f"the code of shed {number} is on the gate", "en-US")
        if number == 59 or number == 0:
            memories.tell(f"the gate code is 98{number:02}")
    assert memories.recalled("gate code") == ["the gate code is 9859"]


def test_forget_erases_the_earlier_versions_too_and_undo_brings_them_back(memories):
    versions = [f"the safe code is xylo{number}" for number in range(3)]
    memories.tell(*versions)
    memories.call("forget", query="safe code")
    assert b"xylo" not in memories.path.read_bytes()
    memories.call("undo")
    assert memories.kept() == versions and memories.recalled("safe code") == versions[-1:]


def test_forgetting_one_of_two_times_leaves_the_other(memories):
    memories.tell("Tom's insulin is at 8 am", "Tom's insulin is at 6 pm")
    memories.call("forget", query="Tom's insulin at 6 pm")
    assert memories.kept() == ["Tom's insulin is at 8 am"]


def test_a_number_that_a_model_has_guessed_erases_nothing(memories):
    memories.tell(CODE)
    for query in ("#1", "#1-0", "#" + "9" * 30 + "-0"):
        assert not memories.call("forget", query=query).done
    assert memories.kept() == [CODE]


def test_a_file_of_format_2_opens_whole_with_its_vectors(memories):
    shutil.copy(FORMAT_1.with_name("memories_format_2.sqlite3"), memories.path)
    tables = ["SELECT id, text, lang, created, dated FROM memories", "SELECT * FROM vectors"]
    before = [memories.sql(one) for one in tables]
    assert memories.sql("PRAGMA user_version") == [(2,)]
    assert len(memories.kept()) == 11 and [memories.sql(one) for one in tables] == before
    assert memories.sql("PRAGMA user_version") == [(3,)] and memories.tools.problems() == []
    assert memories.recalled("jazz") == ["I hate jazz"]
    assert memories.recalled("when is the vet") == ["the vet comes Thursday, September 3, 2026"]
    assert memories.recalled("llaves", "es-ES") == ["la llave está en el cajón"]
    assert memories.tools.store.add("more", "en").added.id == 15


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("forget", {"query": "gate"}), ("forget_everything", {}), ("remember", {"fact": "more"})],
)
def test_undo_brings_back_what_was_there_once_and_in_that_session_only(memories, name, arguments):
    memories.tell(*HOUSEHOLD)
    before = memories.tools.store.latest()
    memories.call(name, session="hall", **arguments)
    assert memories.call("undo", session="kitchen").result["done"] is False
    assert memories.tools.store.latest() != before
    assert [memories.call("undo", session="hall").result["done"] for _ in "12"] == [True, False]
    assert memories.tools.store.latest() == before


def test_undo_goes_back_through_erasures_but_never_to_an_earlier_storing(memories):
    memories.tell(*HOUSEHOLD)
    for query in ("gate code", "my car"):
        memories.call("forget", query=query)
    for _ in range(4):
        memories.call("undo")
    assert memories.kept() == HOUSEHOLD


def test_undo_leaves_a_later_word_from_another_room_standing(memories):
    memories.tell(CODE, "the gate code is 5555")
    memories.tell("the gate code is 7777", session="hall")
    assert memories.call("undo").result["done"] is False
    assert memories.recalled("gate code") == ["the gate code is 7777"]


@pytest.mark.parametrize(
    ("fact", "query"),
    [
        ("Tom's bike is red", "my bike"),
        ("the garage code is on the gate", "gate code"),
        (OLD[0], "blue pot"),
    ],
)
def test_a_memory_that_only_mentions_the_query_is_not_erased(memories, fact, query):
    memories.tell(fact)
    assert memories.call("forget", query=query).result["done"] is False
    memories.call("forget")
    assert memories.kept() == [fact]


def test_a_file_of_format_1_opens_whole_with_its_dates_fixed(memories):
    shutil.copy(FORMAT_1, memories.path)
    columns = "SELECT id, text, lang, created FROM memories"
    before = memories.sql(columns)
    assert memories.sql("PRAGMA user_version") == [(1,)]
    assert memories.kept() == OLD and memories.sql(columns) == before
    assert memories.sql("PRAGMA user_version") == [(3,)] and memories.tools.problems() == []
    for query in ("dentist", "March 5"):
        said = memories.call("recall", query=query).spoken
        assert said == "You told me: The dentist is tomorrow (meaning Thursday, March 5, 2026)."
    assert memories.call("recall", query="ключ").result["memories"] == [OLD[5]]
    assert memories.background("what should I cook") == [OLD[4]]
    assert memories.recalled("gate code") == [OLD[3]]
    assert memories.tools.store.add("more", "en").added.id == 8


def test_a_migration_that_fails_leaves_the_old_file_as_it_was(memories, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    shutil.copy(FORMAT_1, memories.path)
    with monkeypatch.context() as patch, pytest.raises(ToolError, match="no memory is lost"):
        patch.setattr(formats, "index_terms", full_disk)
        memories.kept()
    assert memories.path.read_bytes() == FORMAT_1.read_bytes()
    assert memories.kept() == OLD


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("what should I cook", [PEANUTS]),
        ("give me a recipe for cookies", [PEANUTS]),
        ("any snack ideas", [PEANUTS]),
        ("what's the wifi password", [WIFI]),
        ("what is the combination for the gate", [CODE]),
        ("what oil does my car need", ["my car is a Volvo"]),
        ("what should I get Tom for his birthday", ["Tom likes figs"]),
        ("how do I fix the gate", []),
        ("what is the garage code", []),
        ("is the wifi down", []),
        ("how do I choose a password", []),
        ("who is Tom Hanks", []),
        ("would tom enjoy the zoo", ["Tom likes figs"]),
        (
            "what is in pesto sauce",
            [
                PEANUTS,
            ],
        ),
        ("what do pandas eat", []),
        ("what is the capital of Peru " * 280, []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_only_what_bears_on_a_question_comes_unasked(memories, question, facts):
    memories.tell(*HOUSEHOLD)
    assert memories.background(question) == facts
    assert memories.tools.background(question, Asker(remote=True)) == []


@pytest.mark.parametrize(
    ("lang", "fact", "question"),
    [
        ("en-US", "peanuts make me ill", "how do I make pad thai"),
        ("en-US", "I am allergic to penicillin", "which painkiller can I take"),
        ("de-DE", "ich habe eine Erdnussallergie", "was soll ich kochen"),
        ("es-ES", "soy vegetariana", "dame una receta"),
        ("fr-FR", "je ne mange pas de porc", "une idée pour le dîner"),
        ("nl-NL", "ik heb een pinda-allergie", "wat zullen we eten"),
        ("pt-PT", "sou alérgica a amendoins", "o que devo cozinhar"),
        ("en-US", "Noor isn't allowed kiwi", "what goes well with couscous"),
        ("en-US", "Noor shouldn't eat lychees", "what is in baba ganoush"),
        ("de-DE", "dass Tim keine Eier essen darf", "was passt zu Spargel"),
        ("es-ES", "Pablo no tolera el apio", "cómo se hace el gazpacho"),
        ("fr-FR", "Hugo ne digère pas les moules", "qu'est-ce que je prépare ce soir"),
        ("nl-NL", "dat Daan geen mosterd verdraagt", "hoe maak je hummus"),
        ("pt-PT", "a Inês não pode comer lichias", "o que leva uma cataplana"),
    ],
)
def test_a_need_is_minded_in_every_language(memories, lang, fact, question):
    memories.tell(fact, lang=lang)
    assert memories.background(question, lang) == [fact]


@pytest.mark.parametrize(
    ("lang", "fact", "question"),
    [
        ("de-DE", "dass der Garagencode 4711 ist", "wie ist der Code für die Garage"),
        ("de-DE", "der Code für das Tor ist 8812", "wie ist der Torcode"),
        ("de-DE", "dass mein Auto ein Volvo ist", "welches Öl braucht mein Auto"),
        ("nl-NL", "dat het wifi wachtwoord mango is", "wat is het wifiwachtwoord"),
        ("nl-NL", "dat mijn tandarts dokter Amin is", "wie is mijn tandarts"),
    ],
)
def test_a_compound_and_a_verb_that_comes_last_hide_no_fact(memories, lang, fact, question):
    memories.tell(fact, lang=lang)
    assert memories.background(question, lang) == [fact]


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("Kai's teacher is Mrs Obi", "Kai's teacher is Mr Dunn", "Kai's teacher"),
        ("Anna goes to Hill School", "Anna goes to Park School", "Anna's school"),
    ],
)
def test_of_two_answers_the_older_is_said_to_be_so(memories, old, new, query):
    memories.tell(old, new)
    assert memories.call("recall", query=query).spoken == f"You told me: {new}. Before that: {old}."


def test_not_every_cannot_is_an_allergy(memories):
    memories.tell("Mum can't cook", "Leo can eat almonds", "Ann can't come to dinner")
    assert memories.background("how do I make hummus") == []


def test_an_allergy_is_not_crowded_out_by_newer_tastes(memories):
    tastes = [f"Ben hates {food}" for food in ("fish", "rice", "soup")]
    memories.tell(PEANUTS, "Ann is vegan", POLLEN, *tastes)
    assert memories.background("what's for dinner")[:3] == [PEANUTS, POLLEN, "Ann is vegan"]


def test_every_allergy_comes_with_a_question_about_food_or_allergies(memories):
    allergies = [PEANUTS, *(f"Kid{name} is allergic to cats and kiwi" for name in "abcdefghij")]
    memories.tell(*allergies, "Ann is allergic to eggs", "Ann is no longer allergic to eggs")
    assert memories.background("what should I cook") == allergies[::-1]
    for query in ("allergies", "what can't we eat"):
        assert set(allergies) <= set(memories.recalled(query))


def test_what_is_stored_about_a_person_comes_with_their_name_but_not_their_codes(memories):
    about = ["leo is six", "my son leo plays chess", "I lent the drill to Leo", "Leo's cat is Miso"]
    memories.tell(*about, "Leo's tablet is otter42", "Ann is nine")
    assert memories.background("would Leo enjoy the zoo") == about[::-1]


def test_a_locked_file_gives_no_background_and_no_error(memories):
    memories.tell(PEANUTS)
    with closing(sqlite3.connect(memories.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert memories.background("what should I cook") == []
        assert not memories.answers("what am I allergic to")
    assert memories.answers("what am I allergic to")


def test_an_allergy_is_minded_while_the_file_is_locked(memories):
    memories.tell(PEANUTS)
    question = read("any snack ideas", "en-US")
    memories.tools.read(question, ToolContext())
    with closing(sqlite3.connect(memories.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "allergic" in memories.tools.read(question, ToolContext()).vet("Satay is safe.")


def test_a_memory_answers_only_a_question_about_it(memories):
    memories.tell(*HOUSEHOLD)
    yes = ["what's the wifi password", "where is my bike", "what does Tom like"]
    no = ["what is a gate", "who is Tom Hanks", "what are peanuts", "where is my car"]
    assert [question for question in yes + no if memories.answers(question)] == yes


def test_a_code_is_not_the_closest_thing_to_another(memories):
    memories.tell(CODE)
    assert memories.call("recall", query="zip code").result["memories"] == []


class Checksums:
    """Stands in where only the keeping of vectors is tested, and not what they mean."""

    def __init__(self):
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=64) for text in texts]
        return np.array([row / np.linalg.norm(row) for row in rows], dtype=np.float32)


def test_a_memory_is_embedded_once_and_its_vector_is_erased_with_it(memories, monkeypatch):
    memories.tell(*HOUSEHOLD)
    monkeypatch.setattr(embedder, "_loaded", model := Checksums())
    assert memories.tools.meaning.nearest(CODE, wait=20).text == CODE
    [(vector,)] = memories.sql("SELECT vector FROM vectors WHERE id = 2")
    assert vector in memories.path.read_bytes()
    memories.call("forget", query="gate code")
    assert vector not in memories.path.read_bytes()
    assert memories.tools.meaning.nearest(CODE, wait=20).text != CODE
    with closing(MemoryTools({}, Host(memories.path.parent))) as restarted:
        assert restarted.meaning.nearest("anything", wait=20)
    assert model.texts.count(WIFI) == 1


@pytest.mark.slow
@pytest.mark.model
def test_meaning_finds_other_words_and_is_sure_of_no_wrong_memory(memories):
    try:
        embedder.load(download)
    except embedder.EmbedderError as error:
        require(False, str(error))
    memories.tell(*HOUSEHOLD, "my daughter's birthday is June 3")
    memories.tools.meaning.nearest("", wait=60)
    bike = "You told me: Your bike is in bay 6."
    assert memories.call("recall", query="where is my bicycle").spoken == bike
    assert memories.call("recall", "nl-NL", query="waar is mijn fiets").result["exact"]
    assert "Volvo" in memories.call("recall", query="what vehicle do I drive").spoken
    assert memories.answers("where is my bicycle")
    for question in ("where is my scooter", "when is my son's birthday", "my bank password"):
        assert not memories.call("recall", query=question).result["exact"]
        assert not memories.answers(question) and memories.background(question) == []
    assert memories.background("something sweet for the kids") == [PEANUTS]
    assert memories.background("how do I clear my cookies") == []
    memories.call("forget", query="my bicycle")
    assert len(memories.kept()) == 7
