"""The real model's read instructions, across restarts."""

import os
import struct
from contextlib import closing, contextmanager

import httpx2
import pytest

from ovos_skill_agent import Conversation, Settings, build_agent
from ovos_skill_agent.agent.brain import BrainState, Request
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import SettingsError
from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.messages import user
from ovos_skill_agent.brains.local import backend, prompt_cache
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
    monkeypatch.setattr(backend, "QUIET_SECONDS", 0)
    monkeypatch.setattr(backend, "RECHECK_SECONDS", 0.05)
    return prompt_cache.folder()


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
        assert reads[0] == cold
        eventually(lambda: b"damage" not in file.read_bytes(), 120)


def test_a_change_and_a_follow_up_cost_only_what_is_new_though_two_agents_differ(saved, reads):
    with started():
        cold, (file,) = reads[0], saved.glob("*.cache")
        written = file.stat().st_mtime_ns
        reads.clear()
        with started(system_prompt="Be kind.") as agent:
            assert reads[0] < cold / 2
            eventually(lambda: file.stat().st_mtime_ns > written, 120)
            conversation, written = Conversation(), file.stat().st_mtime_ns
            reads.clear()
            list(agent.ask("what is the capital of France", conversation))
            eventually(lambda: len(reads) == 2, 120)
            list(agent.ask("what is the capital of Spain", conversation))
            assert reads[2] <= reads[0] + 4
            assert file.stat().st_mtime_ns == written


def test_jobs_take_turns_without_being_read_again_and_no_question_is_saved(saved, reads):
    lessons = (("a pear", "fruit"), ("a leek", "vegetable"), ("a plum", "fruit"))
    sorting = Job("sorting", "Say what kind of food each thing is.", lessons)
    rhyming = Job("rhyming", "Give one word that rhymes.", (("cat", "hat"), ("sun", "bun")))
    with started() as agent:

        def ask(job, text):
            request = Request("", messages=[user(text)], job=job, max_tokens=2, timeout=300)
            return list(agent.brain.reply(request, Cancellation()))[-1]

        ask(sorting, "a fig"), ask(rhyming, "mouse")
        files = {one: one.stat().st_mtime_ns for one in saved.glob("*.cache")}
        for job, text in ((sorting, "a fig"), (rhyming, "mouse"), (sorting, "a yam")):
            usage = ask(job, text)
            # All of the question is read anew, so none of it was in the file.
            assert 6 < usage.tokens_read < 16 < usage.tokens_cached
        assert len(files) == 3 and files == {one: one.stat().st_mtime_ns for one in files}
