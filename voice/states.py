"""A turn's phases, and what each utterance and each stop does in them.

Both are judged by the phase in which they reached the bus, however long ovos-core held them.
"""

from enum import Enum, auto


class Phase(Enum):
    PAST = auto()
    """It came before the session's latest question or stop, and core let that one pass it."""
    THINKING = auto()
    ASKING = auto()
    """A question of the turn's is on its way, and the listener has yet to hear it."""
    WAITING_FOR_YES = auto()
    WAITING_TO_GO_ON = auto()
    ACTING = auto()
    SPEAKING = auto()
    OPEN = auto()
    """Over, a moment ago, and its last sentence was a question."""
    OVER = auto()


class Cue(Enum):
    YES = auto()
    LATE_YES = auto()
    """A yes to a confirmation that had ended by the time that core passed it on."""
    YES_AND = auto()
    """A yes, and then a further request."""
    GO_ON = auto()
    NO = auto()
    """Also "never mind" and "undo"."""
    DOUBT = auto()
    """It sounds like an answer, and is neither a yes nor a no."""
    WORDS = auto()
    STOP = auto()
    """The word, one of core's own phrases for it, or a button."""


class Reaction(Enum):
    IGNORE = auto()
    AGREE = auto()
    DECLINE = auto()
    REASK = auto()
    """Once. After that, it declines."""
    RETRACT = auto()
    """The act is stopped, if it still can be, and what became of it is said."""
    BEGIN = auto()
    """A new turn takes the place of this one."""
    DROP = auto()
    """A new turn that ends at once, as stopped."""
    REOFFER = auto()
    """Once the session is quiet, a new turn asks about the action again."""
    END = auto()


_TABLE = """
                  YES     LATE_YES  YES_AND  GO_ON    NO       DOUBT   WORDS  STOP
PAST              IGNORE  REOFFER   DROP     IGNORE   IGNORE   DROP    DROP   IGNORE
THINKING          IGNORE  REOFFER   BEGIN    IGNORE   BEGIN    BEGIN   BEGIN  END
ASKING            IGNORE  REOFFER   BEGIN    IGNORE   DECLINE  IGNORE  BEGIN  END
WAITING_FOR_YES   AGREE   AGREE     AGREE    REASK    DECLINE  REASK   BEGIN  END
WAITING_TO_GO_ON  AGREE   AGREE     BEGIN    AGREE    DECLINE  BEGIN   BEGIN  END
ACTING            IGNORE  REOFFER   BEGIN    IGNORE   RETRACT  BEGIN   BEGIN  END
SPEAKING          IGNORE  REOFFER   BEGIN    IGNORE   BEGIN    BEGIN   BEGIN  END
OPEN              BEGIN   BEGIN     BEGIN    BEGIN    BEGIN    BEGIN   BEGIN  END
OVER              BEGIN   REOFFER   BEGIN    BEGIN    BEGIN    BEGIN   BEGIN  END
"""
_COLUMNS, *_ROWS = map(str.split, _TABLE.strip().splitlines())
REACTIONS = {
    (Phase[state], Cue[heard]): Reaction[reaction]
    for state, *reactions in _ROWS
    for heard, reaction in zip(_COLUMNS, reactions, strict=True)
}
