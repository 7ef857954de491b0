"""Which words of a request the home knows, and which of them name what a call acts on."""

from collections.abc import Collection, Sequence

from ovos_skill_agent.toolboxes.home.grammar import LIGHT_VERBS, PLAIN_VERBS
from ovos_skill_agent.toolboxes.home.index import Index
from ovos_skill_agent.toolboxes.home.words import ASPECT, KIND, NAME, SLIGHT, Tagged
from ovos_skill_agent.understanding.unaccounted import Known

_WAYS = (
    "on", "off", "out", "up", "down", "shut", "brighter", "dimmer", "warmer", "cooler", "louder",
    "quieter", "faster", "slower", "percent", "degrees", "kelvin", "half", "max", "min", "low",
    "medium", "high", "bit", "lot", "color", "mode", "scale", "filler",
)  # fmt: skip


def known_words(text: str, ids: Collection[str], index: Index) -> Known:
    terms = [one for one in index.hear(text) if set(one.tags) - SLIGHT or one.has("filler")]
    own = _naming(terms, set(ids), index)
    named = [one for one in terms if one.key in own]
    vague = [one for one in terms if one.has("thing", "here", "house") or one.key[:1] == ASPECT]
    return Known(
        [one.span for one in named or vague[:1]],
        [one.span for one in terms if any(tag.split()[0] in _WAYS for tag in one.tags)],
        [one.span for one in terms if one.has(*LIGHT_VERBS, *PLAIN_VERBS)],
        [one.span for one in terms if one.has(NAME)],
        [one.span for one in terms],
    )


def _naming(terms: Sequence[Tagged], ids: set[str], index: Index) -> set[str]:
    """In "all lights bar the nursery", a call for all of them makes nothing of the nursery."""
    keys = {one.key for one in terms if one.has(NAME) and one.key[0] != ASPECT}
    fitting = {key: ids & index.by_key.get(key, set()) for key in keys}
    found: set[str] = set()
    for are_kinds in (True, False):
        said = {key for key in keys if fitting[key] and (key[0] == KIND) == are_kinds}
        found |= said if set().union(*(fitting[key] for key in said)) == ids else set()
    return found
