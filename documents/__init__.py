"""Readers for the Markdown files that people write: SKILL.md and AGENTS.md."""
