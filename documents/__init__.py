"""The files that people write: reading SKILL.md and AGENTS.md, and saving any file safely."""
