"""The stage alone: where it stands, and whom it waits for."""

import queue

import pytest
from ovos_bus_client.message import Message
from ovos_bus_client.session import Session
from ovos_plugin_manager.pipeline import OVOSPipelineFactory
from ovos_utils.fakebus import FakeBus

from ovos_skill_agent.places import SKILL_ID
from ovos_skill_agent.plugins import stage as module
from ovos_skill_agent.plugins.stage import CLAIM_ASKED, CLAIM_TOLD, PATIENCE, place_stage
from ovos_skill_agent.plugins.stage_order import with_own_stage
from support.installer import PIPELINE

HIGH, MEDIUM = "ovos-agent-pipeline-plugin-high", "ovos-agent-pipeline-plugin-medium"


@pytest.fixture
def waits(monkeypatch):
    """How long the stage was ready to wait, each time. It is spared the waiting."""
    noted = []

    class Inbox(queue.Queue):
        def get(self, timeout):
            noted.append(timeout)
            return super().get(block=False)

    monkeypatch.setattr(module, "SimpleQueue", Inbox)
    return noted


@pytest.fixture
def stage():
    yield OVOSPipelineFactory.load_plugin("ovos-agent-pipeline-plugin", bus=FakeBus())
    place_stage(False)


def match(stage):
    return stage.match(["remember my shoes"], "en-US", Message("recognizer_loop:utterance"))


def test_an_absent_skill_is_not_waited_for(stage, waits):
    assert match(stage) is None
    stage.bus.emit(Message(CLAIM_TOLD))
    stage.bus.emit(Message("detach_skill", {"skill_id": SKILL_ID}))
    assert match(stage) is None
    assert waits == [0, 0, 0, 0]


def test_a_silent_skill_is_waited_for_once_and_again_when_it_has_been_heard(stage, waits):
    stage.bus.emit(Message(CLAIM_TOLD))
    assert match(stage) is match(stage) is None
    stage.bus.emit(Message(CLAIM_TOLD, {"id": "an earlier one", "claimed": True}))
    assert match(stage) is None
    assert waits == [*PATIENCE.values(), 0, 0, *PATIENCE.values()]


def test_a_match_holds_no_words_for_core_to_upload(stage):
    def claim(message):
        stage.bus.emit(Message(CLAIM_TOLD, {"id": message.data["id"], "claimed": True}))

    stage.bus.on(CLAIM_ASKED, claim)
    found = match(stage)
    assert found.skill_id == SKILL_ID and "shoes" not in repr(found)


def test_a_skill_in_the_same_process_is_first_asked_without_the_bus(stage, monkeypatch):
    def claim(message):
        return Message(CLAIM_TOLD, {"id": message.data["id"], "claimed": True})

    sent = []
    monkeypatch.setitem(module.NEARBY, stage.bus, claim)
    monkeypatch.setitem(PATIENCE, "high", 20)
    stage.bus.emit(Message(CLAIM_TOLD))
    stage.bus.on(CLAIM_ASKED, sent.append)
    assert match(stage).skill_id == SKILL_ID and not sent


@pytest.mark.parametrize(
    ("listed", "placed"),
    [
        (PIPELINE, [*PIPELINE[:2], HIGH, *PIPELINE[2:10], MEDIUM, *PIPELINE[10:]]),
        (["stop_high", "common_qa"], ["stop_high", HIGH, MEDIUM, "common_qa"]),
        (["adapt_high"], [HIGH, "adapt_high", MEDIUM]),
        (["common_qa", HIGH], ["common_qa", HIGH]),
    ],
)
def test_it_stands_after_stop_and_before_the_web_unless_the_owner_has_placed_it(listed, placed):
    assert with_own_stage(listed) == placed


@pytest.mark.parametrize("barred", [[], ["ovos-agent-pipeline-plugin"]])
def test_a_core_that_was_running_when_the_package_came_gets_the_stage_unless_it_is_barred(barred):
    service = pytest.importorskip("ovos_core.intent_services.service")
    core = service.IntentService.__new__(service.IntentService)
    core.bus, core.config, core.pipeline_plugins = FakeBus(), {"blacklisted_pipelines": barred}, {}
    session = Session("porch", pipeline=["common_qa"])
    place_stage(True)
    placed = [name for name, _ in core.get_pipeline(session)]
    place_stage(False)
    assert placed == ([] if barred else [HIGH, MEDIUM])
    assert core.get_pipeline(session) == [] and session.pipeline == ["common_qa"]
