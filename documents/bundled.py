"""The targets of our own `opm.agents.skill_md` entry points."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "skills"

BEDTIME_STORY = FOLDER / "bedtime-story" / "SKILL.md"
DINNER_IDEA = FOLDER / "dinner-idea" / "SKILL.md"
SHORT_POEM = FOLDER / "short-poem" / "SKILL.md"
