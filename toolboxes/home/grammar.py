"""The grammar of an order: which words may stand where.

"Get it out of the fridge" has the words of "fridge off", and two objects. An order has one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product

from ovos_skill_agent.toolboxes.home.amounts import COMPARATIVES, tells_amount
from ovos_skill_agent.toolboxes.home.index import ROOM, Index
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, Tagged, has

PLAIN_VERBS = (
    "turn_on", "turn_off", "open", "close", "lock", "unlock", "start", "stop", "pause", "next",
    "previous", "mute", "unmute", "dock", "toggle", "arm", "disarm",
)  # fmt: skip
LIGHT_VERBS = frozenset({"turn", "put", "go", "let"})
"""They leave the meaning to a particle or a setting."""
_VERBS = {*PLAIN_VERBS, *LIGHT_VERBS, "raise", "lower", "dim", "brighten", "clean", "play"}
_VERBS |= {"heat", "cool", "extend", "retract", "put_on", "take_off"}
_LEFT_AS = ("on", "off", "alone", "state on", "state off", "state open", "state closed")

# A word's role, by its class. There are also `a`, an aspect, and `q`, a word of a setting.
_ROLES = {
    **dict.fromkeys(_VERBS, "v"),
    **dict.fromkeys(("on", "off", "apart", "shut"), "p"),
    **dict.fromkeys(("up", "down", "out", "away", "outward", "inward"), "d"),
    **dict.fromkeys(("the", "a", "filler"), "e"),
    **dict.fromkeys(("to", "by"), "t"),
    **dict.fromkeys((NAME, "thing"), "n"),
    **dict.fromkeys(("here", "house"), "w"),
    **{"all": "k", "it": "j", "in": "i", "at": "b", "of": "o", "except": "x", "and": "&"},
}
_THING = "(?:[ek]*[nw]|e*k)(?:[io]?[ek]*[nwk])*"
_PHRASES = {
    "V": "[ti]?e?v",  # turn; to its dock
    "P": "(?:te?)?p",  # off
    "D": "(?:te?)?d",  # down, which is a direction too
    "S": "[tbio]?e?q+",  # to 50 percent; a bit warmer
    "A": "[tbio]?e?a",  # the brightness
    "W": "[ib][ek]*w+|w+(?![nwio])",  # in the hall; upstairs
    "O": _THING,  # the lamp in the hall
    "J": "jk?",  # it; them all
    "I": f"i{_THING}",  # on the TV
    "F": f"[ot]{_THING}",  # of the lamp
    "X": f"x(?:e?[io])?{_THING}|xj",  # except in the hall
    "?": ".",
}
_PHRASE = re.compile("|".join(f"({one})" for one in _PHRASES.values()))
_REST = "[VPDSAW]*(?:X[VPDSAW]*)?"
_VERB_FIRST = re.compile(f"[WS]*V[VSAW]*[OJ]?{_REST}")  # turn the lamp off
_PARTICLE_FIRST = re.compile(f"[WS]*V+S*[PD][SAW]*[OJ]{_REST}")  # turn off the lamp
_THING_FIRST = re.compile(f"(?:[WS]*[OJA]|W|A[SW]*O){_REST}")  # lamp off; die Lampe ausschalten
_NO_THING = re.compile("[PDS][VPDS]*(?:A[VPDSAW]*)?")  # up a bit
_TAKE_A_PREPOSITION = ("pause", "play", "next", "previous", "mute", "unmute", "dock", "lock")
_MOST_READINGS = 200
_MOST_UNKNOWN = 2


@dataclass
class Command:
    """The words between two "and"s, by what they do."""

    joint: Tagged | None = None
    shape: str = ""
    """A letter for each phrase."""
    verbs: list[Tagged] = field(default_factory=list)
    rest: list[Tagged] = field(default_factory=list)
    """Particles and settings, with their prepositions."""
    target: list[Tagged] = field(default_factory=list)


def readings(terms: Sequence[Tagged], usable: frozenset[str]) -> Iterator[Sequence[Tagged]]:
    """Each with one class a word, likeliest first. A class "color red" is usable as "color"."""
    if sum(not term.tags for term in terms) > _MOST_UNKNOWN:
        return
    options = []
    for at, term in enumerate(terms):
        tags = [tag for tag in term.tags if tag.split()[0] in usable or tag[0] == ASPECT]
        if term.key[:1] == KIND:
            # "Switch" and "lock" are verbs only where a clause opens.
            opens = not at or terms[at - 1].has("filler", "and", "did")
            verbs = [tag for tag in tags if tag in _VERBS and opens]
            tags = verbs + [tag for tag in tags if tag not in _VERBS]
        if not term.tags and _is_in_a_name(terms, at):
            tags = [NAME]
        options.append([term.taken_as(tag) for tag in tags])
    yield from islice(product(*options), _MOST_READINGS)


def parses(terms: Sequence[Tagged], index: Index) -> Iterator[list[Command]]:
    """Each way to sort the words into phrases, whether or not those make an order."""
    terms = _with_plain_exception(terms)
    usable = (tag for term in terms for tag in term.tags if _role(tag))
    for reading in readings(terms, frozenset(tag.split()[0] for tag in usable)):
        said = [term for term in reading if not term.has("filler")]
        roles = "".join(_role_after(*pair, index) for pair in pairwise([Tagged(""), *said]))
        commands = [Command()]
        for found in _PHRASE.finditer(roles):
            phrase, letter = said[slice(*found.span())], [*_PHRASES][(found.lastindex or 1) - 1]
            if found[0] == "&":
                commands.append(Command(phrase[0]))
                continue
            command = commands[-1]
            command.shape += letter
            command.verbs += phrase[-1:] if letter == "V" else []
            command.rest += phrase if letter in "PDSA" else []
            command.target += phrase if letter in "WOJIFX" else []
        yield [one for one in commands if one.shape]


def are_orders(commands: Sequence[Command], is_a_request: bool, index: Index) -> bool:
    """`is_a_request` if a verb, a "please" or a "could you" has made one of the utterance."""
    verb_last, is_led = "verb last" in index.words.style, False
    for command in commands:
        shape = _with_adjuncts(command)
        if is_led and not command.verbs:  # "... and the fan", "... and in the attic"
            shape = "V" + re.sub("^(?:[IF]|WO)", "O", shape)
        if _VERB_FIRST.fullmatch(shape) or (_PARTICLE_FIRST.fullmatch(shape) and not verb_last):
            is_led = True
            continue
        if not (_THING_FIRST.fullmatch(shape) or _NO_THING.fullmatch(shape)):
            return False
        if not is_a_request and _may_only_tell(command, verb_last):
            return False
    # "The oven's on" tells, and "Nora's light on" orders.
    return not any(
        re.search("['’]s$", term.source[slice(*term.span)]) and term is one.target[-1]
        for one in commands
        for term in one.target
        if one.shape[0] != "V"
    )


def _with_plain_exception(terms: Sequence[Tagged]) -> Sequence[Tagged]:
    """ "But leave the hall on" is "except the hall". "And leave the house" is not."""
    if has(terms, "except") and terms[-1].has("one") and not terms[-1].has(NAME):
        return terms if terms[-2].key[0] == KIND else terms[:-1]  # "except the left one"
    at = next((at for at, term in enumerate(terms[:-2]) if term.has("leave")), 0)
    if not at or not terms[-1].has(*_LEFT_AS) or not has(terms[at + 1 : -1], NAME):
        return terms
    order = terms[: at - terms[at - 1].has("and")]
    return [*order, terms[at].taken_as("except"), *terms[at + 1 : -1]]


def _with_adjuncts(command: Command) -> str:
    """Its shape, in which what follows a preposition is a place if something calls for it."""
    shape = re.sub("([OJA].*)WO", r"\1I", command.shape)  # on the kitchen speaker
    if has(command.verbs, *_TAKE_A_PREPOSITION) or any(t.key == "*media" for t in command.target):
        return re.sub("[IF]", "W", shape)  # skip a song on the TV
    shape = re.sub("A[^IF]*[IF]", lambda one: one[0][:-1] + "W", shape)  # the volume up on the TV
    return re.sub("(O[VPS]+)I", r"\1W", shape)  # the light on in the attic


def _may_only_tell(command: Command, verb_last: bool) -> bool:
    """As "the oven on" and "de deur sluit" may. "Oven on" and "de deur sluiten" do not."""
    if not command.target or not command.target[0].has("the"):
        return False
    if not verb_last:
        return bool(re.search("[VPD]", command.shape))
    return command.shape[-1] == "V" and not re.search("n$| ", command.verbs[-1].text)


def _role(tag: str) -> str:
    is_a_setting = tells_amount(tag) or tag in COMPARATIVES
    return "a" if tag[0] == ASPECT else "q" if is_a_setting else _ROLES.get(tag, "")


def _role_after(before: Tagged, term: Tagged, index: Index) -> str:
    role = _role(term.tags[0])
    if term.has("to", "at") and before.has(NAME):
        # "Machine à café" is a name, and so is "the door to the garden".
        is_inner = (before.key, term.key) in index.pairs
        return "o" if is_inner or (before.key in ("*door", "*gate") and term.has("to")) else role
    return "w" if role == "n" and (term.key in index.place_keys or term.key == ROOM) else role


def _is_in_a_name(terms: Sequence[Tagged], at: int) -> bool:
    """Where an unknown word can only name a device or a place: "the attic light"."""
    following = next((term for term in terms[at:] if term.tags), None)
    before = next((one for one in reversed(terms[:at]) if one.tags and not one.has("the")), None)
    led = next((one for one in reversed(terms[:at]) if one.tags), None)
    if led and led.has("the", "all", "on", "off", NAME) and following and following.has(NAME):
        return True
    return bool(before and before.has("in", "of", "except"))
