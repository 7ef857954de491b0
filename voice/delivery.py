"""An utterance as OVOS delivers it: who spoke, in which language, and in which words."""

import re
import time
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product

from ovos_bus_client.message import Message
from ovos_bus_client.session import SessionManager
from ovos_bus_client.util import get_message_lang

from ovos_skill_agent.agent import limits
from ovos_skill_agent.agent.sessions import LOCAL_SESSION, session_id
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.settings import Settings
from ovos_skill_agent.speech.phrases import lines, locale_folder
from ovos_skill_agent.speech.words import plain
from ovos_skill_agent.understanding.controls import Control, find_control
from ovos_skill_agent.understanding.moves import Move, find_further, may_qualify
from ovos_skill_agent.understanding.utterance import Utterance, read
from ovos_skill_agent.voice.states import Cue
from ovos_skill_agent.voice.transcripts import Transcripts, forms_of

_REPLY_CHARS = 200
_MOST_FORMS = 10
_CUES = {Move.yes: Cue.YES, Move.doubt: Cue.DOUBT} | dict.fromkeys(
    (Move.no, Move.never_mind, Move.undo), Cue.NO
)
_SYMBOL = re.compile(r"[^\w\s']")


@dataclass(frozen=True)
class Delivery:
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
    def of(
        cls,
        message: Message,
        transcripts: Transcripts | None = None,
        *,
        by_intent: bool = False,
        take: bool = False,
    ) -> "Delivery":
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

    @cached_property
    def control(self) -> Control | None:
        return find_control(self.text, self.lang)

    @property
    def reply(self) -> Utterance:
        """Its reading, if it is short enough to be a reply. A speech would hold up the bus."""
        return read(self.text if len(self.text) <= _REPLY_CHARS else "", self.lang)

    def asker(self, settings: Settings) -> Asker:
        session = SessionManager.get(self.message)
        units, site = str(session.system_unit or "metric"), str(session.site_id or "")
        is_remote = self.session not in (LOCAL_SESSION, *settings.trusted_sessions)
        lead_in = _lead_in(locale_folder(self.lang))
        forms = forms_of(self.message)[1:_MOST_FORMS]
        others = (one[found.end() :] if (found := lead_in.match(one)) else one for one in forms)
        return Asker(self.lang, units, self.session, is_remote, self.message, site, tuple(others))

    def cue(self, question: str) -> Cue:
        """A yes or a no may repeat words of the turn's `question`."""
        if self.control is Control.stop:
            return Cue.STOP
        move = self.reply.answer_to(question)
        if self.control is Control.go_on and move is not Move.yes:
            return Cue.GO_ON
        if not move and (further := self.after_yes(question)):
            return Cue.DOUBT if may_qualify(further.reply.text, self.lang) else Cue.YES_AND
        return _CUES[move] if move else Cue.WORDS

    def after_yes(self, question: str) -> "Delivery | None":
        """The further request of "yes, and turn on the lamp"."""
        further = find_further(self.reply.said, self.lang, question)
        return replace(self, text=further) if further else None


def _least_damaged(texts: list[str]) -> str:
    """OVOS's normalizer lists first a form that splits "notes.txt", drops "$" and expands "what's".

    Second come the words as they were said, if they differ; otherwise a form that has lost more.
    """
    if len(texts) == 2 and max(map(len, texts)) <= 2 * limits.QUESTION_CHARS:
        first, second = texts
        same_letters = plain(first).replace(" ", "") == plain(second).replace(" ", "")
        if same_letters or ("'" in second and _SYMBOL.search(second)):
            return max(texts, key=lambda text: (len(_SYMBOL.findall(text)), -len(text))).strip()
    return texts[0].strip() if texts else ""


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
