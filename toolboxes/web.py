"""Search the web, through a SearXNG server if one is set and through ddgs otherwise."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from pydantic import BaseModel

from ovos_skill_agent.agent.define import tool
from ovos_skill_agent.agent.errors import ToolError, missing_extra
from ovos_skill_agent.agent.network import (
    UnusableProxy,
    certificate_problem,
    proxy_for,
    trusted_certificates,
)
from ovos_skill_agent.agent.route import NEEDS, UNSURE
from ovos_skill_agent.agent.tools import Example, Host, Tool, Toolbox, ToolContext
from ovos_skill_agent.settings.values import as_url
from ovos_skill_agent.speech.phrases import phrase

log = logging.getLogger(__name__)

MAX_RESULTS = 20
MAX_QUERY_CHARS = 500
MAX_FIELD_CHARS = 500
MAX_REPLY_BYTES = 2_000_000
TIMEOUT_SECONDS = 10
_SOUND_SECONDS = 600
"""The server may be someone else's, and limit requests."""

_STATUS_HINTS = {
    401: "it wants a login",
    403: "its settings.yml must list json under search.formats",
    429: "it is limiting requests; try later",
}
_LIVE_TOPICS = ("weather", "news", "sports", "markets", "traffic", "nearby")


class Hit(BaseModel):
    title: str
    url: str
    snippet: str


class Hits(BaseModel):
    results: list[Hit]
    query: str
    error: str | None = None


class WebTools(Toolbox):
    id = "ovos-web-search-tools"

    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        super().__init__(config, host)
        self._searxng = as_url("searxng_url", config.get("searxng_url") or "")
        self._sound_until = 0.0
        self._tool = tool(
            self.web_search,
            acts=False,
            brings_outside_text=True,
            leaves_device=True,
            short_name="search",
            serves=(UNSURE, *(NEEDS + topic for topic in _LIVE_TOPICS)),
            examples=(Example("Any news on the rail strike?", {"query": "rail strike news"}),),
            describe=lambda arguments, lang: phrase(lang, "web_search", query=arguments["query"]),
            brief=_brief,
        )

    def tools(self) -> Sequence[Tool]:
        return (self._tool,)

    def problems(self) -> list[str]:
        if not self._searxng:
            return [] if find_spec("ddgs") else [missing_extra("web")]
        if time.monotonic() > self._sound_until:
            try:
                # SearXNG refuses an empty query with JSON of its own, and asks no engine.
                reply = json.loads(_download(self._searxng, "", ToolContext(), (200, 400)))
            except ToolError as error:
                return [str(error)]
            except (ValueError, RecursionError):
                reply = None
            if not isinstance(reply, dict) or reply.keys().isdisjoint({"error", "results"}):
                return ["what answers at searxng_url is not SearXNG; check the address"]
            self._sound_until = time.monotonic() + _SOUND_SECONDS
        return []

    def web_search(self, query: str, context: ToolContext, max_results: int = 5) -> Hits:
        """Search the web for news and facts."""
        count = min(max(max_results, 1), MAX_RESULTS)
        try:
            if not 0 < len(query.strip()) <= MAX_QUERY_CHARS:
                raise ToolError(f"a query must have from 1 to {MAX_QUERY_CHARS} characters")
            if self._searxng:
                hits = _ask_searxng(self._searxng, query, context)
            else:
                hits = _ask_ddgs(query, count, context.asker.lang)
        except ToolError as error:
            return Hits(results=[], query=query, error=str(error))
        return Hits(results=hits[:count], query=query)


def _ask_ddgs(query: str, count: int, lang: str) -> list[Hit]:
    try:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException
    except ImportError:
        raise ToolError(missing_extra("web")) from None

    language, _, country = _plain_tag(lang).lower().partition("-")
    country = country or {"en": "us"}.get(language, language)
    region = f"{'uk' if country == 'gb' else country}-{language}"
    try:
        found = DDGS().text(query, region=region, max_results=count)
    except DDGSException as error:
        # ddgs raises this for no hits, and also when every engine answers 429 or another refusal.
        if str(error) == "No results found.":
            return []
        raise ToolError(f"the search engines did not answer: {error!s:.200}") from None
    return [_hit(item, "href", "body") for item in found]


def _ask_searxng(address: str, query: str, context: ToolContext) -> list[Hit]:
    try:
        reply = json.loads(_download(address, query, context))
        hits = [_hit(item, "url", "content") for item in reply["results"] if item.get("url")]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ToolError("searxng_url did not answer with SearXNG's JSON") from None
    if not hits and reply.get("unresponsive_engines"):
        raise ToolError("SearXNG found nothing, and some of its engines did not answer; try later")
    return hits


def _download(
    address: str, query: str, context: ToolContext, taken: Sequence[int] = (200,)
) -> bytes:
    import httpx2

    base = httpx2.URL(address)
    path = base.path.rstrip("/").removesuffix("/search") + "/search"
    deadline = time.monotonic() + TIMEOUT_SECONDS
    body = bytearray()
    try:
        with httpx2.stream(
            "GET",
            # httpx2 logs each address, so a login must not be part of it.
            base.copy_with(path=path, username="", password=""),
            auth=(base.username, base.password) if base.username else None,
            params={"q": query, "format": "json", "language": _plain_tag(context.asker.lang)},
            timeout=TIMEOUT_SECONDS,
            verify=trusted_certificates(),
            proxy=proxy_for(address),
            trust_env=False,
        ) as response:
            if response.status_code not in taken:
                hint = _STATUS_HINTS.get(response.status_code, "check searxng_url")
                raise ToolError(f"SearXNG answered {response.status_code}: {hint}")
            for chunk in response.iter_bytes():
                context.cancel.check()
                body += chunk
                if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                    raise ToolError("SearXNG's answer is too long or too slow")
    except (httpx2.HTTPError, UnusableProxy) as error:
        if cause := str(error) if isinstance(error, UnusableProxy) else certificate_problem(error):
            log.warning("searxng_url: %s", cause)
        raise ToolError(f"SearXNG cannot be reached: {cause or type(error).__name__}") from None
    return bytes(body)


def _plain_tag(lang: str) -> str:
    """Language and country only: SearXNG answers 400 to a tag such as es-419 or zh-Hans-CN."""
    language, *rest = lang.replace("_", "-").split("-")
    return "-".join([language.lower(), *(part for part in rest if len(part) == 2)][:2])


def _hit(item: Mapping[str, Any], url_key: str, snippet_key: str) -> Hit:
    title, url, snippet = (
        " ".join(str(item.get(key) or "").split()) for key in ("title", url_key, snippet_key)
    )
    return Hit(title=title[:MAX_FIELD_CHARS], url=url, snippet=snippet[:MAX_FIELD_CHARS])


def _brief(result: Any) -> str:
    lines = ["{title}: {snippet} ({url:.100})".format(**hit) for hit in result["results"]]
    return "\n".join(lines) or "Nothing was found, or the search engines refused to answer."
