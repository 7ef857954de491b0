import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import Mock

import pytest

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.dialogue import LASTS_SECONDS
from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.agent.tools import Asker, Host
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.toolboxes.memory import MemoryTools, store
from ovos_skill_agent.toolboxes.memory.store import MemoryStore

KEY = "the spare key is under the blue pot"
LANGS = ["en-US", "de-DE", "es-ES", "fr-FR", "nl-NL", "pt-PT"]


@pytest.fixture
def call(tmp_path):
    agent = Agent(None, native, [MemoryTools({}, Host(tmp_path))])

    def run(name, lang="en-US", session="default", approve=None, **arguments):
        return agent.call(name, arguments, Asker(lang, session=session), approve)

    return run


def kept(folder):
    return [memory.text for memory in MemoryStore(folder).latest()]


def test_a_fact_is_recalled_after_a_restart(call, tmp_path):
    assert call("remember", fact=KEY).spoken == f"I'll remember: T{KEY[1:]}."
    restarted = Agent(None, native, [MemoryTools({}, Host(tmp_path))])
    answer = restarted.call("recall", {"query": "Where is the spare key?"})
    assert answer.spoken == f"You told me: T{KEY[1:]}."


@pytest.mark.parametrize(
    ("lang", "fact", "other", "question"),
    [
        ("en-US", "the battery is in the drawer", "the cat is in", "Where did I put my batteries?"),
        (
            "en-GB",
            "the Wi-Fi password is otter",
            "the bank password is 5",
            "what's the wifi password",
        ),
        ("de-DE", "Das Buch liegt im Büro", "Die Uhr liegt da", "Wo liegen meine Bücher?"),
        ("es-ES", "la llave está en el jardín", "el pan está aquí", "¿Dónde están las llaves?"),
        ("fr-FR", "la clé est sous l'évier", "le pain est là", "Où est-ce que j'ai mis les cles ?"),
        ("nl-NL", "de sleutel ligt in de schuur", "de kat ligt er", "Waar liggen mijn sleutels?"),
        ("pt-PT", "a chave está no sótão", "o pão está aqui", "O que está no sotao?"),
        ("ru-RU", "Ключ под горшком", "Кот дома", "ключ"),
    ],
)
def test_a_natural_question_finds_its_fact(call, lang, fact, other, question):
    for text in (fact, other):
        call("remember", lang, fact=text)
    found = call("recall", lang, query=question).result
    assert found["memories"] == [fact] and found["exact"]


def test_a_part_of_a_compound_finds_it(call):
    call("remember", "de-DE", fact="Der Ersatzschlüssel liegt im Schuppen")
    assert "Schuppen" in call("recall", "de-DE", query="Wo ist der Schlüssel?").spoken


def test_a_question_that_no_memory_answers_gets_no_other_fact(call):
    call("remember", fact=KEY)
    assert call("recall", query="spare tyre").spoken.startswith("I don't remember")
    assert call("recall", query="where is my bike").spoken.startswith("I don't remember")


@pytest.mark.parametrize("query", ["", "what do you remember?", "everything"])
def test_a_query_with_no_subject_lists_the_latest(call, query):
    assert call("recall", query=query).spoken == "I have no memories saved."
    for number in range(7):
        call("remember", fact=f"shelf {number}")
    assert call("recall", query=query).spoken.startswith(
        "I remember 7 things. The latest are: Shelf 6. Shelf 5."
    )


@pytest.mark.parametrize(
    "query", ['"key', "key*", "spare:key", "blue(key", "-key", "NOT key", "key'; pot--", "key AND"]
)
def test_search_syntax_in_a_query_stays_text(call, query):
    call("remember", fact=KEY)
    assert call("recall", query=query).result["memories"] == [KEY]


def test_a_fact_told_twice_is_kept_once(call, tmp_path):
    for fact in (KEY, "Ann owes Bob", "Bob owes Ann", KEY.capitalize() + "."):
        call("remember", fact=fact)
    assert kept(tmp_path) == [KEY.capitalize() + ".", "Bob owes Ann", "Ann owes Bob"]
    assert len(call("recall", query="key").result["memories"]) == 1


def test_forget_erases_one_memory_and_says_which(call, tmp_path):
    call("remember", fact=KEY)
    call("remember", fact="the spare tyre is flat")
    assert "blue pot" in call("forget", query="where the spare key is").spoken
    assert kept(tmp_path) == ["the spare tyre is flat"]


@pytest.mark.parametrize("query", ["Cleo's phone number", "phone number", "everything", "pho"])
def test_a_weak_or_ambiguous_match_erases_nothing(call, tmp_path, query):
    call("remember", fact="Ann's phone number is 123")
    call("remember", fact="Ben's phone number is 456")
    assert "forgotten" not in (call("forget", query=query).result or {})
    assert len(kept(tmp_path)) == 2


def test_forget_that_means_what_this_session_last_stored_or_recalled(call, tmp_path):
    for fact in ("tea is at four", KEY, "the cat is Miso"):
        call("remember", fact=fact)
    assert not call("forget", session="kitchen").done
    assert call("forget", query="that").result["forgotten"] == "the cat is Miso"
    assert not call("forget").done
    call("recall", query="tea")
    assert call("forget").result["forgotten"] == "tea is at four"
    assert kept(tmp_path) == [KEY]


def test_forget_that_means_nothing_after_a_list_or_a_long_pause(call, tmp_path, monkeypatch):
    call("remember", fact=KEY)
    call("remember", fact="tea is at four")
    call("recall")
    call("forget")
    call("recall", query="tea")
    later = time.monotonic() + LASTS_SECONDS + 1
    monkeypatch.setattr("ovos_skill_agent.agent.dialogue.time", Mock(monotonic=lambda: later))
    call("forget")
    assert len(kept(tmp_path)) == 2


def test_forgetting_everything_needs_a_yes(call, tmp_path):
    call("remember", fact=KEY)
    assert call("forget_everything").error and kept(tmp_path) == [KEY]
    assert call("forget_everything", approve=lambda _: True).result["count"] == 1
    assert kept(tmp_path) == []


def test_every_language_has_words_of_its_own(call):
    heard = []

    def approve(approval):
        heard.append(approval.description)
        return True

    for lang in LANGS:
        heard += [
            call("remember", lang, fact="zebra red").spoken,
            call("remember", lang, fact="zebra blue").spoken,
            *(call("recall", lang, query=q).spoken for q in ("zebra", "gnu")),
            *(call("forget", lang, query=q).spoken for q in ("zebra", "zebra blue", "gnu")),
            call("forget_everything", lang, approve=approve).spoken,
            call("recall", lang).spoken,
            *(call("undo", lang).spoken for _ in range(3)),
            call("remember", lang, fact="PIN 1234").spoken,
            call("recall", lang).spoken,
        ]
        call("forget_everything", lang, session="other", approve=lambda _: True)
    assert all(heard) and len(set(heard)) == len(heard)


@pytest.mark.parametrize("how", ["forget", "forget_everything"])
def test_forgotten_text_is_in_no_file(call, tmp_path, how):
    for fact in (*(f"filler {n}" for n in range(30)), "the safe opens with xylophone", KEY):
        call("remember", fact=fact)
    assert b"ylophon" in (tmp_path / "memories.sqlite3").read_bytes()
    arguments = {"query": "safe"} if how == "forget" else {}
    call(how, approve=lambda _: True, **arguments)
    assert not any(b"ylophon" in path.read_bytes() for path in tmp_path.iterdir())


def test_the_file_and_its_journal_are_for_the_owner_only(tmp_path):
    memories = MemoryStore(tmp_path)
    earlier = os.umask(0)
    try:
        memories.add(KEY, "en-US")
        with memories.database.transaction(write=True) as db:
            db.execute("UPDATE memories SET lang = 'de'")
            assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600, 0o600]
    finally:
        os.umask(earlier)
    memories.database.path.chmod(0o644)
    memories.latest()
    assert memories.database.path.stat().st_mode & 0o777 == 0o600


def test_a_newer_format_is_refused_and_left_untouched(call, tmp_path):
    call("remember", fact=KEY)
    path = tmp_path / "memories.sqlite3"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 4")
    before = path.read_bytes()
    assert "upgrade" in call("remember", fact="more").error
    assert "upgrade" in call("forget_everything", approve=lambda _: True).error
    assert "format 4" in MemoryTools({}, Host(tmp_path)).problems()[0]
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
)
def test_a_damaged_file_is_set_aside_and_reported(call, tmp_path, caplog, damage):
    call("remember", fact=KEY)
    path = tmp_path / "memories.sqlite3"
    for round_ in (1, 2):
        damaged = damage(path.read_bytes())
        path.write_bytes(damaged)
        assert not call("remember", fact="a new start").error
        aside = sorted(tmp_path.glob("*damaged*"))
        assert len(aside) == round_ and aside[-1].read_bytes() == damaged
    assert kept(tmp_path) == ["a new start"]
    assert str(aside[0]) in caplog.text
    assert str(aside[0]) in MemoryTools({}, Host(tmp_path)).problems()[0]


def test_a_recall_from_a_damaged_file_says_so(call, tmp_path):
    (tmp_path / "memories.sqlite3").write_bytes(b"rubbish" * 100)
    assert "damaged" in call("recall", query="key").error


def writer(folder, program):
    opening = (
        "import itertools, pathlib, resource\n"
        "from ovos_skill_agent.agent.errors import ToolError\n"
        "from ovos_skill_agent.toolboxes.memory.store import MemoryStore\n"
        "store = MemoryStore(pathlib.Path.cwd())\n"
    )
    command = [sys.executable, "-u", "-c", opening + program]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)


def test_a_kill_in_the_middle_of_a_write_loses_nothing_acknowledged(tmp_path):
    program = """
for number in range(20):
    store.add(f"fact {number} " + "word " * 150, "en")
with store.database.transaction(write=True) as db:
    db.execute("PRAGMA cache_size = 1")
    db.execute("UPDATE memories SET text = zeroblob(50000)")
    print("half written")
    import time; time.sleep(60)
"""
    with writer(tmp_path, program) as process:
        line = process.stdout.readline()
        process.kill()
    assert line == "half written\n" and (tmp_path / "memories.sqlite3-journal").exists()
    assert [text.split()[1] for text in kept(tmp_path)] == [str(n) for n in range(19, -1, -1)]
    assert MemoryTools({}, Host(tmp_path)).problems() == []


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path):
    program = """
resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))
try:
    for number in range(1000):
        store.add(f"fact {number} " + "word " * 150, "en")
except ToolError as error:
    print(number, error)
"""
    with writer(tmp_path, program) as process:
        acknowledged, error = process.stdout.read().split(" ", 1)
    assert "full" in error and "no memory is lost" in error
    assert len(kept(tmp_path)) == int(acknowledged) > 0
    assert MemoryTools({}, Host(tmp_path)).problems() == []


def test_threads_and_another_process_can_write_at_once(tmp_path):
    program = "print()\nfor n in range(20): store.add(f'theirs {n}', 'en')"
    with writer(tmp_path, program) as process, ThreadPoolExecutor(4) as pool:
        process.stdout.readline()
        list(pool.map(lambda n: MemoryStore(tmp_path).add(f"ours {n}", "en"), range(20)))
    assert len(set(kept(tmp_path))) == 40


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    memories = MemoryStore(tmp_path)
    monkeypatch.setattr(store, "MEMORIES", 1)
    memories.add(KEY, "en")
    for text, cause in [("x" * 1001, "1000 characters"), ("?!", "nothing"), ("more", "full")]:
        with pytest.raises(ToolError, match=cause):
            memories.add(text, "en")
    assert kept(tmp_path) == [KEY]
