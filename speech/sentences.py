"""Cut streamed answer text into sentences that can be spoken, each as early as possible.

Every stage works a character at a time, so where the chunks end cannot change the result.
"""

import regex
from sentence_stream import SentenceBoundaryDetector

from ovos_skill_agent.speech.markup import END, Markup
from ovos_skill_agent.speech.symbols import in_words
from ovos_skill_agent.speech.vocabulary import table

LONG_SENTENCE = 400
"""Past this many characters the next space ends a sentence; past twice as many, anything does."""

_GLUE = "\ue000"
"""Stands for a space at which the detector must not cut. Markup lets no such character through."""
_TAIL = 40
_END_MARKS = ".!?…"
_BEFORE_STOP = regex.compile(r"(?:(\p{L}+) )?(?<![\w.,:])(\w+)\. $")
_LIST_NUMBER = regex.compile(r"^(\d{1,2})[.)] (?=(\w*))")


class SentenceStream:
    def __init__(self, lang: str) -> None:
        self._lang = lang
        words = table(lang, "speech_words.list")
        self._abbreviations, self._ordinal_leads = words["abbreviations"], words["before_ordinals"]
        months = table(lang, "calendar.list")["months"] if self._ordinal_leads else ()
        self._months = {month.lower() for month in months}
        self._markup = Markup()
        self._detector = SentenceBoundaryDetector()
        self._tail = ""
        """The end of what the detector was given."""
        self._gap = ""
        """Characters since the last letter. No sentence is known to be over before the next one."""
        self._word = ""
        """Letters after a number and a full stop, for as long as they may spell a month."""
        self._length = 0

    def feed(self, text: str) -> list[str]:
        return [
            sentence
            for char in text
            for plain in self._markup.feed(char)
            for sentence in self._take(plain)
        ]

    def flush(self) -> list[str]:
        """The rest. The stream is then as new."""
        rest = [sentence for plain in self._markup.feed(END) for sentence in self._take(plain)]
        self._markup = Markup()
        return rest + self._finish()

    def _take(self, char: str) -> list[str]:
        if char == "\n":
            return self._finish(pause=True)
        self._length += 1
        if self._length > LONG_SENTENCE * (1 if char == " " else 2):
            return self._finish() + self._take(char)
        if not char.isalpha():
            sentences = self._pass_on() if self._word else []
            # The detector's time grows with the square of a run of end marks.
            if char not in _END_MARKS or len(self._gap) - len(self._gap.rstrip(_END_MARKS)) < 3:
                self._gap += char
            return sentences
        if char.isupper() and self._gap == ". " and self._tail.endswith(("°C", "°F")):
            return self._finish() + self._take(char)  # the detector would see an initial
        self._word += char
        if self._after_number() and any(m.startswith(self._word.lower()) for m in self._months):
            return []
        return self._pass_on()

    def _before_stop(self) -> tuple[str, str]:
        """The two words in front of a full stop and a space, if that is how the gap ends."""
        found = self._gap.endswith(". ") and _BEFORE_STOP.search((self._tail + self._gap)[-_TAIL:])
        return ((found[1] or "").lower(), found[2].lower()) if found else ("", "")

    def _after_number(self) -> bool:
        return self._before_stop()[1].isdigit()

    def _goes_on(self) -> bool:
        """Whether the full stop belongs to an abbreviation, an ordinal or a list's number."""
        lead, last = self._before_stop()
        if not last.isdigit():
            return last in self._abbreviations
        opens_line = not self._tail and self._gap.strip() == f"{last}." and len(last) <= 2
        ordinal = lead in self._ordinal_leads or self._word.lower() in self._months
        return opens_line or (ordinal and len(last) <= 3)

    def _pass_on(self) -> list[str]:
        gap = self._gap[:-1] + _GLUE if self._goes_on() else self._gap
        sentences = self._detector.add_chunk(gap + self._word)
        self._tail = (self._tail + self._gap + self._word)[-_TAIL:]
        self._gap = self._word = ""
        if sentences:
            self._length = 0
        return self._spoken(sentences)

    def _finish(self, pause: bool = False) -> list[str]:
        sentences = self._pass_on()
        last = self._spoken([self._detector.finish()])
        self._tail, self._length = "", 0
        if pause and last and (last[0][-1].isalnum() or last[0][-1] in "%)"):
            last[0] += "."
        return sentences + last

    def _spoken(self, sentences: list[str]) -> list[str]:
        worded = (in_words(sentence.replace(_GLUE, " "), self._lang) for sentence in sentences)
        return [_LIST_NUMBER.sub(self._list_number, text) for text in worded if text]

    def _list_number(self, found: "regex.Match[str]") -> str:
        return found[0] if found[2].lower() in self._months else f"{found[1]}: "
