"""What a bus message says: who spoke, in which language, and in which words."""

import re
import time
import unicodedata
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from ovos_bus_client.message import Message
from ovos_bus_client.util import get_message_lang

from ovos_skill_agent.agent import limits
from ovos_skill_agent.speech.phrases import lines, locale_folder
from ovos_skill_agent.voice.states import Heard
from ovos_skill_agent.voice.transcripts import LOCAL_SESSION as LOCAL_SESSION
from ovos_skill_agent.voice.transcripts import Transcripts, forms_of
from ovos_skill_agent.voice.transcripts import session_id as session_id

_PHRASE_CHARS = 100
_SYMBOL = re.compile(r"[^\w\s']")


@dataclass(frozen=True)
class Utterance:
    message: Message
    session: str
    lang: str
    text: str
    """Without a lead-in such as "ask the agent"."""
    addressed: bool
    """It had such a lead-in, or matched an intent of ours."""
    at: float = field(default_factory=time.monotonic)
    """When it reached the bus."""
    elsewhere_at: float = 0.0
    """When the last one before it did that went to another skill."""

    @classmethod
    def read(
        cls,
        message: Message,
        transcripts: Transcripts | None = None,
        *,
        by_intent: bool = False,
        take: bool = False,
    ) -> "Utterance":
        """With `take`, core has given it to this skill for good."""
        if transcripts:
            transcripts.mark_if_nameless(message)
        lang, session, forms = get_message_lang(message), session_id(message), forms_of(message)
        arrival = transcripts.find(session, forms, take=take) if transcripts else None
        text = (arrival and arrival.with_signs) or _least_damaged(forms[:2])
        if lead_in := _lead_in(locale_folder(lang)).match(text):
            text = text[lead_in.end() :]
        elif by_intent:
            # A loose match. The slot comes second, since OVOS strips its symbols and capitals.
            text = str(message.data.get("query") or "")
        at = arrival.at if arrival else time.monotonic()
        elsewhere_at = transcripts.last_before(session, at) if transcripts and arrival else 0.0
        return cls(message, session, lang, text, by_intent or bool(lead_in), at, elsewhere_at)

    @property
    def kind(self) -> Heard:
        for heard in (Heard.STOP, Heard.YES, Heard.NO, Heard.GO_ON):
            if self.means(heard.name.lower()):
                return heard
        return Heard.REQUEST if self.addressed else Heard.WORDS

    def means(self, name: str) -> bool:
        """Whether it holds phrases of `<name>.list` and nothing else but courtesies."""
        if len(self.text) > _PHRASE_CHARS:
            return False
        phrases, courtesies = _phrases(locale_folder(self.lang), name)
        # Speech recognition writes "O.K." as it likes, and OVOS's normalizer splits it further.
        words = re.sub(r"\bo k(ay)?\b", "ok", _plain(self.text))
        rest, found = phrases.subn("", words)
        return bool(found) and not courtesies.sub("", rest).strip()


def _least_damaged(texts: list[str]) -> str:
    """OVOS's normalizer lists first a form that splits "notes.txt", drops "$" and expands "what's".

    Second come the words as they were said, if they differ; otherwise a form that has lost more.
    """
    if len(texts) == 2 and max(map(len, texts)) <= 2 * limits.QUESTION_CHARS:
        first, second = texts
        same_letters = _plain(first).replace(" ", "") == _plain(second).replace(" ", "")
        if same_letters or ("'" in second and _SYMBOL.search(second)):
            return max(texts, key=lambda text: (len(_SYMBOL.findall(text)), -len(text))).strip()
    return texts[0].strip() if texts else ""


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c))))


def _expanded(folder: str, filename: str) -> list[str]:
    """Every reading of lines such as `(ask|tell) the agent (to|)`."""
    choices = (
        [part.split("|") for part in re.split("[()]", line)] for line in lines(folder, filename)
    )
    return ["".join(reading) for parts in choices for reading in product(*parts)]


@cache
def _lead_in(folder: str) -> re.Pattern[str]:
    templates = [*_expanded(folder, "ask_agent.intent"), *_expanded(folder, "summon_agent.intent")]
    openings = {tuple(re.findall(r"\w+", text.partition("{query}")[0])) for text in templates}
    longest_first = sorted(openings, key=lambda words: -len("".join(words)))
    choices = "|".join(r"[\s,'’-]+".join(words) for words in longest_first)
    return re.compile(rf"(?:{choices})(?:[,:.!?]*\s+[,:\s]*|[\s,:.!?]*$)", re.IGNORECASE)


@cache
def _phrases(folder: str, name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    def any_of(filename: str) -> re.Pattern[str]:
        phrases = sorted(map(_plain, _expanded(folder, filename)), key=len, reverse=True)
        return re.compile(rf"\b(?:{'|'.join(phrases)})\b")

    return any_of(f"{name}.list"), any_of("courtesy.list")
