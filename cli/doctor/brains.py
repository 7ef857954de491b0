"""Put one sum to each brain: is it there, has it the model, can it call a tool, how fast?"""

from collections.abc import Iterator, Sequence

from ovos_skill_agent.agent.brain import Brain
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.files import model_name
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.local.processor import WAY_OUT
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.refusals import NoModelServer
from ovos_skill_agent.brains.watch import is_among
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, note, warning
from ovos_skill_agent.cli.doctor.local_model import check_local_model
from ovos_skill_agent.cli.session import wait_for_brain
from ovos_skill_agent.plugins.diagnosis import of_brain
from ovos_skill_agent.plugins.trying import Probe, probe
from ovos_skill_agent.settings import Settings

SLOW_SECONDS = 10
_SETTING_OF = {"native": "native", "grammar": "constrained", "json": "constrained", "text": "text"}


def check_brains(brains: Sequence[ModelBrain], settings: Settings) -> Iterator[Finding]:
    """Each brain's watch keeps what went wrong, for the status to tell."""
    for brain in brains:
        yield from _check(brain, settings)
    is_capable = brains and not brains[0].watch.trouble and not brains[0].profile.is_guided
    if is_capable and settings.when_unsure != "say_so":
        yield note(
            "when_unsure is for a small model, and this one counts as capable",
            "set model_size to small if it is one, or when_unsure to say_so",
        )


def _check(brain: ModelBrain, settings: Settings) -> Iterator[Finding]:
    backend = brain.backend
    if isinstance(backend, LocalBackend):
        is_default = not settings.local_model and brain.model == model_name("")
        findings = list(check_local_model("" if is_default else brain.model))
        yield from findings
        if any(finding.level == "FAULT" for finding in findings):
            return
    found = _probe(brain, settings.timeout)
    if isinstance(backend, LocalBackend) and ModelProcess.unfit:
        yield fault(ModelProcess.unfit, WAY_OUT)
        return
    if not (failure := found.failure):
        yield _speed(brain, found.seconds)
        if isinstance(backend, OpenAIBackend):
            yield from _check_model(backend, brain.model)
    elif of_brain(brain):
        yield warning(f"no answer from {failure}", "see Status below")
    else:
        yield fault(str(failure), "check this brain's settings, its context size and its own log")
    if found.used_tool:
        yield fine(
            f"{brain.name} calls tools by the {_SETTING_OF[brain.protocol or 'text']} protocol"
        )
    elif not failure or failure.reason in (Reason.SERVER, Reason.NO_ANSWER):
        brain.watch.look()
        if not isinstance(brain.watch.trouble, NoModelServer):
            fix = _other_protocol(brain, settings.timeout)
            yield warning(f"{brain.name} did not use the calculator for a sum", fix)


def _speed(brain: ModelBrain, seconds: float) -> Finding:
    text = f"{brain.name} answers; its first sentence took {seconds:.2f} s"
    if seconds < SLOW_SECONDS:
        return fine(text)
    return warning(text, "run doctor again, in case it was loading; or use a smaller model")


def _check_model(backend: OpenAIBackend, wanted: str) -> Iterator[Finding]:
    listed = backend.models(Cancellation())
    names = ", ".join(listed[:20])
    if not wanted and len(listed) > 1:
        yield warning(f"no model is named, and {backend.name} has several", f"set model: {names}")
    elif wanted and listed and not is_among(wanted, listed):
        yield warning(f"{backend.name} does not list the model {wanted}", f"set model: {names}")
    elif listed:
        yield fine(f"{backend.name} has the model {wanted or names}")
    if backend.dialect(Cancellation()).untagged.seen:
        yield warning(
            "this model reasons before every answer, which cannot be switched off",
            "for quicker answers, set model to an instruct model, such as qwen3:4b-instruct",
        )


def _other_protocol(brain: ModelBrain, timeout: float) -> str:
    try:
        offered = brain.backend.protocols(Cancellation())
    except TurnError:
        offered = []
    tried = _SETTING_OF[brain.protocol or "text"]
    for setting in dict.fromkeys(_SETTING_OF[protocol] for protocol in offered):
        if setting != tried and _probe(ModelBrain(brain.backend, setting), timeout).used_tool:
            return f'set tool_calling to "{setting}", which works'
    return "no other tool_calling works either: use a model that was trained to call tools"


def _probe(brain: Brain, timeout: float) -> Probe:
    return probe(brain, timeout, lambda agent: wait_for_brain(agent, Asker()))
