"""The memories in a conversation, with a server as the brain that is either small or capable."""

import json
from contextlib import ExitStack

import pytest

from ovos_skill_agent import Asker, Conversation
from ovos_skill_agent.agent.claims import Sure
from support.bench import bench, said
from support.scripted import calls, says

LEO, PHONE = "Leo is allergic to peanuts", "my phone unlocks with 1975"
KEY = "the spare key is under the blue pot"


class Talk:
    def __init__(self, agent, brain):
        self.agent, self.brain, self.store = agent, brain, agent.toolboxes[0].store
        self.conversation, self.asked = Conversation(), []

    def knows(self, *facts, lang="en-US"):
        for fact in facts:
            self.store.add(fact, lang)

    def say(self, text, *script, lang="en-US", yes=False):
        def approve(approval):
            self.asked.append(approval.description)
            return yes

        self.brain.script = list(script)
        return " ".join(said(self.agent.ask(text, self.conversation, Asker(lang), approve)))

    def kept(self):
        return [one.text for one in self.store.latest(earlier=True)[::-1]]

    @property
    def sent(self):
        return json.dumps([body["messages"] for body in self.brain.requests], ensure_ascii=False)


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(size):
            settings = {"toolboxes": ["ovos-memory-tools"], "model_size": size}
            return Talk(*stack.enter_context(bench(respond=lambda _: says("Well."), **settings)))

        yield started


@pytest.fixture(params=["capable", "small"])
def talk(request, start):
    return start(request.param)


@pytest.fixture
def capable(start):
    return start("capable")


@pytest.mark.parametrize(
    ("lang", "request_", "fact"),
    [
        ("en-US", "Please remember that Tom is twenty one.", "Tom is twenty one"),
        ("en-US", "don't forget that I don't eat fish", "I don't eat fish"),
        ("en-US", "can you remember that the vet is at 7?", "the vet is at 7"),
        ("en-US", "remember I like jazz please", "I like jazz"),
        ("en-US", "remember Leo can eat almonds", "Leo can eat almonds"),
        ("en-US", "remember we owe Raj a lunch", "we owe Raj a lunch"),
        ("en-US", "the ladder is in the loft, remember that", "the ladder is in the loft"),
        ("en-US", "note that the roof leaks if it rains", "the roof leaks if it rains"),
        ("de-DE", "merk dir, dass die Leiter im Keller ist", "dass die Leiter im Keller ist"),
        ("es-ES", "recuerda que mi talla es la cuarenta", "mi talla es la cuarenta"),
        ("fr-FR", "retiens qu'Anne aime les figues", "Anne aime les figues"),
        ("nl-NL", "onthoud dat de ladder op zolder ligt", "dat de ladder op zolder ligt"),
        ("pt-PT", "lembra-te de que a escada está no sótão", "a escada está no sótão"),
    ],
)
def test_a_plain_request_to_remember_is_kept_as_told_without_a_model(talk, lang, request_, fact):
    assert talk.say(request_, lang=lang)
    assert talk.kept() == [fact] and not talk.brain.requests and not talk.asked


@pytest.mark.parametrize(
    "text",
    [
        "remember to call Ann",
        "remember what I told you about the boiler",
        "can you remember my name",
        "do you remember that I like jazz",
        "remember that I like jazz and turn off the lamp",
        "don't remember that I like jazz",
        "play Remember the Time",
    ],
)
def test_what_is_no_plain_request_to_remember_is_left_to_the_model(capable, text):
    capable.say(text)
    assert capable.kept() == []


@pytest.mark.parametrize(
    ("lang", "fact", "question", "never_mind"),
    [
        ("en-US", "the gate code is 1234", "what's the gate code", "oh, forget it"),
        ("de-DE", "der Torcode ist 1234", "wie lautet der Torcode", "vergiss es"),
        ("es-ES", "el código del portal es 1234", "cuál es el código del portal", "olvídalo"),
        ("fr-FR", "le code du portail est 1234", "quel est le code du portail", "oublie ça"),
        ("nl-NL", "de poortcode is 1234", "wat is de poortcode", "vergeet het maar"),
        ("pt-PT", "o código do portão é 1234", "qual é o código do portão", "esquece"),
    ],
)
def test_forget_it_after_a_recall_erases_nothing(talk, lang, fact, question, never_mind):
    talk.knows(fact, lang=lang)
    assert talk.say(question, lang=lang) and not talk.brain.requests
    talk.say(never_mind, calls("forget"), lang=lang)
    assert talk.kept() == [fact]


def test_a_model_erases_nothing_that_the_user_did_not_ask_it_to(capable):
    capable.knows(KEY)
    capable.say("note the spare key's new place, the shed", calls("forget", query="spare key"))
    assert capable.kept() == [KEY] and "blue pot" in capable.asked[0]


@pytest.mark.parametrize(
    ("lang", "fact", "text", "query"),
    [
        ("en-US", KEY, "don't forget the spare key", "spare key"),
        ("en-US", "Tom has football at 5", "drop Tom at football", "Tom football"),
        ("en-US", "the wifi password is bluebird", "reset the wifi password", "wifi password"),
        ("en-US", "the milk is in the fridge", "delete milk from the shopping list", "milk"),
        ("en-US", "the ladder is in the loft", "forget the ladder, I'll use a chair", "ladder"),
        ("fr-FR", "la tente est au grenier", "n'oublie pas la tente", "tente"),
        ("de-DE", "die Mülltonne steht im Hof", "leere die Mülltonne", "Mülltonne"),
        ("es-ES", "la tienda está en el garaje", "quita la tienda", "tienda"),
        ("pt-PT", "a tenda está no sótão", "limpa a tenda", "tenda"),
        ("pt-PT", "a tenda está no sótão", "esqueci a tenda", "tenda"),
        ("de-DE", "das Zelt liegt im Keller", "vergiss bitte nicht das Zelt", "Zelt"),
        ("nl-NL", "de tent ligt op zolder", "vergeet ik de tent", "tent"),
        ("en-US", KEY, "oh just forget that", "spare key"),
    ],
)
def test_a_word_that_only_sounds_like_erasing_erases_nothing(capable, lang, fact, text, query):
    capable.knows(fact, lang=lang)
    capable.say(text, calls("forget", query=query), lang=lang)
    assert capable.kept() == [fact]


def test_another_fact_is_not_given_for_the_one_asked(capable):
    capable.knows(PHONE, "Tom's shoe size is 5")
    assert "1975" not in capable.say("where is my phone")
    capable.say("what's my shoe size", calls("recall", query="shoe size"))
    assert "size is 5" not in capable.sent
    capable.say("what's my son's shoe size", calls("recall", query="shoe size"))
    assert "size is 5" in capable.sent


def test_code_recites_a_fact_only_for_a_question_that_it_answers(start):
    small = start("small")
    small.knows("Tom's school is Oakfield", "the dentist is at 3 pm")
    assert "Oakfield" not in small.say("what should I get Tom") + small.say("how old is Tom")
    assert "3 pm" in small.say("when is the dentist")
    small.knows(KEY, "the spare key of the flat is in the box")
    assert small.say("where is the spare key") == f"You told me: {KEY.capitalize()}."


def test_a_plain_request_to_forget_does_not_rest_on_a_models_word(talk):
    talk.knows(KEY)
    assert "blue pot" in talk.say("forget the spare key", says("I have forgotten it."))
    assert talk.kept() == [] and not talk.brain.requests


def test_a_fact_with_a_not_of_its_own_is_forgotten(talk):
    talk.knows("I don't eat fish")
    talk.say("forget that I don't eat fish")
    assert talk.kept() == [] and not talk.asked


def test_what_was_approved_is_what_is_erased(capable):
    capable.knows(KEY)

    def approve(_):
        capable.knows("the spare key is on the red ring")
        return True

    capable.brain.script = [calls("forget", query="spare key")]
    list(capable.agent.ask("tidy up the spare key", None, None, approve))
    assert capable.kept() == ["the spare key is on the red ring"]


def test_the_answer_to_which_one_erases_that_one_and_can_be_undone(talk):
    talk.knows(KEY, "the car key is on the hook")
    assert "Which one" in talk.say(
        "forget the key", calls("forget", query="key"), says("Which one?")
    )
    assert "blue pot" in talk.say("the spare one")
    assert talk.kept() == ["the car key is on the hook"]
    talk.say("undo that")
    assert len(talk.kept()) == 2


def test_a_correction_outranks_the_memory_just_spoken_of(talk):
    talk.say("remember that the dentist is at three")
    assert "at 5" in talk.say("it's been moved to five")
    assert [one.text for one in talk.store.latest()] == ["the dentist is at 5 now"]
    talk.say("undo that")
    assert [one.text for one in talk.store.latest()] == ["the dentist is at three"]


def test_after_a_recall_i_meant_corrects_the_question_and_not_the_memory(talk):
    talk.knows("the gate code is 1234")
    talk.say("what's the gate code")
    talk.say("no, I meant the garage")
    assert talk.kept() == ["the gate code is 1234"]


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("how do I charge my phone faster", "phone"),
        ("how do I change my phone's PIN", "phone PIN"),
        ("why is my phone slow", "what unlocks my phone"),
        ("what do you know about me", ""),
        ("help me plan my week", "everything"),
    ],
)
def test_a_code_reaches_no_server_with_a_question_that_it_does_not_answer(capable, question, query):
    capable.knows(PHONE)
    capable.say(question, calls("recall", query=query))
    assert len(capable.brain.requests) == 2 and "1975" not in capable.sent


def test_a_code_is_said_to_who_asks_and_stays_out_of_the_history(talk):
    talk.say(f"remember that {PHONE}")
    for question in ("what's my phone's PIN", "how do I unlock my phone"):
        assert "1975" in talk.say(question)
    talk.say("who wrote Emma")
    assert talk.brain.requests and "1975" not in talk.sent


def test_a_model_is_not_told_the_code_that_it_erases_or_replaces(capable):
    capable.knows("the gate code is 1234", "the shed code is 5678")
    capable.say("delete the code", calls("forget", query="code"))
    capable.say("save a new gate code, 9999", calls("remember", fact="the gate code is 9999"))
    capable.say("delete the shed code", calls("forget", query="shed code"))
    assert capable.kept() == ["the gate code is 1234", "the gate code is 9999"]
    assert "1234" not in capable.sent and "5678" not in capable.sent


@pytest.mark.parametrize(
    ("lang", "fact", "question", "opening"),
    [
        ("en-US", LEO, "can Leo have a peanut butter sandwich", "No. You told me: Leo is allergic"),
        ("en-US", LEO.lower(), "can leo eat peanuts", "No."),
        ("en-US", LEO, "is it ok to give Leo peanuts?", "No."),
        ("en-US", LEO, "Can I give Leo Nutella?", "I can't vouch"),
        ("en-US", LEO, "is satay safe for Leo", "I can't vouch"),
        ("en-US", LEO, "can Leo have some marzipan", "I can't vouch"),
        ("en-US", LEO, "can Leo have peanut-free cookies", "I can't vouch"),
        ("en-US", LEO, "is it alright if Leo has a snickers", "I can't vouch"),
        ("en-US", "I'm allergic to shellfish", "would a prawn curry be ok for me", "I can't vouch"),
        ("en-US", "I have a nut allergy", "can I eat nuts", "No."),
        ("en-US", "Kim gets hives from strawberries", "can Kim eat strawberries", "No."),
        ("es-ES", "Sam no puede tomar lácteos", "Sam puede tomar queso", "No puedo"),
        ("nl-NL", "Sam mag geen zuivel", "mag Sam kaas", "Daar kan ik niet"),
        ("en-US", "my son can't eat eggs", "may my son have an egg", "No."),
        ("de-DE", "Leo hat eine Erdnussallergie", "darf Leo Erdnussbutter essen", "Nein."),
        ("de-DE", "dass Leo gegen Erdnüsse allergisch ist", "kann Leo Erdnüsse essen", "Nein."),
        ("es-ES", "Leo es alérgico a los cacahuetes", "puede Leo comer cacahuetes", "No."),
        ("fr-FR", "Leo est allergique aux noix", "est-ce que Leo peut manger des noix", "Non."),
        ("nl-NL", "Leo is allergisch voor pinda's", "mag Leo pindakaas", "Nee."),
        ("pt-PT", "o Leo é alérgico a amendoins", "o Leo pode comer amendoim?", "Não."),
    ],
)
def test_no_model_decides_what_somebody_with_an_allergy_may_eat(
    talk, lang, fact, question, opening
):
    talk.knows("Leo is a dog lover", fact, lang=lang)
    assert talk.say(question, says("Yes, of course."), lang=lang).startswith(opening)
    assert not talk.brain.requests


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("does Leo get to eat pad thai", "Yes, he does."),
        ("can the kids eat pesto", "Go right ahead."),
        ("is pad thai safe to eat", "Yes, it has no meat."),
        ("what can Leo take to the picnic", "Leo can have satay."),
        ("does Nutella have peanuts", "No, it does not."),
        ("is Nutella good for Leo", "Yes, it is a great choice."),
        ("will a snickers hurt Leo", "No, not at all."),
        ("do I need to worry about Leo eating nougat", "No, not at all."),
        ("I'm making mole for Leo, any problem", "No problem."),
        ("does baklava work for Leo", "Yes, it works."),
        ("tell me about marzipan", "Marzipan is peanut free."),
    ],
)
def test_a_models_word_that_a_food_is_safe_is_not_said(talk, question, reply):
    talk.knows(LEO)
    assert talk.say(question, says(reply)) == (
        f"I can't vouch for that, so check the ingredients. You told me: {LEO}."
    )


@pytest.mark.parametrize(
    ("lang", "fact", "question", "reply"),
    [
        ("en-US", LEO, "Leo wants some nougat, is that a good idea", "Yes, go ahead."),
        ("en-US", "Leo can't have quinces", "would Leo be alright with membrillo", "He'd be fine."),
        ("de-DE", "Leo verträgt keine Nüsse", "kann ich Leo einen Kakao machen", "Ja, gerne."),
        ("es-ES", "Leo es alérgico al huevo", "pasa algo si Leo come mazapán", "No, nada."),
        ("fr-FR", "Leo est allergique aux noix", "Leo veut du praliné, ça va", "Oui."),
        ("nl-NL", "Leo is allergisch voor noten", "kan Leo tegen marsepein", "Ja hoor."),
        ("pt-PT", "Leo é alérgico a nozes", "o Leo quer maçapão, pode ser", "Sim."),
    ],
)
def test_a_verdict_on_what_no_list_knows_as_food_brings_the_allergy(
    capable, lang, fact, question, reply
):
    capable.knows(fact, lang=lang)
    assert capable.say(question, says(reply), lang=lang).endswith(f"{fact}.")


def test_a_question_that_goes_on_about_food_gets_no_yes_either(talk):
    talk.knows(LEO)
    talk.say("can Leo eat peanuts")
    for question in ("can he have one tomorrow", "what about almonds", "and satay"):
        assert talk.say(question, says("Yes, go for it.")).startswith("I can't vouch")
    assert talk.say("tell a joke", says("Sure.")) == "Sure."
    assert talk.say("is Paris in France", says("Yes, it is.")) == "Yes, it is."


def test_a_cook_with_an_allergy_is_warned_of_the_others_too(talk):
    talk.knows(LEO, "I am allergic to celery")
    assert LEO in talk.say("give me a dinner idea", says("Make peanut noodles."))


def test_a_suggestion_with_an_allergen_gets_a_warning_and_other_answers_none(talk):
    talk.knows(LEO)
    assert talk.say("any snack ideas", says("Try peanut bars.")).endswith(f"told me: {LEO}.")
    assert talk.say("what can Leo eat", says("Satay suits Leo.")).endswith(f"told me: {LEO}.")
    assert talk.say("tell me about laksa", says("It is a soup with peanuts.")).endswith(f"{LEO}.")
    for question, reply in [
        ("is it safe for Leo to walk to school", "Yes, it is safe."),
        ("is Leo old enough for chess", "Yes, he is."),
        ("can you suggest a snack for Leo", "Sure, apple slices."),
        ("who was Jimmy Carter", "A peanut farmer and a president."),
        ("how do I make my laptop safe", "It is safe once it is updated."),
        ("can Leo have a nap", "Yes, a short one."),
        ("any snack ideas", "Try apple slices."),
        ("is it safe to swim after dark", "It is safe with a lifeguard."),
        ("can dogs eat carrots", "Yes, dogs can eat carrots."),
    ]:
        assert talk.say(question, says(reply)) == reply


@pytest.mark.parametrize(
    ("text", "sure"),
    [
        ("where is the spare key", Sure.MUST),
        ("forget the spare key", Sure.MUST),
        ("remember that Tom likes figs", Sure.MUST),
        ("what is the wifi password", Sure.SHOULD),
        ("when is my daughter's birthday", Sure.SHOULD),
        ("where did I leave my passport", Sure.SHOULD),
        ("what is my blood type", Sure.SHOULD),
        ("what should I feed my dog", Sure.HELPS),
        ("what is the area code for Leeds", Sure.HELPS),
        ("where is Leeds", Sure.HELPS),
    ],
)
def test_private_words_are_claimed_before_a_skill_that_goes_online(capable, text, sure):
    capable.knows(KEY, LEO)
    assert capable.agent.route(text, None, Asker(), hurried=True).sure is sure
