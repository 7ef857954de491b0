"""Turn AGENTS.md files into guidance for the system prompt."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from markdown_it import MarkdownIt

from ovos_skill_agent.documents import search

log = logging.getLogger(__name__)

FILENAME = "AGENTS.md"
GUIDANCE_CHARS = 32_000


def read_guidance(
    sources: Sequence[str], include_sections: Sequence[str] = (), tell: search.Tell = log.warning
) -> str:
    """A source is a file, a folder or "auto", which stands for the installed distributions.

    What cannot be read, or would pass the size limit, is left out whole.
    """
    paths: list[Path] = []
    for source in sources:
        is_auto = source.lower() == "auto"
        paths += (
            search.in_distributions(FILENAME) if is_auto else search.at_path(source, FILENAME, tell)
        )
    texts: list[str] = []
    for path, whole in search.read_each(paths, str, tell).items():
        if not (text := select_sections(whole, include_sections)):
            tell(f"{path} was skipped: it is empty, or no heading matches include_sections")
        elif text in texts:
            continue
        elif sum(map(len, [*texts, text])) > GUIDANCE_CHARS:
            tell(
                f"{path} was skipped: all guidance together may have {GUIDANCE_CHARS} characters; "
                "choose parts with include_sections"
            )
        else:
            texts.append(text)
    return "\n\n".join(texts)


def select_sections(text: str, wanted: Sequence[str]) -> str:
    """The sections whose heading holds one of `wanted`, with their subsections; all if none."""
    parts = [_folded(part) for part in wanted if part.strip()]
    if not parts:
        return text.strip()
    lines = text.split("\n")
    kept: list[str] = []
    start, open_level = 0, 0
    for line, level, title in _headings(text):
        if open_level and level <= open_level:
            kept += lines[start:line]
            open_level = 0
        if not open_level and any(part in _folded(title) for part in parts):
            start, open_level = line, level
    if open_level:
        kept += lines[start:]
    return "\n".join(kept).strip()


def _headings(text: str) -> Iterator[tuple[int, int, str]]:
    """Line, level and title. Only a Markdown parser knows a heading from a comment in code."""
    # HTML is off, or a heading right under a tag would count as part of the tag's block.
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)
    for token, content in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open" and token.level == 0 and token.map:
            yield token.map[0], int(token.tag[1]), content.content


def _folded(text: str) -> str:
    """Accents stay, or "Tür" would be a part of "Temperatur"."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
