"""A wish for a list. Any run of the speaker's words may be the item, so none is made up."""

from collections.abc import Mapping

from ovos_skill_agent.agent.jobs import Job
from ovos_skill_agent.agent.menus import Chooser, Chosen
from ovos_skill_agent.agent.messages import ToolCall
from ovos_skill_agent.agent.route import HOME
from ovos_skill_agent.speech.vocabulary import table
from ovos_skill_agent.toolboxes.home.choosing.options import NOTHING
from ovos_skill_agent.toolboxes.home.choosing.shortlist import by_words, keys_said
from ovos_skill_agent.toolboxes.home.labels import handles
from ovos_skill_agent.toolboxes.home.reader import RequestReader
from ovos_skill_agent.toolboxes.home.targets import ACT, Order
from ovos_skill_agent.toolboxes.home.words import SLIGHT, as_written, has
from ovos_skill_agent.understanding.clauses import Mood

LISTS = "needs/lists"
BUY, NOTE, STRIKE, READ = "buy", "todo", "cross off", "read list"
ITEMS = Job(
    "home lists",
    f'Someone speaks to the keeper of their lists. Reply "{BUY} ITEM" if they need something, '
    f'"{NOTE} TASK", "{STRIKE} ITEM", "{READ}" or "{NOTHING}". Copy their own word for the item.',
    (
        ("we've finished the olive oil", f"{BUY} olive oil"),
        ("leeks can come off, I found some", f"{STRIKE} leeks"),
        ("het zout is bijna op", f"{BUY} zout"),
        ("we're out of luck", NOTHING),
        ("Honig haben wir keinen mehr", f"{BUY} Honig"),
        ("I must remember to oil the hinges", f"{NOTE} oil the hinges"),
        ("start a list for the party", NOTHING),
        ("já comprei as cebolas", f"{STRIKE} cebolas"),
    ),
)
_LONGEST_ITEM = 6
_POSSIBLE, _LIKELY = 0.25, 0.5
"""Bounds on the embedder's weight for lists."""
_SURE = 0.6


def is_for_a_list(reader: RequestReader, weights: Mapping[str, float]) -> bool:
    if not reader.index.by_domain.get("todo"):
        return False
    if not weights:
        return _names_a_list(reader)
    return weights[LISTS] >= max(_POSSIBLE, weights[HOME])


def choose_item(reader: RequestReader, chooser: Chooser) -> Chosen | str:
    """Or the option that has no item."""
    said, terms = reader.utterance, reader.terms
    is_order = said.mood is not Mood.remark
    is_striking = is_order and has(terms, "off", "remove") and not has(terms, "add")
    verbs = (STRIKE,) if is_striking else (BUY, NOTE, STRIKE)
    items = {f"{verb} {one}": (verb, one) for one in _runs(reader) for verb in verbs}
    option, certainty, _ = chooser.pick(ITEMS, said.text, [*items, READ, NOTHING])
    if option not in items:
        return option
    is_likely = chooser.weigh(said.text).get(LISTS, 1) >= _LIKELY
    if not is_likely and certainty < _SURE:
        return NOTHING
    verb, item = items[option]
    named, usual = _lists(verb, item, reader)
    ids = named or usual
    any_list = table(reader.index.lang, "home_words.list")["*list"][0]
    target = handles(ids) if len(ids) == 1 else any_list
    order = Order("remove" if verb == STRIKE else "add", target, items=item)
    is_plain = said.mood is Mood.request and not (reader.is_negated or said.times)
    is_sure = is_plain and is_likely and certainty >= _SURE and _names_a_list(reader)
    # An item is lost for good.
    return Chosen((ToolCall(ACT, order.arguments()),), not is_sure or verb == STRIKE and not named)


def _names_a_list(reader: RequestReader) -> bool:
    return any(one.key == "*list" for one in reader.terms)


def _runs(reader: RequestReader) -> list[str]:
    terms = reader.terms
    runs = (
        terms[start : start + size]
        for start in range(len(terms))
        for size in range(1, min(_LONGEST_ITEM, len(terms) - start) + 1)
    )
    return [
        as_written(run)
        for run in runs
        if not has([run[0], run[-1]], *SLIGHT, "and", "it", "off", "thing", "all")
        and not any(one.key == "*list" for one in run)
    ]


def _lists(verb: str, item: str, reader: RequestReader) -> tuple[set[str], set[str]]:
    """Those that are named; and the one just spoken of, or else those for such things."""
    index, lists = reader.index, reader.index.by_domain["todo"]
    keys = keys_said(reader.terms, index) - {one.key for one in index.hear(item)} - {"*list"}
    worded = by_words(keys - index.place_keys, lists, index)
    for_shopping = lists & index.by_key.get("=shopping", set())
    usual = lists - for_shopping if verb == NOTE else for_shopping
    named = {one for one in worded if worded[one] == max(worded.values())}
    return named, lists & {*reader.scene.last} or usual
