"""Errors, sorted by who must act on them."""

from enum import StrEnum
from importlib.util import find_spec


class SettingsError(Exception):
    """For the owner: a setting cannot be used. The text starts with its key."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key = key
        self.problem = problem


class ToolError(Exception):
    """For the model, which may try again: the text says what was wrong and what is valid."""


class OutcomeUnknown(ToolError):
    """The call went out and no answer came, so it may have been carried out."""


class Reason(StrEnum):
    """Why a turn failed. The listener hears the dialog `error_<value>`."""

    NO_BRAIN = "no_brain"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    UNAUTHORIZED = "unauthorized"
    UNKNOWN_MODEL = "unknown_model"
    NO_MODEL = "no_model"
    NO_CREDIT = "no_credit"
    CERTIFICATE = "certificate"
    BUSY = "busy"
    TOO_LONG = "too_long"
    SERVER = "server"
    CUT_OFF = "cut_off"
    NO_ANSWER = "no_answer"
    INTERNAL = "internal"


class TurnError(Exception):
    """For the listener: there will be no answer. The text is for the log."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Cancelled(Exception):
    """The turn was stopped. Nobody needs to act."""


def ways_to_a_brain() -> str:
    local = 'set brain to "local"' if find_spec("xllamacpp") else "install the 'local' extra"
    return f'set api_url to an OpenAI-compatible server and brain to "auto", or {local}'


def missing_extra(extra: str) -> str:
    return (
        f"the '{extra}' extra is not installed. With ovos-skill-agent's source in the current "
        f"folder, run: pip install '.[{extra}]' (that is, ovos-skill-agent[{extra}])"
    )
