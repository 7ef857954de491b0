"""Find and read SKILL.md files: a name, a description, and instructions for the brain."""

import os
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from ovos_skill_agent.agent.results import encodable
from ovos_skill_agent.documents import search
from ovos_skill_agent.documents.front_matter import split_front_matter
from ovos_skill_agent.documents.text import DocumentError

FILENAME = "SKILL.md"
GROUP = "opm.agents.skill_md"
DESCRIPTION_CHARS = 2_000


@dataclass(frozen=True)
class SkillDocument:
    name: str
    description: str
    body: str
    example: str = ""
    """A request that the skill is meant for."""

    @property
    def tool_name(self) -> str:
        """Servers accept only ASCII here, so a name with none is known by its checksum."""
        name = unicodedata.normalize("NFC", self.name).lower()
        plain = re.sub("[^a-z0-9]+", "_", name).strip("_")
        return plain or f"skill_{zlib.crc32(name.encode()):08x}"


def parse_skill(text: str) -> SkillDocument:
    fields, body = split_front_matter(text)
    name, description, example = (
        " ".join(encodable(fields.get(key, "")).split())
        for key in ("name", "description", "metadata.example")
    )
    if not name or not description:
        raise DocumentError(f"its front matter has no text for {'description' if name else 'name'}")
    if max(len(name), len(description), len(example)) > DESCRIPTION_CHARS:
        raise DocumentError(
            f"its name, description and example may have {DESCRIPTION_CHARS} characters each"
        )
    return SkillDocument(name, description, body or description, example)


def discover_skills(sources: Sequence[str], tell: search.Tell) -> dict[Path, SkillDocument]:
    """From entry points, installed distributions and `sources`, by real path."""
    paths: list[Path] = []
    # Sorted, since the order of the tools is part of the prompt that the server caches.
    for entry in sorted(metadata.entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            paths += search.at_path(os.fspath(entry.load()), FILENAME, tell)
        except Exception as error:
            tell(f"the entry point {entry.name} = {entry.value} was skipped: {error}")
    paths += search.in_distributions(FILENAME)
    for source in sources:
        paths += search.at_path(source, FILENAME, tell, in_dot_folders="skills")
    return search.read_each(paths, parse_skill, tell)
