"""Fillers, and what a speaker takes back: "twelve, no wait, fourteen".

A marker such as "sorry" corrects only if what follows it is of the same kind as something shortly
before it. Otherwise every word stays, and the model reads it as it was said.
"""

from dataclasses import dataclass, replace

from ovos_skill_agent.understanding.spoken.tokens import Line, Rewrite, Token

_REACH = 10
_MARKERS = ("corrections", "weak_corrections", "paused_corrections")
_KINDS = ("operators", "dayparts", "units", "months", "days", "switches", "rooms", "colours")
_NUMBER = "number"


@dataclass(frozen=True)
class _Chunk:
    kind: str
    """Empty for a word of no known kind."""
    key: str
    tokens: tuple[Token, ...]

    def parallels(self, other: "_Chunk") -> bool:
        by_kind = self.kind == other.kind and self.kind not in ("", "operators")
        return by_kind or self.key == other.key


def drop_filler(line: Line, at: int) -> Rewrite | None:
    start = at + (line[at].text == ",")
    end = line.past(start, "fillers")
    if not end or line.past(start, "idioms") or line[start].text.isupper():
        return None
    if line.follows(start, "determiners") and line.past(start, "also_nouns"):
        return None
    while line[end].text in (",", "…") or (line[end].text == "." and end + 1 < len(line)):
        end += 1
    return end, []


def corrected(line: Line) -> Line:
    if not line.mentions(*_MARKERS):
        return line
    said: list[_Chunk] = []
    at = 0
    while at < len(line):
        end, firm = _marker(line, at)
        if end == at:
            piece, at = _piece(line, at)
            said.append(piece)
        elif firm is not None and (dropped := _broken_off(line, said, end)):
            del said[-dropped:]
            at = end
        elif firm is not None and (mended := _mend(line, said[-_REACH:], end, firm)):
            said[-_REACH:], at = mended
        else:
            said.append(_Chunk("", "", tuple(line.tokens[at:end])))
            at = end
    return Line([token for piece in said for token in piece.tokens], line.words)


def _broken_off(line: Line, said: list[_Chunk], start: int) -> int:
    """How many pieces go when a sum breaks off at its operator: "9 plus, sorry, 8 plus 5"."""
    if len(said) < 2 or said[-1].kind != "operators" or line.ends(start):
        return 0
    first, end = _piece(line, start)
    if first.kind == "operators":
        return 1
    starts_over = first.kind == said[-2].kind == _NUMBER and not line.ends(end)
    return 2 if starts_over and _piece(line, end)[0].key == said[-1].key else 0


def _marker(line: Line, at: int) -> tuple[int, bool | None]:
    """The end of a run of markers, and whether it is firm. None if it corrects nothing."""
    end, found = at, []
    while True:
        place = end
        while place < end + 3 and line[place].text in (",", ".", "-", "—", "…"):
            place += 1
        cue = next((cue for cue in _MARKERS if line.past(place, cue)), None)
        if not cue or line[place].kept:
            break
        found.append(cue)
        end = line.skip(place, cue)
    if not found:
        return at, None
    if found == ["paused_corrections"] and place == end:
        return end, None  # Spanish "cinco, no seis" is five and not six.
    return place, "corrections" in found or len(found) > 1


def _piece(line: Line, at: int) -> tuple[_Chunk, int]:
    kind, end = "", at + 1
    if line[at].values:
        is_article = line[at].unsure and line.past(at, "articles", "only_articles")
        kind = "" if is_article and not line.past(end, "units") else _NUMBER
    elif kind := next((kind for kind in _KINDS if line.past(at, kind)), ""):
        end = line.skip(at, kind)
    return _Chunk(kind, " ".join(line.keys[at:end]), tuple(line.tokens[at:end])), end


def _mend(
    line: Line, said: list[_Chunk], start: int, firm: bool
) -> tuple[list[_Chunk], int] | None:
    repair: list[_Chunk] = []
    ends = [start]
    while len(repair) < _REACH and not line.ends(ends[-1]) and not line.past(ends[-1], *_MARKERS):
        piece, end = _piece(line, ends[-1])
        repair.append(piece)
        ends.append(end)
    size, place = max(
        ((_overlap(said[at:], repair), at) for at in range(len(said))), default=(0, 0)
    )
    if not size:
        return None
    old, new, tail = said[place : place + size], repair[:size], said[place + size :]
    rest, end = repair[size:], ends[size]
    if all(one.key == other.key for one, other in zip(old, new, strict=True)) or not any(
        piece.kind for piece in new
    ):
        # Words of no known kind: "in Paris, no wait, in London" starts a phrase over.
        restarts = firm and rest and tail and abs(len(rest) - len(tail)) <= 1
        if restarts and (size > 1 or line.past(start, "joints") or old[0].key == line.keys[0]):
            return [*said[:place], *_in_place_of(old, new)], end
        return None
    only_units = all(piece.kind in ("units", "dayparts") for piece in tail)
    if not firm and (not only_units or line.past(end, "after_pronoun")):
        return None
    if tail and rest and not line.past(end, "joints", "courtesy", "operators"):
        if len(tail) > 1 and size == 1:
            return None
        if size == 1 and not (only_units and not rest[0].kind):
            tail = []  # "Three apples, I mean four pears" replaces the noun too.
    numbers = [piece for piece in said if piece.kind == _NUMBER]
    shares_number = any(piece.key == other.key for piece in new for other in numbers)
    in_sum = any(piece.kind == "operators" for piece in new)
    if (len(numbers) > 1 and size == 1 and not only_units) or (in_sum and not shares_number):
        new = [_as_guess(piece) for piece in new]
    return [*said[:place], *_in_place_of(old, new), *tail], end


def _overlap(said: list[_Chunk], repair: list[_Chunk]) -> int:
    size = 0
    while size < min(len(said), len(repair)) and said[size].parallels(repair[size]):
        size += 1
    # An operator needs its operand: "2 plus 12, no, 14 plus" has not started over yet.
    return size - (size > 1 and repair[size - 1].kind == "operators")


def _in_place_of(old: list[_Chunk], new: list[_Chunk]) -> list[_Chunk]:
    first, *others = new[0].tokens
    return [replace(new[0], tokens=(replace(first, gap=old[0].tokens[0].gap), *others)), *new[1:]]


def _as_guess(piece: _Chunk) -> _Chunk:
    tokens = tuple(replace(token, guess=bool(token.values)) for token in piece.tokens)
    return replace(piece, tokens=tokens)
