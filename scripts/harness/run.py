"""usage: scripts/run [TEXT...]

Starts a private OVOS with this skill, says TEXT to it, and prints the answer. Without TEXT it is
a conversation, which Ctrl-D ends. The first run sets up .venv/run and fetches the local model.

Its settings are in .run/config/mycroft/skills/ovos-skill-agent.community/settings.json, and its
log is .run/core.log; OVOS_AGENT_RUN_HOME names another folder than .run.
Your own OVOS is never touched.
"""

import os
from pathlib import Path

from harness.console import run_script
from harness.environments import ROOT, ensure


def main(arguments: list[str]) -> int:
    if arguments not in (["-h"], ["--help"]):
        python = ensure("run") / "python"
        home = Path(os.environ.get("OVOS_AGENT_RUN_HOME") or ROOT / ".run").resolve()
        os.execv(python, [python, "-P", "-m", "harness.talk", home, *arguments])
    print(__doc__)
    return 0


if __name__ == "__main__":
    run_script(main)
