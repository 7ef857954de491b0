"""The settings.json and memories.sqlite3 beside this file were written by version 0.1.0."""

import json
import shutil
from contextlib import closing
from pathlib import Path

from ovos_skill_agent import Asker, Settings, build_agent
from ovos_skill_agent.places import data_dir
from support.command import ovos_agent

HERE = Path(__file__).parent


def test_the_memories_open_whole_are_found_and_take_more():
    data_dir().mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "memories.sqlite3", data_dir())
    key, door = "the spare key is under the blue pot", "die Schlüssel hängen neben der Tür"
    with closing(build_agent(Settings(brain="none", toolboxes=["ovos-memory-tools"]))) as agent:
        assert agent.call("recall", {"query": "spare keys"}).result["memories"] == [key]
        assert agent.call("recall", {"query": "Türen"}, Asker("de-DE")).result["memories"] == [door]
        assert not agent.call("remember", {"fact": "the bins go out on Monday"}).error
        assert agent.toolboxes[0].problems() == []

    listed = json.loads(ovos_agent("memory", "list", "--json").stdout)
    assert sorted((each["id"], each["text"], each["lang"]) for each in listed) == [
        (1, key, "en-US"),
        (3, door, "de-DE"),
        (4, "Tom likes figs", "en-US"),
        (6, "the bins go out on Monday", "en-US"),  # 2 and 5 were forgotten, and stay unused
    ]
