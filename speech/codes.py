"""Codes, passwords and spelled words, in which every sign and letter has to be heard."""

import regex

from ovos_skill_agent.speech.markup import STAR
from ovos_skill_agent.speech.spelling import say_letters
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.speech.word_classes import word_classes
from ovos_skill_agent.speech.words import plain

_EMPHASIS = regex.compile(rf"(?<!\S){STAR}(\d[^{STAR}]*)(?<=\S){STAR}(?!\w)")
_LETTERS = regex.compile(r"(?<![\w'’-])\p{L}(?:(?:-\p{L}){2,}+|(?: [-–] \p{Lu}\b){2,}+)(?![\w'’-])")
_TOKEN = regex.compile(r"""(?<!\S)(["'“„«(]*+)(\S+?)([.,;:]?["'”“»)]*[.,;:]?|[!?])(?!\S)""")
_KEYS = regex.compile(rf"[{STAR}#][\d{STAR}#]*[{STAR}#]\d*|{STAR}\d+|\d+#")
_EMAIL = regex.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_SIGN = regex.compile(rf"[_{STAR}#@$%&+=^~!?]")
_EXCLAIMED = regex.compile(r"[\p{L}'’-]+[!?]+")
_NOT_A_CODE = regex.compile(r"(?:\p{L}?[^\p{L}_@!])+\p{L}?[!?]*|[A-Z]+&[A-Z]+")
"""Sums, prices, C# and AT&T."""


def codes_in_words(sentence: str, lang: str) -> str:
    """What is left of a star afterwards is a times sign, and of an underscore a space."""
    text = _LETTERS.sub(
        lambda found: say_letters(regex.sub(r"[ –-]", "", found[0]), lang), sentence
    )
    if _SIGN.search(text):
        text = _EMPHASIS.sub(r"\1", regex.sub(rf"\\(?=[{STAR}_#])", "", text))
        announced = bool(word_classes(lang, "speech_words.list")["codes"].search(plain(text)))

        def token(found: "regex.Match[str]") -> str:
            after_number = text[: found.start()].rstrip()[-1:].isdigit()
            multiplies = after_number and found[2][0] == STAR and not (announced and found[2][1:])
            if multiplies or not _is_code(found[2], announced):
                return found[0]
            return found[1] + _named(found[2], lang) + found[3]

        text = _TOKEN.sub(token, text)
    text = regex.sub(rf"(?<=\p{{L}}){STAR}(?![\w(])", "", text)  # it points to a footnote
    return text.replace(STAR, "×").replace("_", " ")


def _is_code(token: str, announced: bool) -> bool:
    signs = set(_SIGN.findall(token))
    if not signs or _EXCLAIMED.fullmatch(token):
        return False
    if _KEYS.fullmatch(token) or _EMAIL.fullmatch(token):
        return True
    if announced:
        return bool(regex.fullmatch(rf"[{STAR}#]\d*", token)) or not _NOT_A_CODE.fullmatch(token)
    has_word, has_digit = regex.search(r"\p{L}{3}", token), regex.search(r"\d", token)
    inner = set(_SIGN.findall(token[1:-1]))
    return bool(has_word and (has_digit or len(signs) > 1) and inner & set("_@#!$&"))


def _named(token: str, lang: str) -> str:
    names = {key[-1]: words for key, words in table(lang, "sign_names.list").items()}
    said = (f" {names[char][0]} " if char in names else char for char in token.replace(STAR, "*"))
    return " ".join("".join(said).split())
