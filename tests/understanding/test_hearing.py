"""What is heard in each language. A row is `said => meant`; one with no arrow stays as said."""

import pytest

from ovos_skill_agent.understanding.utterance import read

ROWS = {
    "en-US": """
        a hundred and five => 105
        fifteen hundred => 1500
        one million two hundred thousand and six => 1200006
        two and a half million => 2500000
        one point five billion => 1500000000
        half a million => 500000
        a thousand a month => 1000 a month
        between five hundred and two thousand => between 500 and 2000
        twenty-five => 25
        a twenty-minute timer => a 20-minute timer
        a twenty second timer => a 20 second timer
        a dozen eggs => 12 eggs
        half a dozen => 6
        three point oh five => 3.05
        point oh five times two => 0.05 times 2
        at that point five people left => at that point 5 people left
        what is minus five plus three => what is -5 plus 3
        what is that minus five => what is that minus 5
        ten below zero => -10
        half of three quarters => half of 3/4
        three quarters => 3/4
        what is 3-quarters of 200 => what is 3/4 of 200
        it costs four lakh => it costs 400000
        one out of five => 1 out of 5
        three quarters of a cup => 3/4 of a cup
        a three quarter inch pipe => a 3/4 inch pipe
        a third of a hundred and twenty => 1/3 of 120
        two half days => 2 half days
        I have three quarters and two dimes => I have 3 quarters and 2 dimes
        one and a half cups => 1.5 cups
        two and a third cups => (2+1/3) cups
        two hours and a quarter => 2.25 hours
        2 1/2 cups or 1½ cups => 2.5 cups or 1.5 cups
        fifteen percent of eighty => 15 percent of 80
        nine ninety nine => 9.99
        the phone costs nine ninety nine => the phone costs 9.99
        four dollars and five cents plus sixty cents => 4.05 dollars plus 0.60 dollars
        three coffees at four twenty five each => 3 coffees at 4.25 each
        remind me to pay twelve fifty => remind me to pay 12.50
        split eighty four fifty four ways => split 84.50 4 ways
        split 84 50 four ways => split 84.50 4 ways
        split the bill twenty four ways => split the bill 24 ways
        three fifty fahrenheit => 350 fahrenheit
        bake at 3 50 => bake at 350
        three twenty minute walks => 3 20 minute walks
        in five ten minutes => in 5 10 minutes
        nineteen eighty four => 1984
        in twenty oh six => in 2006
        since nineteen forty five => since 1945
        five foot ten => 5 feet 10 inches
        how tall is six two => how tall is 6 feet 2 inches
        I'm taking six seven pills => I'm taking 6 7 pills
        seven pounds six ounces => 7 pounds 6 ounces
        the baby weighs seven pounds six => the baby weighs 7 pounds 6 ounces
        it costs seven pounds sixty => it costs 7.60 pounds
        seven thirty pm => 7:30 pm
        remind me at seven oh five => remind me at 7:05
        quarter past six => 6:15
        a quarter to one => 12:45
        quarter to twelve pm => 11:45 am
        at half seven => at 7:30
        at ten to six => at 5:50
        from ten to six => from 10 to 6
        the twenty first of may => the 21st of may
        july fourth seventeen seventy six => july 4th 1776
        the code is one two three four => the code is 1234
        my pin is double oh four nine => my pin is 0049
        room two oh four => room 204
        the average of one two three four => the average of 1 2 3 4
        1,250 times 4 => 1250 times 4
        one plus one => 1 plus 1
        which one is bigger three or four => which one is bigger 3 or 4
        the book has three hundred pages => the book has 300 pages
        twelve, no wait, fourteen times three => 14 times 3
        twelve no wait fourteen times three => 14 times 3
        ten kilometers in miles, I mean meters => 10 kilometers in meters
        a timer for ten minutes no fifteen => a timer for 15 minutes
        ten minutes no wait half an hour => 1/2 hour
        add three eggs to the list no wait four => add 4 eggs to the list
        on monday I mean tuesday at three => on tuesday at 3
        weather in paris no wait in london => weather in london
        add milk no wait add eggs => add eggs
        Uh, what's, um, five times six? => what's 5 times 6?
        bake ten minutes wait five minutes => bake 10 minutes wait 5 minutes
        I have five, no one has six => I have 5, no one has 6
        I have two kids no dogs and three cats => I have 2 kids no dogs and 3 cats
        I actually like two of them => I actually like 2 of them
        which one is bigger
        no one knows
        one of the best
        one day I will go
        I want the blue one not the red one
        wait a second
        the second half of the second world war
        the twenty first century
        the nineteen eighties
        a third time
        once upon a time
        a few hundred people
        a one-way ticket
        sorry what did you say
        no I mean the other one
        play twenty one pilots
        tell me about Ocean's Eleven
        how do you spell forty
        take me to the ER
        open example.org/one-two on 2024-05-01 at 192.168.1.1
        um
    """,
    "de-DE": """
        siebzehn mal dreiundzwanzig => 17 mal 23
        zweitausenddreihundertvier => 2304
        hundertundeins => 101
        dreimal vier => 3 mal 4
        zwischen drei und zwanzig => zwischen 3 und 20
        1.250 plus 1,250 => 1250 plus 1.25
        1.250,75 Euro => 1250.75 Euro
        drei Komma eins vier => 3.14
        zweieinhalb Millionen => 2500000
        anderthalb Liter => 1.5 Liter
        eine halbe Stunde => 1/2 Stunde
        drei Viertel von hundertzwanzig => 3/4 von 120
        minus fünf Grad => -5 Grad
        drei Euro fünfzig plus sechzig Cent => 3.50 Euro plus 0.60 Euro
        ich bin eins achtzig groß => ich bin 1.80 groß
        ein Meter achtzig => 1.80 Meter
        um halb acht => um 7:30
        fünf vor halb acht => 7:25
        dreiviertel acht => 7:45
        sieben Uhr dreißig => 7:30 Uhr
        am dritten März neunzehnhundertvierundachtzig => am 3. März 1984
        der Code ist vier sieben eins eins => der Code ist 4711
        ähm zwölf nein warte vierzehn mal drei => 14 mal 3
        gib acht auf einen Hund
        das ist ein schönes Viertel
        die Elf hat gewonnen
        ein paar hundert Euro
        dreimal täglich
        ich meine das ernst
        am 3.10. um 7.30 Uhr
    """,
    "nl-NL": """
        drieëntwintig keer vier => 23 keer 4
        honderdvijfentwintig => 125
        tweeduizend vierentwintig => 2024
        een plus een => 1 plus 1
        tweeënhalf uur => 2.5 uur
        anderhalve liter => 1.5 liter
        twee derde van negentig => 2/3 van 90
        min drie graden => -3 graden
        drie euro vijftig => 3.50 euro
        één meter tachtig => 1.80 meter
        in negentien vierentachtig => in 1984
        om half acht => om 7:30
        tien over half acht => 7:40
        twee voor tien euro => 2 voor 10 euro
        twaalf nee wacht veertien => 14
        een van de beste
        honderden mensen
        ik vier mijn verjaardag
        nog een keer
        nee dank je
    """,
    "fr-FR": """
        quatre-vingt-dix-sept => 97
        soixante et onze => 71
        nonante-deux => 92
        vingt et trois => 20 et 3
        mille neuf cent quatre-vingt-quatre => 1984
        deux millions et demi => 2500000
        1 250,5 euros => 1250.5 euros
        neuf fois neuf => 9 fois 9
        j'ai neuf pommes => j'ai 9 pommes
        une douzaine d'œufs => 12 œufs
        quinze pour cent de quatre-vingts => 15 pour cent de 80
        trois quarts d'heure => 3/4 d'heure
        un demi-litre => 1/2 litre
        il fait moins cinq => il fait -5
        au moins trois degrés => au moins 3 degrés
        deux euros cinquante => 2.50 euros
        un mètre quatre-vingts => 1.80 mètre
        à sept heures et demie => à 7:30
        à huit heures moins le quart => à 7:45
        le premier mai => le 1er mai
        dix minutes euh non pardon vingt => 20 minutes
        quoi de neuf
        mon ordinateur est neuf
        j'ai un chat et une souris
        c'est un point important
        je n'en veux plus un
    """,
    "es-ES": """
        doscientos treinta y uno => 231
        dos mil quinientos millones => 2500000000
        un millón y medio => 1500000
        entre treinta y cinco y cuarenta => entre 35 y 40
        once por doce => 11 por 12
        dos coma cinco => 2.5
        kilo y medio => 1.5 kilo
        tres cuartos de taza => 3/4 de taza
        un piso de tres cuartos => un piso de 3 cuartos
        cinco grados bajo cero => -5 grados
        cuesta tres con cincuenta => cuesta 3.50
        mido uno ochenta => mido 1.80
        a las siete y media => a las 7:30
        a las ocho menos cuarto => a las 7:45
        diez minutos perdón veinte => 20 minutos
        cinco, no, seis => 6
        son cinco, no seis => son 5, no 6
        uno nunca sabe
        en medio de la calle
        cuéntame un chiste
        mil gracias
    """,
    "es-MX": "1,250 más 1.5 => 1250 más 1.5",
    "pt-PT": """
        vinte e um => 21
        dois mil e vinte e quatro => 2024
        dezesseis ou dezasseis => 16 ou 16
        entre cem e duzentos => entre 100 e 200
        dois vírgula cinco => 2.5
        meia dúzia de ovos => 6 ovos
        duas horas e meia => 2.5 horas
        vinte e cinco por cento => 25 por cento
        cinco graus negativos => -5 graus
        três euros e cinquenta => 3.50 euros
        um metro e oitenta => 1.80 metro
        às sete e meia => às 7:30
        às oito menos um quarto => às 7:45
        quinze para as oito => 7:45
        doze, quer dizer, catorze => 14
        tenho dois não três => tenho 2 não 3
        uma casa com três quartos => uma casa com 3 quartos
        um dos melhores
        perdi uma meia
        quero mais um
    """,
}


def cases():
    for lang, rows in ROWS.items():
        for row in rows.strip().splitlines():
            said, _, meant = row.strip().partition(" => ")
            yield pytest.param(lang, said, meant or said, id=f"{lang} {said}")


@pytest.mark.parametrize(("lang", "said", "meant"), list(cases()))
def test_an_utterance_is_heard_as_it_was_meant(lang, said, meant):
    assert read(said, lang).text == meant


@pytest.mark.parametrize(
    ("said", "numbers", "guesses"),
    [
        ("split eighty four fifty four ways", (84.5, 4), ("84.50",)),
        ("three fifty fahrenheit", (350,), ()),
        ("three fifty divided by two", (350, 2), ("350",)),
        ("twelve no wait fourteen times three quarters", (14, 0.75), ()),
        ("twelve times three no wait fourteen times five", (14, 5), ("14", "5")),
        ("wake me at six forty five", (6, 45), ()),
        ("negative 1,250.5", (-1250.5,), ()),
        ("which one is a dog", (), ()),
    ],
)
def test_values_come_in_order_and_a_doubtful_one_is_named(said, numbers, guesses):
    heard = read(said, "en-GB")
    assert (tuple(one.value for one in heard.numbers), heard.guesses) == (numbers, guesses)


def test_another_language_passes_unchanged():
    heard = read("sei un ten per 1,250", "it-IT")
    assert (heard.text, heard.numbers) == ("sei un ten per 1,250", ())
