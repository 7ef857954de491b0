"""usage: scripts/run [TEXT...]

Starts a private OVOS with this skill, says TEXT to it, and prints the answer. Without TEXT it is
a conversation, which Ctrl-D ends. The first run sets up .venv/run and fetches the local model.

Its settings are in .run/config/mycroft/skills/ovos-skill-agent.community/settings.json, and its
log is .run/core.log. Your own OVOS is never touched.
"""

import os

from harness.console import run_script
from harness.environments import ROOT, ensure


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    python = ensure("run") / "python"
    os.execv(python, [python, "-P", "-m", "harness.talk", ROOT / ".run", *arguments])


if __name__ == "__main__":
    run_script(main)
