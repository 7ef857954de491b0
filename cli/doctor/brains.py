"""Put one sum to each brain: is it there, has it the model, can it call a tool, how fast?"""

from collections.abc import Iterator
from contextlib import closing

from ovos_skill_agent.agent.agent import Agent
from ovos_skill_agent.agent.brain import Brain
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.errors import Reason, SettingsError, TurnError, ways_to_a_brain
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.assemble import build_brain, load_toolbox
from ovos_skill_agent.brains.local.backend import LocalBackend
from ovos_skill_agent.brains.local.process import ModelProcess
from ovos_skill_agent.brains.local.processor import WAY_OUT
from ovos_skill_agent.brains.model import ModelBrain
from ovos_skill_agent.brains.openai import OpenAIBackend
from ovos_skill_agent.brains.watch import is_among
from ovos_skill_agent.cli.doctor.finding import Finding, fault, fine, warning
from ovos_skill_agent.cli.doctor.local_model import check_local_model
from ovos_skill_agent.cli.question_file import TrialQuestion
from ovos_skill_agent.cli.session import device_date, wait_for_brain
from ovos_skill_agent.cli.trial import Result, attempt
from ovos_skill_agent.loops.native import native
from ovos_skill_agent.settings import Settings

PROBE = TrialQuestion(
    id="probe", say="317 crates hold 29 bottles each. How many bottles is that?", number=9193
)
"""Not a plain sum, which a small model would never be asked."""
SLOW_SECONDS = 10
_SETTING_OF = {"native": "native", "grammar": "constrained", "json": "constrained", "text": "text"}
_FIXES = {
    Reason.UNREACHABLE: "start the server, or correct api_url or local_model",
    Reason.UNAUTHORIZED: "correct api_key",
    Reason.UNKNOWN_MODEL: "set model to one that the server lists, or pull it there",
    Reason.NO_MODEL: "set model to one that the server lists",
    Reason.NO_CREDIT: "add credit with the provider, or raise the account's limit",
    Reason.CERTIFICATE: "do as that says, and run doctor again",
    Reason.TIMEOUT: "raise timeout, or use a smaller model",
    Reason.BUSY: "try again later, and check the account's quota",
    Reason.TOO_LONG: "give the model a larger context",
}


def check_brains(agent: Agent, settings: Settings) -> Iterator[Finding]:
    if agent.brain is None:
        yield fault("there is no brain, so no question is answered", ways_to_a_brain())
    for key, spec in settings.brains():
        try:
            brain = build_brain(spec, settings, key)
        except SettingsError:
            continue  # reported with the settings
        if brain:
            with closing(brain):
                yield from _check(brain, spec.model, settings)


def _check(brain: ModelBrain, model: str, settings: Settings) -> Iterator[Finding]:
    backend = brain.backend
    if isinstance(backend, LocalBackend):
        findings = list(check_local_model(model or settings.local_model))
        yield from findings
        if any(finding.level == "FAULT" for finding in findings):
            return
    probe = _probe(brain, settings.timeout)
    if isinstance(backend, LocalBackend) and ModelProcess.unfit:
        yield fault(ModelProcess.unfit, WAY_OUT)
        return
    if probe.reason:
        fix = _FIXES.get(probe.reason, "check this brain's settings, and its own log")
        yield fault(probe.error, fix)
    else:
        yield _speed(brain, probe.seconds or 0)
        if isinstance(backend, OpenAIBackend):
            yield from _check_model(backend, model)
    if probe.used_tool:
        yield fine(
            f"{brain.name} calls tools by the {_SETTING_OF[brain.protocol or 'text']} protocol"
        )
    elif probe.reason in (None, Reason.SERVER, Reason.NO_ANSWER):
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


def _probe(brain: Brain, timeout: float) -> Result:
    """With the calculator alone, so that none of the owner's tools, files or prompts is touched."""
    with closing(load_toolbox("ovos-math-tools", {})) as calculator:
        agent = Agent(brain, native, [calculator], max_iterations=2, timeout=timeout)
        wait_for_brain(agent, Asker())
        return attempt(agent, PROBE, Asker(), device_date())
