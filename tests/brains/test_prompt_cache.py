"""The real model's read instructions, across restarts."""

import os
import struct
from contextlib import closing, contextmanager

import httpx2
import pytest

from ovos_skill_agent import Conversation, Settings, build_agent
from ovos_skill_agent.agent.brain import BrainState
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.brains.local import backend, saved_prompt
from ovos_skill_agent.brains.local.files import ensure_model
from ovos_skill_agent.brains.openai import OpenAIBackend
from support.bench import said
from support.real import eventually, require

pytestmark = [pytest.mark.slow, pytest.mark.model, pytest.mark.timeout(900)]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The folder of saved instructions, beside the usual model."""
    try:
        model = ensure_model("")
    except SettingsError as error:
        require(False, str(error))
    monkeypatch.setenv("OVOS_AGENT_MODELS", str(tmp_path))
    monkeypatch.setenv("MODEL_FILE", str(model))
    monkeypatch.setattr(backend, "SETTLE_SECONDS", 0)
    return saved_prompt.folder()


@pytest.fixture
def reads(monkeypatch):
    """The tokens that each request read anew."""
    counts, complete = [], OpenAIBackend.complete

    def counting(*arguments, **fields):
        for output in complete(*arguments, **fields):
            counts.extend([output.tokens_read] if hasattr(output, "tokens_read") else [])
            yield output

    monkeypatch.setattr(OpenAIBackend, "complete", counting)
    return counts


@contextmanager
def started(**settings):
    model = os.environ["MODEL_FILE"]
    with closing(
        build_agent(Settings(local_model=model, toolboxes=[], timeout=300, **settings))
    ) as agent:
        agent.understanding = None
        agent.start()
        eventually(lambda: agent.state is BrainState.READY, 600)
        yield agent


def test_a_restart_reads_nothing_anew_and_a_damaged_file_is_rebuilt(saved, reads):
    with started() as agent:
        cold, process = reads[0], agent.brain.backend.process
        assert "Paris" in said(agent.ask("zebra zebra: what is the capital of France"))[0]
        headers = {"Authorization": f"Bearer {process.key}"}
        body = {"content": " zebra:"}
        reply = httpx2.post(
            f"{process.address}/tokenize", json=body, headers=headers, trust_env=False
        )
        tokens = reply.json()["tokens"]
    (file,) = saved.glob("*.cache")
    assert struct.pack(f"<{len(tokens)}i", *tokens) not in file.read_bytes()
    assert not any(path.stat().st_mode & 0o077 for path in (saved, *saved.iterdir()))
    written = file.stat().st_mtime_ns

    reads.clear()
    with started():
        assert reads[0] <= 1 < cold and file.stat().st_mtime_ns == written

    with file.open("r+b") as damaged:
        damaged.seek(100_000)
        damaged.write(b"damage")
    reads.clear()
    with started():
        assert reads[0] == cold and file.stat().st_mtime_ns > written


def test_a_change_and_a_follow_up_cost_only_what_is_new(saved, reads):
    with started():
        cold, (file,) = reads[0], saved.glob("*.cache")
        written = file.stat().st_mtime_ns
        reads.clear()
        with started(system_prompt="Be kind.") as agent:
            assert reads[0] < cold / 2
            eventually(lambda: file.stat().st_mtime_ns > written)
            conversation = Conversation()
            reads.clear()
            list(agent.ask("what is the capital of France", conversation))
            eventually(lambda: len(reads) == 2)
            list(agent.ask("what is the capital of Spain", conversation))
            assert reads[2] <= reads[0] + 4
