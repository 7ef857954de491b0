"""What is said to the skill itself and answered without the model, aloud or on the page."""

from ovos_skill_agent.agent.history import Conversation
from ovos_skill_agent.agent.tools import Asker
from ovos_skill_agent.plugins.host import Setup
from ovos_skill_agent.speech.phrases import phrase
from ovos_skill_agent.understanding.controls import Control
from ovos_skill_agent.voice import explain, status
from ovos_skill_agent.voice.journal import Record


def own_reply(
    control: Control | None, setup: Setup, conversation: Conversation, asker: Asker, record: Record
) -> tuple[str, str] | None:
    """The text, and the name of its dialog."""
    lang = asker.lang
    match control:
        case Control.start_over:
            return phrase(lang, "started_over"), "started_over"
        case Control.how_so:
            record.is_private |= any(turn.is_secret for turn in conversation.turns[-1:])
            return explain.account(conversation, lang), "account"
        case Control.check_settings:
            return status.spoken(setup, lang), "status"
        case Control.what_can_you_do if setup.agent.brain:
            return explain.abilities(setup.agent.tools(asker), lang), "abilities"
    return None
