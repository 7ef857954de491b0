"""Home, Talk, History, Memories and Plans."""

import threading
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.brains.progress import Progress
from ovos_skill_agent.page import talking
from ovos_skill_agent.page.context import PAGE_SIZE
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.settings.toolboxes import FILES, LATER
from ovos_skill_agent.toolboxes.memory.store import MemoryStore
from ovos_skill_agent.voice.journal import KEPT_TURNS, Journal, Spent
from support.house import House
from support.real import eventually
from support.scripted import HANG, calls, says, text

MARKUP = '<img src=x onerror="alert(1)">{{ 7*7 }}'


@pytest.fixture
def site(open_site, brain):
    toolboxes = ["ovos-math-tools", "ovos-memory-tools", FILES, LATER]
    return open_site(brain="openai", api_url=brain.url, model="scripted", toolboxes=toolboxes)


def ask(owner, words):
    owner.go("/talk").press("Send", {"Your request": words})
    return finish(owner)


def finish(owner):
    eventually(lambda: not owner.go("/talk").page.find(id="reply"))
    return owner


def test_home_follows_the_state_and_leads_to_the_cure(site, owner):
    assert "Maths, Memory" in owner.wait_for("All is well").text
    site.edit(timeout="soon")
    assert "'soon' is not a number" in owner.go("/").text and "All is well" not in owner.text
    assert owner.page.select_one(".problem a")["href"] == "/setup/all#timeout"
    assert "not a number" in owner.go("/setup/all").beside("Timeout")


@pytest.mark.parametrize(("total", "value"), [(0, None), (400, "25")])
def test_home_has_a_bar_for_a_download(site, owner, monkeypatch, total, value):
    status = replace(site.agents.current_status(), progress=Progress("downloading", 100, total))
    monkeypatch.setattr(site.agents, "current_status", lambda: status)
    assert "Downloading the model" in owner.go("/").text
    assert owner.page.progress.get("value") == value


def test_an_answer_shows_as_it_comes_and_a_follow_up_knows_it(owner, brain):
    more = threading.Event()
    brain.script.append([*text("First this. Then", more), *says(" that.")])
    owner.go("/talk").press("Send", {"Your request": "agent, tell me two things"})
    assert "Then that" not in owner.wait_for("First this.").text
    more.set()
    assert "First this. Then that." in finish(owner).text
    ask(owner, "and a third")
    told = [one["content"] for one in brain.requests[-1]["messages"][1:]]
    assert told == ["tell me two things", "First this. Then that.", "and a third"]


def test_each_browser_has_its_own_conversation(site, owner):
    ask(owner, "why do cats purr")
    assert "purr" not in site.owner().go("/talk").text


def test_stop_ends_the_answer_and_hangs_up(owner, brain):
    brain.script.append([*text("Once upon a time. There"), HANG])
    owner.go("/talk").press("Send", {"Your request": "tell me a story"})
    owner.wait_for("Once upon a time.").press("Stop").wait_for("Stopped")
    eventually(lambda: brain.hangups)


def asked_to_write(owner, brain, name):
    brain.script[:] = [calls("write_file", path=name, content="milk")]
    owner.go("/talk").press("Send", {"Your request": f"write milk into {name}"})
    eventually(lambda: owner.go("/talk").page.select("[value=yes]"))
    return data_dir() / "files" / name


@pytest.mark.parametrize(
    ("reply", "is_done"),
    [("Yes", True), ("No", False), ("Stop", False), ("yes please", True), ("who is that", False)],
)
def test_an_act_runs_only_after_a_yes(owner, brain, reply, is_done):
    file = asked_to_write(owner, brain, "list.txt")
    assert not file.exists()
    owner.press(reply) if reply.istitle() else owner.press("Send", {"Your request": reply})
    finish(owner)
    assert file.exists() == is_done
    assert ("Reply Yes" in owner.go("/history").text) == is_done


def test_a_yes_to_an_earlier_question_does_not_answer_the_next(site, owner, brain):
    asked_to_write(owner, brain, "one.txt")
    old_tab = owner.page
    second = asked_to_write(owner, brain, "two.txt")
    owner.page = old_tab
    assert owner.press("Yes").page.select("[value=yes]") and not second.exists()


def test_history_has_the_reader_the_calls_and_the_time_and_can_be_cleared(owner, brain):
    brain.script += [calls("evaluate_expression", expression="6*7"), says("Forty-two.")]
    ask(owner, "how many legs have seven ants")
    shown = owner.go("/history").text
    for part in (
        "seven ants",
        "Read by The model",
        "evaluate_expression",
        "6*7",
        "42",
        "Forty-two",
    ):
        assert part in shown
    widths = [float(one["width"].rstrip("%")) for one in owner.page.select(".bar rect")]
    assert sum(widths) == pytest.approx(100, abs=0.1) and owner.page.select("rect.model")
    assert "ants" not in owner.press("Clear history").text + owner.go("/talk").text
    assert not [
        path for path in data_dir().rglob("*") if path.is_file() and b"ants" in path.read_bytes()
    ]


def test_a_code_is_answered_in_talk_for_a_while_and_never_kept_in_history(site, owner, monkeypatch):
    ask(owner, "remember that the safe code is 4711")
    assert "4711" in ask(owner, "what is the safe code").page.select(".theirs")[-1].text.replace(
        " ", ""
    ).replace(",", "")
    ask(owner, "how did you get that")
    assert owner.go("/history").text.count("its words are not kept") == 3 and "recall" in owner.text
    assert "safe" not in repr(site.desk.journal._records)
    monkeypatch.setattr(talking, "PRIVATE_SECONDS", 0)
    site.desk.tidy()
    assert "safe" not in owner.go("/talk").text


@pytest.mark.parametrize("words", ["my pin is 4711", "I have taken too many pills"])
def test_a_code_that_is_only_mentioned_and_a_call_for_help_leave_no_words(owner, words):
    ask(owner, words)
    assert "its words are not kept" in owner.go("/history").text and words not in owner.text


def test_a_spoken_turn_is_in_the_history():
    house = House()
    with closing(house.agents), closing(house.rooms):
        house.say("who wrote Emma", "attic")
        (record,) = eventually(lambda: [one for one in house.rooms.journal.latest() if one.outcome])
    assert (record.heard, record.speaker, record.said) == ("who wrote Emma", "attic", ["Fine."])
    assert record.routes[0].by == "model" and record.seconds()[Spent.model] > 0


def test_the_history_is_bounded():
    journal = Journal()
    for _ in range(KEPT_TURNS + 5):
        record = journal.begin("x" * 100_000, "en-US", "default")
        for _ in range(50):
            record.say("y" * 1_000)
    assert len(journal.latest()) == KEPT_TURNS and len(repr(record)) < 12_000


def test_text_stays_text(site, owner, brain):
    brain.script += [calls(MARKUP, x=MARKUP), says("No.")]
    ask(owner, MARKUP)
    MemoryStore(data_dir()).add(MARKUP, "en-US")
    site.edit(system_prompt=f"</textarea>{MARKUP}\ud83d", toolboxes={MARKUP: True})
    for path in ("/", "/talk", "/history", "/memories", "/setup/all", "/setup/toolboxes"):
        assert "<img src=x" in owner.go(path).text and not owner.page.select("main img"), path


def facts(owner):
    return [one.text for one in owner.page.select("[id^=words-]")]


def test_memories_are_searched_by_parts_of_words_whatever_the_accents(owner):
    store = MemoryStore(data_dir())
    for fact in ("Zoë likes olives", "the bikes are in the shed", "the loan is at 4%"):
        store.add(fact, "en-US")
    owner.go("/memories")
    for query, found in {"ZOE oliv": "Zoë", "bike": "the bikes", "%": "the loan"}.items():
        (fact,) = facts(owner.press("Search", {"Search memories": query}))
        assert fact.startswith(found)
    assert "No memory has" in owner.press("Search", {"Search memories": '" OR *) olives shed'}).text


def test_a_memory_is_corrected_exported_deleted_and_brought_back(owner):
    store = MemoryStore(data_dir())
    store.add("the spare key is under the mat", "en-US")
    owner.go(owner.go("/memories").page.find("a", string="Correct")["href"])
    assert "nothing to remember" in owner.press("Save", {"Corrected words": "?"}).beside(
        "Corrected words"
    )
    owner.press("Save", {"Corrected words": "Ada has our second key"})
    assert facts(owner) == ["Ada has our second key"]
    assert "under the mat" in owner.page.details.text
    old, new = before = owner.client.get("/memories/export").json
    assert old["outranked_by"] == new["id"]
    owner.press("Delete")
    assert store.latest(earlier=True) == []
    owner.press("Undo")
    assert owner.client.get("/memories/export").json == before


def test_correcting_a_memory_on_another_day_does_not_move_its_date(owner):
    store = MemoryStore(data_dir())
    store.add("the dentist is tomorrow", "en-US", datetime(2020, 3, 4, 12).astimezone())
    owner.go(owner.go("/memories").page.find("a", string="Correct")["href"])
    words = owner.field("Corrected words").text
    owner.press("Save", {"Corrected words": words.replace("dentist", "vet")})
    assert [one.fact for one in store.latest()] == [words.replace("dentist", "vet")]
    assert "2020" in words and "tomorrow" not in words


def test_a_search_for_a_number_finds_no_longer_one(owner):
    for shelf in (7, 170):
        MemoryStore(data_dir()).add(f"box {shelf} is red", "en-US")
    assert facts(owner.go("/memories?q=bo+7")) == ["box 7 is red"]


def test_many_memories_come_a_page_at_a_time(owner):
    with MemoryStore(data_dir()).database.transaction(write=True) as db:
        db.executemany(
            "INSERT INTO memories (text, lang, created, terms) VALUES (?1, 'en', '2020-01-01', ?1)",
            [[f"box {number}"] for number in range(10_000)],
        )
    assert len(facts(owner.go("/memories"))) == PAGE_SIZE and "10,000 memories" in owner.text
    assert facts(owner.go("/memories?page=99999999999999999999"))[-1] == "box 0"


def test_a_plan_is_shown_and_cancelled(site, owner):
    plan = {"when": "in 3 hours", "tool": "write_file", "arguments": {"path": "a", "content": "b"}}
    outcome = site.agents.current.agent.call("plan", plan, Asker(), lambda _: True)
    assert not outcome.error and "Coming up (1)" in owner.go("/plans").text
    stale = site.owner().go("/plans")
    assert "Nothing is planned" in owner.press("Cancel").text
    assert "cancelled already" in stale.press("Cancel").text
