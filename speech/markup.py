"""Take the layout out of streamed Markdown, a character at a time.

What comes out is plain text in which a line break always ends a sentence. Only the few characters
that may still become markup are held back.
"""

from collections.abc import Generator

import regex

Scan = Generator[None, str, str]
"""Is sent characters, and returns the first one that it did not use."""

END = ""
STAR = "∗"
"""A star that is no emphasis: a times sign, or part of a code. The sentence tells which."""
_LINK_CHARS = 2_000
_FENCE_CHARS = 2_000
_SILENT = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{Cc}\p{Co}\p{Cs}"
    r"\u2500-\u25ff\u2713-\u2718\u200b\u20e3\ufe0e\ufe0f\ufeff\ufffd\U000e0020-\U000e007f]"
)
_HOST = regex.compile(
    r"(?:(?:://|\bwww\.)[\w.:@-]*\w|\w\.(?:com|org|net|edu|gov|info|io|eu|uk|de|es|fr|nl|pt|br|be))$"
)
_WORD_CHARS = 300
_PROSE_FENCE = regex.compile(r"(?:text|txt|plaintext|markdown|md)?\s*\n([\w\s.,:!?'’%°$€£-]*)")


class Markup:
    def __init__(self) -> None:
        self._out: list[str] = []
        self._last = "\n"
        self._last_visible = ""
        self._word = ""
        """What was put out since the last space."""
        self._open: set[str] = set()
        """The marks that have begun an emphasis."""
        self._item = False
        """The line is a heading, a list item or a table row, so it ends a sentence."""
        self._reader = self._read()
        next(self._reader)

    def feed(self, char: str) -> str:
        """The text that `char` sets free. END sets free all that is left."""
        self._reader.send(char)
        text, self._out = "".join(self._out), []
        return text

    def _put(self, text: str) -> None:
        if not text or (text == " " and self._last.isspace()):
            return
        self._out.append(text)
        self._last = text[-1]
        self._word = "" if self._last.isspace() else (self._word + text)[-_WORD_CHARS:]
        if not self._last.isspace():
            self._last_visible = self._last

    def _read(self) -> Scan:
        char = yield from self._line_start((yield))
        while True:
            if char == END:
                self._put("\n" if self._item else "")
                char = yield
            elif char == "\n":
                char = yield from self._line_end()
            elif char in "/?#" and _HOST.search(self._word):
                char = yield from self._link_path(char)
            elif char == "_":
                char = yield from self._underscores()
            elif char == "*":
                char = yield from self._stars()
            elif char in "`~":
                char = yield from self._code(char)
            elif char == "{":
                char = yield from self._brace()
            elif char == "]":
                char = yield from self._link_target()
            elif char == "!":
                char = yield
                self._put("" if char == "[" else "!")
            else:
                self._put(self._plain(char))
                char = yield

    def _plain(self, char: str) -> str:
        if char == "[":
            return " "
        if char == "|":
            self._item = True
        return " " if char.isspace() or _SILENT.match(char) else char

    def _line_end(self) -> Scan:
        if self._item or self._last_visible in ".!?:":
            self._put("\n")
        self._item = False
        self._open.clear()
        char = yield
        while char in (" ", "\t", "\r"):
            char = yield
        # A line that starts in lower case carries on a wrapped sentence.
        self._put(" " if char.islower() else "\n")
        return (yield from self._line_start(char))

    def _line_start(self, char: str) -> Scan:
        while char in (" ", "\t", ">", "#", "•", "-", "+", "*"):
            if char == "*":
                count, char = yield from self._run_of("*")
                self._item |= count == 1 and char == " "
                if count == 1 and char != " ":
                    self._lone_star(char)
                if self._last == STAR:
                    return char
                continue
            mark, char = char, (yield)
            if mark in "-+" and not char.isspace():
                self._put(mark)
                break
            self._item |= mark in "#•-+"
        digits = 0
        while char.isdigit():
            self._put(char)
            digits, char = digits + 1, (yield)
        if 0 < digits <= 2 and char in (".", ")"):
            self._put(char)
            char = yield
            self._item |= char == " "
        return char

    def _run_of(self, mark: str) -> Generator[None, str, tuple[int, str]]:
        count = 1
        while (char := (yield)) == mark:
            count += 1
        return count, char

    def _stars(self) -> Scan:
        before = self._last
        count, char = yield from self._run_of("*")
        spaced = before == char == " "
        if count == 1:
            self._lone_star(char)
        elif count == 2 and (spaced or (before.isalnum() and char.isdigit())):
            self._put("^")
        return char

    def _lone_star(self, following: str) -> None:
        inside = (self._last.isalnum() or self._last in ")%") and (
            following.isalnum() or following == "("
        )
        if inside or following.isdigit() or following == "#":
            self._put(STAR)
        elif "*" in self._open and not self._last.isspace():
            self._open.remove("*")
        elif (
            self._last.isalnum() or self._last == "#" or (self._last == " " and following in " .,")
        ):
            self._put(STAR)
        elif not self._word or not following.isspace():
            self._open.add("*")

    def _underscores(self) -> Scan:
        count, char = yield from self._run_of("_")
        if not any(map(str.isalnum, self._word)):
            self._open.add("_")
        elif char.isalnum() or "_" not in self._open:
            self._put("_" * count)
        else:
            self._open.remove("_")
        return char

    def _link_path(self, char: str) -> Scan:
        """Of an address only the host is said. The marks at its end belong to the sentence."""
        marks = ""
        while char != END and not char.isspace() and char != "]":
            marks = (marks + char)[-3:] if char in ".,;:!?)\"'”»>*_`" else ""
            char = yield
        self._put(regex.sub("[*_`]", "", marks))
        self._word = ""
        return char

    def _code(self, mark: str) -> Scan:
        count, char = yield from self._run_of(mark)
        if count < 3:
            if mark == "~" and count == 1 and self._last.isalpha() and char.isalnum():
                self._put("~")
            elif mark == "~" and count == 1 and char.isdigit():
                self._put("≈")
            return char
        body: list[str] = []
        closing = 0
        while char != END and closing < count:
            closing = closing + 1 if char == mark else 0
            if len(body) <= _FENCE_CHARS:
                body.append(char)
            char = yield
        # Models also fence plain answers, which must not be lost with the code.
        prose = _PROSE_FENCE.fullmatch("".join(body).rstrip(mark))
        self._put("\n")
        if prose and len(body) <= _FENCE_CHARS and "_" not in prose[1]:
            self._put(prose[1].replace("\r", "") + "\n")
        return char

    def _brace(self) -> Scan:
        """Skip a JSON object. A blank line ends one that is never closed."""
        char = yield
        gap = ""
        while char.isspace():
            gap, char = " ", (yield)
        if char not in ('"', "'"):
            self._put("{" + gap)
            return char
        depth, quote, previous = 1, "", ""
        while char != END and depth and not (char == previous == "\n"):
            if quote and char == "\\":
                if (yield) == END:
                    return END
            elif quote:
                quote = "" if char == quote else quote
            elif char in "\"'":
                quote = char
            else:
                depth += (char == "{") - (char == "}")
            previous, char = previous if char == "\r" else char, (yield)
        self._put(" ")
        return char

    def _link_target(self) -> Scan:
        char = yield
        if char != "(":
            return char
        depth = 1
        for _ in range(_LINK_CHARS):
            char = yield
            if char in (END, "\n") or not depth:
                break
            depth += (char == "(") - (char == ")")
        return char
