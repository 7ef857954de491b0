"""Find the secrets in the text of a settings file, valid or not, and leave the rest as typed."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress

from ovos_skill_agent.settings.values import as_url, or_none, plain_key

PLACEHOLDER = re.compile(r"\(hidden-[0-9a-f]{8}\)")
_NAME = (
    r"(?:key|token|secret|pass(?:w(?:or)?d)?|auth(?:orization)?|app_?id|credentials?|cookie|_pat)"
)
SECRET_NAME = re.compile(rf"(?:{_NAME}|api_keys|header)(?:_?\d|_old|_new)?$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(rf"(?:^|_)(?:{_NAME}|pwd)(?:_|$)", re.IGNORECASE)
_TOKEN = re.compile(
    r"(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))"
    # What must follow a string keeps one stray quote from turning the whole text inside out.
    r'|(?P<string>(?<!\\)"(?:[^"\\]|\\.)*+"(?=\s*[:,}\]/]|[ \t\r]*$))'
    r"""|[{}\[\],]|[^\s"'“”{}\[\],:=]+""",
    re.MULTILINE,
)
_NAMES = re.compile(r"""["'“”]?\s*:""")
_IN_URL = re.compile(
    r"(?P<head>://(?=[^/\s]+@)|[?&](?![\w-]*version=)[\w.-]+=|(?<!/)/)"
    r"(?P<secret>(?<=://)[^/\s]+(?=@)|(?<==)[^&#,\s]+"
    rf"|(?<!//)(?:(?=[\w-]*\d)[\w-]{{20,}}|{PLACEHOLDER.pattern})(?![^/?#]))"
)
_IN_ARGUMENT = re.compile(rf"(?P<head>^[\w-]*{_NAME}[=:]\s*)(?P<secret>.+)", re.IGNORECASE)
_DEEPEST = 8


def with_secrets_changed(
    text: str, change: Callable[[str], str], skipped: Collection[str] = ()
) -> str:
    """Also inside comments, and JSON that was pasted as text. `skipped` are top-level keys."""

    def in_part(found: re.Match[str]) -> str:
        return found["head"] + change(found["secret"])

    def in_value(value: str, path: list[str], depth: int) -> str:
        *_, parent, name = "", "", *path
        if not value or (path and path[0] in skipped) or name == "system_prompt":
            return value
        is_sent = parent == "headers" or (name == "headers" and value[0] not in '{["')
        is_sent |= parent == "env" and bool(_SECRET_VARIABLE.search(name))
        if is_sent or (SECRET_NAME.search(name) and not parent.endswith("servers")):
            return value if value in ("None", "null") else change(value)
        if value.startswith(("{", "[", '"')):
            return in_text(value, path, depth + 1)
        if "://" in value or or_none(as_url, value):
            return _IN_URL.sub(in_part, value)
        return _IN_ARGUMENT.sub(in_part, value) if name in ("args", "command") else value

    def in_text(text: str, outer: list[str], depth: int) -> str:
        stack, name = [*outer], ""

        def token(found: re.Match[str]) -> str:
            nonlocal name
            word = value = found[0]
            if found["comment"]:
                return word[:2] + in_text(word[2:], stack, depth + 1)
            if word in "{}[],":
                if word in "{[":
                    stack.append(name)
                elif word != "," and len(stack) > len(outer):
                    stack.pop()
                name = name if word == "," and name.startswith("__") else ""
                return word
            if found["string"]:
                with suppress(ValueError):
                    value = json.loads(word, strict=False)
            value = value.strip()
            # Or an option such as --token, or a name that lacks its colon.
            if _NAMES.match(text, found.end()) or (not name and _is_option_or_name(value)):
                name = plain_key(value)
                return word
            if not found["string"] and (len(word) < 6 or word.isalpha()):
                return word  # true, 60, "Bearer" or prose
            new, name = in_value(value, list(filter(None, [*stack, name])), depth), ""
            if new == value:
                return word
            is_json = found["string"] or word.isdigit()
            return json.dumps(new, ensure_ascii=False) if is_json else new

        return _TOKEN.sub(token, text) if depth < _DEEPEST else text

    return in_text(text, [], 0)


def _is_option_or_name(word: str) -> bool:
    return bool(re.fullmatch(r"[\w-]{1,40}", word) and SECRET_NAME.search(word))
