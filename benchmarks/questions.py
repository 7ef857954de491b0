"""Like `ovos-agent eval`, but with the device's skills offered too.

python benchmarks/questions.py QUESTIONS.jsonl...
"""

import argparse
from pathlib import Path

from headline import logged
from rig import device_bus, local_agent

from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.cli.question_file import read_question_file
from ovos_skill_agent.cli.session import device_date, wait_for_brain
from ovos_skill_agent.cli.terminal import only_results, show
from ovos_skill_agent.cli.trial import attempt, summarize


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    files = {path: read_question_file(path) for path in parser.parse_args().files}
    with only_results(), device_bus() as bus, local_agent(bus) as agent:
        wait_for_brain(agent, Asker())
        for path, questions in files.items():
            results = [
                logged("ours", attempt(agent, one, Asker(), device_date())) for one in questions
            ]
            show(f"{path.name}: {summarize(results)}")


if __name__ == "__main__":
    main()
