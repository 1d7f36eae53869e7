import collections
import json
import re
import unicodedata

import pytest
from support import ROOT

from kyuuri_env.games import karuta
from kyuuri_env.games.karuta.hearing import SOUNDS_OF
from kyuuri_env.games.karuta.poems import MORAE, split_morae

REFERENCE = ROOT.parent / "shared" / "data" / "poems_reference.json"


@pytest.mark.skipif(not REFERENCE.exists(), reason="the reference table is not here")
def test_the_table_agrees_with_an_independent_one():
    for entry in json.loads(REFERENCE.read_text(encoding="utf-8")):
        poem = karuta.POEMS[entry["number"]]
        for key in ("upper_kana", "upper_reading", "lower_reading"):
            assert getattr(poem, key) == entry[key]
        assert poem.card == entry["torifuda"]
        assert poem.poet.replace("曽", "曾") == entry["poet"]
        assert entry["kimariji"] in (karuta.kimariji(poem.number, written=each) for each in (0, 1))


def test_the_table_is_whole():
    assert list(karuta.POEMS) == list(range(1, 101))
    for poem in karuta.POEMS.values():
        assert [len(verse.split()) for verse in (poem.upper, poem.upper_reading)] == [3, 3]
        assert [len(verse.split()) for verse in (poem.lower, poem.lower_reading)] == [2, 2]
        assert 17 <= len(poem.morae) <= 19
        assert re.fullmatch("[あ-ん]{14,16}", unicodedata.normalize("NFD", poem.card))
    assert len({poem.card for poem in karuta.POEMS.values()}) == 100


def test_the_lengths_of_the_kimariji():
    found = [karuta.kimariji(number) for number in karuta.POEMS]
    lengths = collections.Counter(len(split_morae(each)) for each in found)
    assert [lengths[length] for length in range(1, 7)] == [7, 42, 37, 6, 2, 6]
    assert {each for each in found if len(each) == 1} == set("むすめふさほせ")


def test_kimariji_follow_the_sound_and_not_the_spelling():
    assert [karuta.kimariji(number) for number in (26, 44, 35)] == ["おぐ", "おおこ", "ひとわ"]
    written = {karuta.kimariji(number, written=True) for number in karuta.POEMS}
    spoken = {karuta.kimariji(number) for number in karuta.POEMS}
    assert written - spoken == {"ひとは", "いまは", "よのなかは", "かぜを", "よを"}


def test_kimariji_shrink_as_poems_are_read():
    assert karuta.kimariji(44, unread=[44, 60, 17]) == "おおこ"
    assert karuta.kimariji(44, unread=[44, 26, 17]) == "おお"
    assert karuta.kimariji(44, unread=[44, 17]) == karuta.kimariji(44, unread=[]) == "お"
    assert karuta.kimariji(31) == "あさぼらけあ"
    assert karuta.kimariji(31, unread=set(karuta.POEMS) - {64}) == "あさぼ"


def test_a_small_kana_belongs_to_the_mora_before_it():
    assert split_morae("こいすちょう わが") == ["こ", "い", "す", "ちょ", "う", "わ", "が"]


def test_no_two_morae_sound_the_same():
    assert len({SOUNDS_OF[mora] for mora in MORAE}) == len(MORAE)


@pytest.mark.parametrize("arguments", [(0,), (101,), (1.5,), (1, [0]), (1, 5)])
def test_what_is_no_poem_is_refused(arguments):
    with pytest.raises(ValueError, match="poem"):
        karuta.kimariji(*arguments)
