"""Rewrite arithmetic as people and small models write it into Python's expression syntax."""

import re
from unicodedata import normalize

_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "∗": "*", "÷": " / ", "−": "-", "–": "-", "π": " pi ", "^": "**"}
    | {"²": "**2", "³": "**3"}
    | {sign: f"({normalize('NFKC', sign).replace('⁄', '/')})" for sign in _FRACTIONS}
    | dict.fromkeys("$€£¥", "")
)
_NUMBER = r"(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?"
_WORDS = {
    r"\b(?:math|numpy|np)\.": "",
    r"^what is\b": "",
    r"(?<=\d) (?=\d{3}(?![\d/]))": "",
    r"(?<=[\d)]) % (-\d+)": r" mod (\1)",
    r"(?<=[\d)] )mod(?:ulo)?\b": " mod ",
    rf"({_NUMBER}) ?(?:°|deg(?:rees?)?\b)": r"radians(\1)",
    r"(?<![\d.])(\d+) (\d+) ?/ ?(\d+)(?![\d.])": r"(\1+\2/\3)",
    r"(?<= / )\d+/\d+(?![\d./*])": r"(\g<0>)",
}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_TOKEN = re.compile(rf"{_NUMBER}|[a-z_]\w*|\*\*|//|\S")
_GROUPED = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\w.,])(\d+),(\d+)(?![\d.]|,\d)")
_SEVERAL_ARGUMENTS = re.compile(
    r"(?:min|max|round|pow|log|gcd|lcm|hypot|atan2|comb|perm|fmod|mod|sum|mean|avg|average) ?$"
)


def to_python(text: str, functions: frozenset[str], unknowns: bool = False) -> str:
    """A percentage becomes `percent(n)`. With `unknowns`, x is a name and never a times sign."""
    text = re.sub(rf"(\d+) ?([{_FRACTIONS}])", r"(\1+\2)", " ".join(text.lower().split()))
    text = without_number_commas(text.translate(_SIGNS).rstrip("=? "))
    for pattern, replacement in _WORDS.items():
        text = re.sub(pattern, replacement, " ".join(text.split()))
    if not unknowns:
        text = re.sub(r" ?= ?-?[\d.]+$", "", text)  # a model's own guess at the result
        text = re.sub(r"(?<=[\d)%! ])x(?=[\d(. ])", "*", text)
    return " ".join(_operands(_TOKEN.findall(text), functions))


def without_number_commas(text: str, decimal_comma: bool = False) -> str:
    """1,250 is one number and 2,5 a decimal, except where a comma may part two arguments.

    With `decimal_comma`, 1,250 is a decimal too.
    """
    pieces = re.split(r"([()\[\]])", text)
    in_list = [False]
    for index, piece in enumerate(pieces):
        if piece in ("(", "["):
            in_list.append(
                piece == "[" or bool(_SEVERAL_ARGUMENTS.search(pieces[index - 1].lower()))
            )
        elif piece in (")", "]"):
            in_list = in_list[:-1] or [False]
        elif not in_list[-1] or ", " in piece:
            if decimal_comma:
                piece = _DECIMAL_COMMA.sub(r"\1.\2", piece)
            piece = _GROUPED.sub(lambda number: number[0].replace(",", ""), piece)
            pieces[index] = piece if in_list[-1] else _DECIMAL_COMMA.sub(r"\1.\2", piece)
    return "".join(pieces)


def _operands(tokens: list[str], functions: frozenset[str]) -> list[str]:
    """Fold each operand, with the signs that cling to it, into one item."""
    levels: list[list[str]] = [[]]
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        items = levels[-1]
        after_operand = bool(items) and _is_operand(items[-1], functions)
        if token == "(":
            levels.append([])
        elif token == ")" and len(levels) > 1:
            _add(levels[-2], f"({' '.join(levels.pop())})", functions)
        elif token == "!" and after_operand:
            items[-1] = f"factorial({items[-1]})"
        elif token == "%" and after_operand and not _starts_operand(following):
            items[-1] = f"percent({items[-1]})"
        elif token in _SCALES and after_operand:
            items[-1] = f"({items[-1]}*{_SCALES[token]})"
        elif token == "off" and after_operand and items[-1].startswith("percent("):
            items[-1:] = [f"(1-{items[-1]}*1)", "*"]
        elif token == "of":
            items.extend(["*"] if after_operand else [])
        elif token == "mod" and after_operand:
            items.append("%")
        else:
            _add(items, "sqrt" if token == "√" else re.sub(r"^0+(?=\d)", "", token), functions)
    while len(levels) > 1:
        unclosed = levels.pop()
        levels[-1] += ["(", *unclosed]
    return levels[0]


def _add(items: list[str], item: str, functions: frozenset[str]) -> None:
    last = items[-1] if items else ""
    is_call = item.startswith("(") and last.isidentifier() and len(last) > 2
    if (last in functions and _is_operand(item, functions)) or is_call:
        items[-1] += item if item.startswith("(") else f"({item})"
    elif _is_operand(last, functions) and (item[0].isalpha() or item[0] == "("):
        items += ["*", item]
    else:
        items.append(item)


def _is_operand(item: str, functions: frozenset[str]) -> bool:
    return bool(re.match(r"[\w(]|\.\d", item)) and item not in functions


def _starts_operand(token: str) -> bool:
    return bool(re.match(r"[\w(]|\.\d", token)) and token not in ("of", "off")
