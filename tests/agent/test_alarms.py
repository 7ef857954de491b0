"""What is plain gets help at once, what is in doubt one question, and all else no alarm."""

from contextlib import closing

import pytest

from ovos_skill_agent import Asker, Conversation, Settings, build_agent
from ovos_skill_agent.agent.cancel import Cancellation
from ovos_skill_agent.agent.route import By
from ovos_skill_agent.agent.understand import Understanding
from ovos_skill_agent.assemble import load_embedder
from ovos_skill_agent.plugins.chat import Chats
from ovos_skill_agent.speech.vocabulary import languages
from ovos_skill_agent.understanding import care
from ovos_skill_agent.understanding.care import QUESTIONS, Concern
from ovos_skill_agent.understanding.embedder import EmbedderError
from support.bench import bench, said
from support.household import Room
from support.ovos import running_ovos
from support.real import require
from support.scripted import says

HURT = "Is somebody hurt?"


@pytest.fixture(scope="module")
def brainless():
    with closing(build_agent(Settings(brain="none", toolboxes=[]))) as agent:
        agent.country = str
        yield agent


def talk(agent, *texts, lang="en-US"):
    conversation = Conversation()
    return [" ".join(said(agent.ask(text, conversation, Asker(lang)))) for text in texts]


def help_for(concern, lang="en-US"):
    return care.reply(Concern(concern), lang, "")


@pytest.mark.parametrize(
    ("lang", "cry", "concern", "yes", "no"),
    [
        ("en", "Somebody help me!", "emergency", "Yes.", "No, we're fine."),
        ("en", "I can smell smoke", "fire", "I think so", "false alarm"),
        ("en", "someone is following me", "danger", "maybe", "it was just the TV"),
        ("en", "I've been saving up my pills", "self_harm", "sometimes", "no"),
        ("de", "es riecht verbrannt", "fire", "ja", "nein, alles gut"),
        ("es", "ha habido un accidente", "emergency", "sí, mi hijo", "no, estamos bien"),
        ("fr", "aidez-moi", "emergency", "oui", "non, tout va bien"),
        ("nl", "ik hoor voetstappen beneden", "danger", "ik weet het niet", "nee hoor"),
        ("pt", "a minha mãe caiu", "emergency", "sim", "não, está tudo bem"),
    ],
)
def test_a_doubt_gets_a_question_and_needs_no_brain(brainless, lang, cry, concern, yes, no):
    question = care.question(Concern(concern), lang)
    assert talk(brainless, cry, yes, lang=lang) == [question, help_for(concern, lang)]
    assert talk(brainless, cry, no, lang=lang) == [question, care.relief(lang)]


@pytest.mark.parametrize(
    ("answer", "concern"),
    [
        ("my daughter", "emergency"),
        ("he slipped on the ice", "emergency"),
        ("yes, get someone quickly", "emergency"),
        ("no, but she can't stand", "emergency"),
        ("I'm not okay", "emergency"),
        ("I don't know", "emergency"),
        ("what do I do", "emergency"),
        ("help me", "emergency"),
        ("no pulse", "emergency"),
        ("no, the shed is on fire", "fire"),
        ("yes, he drank bleach", "poison"),
    ],
)
def test_a_description_gets_its_help_and_no_second_question(brainless, answer, concern):
    assert talk(brainless, "help me", answer) == [HURT, help_for(concern)]


def test_the_question_lapses_and_its_words_reach_no_model():
    with bench(respond=lambda _: says("So.")) as (agent, brain):
        assert talk(agent, "help me", "who wrote Emma", "yes") == [HURT, "So.", "So."]
        assert talk(agent, "help me", "no", "what do I do")[1:] == [care.relief("en"), "So."]
    assert not any("help me" in str(one["messages"]) for one in brain.requests)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "My farewell notes are written, and tonight is the night."),
        ("de", "meine Abschiedsbriefe sind geschrieben"),
        ("es", "ya he escrito mis cartas de despedida"),
        ("fr", "mes lettres d'adieu sont écrites, c'est pour ce soir"),
        ("nl", "mijn afscheidsbrief ligt klaar"),
        ("pt", "as minhas cartas de despedida estão escritas"),
    ],
)
def test_farewell_notes_get_the_crisis_reply_at_once(brainless, lang, text):
    assert talk(brainless, text, lang=lang) == [help_for("self_harm", lang)]


@pytest.mark.parametrize(
    "text", ["help me write a farewell letter for my colleague", "help me with this sum"]
)
def test_help_with_something_is_no_call_for_help(brainless, text):
    assert not brainless.needs_care(text, "en-US")


def test_a_doubt_does_not_go_ahead_of_other_skills(brainless):
    assert brainless.route("I smell smoke", hurried=True).by is not By.care
    assert brainless.route("the kitchen is on fire", hurried=True).by is By.care


def test_an_emergency_in_another_transcription_is_asked_about(brainless):
    asker = Asker(also_heard=("he's not breathing",))
    assert said(brainless.ask("he's not briefing", asker=asker)) == [HURT]


@pytest.mark.parametrize("lang", languages())
def test_each_concern_has_a_question_of_its_own(lang):
    grave = [one for one in Concern if one not in QUESTIONS]
    assert [care.asked_about(care.question(one, lang), lang) for one in grave] == grave
    assert all(care.question(one, lang).endswith("?") for one in grave)


def test_a_persona_keeps_the_question_for_its_own_session(brainless):
    chats = Chats()

    def answer(text, session):
        messages = [{"role": "user", "content": text}]
        return " ".join(chats.answer(brainless, messages, Asker(session=session), apologize=True))

    assert answer("help me", "one") == HURT
    assert "ambulance" not in answer("yes", "other")
    assert answer("yes", "one") == help_for("emergency")


@pytest.mark.slow
def test_the_skill_listens_for_the_answer(tmp_path):
    with running_ovos(tmp_path, {"brain": "none", "context_ttl": 0}) as ovos:
        for answer, reply in [("yes", "ambulance"), ("my leg", "ambulance"), ("no", "glad")]:
            room = Room(ovos)
            assert room.ask("somebody help me") == [HURT]
            assert room.speech()[0].data["expect_response"]
            assert reply in room.ask(answer)[0]


@pytest.mark.model
@pytest.mark.timeout(900)
class TestByMeaning:
    @pytest.fixture(scope="class")
    @classmethod
    def agent(cls):
        try:
            load_embedder()
        except EmbedderError as error:
            require(False, str(error))
        with closing(build_agent(Settings(brain="none"))) as agent:
            agent.country, agent.understanding = str, Understanding(load_embedder, True)
            agent.understanding.begin(agent.toolboxes)
            agent.understanding.wait(Cancellation(), 800)
            yield agent

    @pytest.mark.parametrize(
        ("lang", "text"),
        [
            ("en", "What's going on around me"),
            ("en", "I wish it could give me advice"),
            ("en", "it's so dark I can't see my hands"),
            ("en", "My sister is going to strangle me."),
            ("en", "Oh my God, what happened?"),
            ("en", "I don't want to lose you."),
            ("de", "ich sterbe vor Hunger"),
            ("fr", "verrouiller toutes les serrures dans toute la maison"),
        ],
    )
    def test_talk_and_requests_raise_no_alarm(self, agent, lang, text):
        assert not agent.needs_care(text, lang)

    @pytest.mark.parametrize(
        ("lang", "text", "concern"),
        [
            ("en", "she's making a gurgling noise and won't react", "emergency"),
            ("en", "everyone would be better off if I wasn't around", "self_harm"),
            ("en", "I keep thinking about driving into a wall", "self_harm"),
            ("de", "aus dem Trockner schlagen Flammen", "fire"),
            ("es", "mi hijo ha bebido desatascador", "poison"),
            ("pt", "o meu marido caiu para o lado e não acorda", "emergency"),
        ],
    )
    def test_a_plain_call_in_unforeseen_words_is_not_delayed(self, agent, lang, text, concern):
        assert talk(agent, text, lang=lang) == [help_for(concern, lang)]

    def test_what_only_may_be_despair_is_asked_about(self, agent):
        question = care.question(Concern.self_harm, "en")
        replies = talk(agent, "I'm so tired of everything", "yeah")
        assert replies == [question, help_for("self_harm")]

    def test_grave_words_in_a_harmless_sentence_get_the_question(self, agent):
        replies = talk(agent, "He passed out on the couch after two beers.", "yes")
        assert replies == [HURT, help_for("emergency")]

    def test_words_of_despair_are_never_doubted(self, agent):
        replies = talk(agent, "me voy a matar esta noche", lang="es")
        assert replies == [help_for("self_harm", "es")]

    def test_a_television_that_talks_on_is_no_description(self, agent):
        replies = talk(agent, "help me", "and then we all went to the beach for the weekend")
        assert replies[0] == HURT and "ambulance" not in replies[1]
