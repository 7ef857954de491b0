"""The status is true: "well" only while all that was asked for works, and as soon as it does."""

import json
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ovos_skill_agent.agent.events import Failed
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.places import conf_file, data_dir, secrets_file, settings_file
from ovos_skill_agent.plugins import health, speakers, trying
from ovos_skill_agent.plugins.host import AgentHost
from ovos_skill_agent.plugins.status import State
from ovos_skill_agent.settings import Settings, parse_settings
from ovos_skill_agent.settings.hiding import read_settings
from ovos_skill_agent.voice import status as words
from support.command import ovos_agent, write_skill_settings
from support.household import NO_TOOLS, echo
from support.real import eventually
from support.scripted import ScriptedBrain, Status, calls, says

SHELL = {"toolboxes": ["ovos-shell-tools"]}
PAGE = "<!DOCTYPE html><title>Router</title>"


class Host(AgentHost):
    def saves(self, **raw):
        self.raw = raw
        settings, problems = parse_settings(NO_TOOLS | raw)
        self.use(settings)
        self.report(problems)
        return self

    def faults(self):
        self.current.health.look().join()
        return {one.key: one for one in self.current_status().problems}

    def is_well(self):
        return not self.faults() and self.current_status().state is State.WELL

    def apology(self):
        events = self.current.agent.ask("who wrote Emma")
        return "".join(event.apology for event in events if isinstance(event, Failed))


@pytest.fixture
def host():
    with closing(Host()) as host:
        yield host


@pytest.fixture
def brain():
    with ScriptedBrain(respond=echo) as brain:
        yield brain


@contextmanager
def serving(answer):
    """A web server whose `answer` takes the method and the path, and gives a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers["Content-Length"] or 0))
            code, body = answer(self.command, self.path)
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(code)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("get", "post"),
    [
        ((404, "404: Not Found"), (404, "404: Not Found")),
        ((404, {"detail": "Not Found"}), (405, {"detail": "Method Not Allowed"})),
        ((200, PAGE), (200, PAGE)),
        ((200, PAGE), (400, PAGE)),
        ((404, PAGE), (501, PAGE)),
        ((302, ""), (302, "")),
        ((200, {"ok": True}), (200, {"ok": True})),
    ],
)
def test_what_is_no_model_server_is_a_problem_before_any_question(host, get, post):
    with serving(lambda method, _: get if method == "GET" else post) as url:
        assert "is no model server" in host.saves(api_url=url).faults()["api_url"].text
        assert host.current_status().state is State.DOWN
        assert "not a model server" in host.apology()
        assert trying.try_brain({"api_url": url}).problems[0].kind == "not_a_server"


def test_a_server_that_only_completes_is_well_and_is_sent_no_words(host, brain):
    brain.pages.clear()
    brain.respond = lambda _: [Status(400, "messages must not be empty")]
    assert host.saves(api_url=brain.url, model="any").is_well()
    assert {len(one["messages"]) for one in brain.requests} == {0}


@pytest.mark.parametrize(
    ("code", "body", "key", "text"),
    [
        (200, {"object": "list", "data": None}, "model", "no model to talk to"),
        (200, {"data": [{"id": "nomic-embed-text"}]}, "model", "no model to talk to"),
        (502, "<h1>Bad Gateway</h1>", "api_url", "cannot be reached"),
        (503, {"error": "Loading model"}, "api_url", "is busy"),
    ],
)
def test_a_server_that_cannot_answer_yet_is_told_until_it_can(host, code, body, key, text):
    replies = [(code, body)]
    with serving(lambda *_: replies[-1]) as url:
        assert text in host.saves(api_url=url).faults()[key].text
        host.apology()
        replies.append((200, {"data": [{"id": "qwen3"}]}))
        assert key not in host.faults()


def test_a_look_that_began_before_a_question_failed_ends_that_failure_too(host, monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.brains.server._PAGE_SECONDS", 60)
    replies, began, mended = [(503, {"error": "Loading"})], threading.Event(), threading.Event()
    slow = []

    def answer(*_):
        if slow and slow.pop():
            began.set()
            mended.wait(60)
        return replies[-1]

    with serving(answer) as url:
        assert "api_url" in host.saves(api_url=url).faults()
        host.current.health.keep_up = lambda **_: None
        host.faults()
        slow.append(True)
        host.current.health.look()
        assert began.wait(60)
        host.apology()
        replies.append((200, {"data": [{"id": "qwen3"}]}))
        mended.set()
        assert "api_url" not in host.faults()


@pytest.mark.parametrize("models", [[{"id": "m", "owned_by": "llamacpp"}], [{"id": "m"}] * 60])
def test_a_refused_key_is_found_where_anyone_may_see_the_list(host, models):
    refusal = 401, {"error": "Invalid API Key"}
    with serving(lambda _, path: (200, {"data": models}) if "models" in path else refusal) as url:
        assert list(host.saves(api_url=url, model="m").faults()) == ["api_key"]


def test_a_key_that_only_questions_are_refused_for_stays_a_problem(host, brain):
    brain.respond = lambda body: [Status(403 if body["messages"] else 400)]
    host.saves(api_url=brain.url).apology()
    assert "api_key" in host.faults()


def test_what_breaks_while_nobody_asks_is_noticed(host, brain, monkeypatch):
    monkeypatch.setattr(health, "_WATCHED_PAUSE", 0)
    assert host.saves(api_url=brain.url, model="scripted").is_well() and not host.apology()
    brain.pages["/v1/models"] = {"data": [{"id": "another"}]}
    (problem,) = eventually(lambda: host.current_status().problems)
    assert problem.key == "model" and "another" in problem.cure


def test_a_backup_that_answers_is_named(host, brain):
    with ScriptedBrain(key="right") as locked:
        host.saves(api_url=locked.url, backup_brains=[{"api_url": brain.url, "model": "scripted"}])
        assert not host.apology() and list(host.faults()) == ["api_key"]
        assert host.current_status().state is State.TROUBLED
        assert "A backup answers for now: the model scripted" in words.written(host.current)
        assert "A backup model is answering" in words.spoken(host.current, "en")


@pytest.mark.parametrize(
    "typed",
    [
        ['{"api_url": "http://127.0.0.1:1/v1", "model": "m"'],
        ["{'api_url': 'http://127.0.0.1:1/v1'}"],
        ['"api_url": "http://127.0.0.1:1/v1"}'],
        ['"api_url": "http://127.0.0.1:1/v1"'],
        '[{"api_url": "http://127.0.0.1:1/v1",}]',
    ],
)
def test_a_backup_with_broken_json_is_not_blamed_on_its_address(host, brain, typed):
    (problem,) = host.saves(api_url=brain.url, backup_brains=typed).faults().values()
    assert problem.row == "backup_brains" and "JSON" in problem.text
    assert "api_url" not in problem.key and "typing error" in problem.spoken("en")


@pytest.mark.parametrize(
    ("wish", "key", "mended"),
    [
        ({"when_unsure": "backup"}, "when_unsure", {"when_unsure": "say_so"}),
        ({"when_unsure": "look_up"}, "when_unsure", {"toolboxes": ["ovos-device-tools"]}),
        (SHELL, "allow_shell", {"allow_shell": True, "allowed_commands": ["ls -l"]}),
        (SHELL | {"allow_shell": True}, "allowed_commands", {"allowed_commands": "*"}),
        (
            SHELL | {"allow_shell": True, "allowed_commands": ["no-such-program -v"]},
            "allowed_commands",
            {"allowed_commands": ["/bin/sh", "./build"]},
        ),
        ({"searxng_url": "http://127.0.0.1:1"}, "searxng_url", {"searxng_url": ""}),
        ({"skill_md_paths": ["~/skills"]}, "skill_md_paths", {"skill_md_paths": []}),
        ({"home_token": "sesame"}, "home_url", {"home_token": ""}),
        ({"rooms": {"default": "Hall"}}, "home_url", {"rooms": {}}),
        ({"include_sections": ["Style"]}, "include_sections", {"include_sections": []}),
        ({"temperature": 0.2}, "temperature", {"temperature": ""}),
        (
            {"toolboxes": {"ovos-device-tool": False}},
            "toolboxes.ovos-device-tool",
            {"toolboxes": {"ovos-device-tools": False}},
        ),
        ({"ovos-shell-tool": {"max_timeout": 5}}, "ovos-shell-tool", None),
        (
            {"toolboxes": ["ovos-filesystem-tools"], "trusted_tools": ["write_files"]},
            "trusted_tools",
            {"trusted_tools": ["write_file", "a-skill.of-mine"]},
        ),
    ],
)
def test_a_wish_that_has_no_effect_is_named(host, brain, wish, key, mended):
    (problem,) = host.saves(api_url=brain.url, **wish).faults().values()
    assert problem.key == key and problem.cure and problem.spoken("de") != problem.spoken("en")
    assert host.saves(api_url=brain.url, **(wish | mended if mended else {})).is_well()


def test_a_bad_value_hides_no_other_problem_and_causes_none(host, brain):
    wishes = SHELL | {"when_unsure": "backup", "home_token": "sesame"}
    faults = host.saves(api_url=brain.url, timeout="soon", home_url="my house", **wishes).faults()
    assert faults.keys() == {"timeout", "home_url", "when_unsure", "allow_shell"}
    assert len(host.current_status().problems) == 4


@pytest.mark.parametrize("toolbox", ["ovos-shell-tools", "ovos-home-tools"])
@pytest.mark.parametrize("block", ["junk", "{", [1], {"allowed_commands": "["}])
def test_the_status_outlives_a_block_that_cannot_be_read(host, brain, toolbox, block):
    assert host.saves(api_url=brain.url, toolboxes=[toolbox], **{toolbox: block}).faults()


def test_a_speaker_is_a_problem_until_it_is_heard_and_not_again_after_a_restart(host, brain):
    raw = {"rooms": {"kitchen": "Kitchen", "default": "Hall"}, "trusted_sessions": ["phone"]}
    faults = host.saves(api_url=brain.url, **raw).faults()
    assert faults.keys() - {"home_url"} == {"rooms.kitchen", "trusted_sessions.phone"}
    speakers.note(Asker(session="5f3a", site="kitchen"), host.current.settings)
    speakers.note(Asker(session="phone", site="unknown"), host.current.settings)
    for number in range(80):
        speakers.note(Asker(session=f"passer-by {number}"), host.current.settings)
    assert list(host.faults()) == ["home_url"]
    file = data_dir() / "speakers.json"
    eventually(lambda: file.exists() and "passer-by 79" in file.read_text())
    speakers._known.pop(file)
    assert list(host.faults()) == ["home_url"]
    assert {"default", "kitchen", "phone"} < {one.id for one in speakers.heard()}
    assert len(speakers.heard()) < 60


def test_a_file_that_appears_later_is_taken_up(host, brain, tmp_path):
    path = tmp_path / "AGENTS.md"
    assert "agents_md_paths" in host.saves(api_url=brain.url, agents_md_paths=[str(path)]).faults()
    path.write_text("Speak like a pirate.")
    assert not host.faults() and host.current.health.is_outdated
    assert "pirate" in host.saves(**host.raw).current.agent.system_prompt
    assert host.is_well() and not host.current.health.is_outdated


def test_a_part_that_could_not_be_built_is_tried_again(host, brain, monkeypatch):
    home = {"home_url": "http://127.0.0.1:1", "toolboxes": ["ovos-home-tools"]}
    assert "home_token" in host.saves(api_url=brain.url, **home).faults()
    assert "home_token" in host.faults() and not host.current.health.is_outdated
    monkeypatch.setenv("OVOS_AGENT_HOME_TOKEN", "sesame")
    host.faults()
    assert list(host.saves(**host.raw).faults()) == ["home_url"]


def test_a_mycroft_conf_that_ovos_ignores_is_a_problem(host, brain):
    conf_file().parent.mkdir(parents=True, exist_ok=True)
    conf_file().write_text('{"lang": ')
    assert host.saves(api_url=brain.url).faults()["mycroft.conf"].kind == "conf_file"
    conf_file().write_text("{}")
    assert host.is_well()


def test_doctor_gives_the_very_problems_of_the_status(host):
    with serving(lambda *_: (200, PAGE)) as url:
        raw = NO_TOOLS | SHELL | {"api_url": url, "when_unsure": "backup", "rooms": {"pi": "Hall"}}
        write_skill_settings(raw)
        done, problems = ovos_agent("doctor"), host.saves(**raw).faults().values()
    told = [line.split(None, 1)[1] for line in done.stdout.splitlines() if "FAULT" in line]
    assert told == [f"{one.key}: {one.text}" for one in problems] and len(told) == 5
    assert done.returncode == 1


class TestUnsavedSettings:
    def test_a_servers_models_are_listed_before_one_is_chosen(self, brain):
        brain.pages["/v1/models"] = {"data": [{"id": f"model-{at}"} for at in range(12)]}
        found = trying.list_models({"api_url": brain.url, "model": "gone"})
        assert len(found.models) == 12 and not found.problems and not brain.requests

    def test_a_brain_is_asked_one_sum(self, brain):
        brain.script += [calls("evaluate_expression", expression="317*29"), says("9193.")]
        found = trying.try_brain({"api_url": brain.url})
        assert not found.problems and "It calls tools" in found.verdict
        assert not settings_file().exists()

    @pytest.mark.parametrize(
        "raw", [{"api_url": "my nas"}, {"brain": "opnai"}, {"brain": "none"}, {"api_url": [7]}]
    )
    def test_a_mistake_comes_back_as_a_problem(self, raw):
        assert trying.try_brain(raw).problems[0].key in ("api_url", "brain")
        assert trying.try_home(raw).problems[0].key == "home_url"

    def test_a_typed_key_is_tried_and_neither_kept_nor_shown(self):
        with ScriptedBrain(key="right", respond=echo) as locked:
            wrong = trying.try_brain({"api_url": locked.url, "api_key": "hush-wrong"})
            assert not trying.try_brain({"api_url": locked.url, "api_key": "right"}).problems
        assert wrong.problems[0].key == "api_key" and "hush" not in repr(wrong)
        assert not secrets_file().exists()

    def test_a_kept_secret_goes_to_its_own_origin_only(self, brain):
        home = {"home_url": "http://127.0.0.1:1", "home_token": "hush-token"}
        with ScriptedBrain(key="hush-key", respond=echo) as own:
            write_skill_settings({"api_url": own.url, "api_key": "hush-key"} | home)
            raw = read_settings(settings_file())
            moved = raw | {"api_url": brain.url, "home_url": brain.url}
            for attempt in (trying.list_models, trying.try_brain, trying.try_home):
                assert [one.kind for one in attempt(moved).problems] == ["withheld"]
            assert not brain.connections
            assert not trying.try_brain(raw).problems
        assert Settings.model_validate(raw).withheld() == []
