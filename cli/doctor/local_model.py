"""Before the local model is asked anything: can this machine run it, and is it the best one?"""

from collections.abc import Iterator

from ovos_skill_agent.brains.local.defaults import LARGER, SMALLER, default_model, suits_larger
from ovos_skill_agent.brains.local.files import check_memory, find_model, model_name
from ovos_skill_agent.brains.local.machine import Lacking, spell_size, total_memory
from ovos_skill_agent.brains.local.processor import (
    WAY_OUT,
    UnfitProcessor,
    check_processor,
    rebuild_command,
    unused_kernels,
)
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, note, warning


def check_local_model(spec: str) -> Iterator[Finding]:
    try:
        check_processor(by_trial=True)
    except UnfitProcessor as error:
        yield fault(str(error), f"{WAY_OUT}. To build it: {rebuild_command()}")
        return
    if unused := unused_kernels():
        # Without these, weights are multiplied by a slow path; the others only add to them.
        report = warning if {"DOTPROD", "AVX2"} & set(unused) else note
        yield report(
            f"this processor has {' and '.join(unused)}, which the installed xllamacpp was built "
            "without, so the local model is slower than it could be",
            f"stop OVOS, and build it on this device: {rebuild_command()}",
        )
    if path := find_model(spec):
        yield fine(f"the local model is {path}")
    else:
        yield fault(
            f"the local model, {model_name(spec)}, is not on this device yet",
            'download it with: ovos-agent ask --set brain=local "hello"',
        )
    if not spec.strip():
        yield _explain_default()
    try:
        check_memory(spec)
    except Lacking as error:
        if path:
            yield warning(str(error), "if the skill has the model loaded, stop OVOS and run doctor")
        else:
            yield fault(str(error), "give the machine or its container more memory")


def _explain_default() -> Finding:
    memory = f"this machine has {spell_size(total_memory())} of memory"
    if default_model() is SMALLER and suits_larger():
        return note(
            f"{SMALLER.name} is kept, though {memory}, enough for {LARGER.name}, "
            "which is slower, is right more often, and speaks more languages",
            f"set local_model to {LARGER.name} (a download of about 2 GB), "
            f"or to {SMALLER.name} to stay with it",
        )
    return fine(f"{memory}, so the default is {model_name('')}")
