from contextlib import ExitStack

import pytest

from support.household import echo
from support.page import Site
from support.scripted import ScriptedBrain


@pytest.fixture
def open_site(monkeypatch):
    monkeypatch.setattr("ovos_skill_agent.assemble._understanding", lambda *_: None)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Site(**settings))


@pytest.fixture
def site(open_site):
    return open_site()


@pytest.fixture
def owner(site):
    return site.owner()


@pytest.fixture
def brain():
    models = {"/v1/models": {"data": [{"id": "scripted"}, {"id": "other"}]}}
    with ScriptedBrain(respond=echo, pages=models) as server:
        yield server
