"""Find sentences of an exam among what a model or the classifier is shown.

To let CI guard an exam that may not be kept here, add its fingerprints to tests/exams.hashes:

    PYTHONPATH=tests python -m support.copies FILE_OR_FOLDER...
"""

import ast
import hashlib
import json
import re
import sys
import textwrap
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import yaml

from ovos_skill_agent.speech.words import plain

ROOT = Path(__file__).parents[2]
HASHES = ROOT / "tests" / "exams.hashes"
_ASKED = {"say", "before", "text", "sentences", "asked"}
_TEACHING = ("agent", "brains", "documents", "loops", "toolboxes")
# Not the product's stop words: a change to those would spoil the hashes.
_FILLING = frozenset(
    """
    a an the this that these those some any my our your i im ive me we us you it its is are was were
    be been am do does did have has had can could would will should to of in at for with from by
    about and or so there please hey ok what whats who whos how hows which many much tell give know
    der die das den dem des ein eine einen ist sind ich mir mein meine du es im zu von und bitte wie
    wer viel viele el la los las un una unos son de del en al y por favor que cual quien cuanto
    cuantos mi le les l d du une est sont et je j qui quel quelle combien ce il s qu c mon ma te
    plait het een zijn ik mijn van wat hoe hoeveel o os as um uma e da dos na em quem qual quanto
    quantos meu minha one two three four five six seven eight nine ten eleven twelve fifteen twenty
    thirty forty fifty sixty seventy eighty ninety hundred thousand
    """.split()  # noqa: SIM905
)


@cache
def telling(text):
    """The beginnings of its telling words. A question with other numbers is the same question.

    If there are not two of them, only the same wording is a copy.
    """
    words = plain(text).split()
    stems = {one.removesuffix("s")[:6] for one in words if one not in _FILLING and one.isalpha()}
    return frozenset(stems if len(stems) > 1 else [" ".join(words)])


def is_stock(text):
    """Three words, or four of which one tells: anyone would write "what time is it"."""
    return len(plain(text).split()) <= (3 if len(telling(text)) > 1 else 4)


def copies(shown, asked):
    """Pairs with the same telling words, or with three in common that are 60% of all they have."""
    by_word = defaultdict(list)
    for question in {one for one in asked if not is_stock(one)}:
        for word in telling(question):
            by_word[word].append(question)
    for text in (one for one in shown if not is_stock(one)):
        met = Counter(question for word in telling(text) for question in by_word[word])
        for question, shared in met.items():
            in_all = len(telling(text) | telling(question))
            if shared == in_all or shared >= max(3, 0.6 * in_all):
                yield text, question


def fingerprint(words):
    return hashlib.sha256(" ".join(sorted(words)).encode()).hexdigest()[:10]


def hashed_copies(shown, hashes):
    """A hash can only tell of the same telling words, or of those and one more."""
    for text in (one for one in shown if not is_stock(one)):
        words = telling(text)
        less = [words - {one} for one in words] if len(words) > 3 else []
        if any(fingerprint(each) in hashes for each in (words, *less)):
            yield text


def questions(*paths):
    """Of JSON Lines and YAML files, in whichever folders below. Else a file's strings or lines."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from questions(*path.rglob("*.jsonl"), *path.rglob("*.yaml"))
            continue
        text = path.read_text("utf-8-sig")
        if path.suffix == ".jsonl":
            yield from _texts([json.loads(line) for line in text.splitlines() if line.strip()])
        elif path.suffix == ".yaml":
            yield from _texts(yaml.safe_load(text))
        else:
            yield from _strings(text) if path.suffix == ".py" else text.splitlines()


def shown(root=ROOT):
    """Each line and sentence of the examples, the skills and the source's strings, with its file.

    The source is read and not run, so that a toolbox which needs a server shows its lessons too.
    """
    found = {}
    taught = (path for name in _TEACHING for path in (root / name).rglob("*.py"))
    for path in [*root.glob("[a-z]*/**/*requests.txt"), *root.glob("skills/*/*.md"), *taught]:
        text = path.read_text("utf-8")
        for line in "\n".join(_strings(text) if path.suffix == ".py" else [text]).splitlines():
            parts = [] if path.suffix == ".txt" else re.split(r'(?<=[.?!:]) |"', line)
            found |= dict.fromkeys(map(str.strip, [line, *parts]), path.relative_to(root))
    return found


def _strings(source):
    """Less the docstrings, which are for programmers, and names, which have no space."""
    nodes = list(ast.walk(ast.parse(source)))
    notes = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in notes)
    return (value for value in values if isinstance(value, str) and " " in value)


def _texts(value, is_asked=False):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts(inner, key in _ASKED)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner, is_asked)
    elif is_asked and isinstance(value, str):
        yield value


if __name__ == "__main__":
    new = {fingerprint(telling(one)) for one in questions(*sys.argv[1:]) if not is_stock(one)}
    known = HASHES.read_text().split() if HASHES.exists() else []
    HASHES.write_text(textwrap.fill(" ".join(sorted({*known, *new})), 100) + "\n")
