"""A real ovos-messagebus and ovos-core for a test, or better for a module of tests.

    with running_ovos(tmp_path, {"api_url": brain.url}) as ovos:
        since = ovos.client.say("why is the sky blue", "kitchen")
        assert ovos.client.wait_speech("kitchen", since=since) == ["Scattering."]

scripts/harness/ovos.py and client.py have the options and the methods.
"""

import os
import re
import shutil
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
QUICK_ENGINE = "padatious" if CHANNEL == "testing" else "padacioso"
"""The testing channel's padacioso forks core for every utterance."""
TURN_DONE = f"{SKILL_ID}.turn.done"
ALERTS = "ovos-skill-alerts.openvoiceos"
CLOCK = "ovos-skill-date-time.openvoiceos"
UNKNOWN = "ovos-skill-fallback-unknown.openvoiceos"
REAL_SKILLS = {ALERTS: "ovos_skill_alerts", CLOCK: "ovos_skill_date_time"}


def running_ovos(
    home, settings=None, *, skills=(SKILL_ID,), extra_skills=None, env=None, **options
):
    """`extra_skills` installs skills from tests/ for this OVOS alone: id -> "module:Class"."""
    if options.get("engine") == "padatious":
        require(find_spec("ovos_padatious"), "ovos-padatious needs swig and libfann-dev")
    site = home / "site"
    _declare(site, "test_skills", extra_skills or {})
    # Core imports even the skills that it will not load, which for these takes seconds.
    for skill_id, distribution in REAL_SKILLS.items():
        if skill_id not in skills:
            _declare(site, distribution, {})
    # The media stage would train at each start, also where the pipeline does not list it.
    if UNKNOWN not in skills:
        for distribution in ("ovos_skill_fallback_unknown", "ovos_ocp_pipeline_plugin"):
            _declare(site, distribution, {})
    if "PYTEST_CURRENT_TEST" in os.environ:
        # Core imports every utterance transformer, and runs only those that are configured.
        shutil.copy(Path(__file__).with_name("unhurried.py"), site)
        _declare(site, "unhurried", {"unhurried": "unhurried:emit"}, "opm.transformer.text")
    env = dict(env or {})
    inherited = env.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
    folders = [str(site), inherited, extra_skills and str(Path(__file__).parents[1])]
    env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    # Without a brain of its own, the skill would load the local model.
    settings = {"brain": "none"} if settings is None else settings
    return Ovos(home, settings, skills=[*skills, *(extra_skills or ())], env=env, **options)


def narrow_vocabulary(home):
    """Thousands of phrasings take minutes to train. OVOS lets an owner replace a skill's files."""
    for skill_id, package in REAL_SKILLS.items():
        own = home / "data" / "mycroft" / "resources" / skill_id
        own.mkdir(parents=True)
        for file in Path(find_spec(package).origin).parent.glob("locale/en-[uU][sS]/*/*.intent"):
            words = re.sub("[._]", " ", file.stem)
            if words != "create timer":
                (own / file.name).write_text(words)


def launch_apart(ovos, skill_id, target=None):
    """Runs an installed skill, or one from tests/ that no other process can see, standalone."""
    site = ovos.home / f"site-{skill_id}"
    _declare(site, "apart", {skill_id: target} if target else {})
    folders = [str(site), ovos.env["PYTHONPATH"], str(Path(__file__).parents[1])]
    ovos.launch(skill_id, {"PYTHONPATH": os.pathsep.join(folders), "OVOS_AGENT_STAGE_ONLY": ""})


def _declare(site, distribution, targets, group="opm.skill"):
    """It hides any installed distribution of the same name."""
    info = site / f"{distribution}-0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 0\n")
    lines = [f"{name} = {target}" for name, target in targets.items()]
    (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
