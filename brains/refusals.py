"""Read a server's refusal: what it says, whose fault it is, and whether to ask again."""

import re
import time
from collections.abc import Mapping, Sequence
from email.utils import parsedate_to_datetime
from typing import Any

from ovos_skill_agent.agent.errors import Reason, TurnError
from ovos_skill_agent.brains.backend import Unsupported
from ovos_skill_agent.brains.literals import read_json

_COMPLAINT_CHARS = 2_000
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum (context|model length|number of tokens)"
    r"|(?<!took )(?<!taking )too (long|many tokens)",
    re.I,
)
_NO_MODEL = re.compile(
    r"model.{0,120}(not found|not exist|not_found|required)|model name is missing"
    r"|(unknown|invalid|not a valid|no such|provide a) model",
    re.I,
)
_BAD_KEY = re.compile(r"api.key (is )?(not valid|invalid)|(invalid|incorrect) api.key", re.I)
# By its code: Gemini's passing rate limit has the same words as OpenAI's empty account.
_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|(spend|usage)_limit_exceeded")
BOTCHED_CALL = "tool_use_failed"
"""Groq's code for a call that the model wrote badly. The next try is seldom the same."""
_NTH_TOOL = r"(?:tools|functions|function_?declarations)[.\[]'?(\d{1,4})\b"
_OF_A_SCHEMA = re.compile(rf"{_NTH_TOOL}|schema|(function|tool) ['\"`]", re.I)
_REFUSES = {
    "tools": re.compile(
        r"(?is)(?=.*(tool|function))"
        r"(?=.*(support|require|enable|unknown|unrecog|permit|allow))"
    ),
    "grammar": re.compile(r"(?is).*grammar"),
    "response_format": re.compile(r"(?is).*(response.format|schema|grammar)"),
}


class Again(TurnError):
    """The same request may work after a pause; None leaves its length to the caller."""

    def __init__(self, reason: Reason, message: str, pause: float | None = None) -> None:
        super().__init__(reason, message)
        self.pause = pause


class NoModelServer(TurnError):
    """Something answers at the address, and it is not what runs a model."""


def complaint(body: bytes) -> str:
    raw = body.decode("utf-8", "replace")
    return error_text(read_json(raw) or raw)[:_COMPLAINT_CHARS]


def error_text(body: Any) -> str:
    if isinstance(body, list) and body:
        return error_text(body[0])
    if isinstance(body, Mapping):
        text = error_text(
            body.get("error") or body.get("message") or body.get("detail") or str(body)
        )
        for code in (str(body.get("code")), str(body.get("type"))):
            if code not in text and (code == BOTCHED_CALL or _NO_CREDIT.search(code)):
                text = f"{code}: {text}"
        # OpenRouter's own message is only "Provider returned error".
        if isinstance(more := body.get("metadata"), Mapping) and (raw := more.get("raw")):
            cause = error_text(read_json(str(raw)) or raw)
            text = f"{text} ({more.get('provider_name') or 'the provider'}: {cause})"
        field_at_fault = body.get("param")
        unnamed = isinstance(field_at_fault, str) and field_at_fault not in text
        return f"{text} (param: {field_at_fault})" if unnamed else text
    return " ".join(str(body).split())


def reason_for(status: int, text: str) -> Reason:
    if BOTCHED_CALL in text:
        return Reason.SERVER
    if status == 402 or _NO_CREDIT.search(text):
        return Reason.NO_CREDIT
    if status in (401, 403) or _BAD_KEY.search(text):
        return Reason.UNAUTHORIZED
    if status in (429, 503, 529):
        return Reason.BUSY
    if status == 413 or _TOO_LONG.search(text):
        return Reason.TOO_LONG
    return Reason.UNKNOWN_MODEL if _NO_MODEL.search(text) else Reason.SERVER


def other_than_a_model(status: int, body: bytes) -> str:
    """What gave this answer to a request with no messages. Empty if a model server may have."""
    text, data = complaint(body), read_json(body)
    is_page = bool(re.match(r"\s*<", text))
    if 300 <= status < 400:
        return f"it redirects (HTTP {status}), as to a login or to https"
    if status == 200:
        completes = text.startswith("data:") or (
            isinstance(data, Mapping) and not data.keys().isdisjoint({"choices", "error"})
        )
        return "" if completes else "it serves a web page" if is_page else "it gives no completion"
    if reason_for(status, text) is Reason.SERVER and (status in (404, 405, 410, 501) or is_page):
        return f"it has neither models nor completions at that address (HTTP {status})"
    return ""


def error_for(
    status: int, headers: Mapping[str, str], text: str, request: Mapping[str, Any], message: str
) -> TurnError:
    """`text` is the server's complaint, and `message` the same made fit for the log."""
    reason = reason_for(status, text)
    if BOTCHED_CALL in text:
        return Again(reason, message)
    if status == 402 and (pause := _retry_after(headers)):
        return Again(Reason.BUSY, message, pause)  # OpenRouter: other requests hold the credit
    if reason is Reason.UNAUTHORIZED:
        return TurnError(reason, f"{message} (check the setting api_key)")
    if reason is Reason.SERVER and request.get("tools") and _OF_A_SCHEMA.search(text):
        return Unsupported(message, _tools_named(text, request["tools"]), lasting=False)
    sent = [pattern for key, pattern in _REFUSES.items() if key in request]
    if reason is Reason.SERVER and any(pattern.match(text) for pattern in sent):
        return Unsupported(message)
    if status == 408 or reason is Reason.BUSY or (status >= 500 and reason is Reason.SERVER):
        return Again(reason, message, _retry_after(headers) or None)
    misdirected = status in (404, 405) or status < 400
    return TurnError(reason, f"{message} (check the setting api_url)" if misdirected else message)


def _tools_named(text: str, tools: Sequence[Mapping[str, Any]]) -> list[str]:
    """By name or by place. Gemini puts every function in `tools[0]`, and counts them after it."""
    names = [tool["function"]["name"] for tool in tools]
    words = re.findall(r"(?:function|tool)s?:? ['\"`]?([\w-]+)", text, re.I)
    places = re.findall(_NTH_TOOL, text, re.I)[-1:]
    named = [name for name in names if name in words]
    return named or [names[int(place)] for place in places if int(place) < len(names)]


def _retry_after(headers: Mapping[str, str]) -> float:
    """In seconds; 0 if the server does not say."""
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * seconds
    try:
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    except (KeyError, ValueError, OverflowError):
        return 0
