"""A sum in words, so that the listener hears what was worked out."""

import ast
import math
from dataclasses import dataclass
from fractions import Fraction

from ovos_skill_agent.speech.numbers import say_about, say_given, say_price
from ovos_skill_agent.speech.phrases import locale_folder, phrase
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.math.expression import Real

_MOST_NUMBERS = 6
_LARGEST_MIXED = 10
_OPEN, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
"""How tightly words hold together. What follows "the square root of 9" might belong to it."""
_SIGNS: dict[type, tuple[str, int]] = {
    ast.Add: ("+", _SUM),
    ast.Sub: ("-", _SUM),
    ast.Mult: ("*", _PRODUCT),
    ast.Div: ("/", _PRODUCT),
    ast.Mod: ("%", _PRODUCT),
    ast.Pow: ("**", _POWER),
}


class _UnsayableError(Exception):
    """By ear it would be too long, or could be taken for another sum."""


@dataclass(frozen=True)
class _Phrasing:
    text: str
    binding: int = _ATOM
    pauses: bool = False
    """A comma in it stands for a bracket, so that every later step needs one too."""


def say_sum(tree: ast.expr, value: Real, money: bool, lang: str, amount: str = "") -> str | None:
    """None where only the result can be said. `amount` is the result with its unit."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
    numbers = [node.value for node in nodes if isinstance(node, ast.Constant)]
    if (
        len(numbers) > _MOST_NUMBERS
        or len(nodes) > 3 * _MOST_NUMBERS
        or isinstance(tree, ast.Constant | ast.Name)
    ):
        return None
    reader = _Narrator(lang, money)
    try:
        words = reader.step(tree) if reader.is_one_number(tree) else reader.read(tree)
    except _UnsayableError:
        return None
    in_fractions = reader.said_a_fraction and not money and all(type(n) is int for n in numbers)
    result = amount or say_result(value, money, lang)
    if fraction := in_fractions and not amount and reader.as_fraction(value):
        result = phrase(lang, "list_or", first=f"{fraction},", last=result)
    return phrase(lang, "math_sum", sum=words.text[0].upper() + words.text[1:], value=result)


def say_part_of(value: float, whole: str, lang: str) -> str | None:
    """ "A third of 1 cup", for a fraction that no short decimal gives."""
    fraction = round(value, 3) != value < 1 and _Narrator(lang, False).as_fraction(value)
    wording = table(lang, "sum_wording.list")["of"][0]
    return wording.format(a=fraction, b=whole) if fraction else None


def say_count(number: int, lang: str) -> str:
    from ovos_number_parser import pronounce_number

    return str(pronounce_number(number, locale_folder(lang)[:2]))


def say_result(value: Real, money: bool, lang: str) -> str:
    return say_price(value, lang) if money else say_about(value, lang, noise=0)


class _Narrator:
    def __init__(self, lang: str, money: bool) -> None:
        self._lang = lang
        self._money = money
        self._parts = table(lang, "fractions.list")
        self.said_a_fraction = False

    def read(self, node: ast.expr) -> _Phrasing:
        if fraction := self.fraction(node):
            self.said_a_fraction = True
            return _Phrasing(self._fraction_words(*fraction))
        match node:
            case ast.Constant(int() | float() as number):
                if number and not 1e-6 <= number < 1e15:
                    raise _UnsayableError  # a power of ten would run into the sum
                return _Phrasing(say_given(number, self._lang, cents=self._money))
            case ast.Name(name):
                return _Phrasing(name)
            case ast.UnaryOp(ast.USub(), ast.Constant() as number):
                text = self.read(number).text
                return _Phrasing(phrase(self._lang, "number_negative", number=text))
            case ast.Call(ast.Name("percent"), [ast.Constant(int() | float() as number)]):
                return _Phrasing(self._form("percent", say_given(number, self._lang)))
            case ast.Call(ast.Name("sqrt" | "cbrt" as name), [argument]):
                return _Phrasing(self._form(name, self._operand(argument, _ATOM)), _OPEN)
            case ast.Call(ast.Name("mean" | "avg" | "average"), [*others, last]) if others:
                listed = ", ".join(self._operand(other, _ATOM) for other in others)
                return _Phrasing(self._form("mean", listed, self._operand(last, _ATOM)), _SUM, True)
            case ast.Call(ast.Name("sum"), [first, *others]):
                for other in others:
                    first = ast.BinOp(first, ast.Add(), other)
                return self.read(first)
        return self._idiom(node) or self.step(node)

    def step(self, node: ast.expr) -> _Phrasing:
        if not isinstance(node, ast.BinOp) or type(node.op) not in _SIGNS:
            raise _UnsayableError
        sign, binding = _SIGNS[type(node.op)]
        left, after, right = self.read(node.left), self.read(node.right), node.right
        if sign == "*" and left.binding == _ATOM and after.binding == _SUM:
            left, after, right = after, left, node.left
        pauses = left.pauses or left.binding < binding + (sign == "**")
        first = left.text + "," * pauses
        if sign == "**" and isinstance(right, ast.Constant) and right.value in (2, 3):
            return _Phrasing(self._form(f"**{right.value:.0f}", first), binding, pauses)
        # a + (b + c) and a * (b * c) need no brackets.
        needed = binding + (sign not in ("+", "*"))
        second = self._operand(right, needed)
        runs_on = after.binding < needed
        return _Phrasing(self._form(sign, first, second), _OPEN if runs_on else binding, pauses)

    def is_one_number(self, node: ast.expr) -> bool:
        """Said as a fraction, the sum would be its own result."""
        match node:
            case ast.BinOp(ast.Constant(int()), ast.Add(), part):
                return bool(self.fraction(part))
        return bool(self.fraction(node))

    def fraction(self, node: ast.expr) -> tuple[int, int] | None:
        match node:
            case ast.BinOp(ast.Constant(int(above)), ast.Div(), ast.Constant(int(below))):
                simple = 0 < above < below and math.gcd(above, below) == 1
                return (above, below) if simple and str(below) in self._parts else None
        return None

    def as_fraction(self, value: Real) -> str | None:
        if not 0 < value < _LARGEST_MIXED:
            return None
        near = Fraction(value).limit_denominator(100)
        if not math.isclose(near, value, rel_tol=1e-12) or str(near.denominator) not in self._parts:
            return None
        whole, above = divmod(near.numerator, near.denominator)
        part = self._fraction_words(above, near.denominator)
        return self._form("mixed", str(whole), part) if whole else part

    def _idiom(self, node: ast.expr) -> _Phrasing | None:
        """Percentages and fractions as people say them, and not as the parser spells them out."""
        match node:
            case ast.BinOp(
                ast.BinOp(
                    ast.Constant(1), ast.Sub(), ast.BinOp(share, ast.Mult(), ast.Constant(1))
                ),
                ast.Mult(),
                whole,
            ) if _is_percent(share):
                text = self._form("off", self.read(share).text, self._operand(whole, _ATOM))
                return _Phrasing(text, _SUM, True)
            case ast.BinOp(
                whole, ast.Mult(), ast.BinOp(ast.Constant(1), ast.Add() | ast.Sub() as sign, share)
            ) if _is_percent(share):
                before = self.read(whole)
                first = before.text + "," * (before.binding < _ATOM)
                text = self._form(_SIGNS[type(sign)][0], first, self.read(share).text)
                return _Phrasing(text, _SUM, before.binding < _ATOM)
            case ast.BinOp(ast.Constant(int(whole)), ast.Add(), part) if self.fraction(part):
                return _Phrasing(self._form("mixed", str(whole), self.read(part).text))
            case ast.BinOp(ast.BinOp(share, ast.Mult(), above), ast.Div(), below) if self.fraction(
                part := ast.BinOp(above, ast.Div(), below)
            ) and (self.fraction(share) or _is_percent(share)):
                return self.read(ast.BinOp(share, ast.Mult(), part))
            case ast.BinOp(share, ast.Mult(), whole) if self.fraction(share) or _is_percent(share):
                form = "half" if self.fraction(share) == (1, 2) else "of"
                text = self._form(form, self.read(share).text, self._operand(whole, _ATOM))
                return _Phrasing(text, _PRODUCT)
        return None

    def _operand(self, node: ast.expr, binding: int) -> str:
        """What follows a sign. A pause cannot open a bracket, so the bracket is named."""
        words = self.read(node)
        is_call = isinstance(node, ast.Call)
        if (words.binding >= binding or is_call) and not words.pauses:
            return words.text
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
            left, right = self.read(node.left), self.read(node.right)
            if left.binding == right.binding == _ATOM:
                name = "sum" if isinstance(node.op, ast.Add) else "product"
                return self._form(name, left.text, right.text)
        raise _UnsayableError

    def _fraction_words(self, above: int, below: int) -> str:
        one, several, *_ = self._parts[str(below)]
        return one if above == 1 else f"{say_count(above, self._lang)} {several}"

    def _form(self, name: str, first: str, second: str = "") -> str:
        return table(self._lang, "sum_wording.list")[name][0].format(a=first, b=second)


def _is_percent(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "percent"
