"""The sets in which players learn the cards: by first sound, from the rarest to the commonest."""

from kyuuri_env.games.karuta.poems import POEMS

_FIRST_SOUNDS = (
    "むすめふさほせ",
    "うつしもゆ",
    "いちひき",
    "はやよか",
    "み",
    "たこ",
    "おわ",
    "な",
    "あ",
)
_BY_READING = sorted(POEMS, key=lambda poem: POEMS[poem].upper_reading)

# By their first sounds. The first holds the seven cards that one mora decides.
DECKS = {
    sounds: [poem for sound in sounds for poem in _BY_READING if POEMS[poem].morae[0] == sound]
    for sounds in _FIRST_SOUNDS
}
LEARNING_ORDER = [poem for deck in DECKS.values() for poem in deck]
