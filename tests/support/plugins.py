"""Install classes as another package's plugins, for one test."""

import sys
import uuid

from ovos_skill_agent.agent.events import Failed, Sentence
from ovos_skill_agent.assemble import build_agent
from ovos_skill_agent.settings import parse_settings


def install(monkeypatch, folder, group, plugin_id, target):
    """`target` is a class, or "module:name" for one that need not exist."""
    name = f"plugin_{uuid.uuid4().hex}"
    if not isinstance(target, str):
        monkeypatch.setattr(sys.modules[__name__], name, target, raising=False)
        target = f"{__name__}:{name}"
    info = folder / name / f"{name}-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{plugin_id} = {target}\n")
    monkeypatch.syspath_prepend(info.parent)


def agent_of(**settings):
    parsed, problems = parse_settings({"brain": "auto", "toolboxes": []} | settings)
    assert not problems
    return build_agent(parsed)


def spoken(run):
    return [event.text for event in run if isinstance(event, Sentence)]


def failure(run):
    (failed,) = [event for event in run if isinstance(event, Failed)]
    return failed


def prompt_text(body):
    return "\n".join(message["content"] or "" for message in body["messages"])


def offered(body):
    return {tool["function"]["name"] for tool in body.get("tools", [])}
