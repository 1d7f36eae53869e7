"""Kyuuri's casual players. A card is its action number: 0 is a two and 12 an ace."""

from kyuuri_agents.casual.families import (
    Family,
    LooseNetwork,
    Player,
    anybody,
    event_value,
    recalled,
    trait,
)
from kyuuri_agents.loading import Mixture
from kyuuri_agents.scripted.kyuuri import card_at, cards_held
from kyuuri_env.core.contract.parts import CROWD, STRANGERS
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Floats, Mask
from kyuuri_env.games.kyuuri import GAME
from kyuuri_env.games.kyuuri.observation import HAND, SCORES, TAKER, TAKING, TO_MATCH, UNSEEN
from kyuuri_env.games.kyuuri.rules import PENALTY, PLAY, RANKS, SUITS, TRICK, TWO


@jitable
def _favour_high(weight: float, logits: Floats) -> None:
    for card in range(RANKS):
        logits[card] += weight * card


@jitable
def _keep_lowest(seen: Floats, weight: float, logits: Floats) -> None:
    logits[card_at(seen, 0)] -= weight


@jitable
def _latest(player: Player, kind: int, value: int) -> int:
    """That value of the latest event of a kind, or NOBODY."""
    for age in range(recalled(player)):
        if event_value(player, age, 0) == kind:
            return event_value(player, age, value)
    return NOBODY


@jitable
def thumb(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Thinks one step, by rules of thumb: shed high cards, keep the lowest, and save the best."""
    held = cards_held(seen)
    _favour_high(2 ** trait(player, 0, -3, 1.5), logits)
    _keep_lowest(seen, trait(player, 1, 0, 5), logits)
    if held > trait(player, 2, 2, 5):
        logits[card_at(seen, held - 1)] -= trait(player, 3, 0, 6)


@jitable
def favourite(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Likes cards near one rank, and likes or hates to break a pair."""
    liked = trait(player, 0, 4, RANKS)
    for card in range(RANKS):
        logits[card] -= trait(player, 1, 0.1, 0.8) * abs(card - liked)
        logits[card] += trait(player, 2, -2, 2) * (seen[HAND + card] * SUITS > 1.5)
    _keep_lowest(seen, trait(player, 3, 0, 3), logits)
    if cards_held(seen) <= 2:
        _favour_high(trait(player, 4, 0, 2), logits)


@jitable
def repeater(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Presses on with high cards after taking a trick, and turns timid after losing one."""
    has_won = _latest(player, TRICK, 1) == player.seat or cards_held(seen) <= 2
    _favour_high(trait(player, 0, 0.5, 2) if has_won else trait(player, 1, -0.6, 0.3), logits)
    _keep_lowest(seen, trait(player, 2, 1, 6), logits)


@jitable
def grudge(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """After a penalty it fights for every trick. It never leaves one to whoever took the last."""
    is_sore = _latest(player, PENALTY, 1) == player.seat
    rival = _latest(player, TRICK, 1)
    if rival != NOBODY and rival != player.seat:
        is_sore |= seen[TAKER + (rival - player.seat) % player.players] > 0
    for card in range(RANKS):
        logits[card] += trait(player, 0, 2, 6) * is_sore * seen[TAKING + card]
    _favour_high(trait(player, 1, 0, 0.8), logits)


@jitable
def schemer(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Thinks two steps: it counts the cards, and weighs the hand that each move would leave."""
    held, care = cards_held(seen), 2 ** trait(player, 0, 2, 5)
    for card in range(RANKS):
        if mask[card] and held > 1:
            lowest = card_at(seen, 1 if card == card_at(seen, 0) else 0)
            highest = card_at(seen, held - 2 if card == card_at(seen, held - 1) else held - 1)
            guard = trait(player, 1, 0, 1.2) * _part_below(seen, highest) ** 3 if held > 3 else 0.0
            lead = trait(player, 2, 0, 0.5) * seen[TAKING + card] * _part_below(seen, card) ** 3
            shed = trait(player, 3, 0.3, 1) * card / RANKS
            logits[card] = care * (shed + guard + lead - 1.5 * _part_below(seen, lowest))


@jitable
def _part_below(seen: Floats, card: int) -> float:
    """Of the unseen cards."""
    below = total = 1e-6
    for other in range(RANKS):
        below += seen[UNSEEN + other] * (other < card)
        total += seen[UNSEEN + other]
    return below / total


@jitable
def thrifty(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Spends the cheapest card that will do, until its score or the last trick frightens it."""
    is_afraid = seen[SCORES] > trait(player, 0, 0.1, 0.6) or cards_held(seen) < trait(
        player, 1, 2, 5
    )
    _favour_high(trait(player, 2, 0.3, 1.5) * (1 if is_afraid else -1), logits)
    _keep_lowest(seen, trait(player, 3, 0, 12), logits)


@jitable
def mimic(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Plays a little above the card that was played last, even when it leads."""
    last = _latest(player, PLAY, 2)
    aim = (last - TWO if last != NOBODY else RANKS / 2) + trait(player, 0, 0, 4)
    for card in range(RANKS):
        logits[card] -= trait(player, 1, 0.2, 1.2) * abs(card - aim)
    _keep_lowest(seen, trait(player, 2, 0, 4) * (seen[TO_MATCH] == 0), logits)


POPULATIONS = {
    CROWD: Mixture(
        [
            *(Family(GAME, each) for each in (thumb, favourite, repeater)),
            *(LooseNetwork(GAME, each, 0.3, 3.0) for each in ("catfish", "owl")),
        ],
        [3, 2, 2, 1, 1],
        name=CROWD,
    ),
    STRANGERS: Mixture(
        [Family(GAME, each) for each in (grudge, schemer, thrifty, mimic)], name=STRANGERS
    ),
}
ANYBODY = anybody(GAME, POPULATIONS[CROWD])
