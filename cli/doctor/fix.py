"""`doctor --fix`: show the stages that mycroft.conf lacks, ask, keep a copy, and add them."""

import os
from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import click

from ovos_skill_agent.cli.doctor.conf_text import read_conf, with_pipeline
from ovos_skill_agent.cli.options import BadInput
from ovos_skill_agent.cli.terminal import show
from ovos_skill_agent.documents.saving import save
from ovos_skill_agent.places import conf_file
from ovos_skill_agent.plugins.pipeline import conf_file_problems, listed_stages, mended
from ovos_skill_agent.settings import Settings


def fix_pipeline(config: Mapping[str, Any], settings: Settings, installed: Collection[str]) -> None:
    path = conf_file()
    try:
        _fix(path, config, settings, installed)
    except OSError as error:
        raise BadInput(f"{path} was not changed: {error.strerror}") from None
    for problem in conf_file_problems():
        show(f"But {problem.text}. Fix: {problem.cure}")


def _fix(
    path: Path, config: Mapping[str, Any], settings: Settings, installed: Collection[str]
) -> None:
    before = _read(path)
    try:
        own = read_conf(text := before.decode())
    except ValueError as error:
        raise BadInput(f"{path} was not changed, since OVOS cannot read it: {error}") from None
    has_own = "pipeline" in own.get("intents", {})
    listed = listed_stages(own if has_own else config)
    stages = mended(listed, settings, installed)
    if stages == listed:
        show("The intent pipeline needs no change.")
        return
    show(f'In {path}, "intents": {{"pipeline": [...]}} would get the stages marked +:')
    left = list(listed) if has_own else []
    for stage in stages:
        show(f"    {left.pop(0)}" if left[:1] == [stage] else f"  + {stage}")
    if not _agrees():
        show("Nothing was changed.")
        return
    if _read(path) != before:
        raise BadInput(f"{path} has changed meanwhile, so it was left alone. Run this again")
    if path.exists():
        if not os.access(path, os.W_OK):
            raise BadInput(f"{path} is read-only, so it was not changed")
        save(copy := _unused_name(path), before)
        show(f"The old file is kept as {copy}")
    save(path, with_pipeline(text, stages).encode())
    show("Done. Restart OVOS for it to take effect.")


def _agrees() -> bool:
    try:
        return click.confirm("Make this change?", err=True)
    except click.Abort:
        return False


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _unused_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.before-agent-{number}") for number in count(1))
    return next(name for name in names if not name.exists())
