import os

import pytest

from support.ovos import running_ovos

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ovos(tmp_path_factory):
    echo = {"echo.test": "support.echo_skill:EchoSkill"}
    with running_ovos(tmp_path_factory.mktemp("ovos"), skills=(), extra_skills=echo) as ovos:
        yield ovos


def test_each_sentence_is_heard_once_and_only_in_its_session(ovos):
    since = ovos.client.say("plums", "kitchen")
    ovos.client.wait_speech("kitchen", since=since)
    ovos.client.say("pears")
    ovos.client.wait_speech("default", since=since)
    assert ovos.client.spoken("kitchen", since) == ["You said plums"]
    assert ovos.client.spoken("default", since) == ["You said pears"]


def test_core_answers_again_after_it_was_killed(ovos):
    killed = ovos.pid("core")
    ovos.restart_core()
    assert ovos.client.ask("figs") == "You said figs"
    with pytest.raises(ProcessLookupError):
        os.kill(killed, 0)


def test_core_answers_again_after_the_bus_was_killed(ovos):
    ovos.restart_bus()
    assert ovos.client.ask("dates") == "You said dates"
