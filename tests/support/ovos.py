"""A real ovos-messagebus and ovos-core for a test, or better for a module of tests.

    with running_ovos(tmp_path, {"api_url": brain.url}) as ovos:
        since = ovos.client.say("why is the sky blue", "kitchen")
        assert ovos.client.wait_speech("kitchen", since=since) == ["Scattering."]

scripts/harness/ovos.py and client.py have the options and the methods.
"""

import os
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from harness.ovos import SKILL_ID, Ovos
from support.real import require


def _channel():
    if not find_spec("ovos_core"):
        return "ecosystem"
    return "testing" if version("ovos-core").startswith("2.") else "alpha"


CHANNEL = _channel()
TURN_DONE = f"{SKILL_ID}.turn.done"


def running_ovos(
    home, settings=None, *, skills=(SKILL_ID,), extra_skills=None, env=None, **options
):
    """`extra_skills` installs skills from tests/ for this OVOS alone: id -> "module:Class"."""
    if options.get("engine") == "padatious":
        require(find_spec("ovos_padatious"), "ovos-padatious needs swig and libfann-dev")
    env = dict(env or {})
    if extra_skills:
        _declare(home / "site", extra_skills)
        env["PYTHONPATH"] = os.pathsep.join([str(home / "site"), str(Path(__file__).parents[1])])
    # Without a brain of its own, the skill would load the local model.
    settings = {"brain": "none"} if settings is None else settings
    return Ovos(home, settings, skills=[*skills, *(extra_skills or ())], env=env, **options)


def _declare(site, skills):
    info = site / "test_skills-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: test-skills\nVersion: 0\n")
    lines = [f"{skill_id} = {target}" for skill_id, target in skills.items()]
    (info / "entry_points.txt").write_text("\n".join(["[opm.skill]", *lines]))
