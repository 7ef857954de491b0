"""`ovos-agent memory`: see, save and erase what the agent remembers."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ovos_skill_agent.agent.errors import ToolError
from ovos_skill_agent.cli.options import BadInput, load_settings
from ovos_skill_agent.cli.session import device_asker
from ovos_skill_agent.cli.terminal import only_results, show, show_json, tell
from ovos_skill_agent.places import data_dir
from ovos_skill_agent.toolboxes.memory.browsing import exported
from ovos_skill_agent.toolboxes.memory.formats import Memory
from ovos_skill_agent.toolboxes.memory.search import Search
from ovos_skill_agent.toolboxes.memory.store import MemoryStore, bounded


@click.group()
def memory() -> None:
    """Manage what the agent remembers."""


@memory.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON array.")
def list_memories(as_json: bool) -> None:
    """Print every memory with its number, oldest first."""
    with _store() as store:
        memories = store.latest(earlier=True)[::-1]
    if as_json:
        show_json(exported(memories))
    elif memories:
        show("\n".join(map(_line, memories)))
    else:
        tell("There are no memories.")


@memory.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def export(file: Path | None) -> None:
    """Write every memory as JSON, to standard output or to a new FILE that only you can read."""
    with _store() as store:
        records = exported(store.latest(earlier=True)[::-1])
    if file is None or str(file) == "-":
        show_json(records)
    else:
        _write_new(file, json.dumps(records, ensure_ascii=False, indent=2) + "\n")
        tell(f"Memories written to {file}: {len(records)}")


@memory.command()
@click.argument("which", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Erase every memory.")
@click.option("--yes", is_flag=True, help="Do not ask before erasing every memory.")
def forget(which: tuple[str, ...], everything: bool, yes: bool) -> None:
    """Erase memories, with their earlier versions, by their numbers or by what they are about."""
    if bool(which) == everything:
        raise BadInput("give numbers from 'memory list', some words, or --all")
    with _store() as store:
        if everything:
            question = f"Erase all {store.count()} memories?"
            if not yes and not (sys.stdin.isatty() and click.confirm(question, err=True)):
                raise click.ClickException("nothing was erased; --yes confirms without asking")
            show(f"Memories erased: {len(store.erase(None))}")
            return
        chosen = store.with_earlier(_chosen(store, which))
        for item in store.erase(item.id for item in chosen):
            show(f"Forgot {_line(item)}")


def _chosen(store: MemoryStore, which: tuple[str, ...]) -> list[int]:
    if all(word.isdecimal() for word in which):
        known = {str(item.id) for item in store.latest(earlier=True)}
        if missing := [word for word in which if word not in known]:
            raise ToolError(f"nothing was erased: no memory has the number {', '.join(missing)}")
        return [int(word) for word in which]
    with only_results():
        lang = device_asker().lang
    found = Search(store, None).about(bounded(" ".join(which)), lang)
    if not (found := [item for item in found if not item.outranked_by] or found):
        raise ToolError("nothing was erased: no memory is about all of those words")
    if len(found) > 1:
        for item in found:
            tell(_line(item))
        raise ToolError("nothing was erased: several memories match, so give a number")
    return [found[0].id]


@contextmanager
def _store() -> Iterator[MemoryStore]:
    load_settings()  # none applies here, but a mistyped --settings should not pass in silence
    try:
        yield MemoryStore(data_dir())
    except ToolError as error:
        raise click.ClickException(str(error)) from None


def _write_new(file: Path, text: str) -> None:
    try:
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        file.unlink()
        raise click.ClickException(f"{file}: {error.strerror}") from None


def _line(item: Memory) -> str:
    meant = f"  (that is: {item.dated})" if item.dated else ""
    version = f"  (earlier version of {item.outranked_by})" if item.outranked_by else ""
    return f"{item.id}  {item.created[:10]}  {item.text}{meant}{version}"
