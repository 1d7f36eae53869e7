"""Black Janken's casual players."""

import numpy as np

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
from kyuuri_env.core.contract.parts import CROWD, STRANGERS
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.jit.compiled import jitable, wide
from kyuuri_env.core.types import Floats, Mask
from kyuuri_env.games.black_janken import GAME
from kyuuri_env.games.black_janken.observation import HAND, SIGN_CHANCES, SIZES
from kyuuri_env.games.black_janken.odds import duel_result, edge_over, rival_steps, tie_value
from kyuuri_env.games.black_janken.rules import (
    BLACK,
    DUEL,
    KINDS,
    NAME_FIRST,
    PUSH,
    PUSHED,
    SEATS,
    SIGNS,
    WHITE,
)

_NONE = -1
# Columns of a duel's event. A card follows each seat, and a push has its seats in the same places.
_ATTACKER, _TARGET, _WINNER = 1, 3, 5


@jitable
def _favour_sign(sign: int, bonus: float, logits: Floats) -> None:
    for card in range(sign % SIGNS, KINDS, SIGNS):
        logits[card] += bonus


@jitable
def _favour_colour(colour: int, bonus: float, logits: Floats) -> None:
    for sign in range(SIGNS):
        logits[colour * SIGNS + sign] += bonus


@jitable
def _play_the_odds(seen: Floats, weight: float, logits: Floats) -> None:
    for sign in range(SIGNS):
        _favour_sign(
            sign, weight * edge_over(seen, sign, rival_steps(seen), tie_value(seen)), logits
        )


@jitable
def _name_by_size(seen: Floats, weight: float, logits: Floats) -> None:
    """With a weight above 0 it names small hands."""
    for steps in range(1, SEATS):
        logits[NAME_FIRST + steps - 1] += weight * seen[SIZES + steps]


@jitable
def _last_duel(player: Player) -> tuple[int, int, int]:
    """The sign that the player showed in it, the sign that it met, and the winner."""
    for age in range(recalled(player)):
        for own, other in ((_ATTACKER, _TARGET), (_TARGET, _ATTACKER)):
            if event_value(player, age, 0) == DUEL and event_value(player, age, own) == player.seat:
                shown, met = event_value(player, age, own + 1), event_value(player, age, other + 1)
                return shown % SIGNS, met % SIGNS, event_value(player, age, _WINNER)
    return _NONE, _NONE, NOBODY


@jitable
def thumb(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Thinks one step, by rules of thumb: the odds, a colour to spend, and whom to name."""
    _play_the_odds(seen, 2 ** trait(player, 0, 0, 4.5), logits)
    _favour_colour(WHITE, trait(player, 1, -0.5, 2), logits)
    _favour_colour(BLACK, trait(player, 2, -2, 2), logits)
    _name_by_size(seen, trait(player, 3, -8, 8), logits)
    logits[PUSH] = trait(player, 4, 0, 5)


@jitable
def favourite(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Has a favourite sign, a favourite colour and a favourite neighbour."""
    _favour_sign(wide(trait(player, 0, 0, SIGNS)), trait(player, 1, 0.5, 3.5), logits)
    _favour_colour(wide(trait(player, 2, 0, 3)), trait(player, 3, 0, 2), logits)
    _play_the_odds(seen, trait(player, 4, 0, 2), logits)
    logits[NAME_FIRST + wide(trait(player, 5, 0, player.players - 1))] += trait(player, 6, 0, 2)
    logits[PUSH] = trait(player, 7, -1, 4)


@jitable
def repeater(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Shows again the sign that has just won, and leaves one that has just lost."""
    own, _, winner = _last_duel(player)
    if winner == player.seat:
        _favour_sign(own, trait(player, 0, 1, 4), logits)
    elif winner != NOBODY:
        _favour_sign(own, -trait(player, 1, 1, 4), logits)
    _play_the_odds(seen, trait(player, 2, 0, 3), logits)
    _name_by_size(seen, trait(player, 3, -4, 4), logits)
    logits[PUSH] = trait(player, 4, 0, 4)


@jitable
def grudge(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Goes after whoever last beat it or pushed it a card, and answers the last sign it met."""
    for age in range(recalled(player)):
        kind, first = event_value(player, age, 0), event_value(player, age, _ATTACKER)
        is_target, culprit = event_value(player, age, _TARGET) == player.seat, NOBODY
        if kind == PUSHED and is_target:
            culprit = first
        elif kind == DUEL and (is_target or first == player.seat):
            culprit = event_value(player, age, _WINNER)
        if culprit != NOBODY and culprit != player.seat:
            logits[NAME_FIRST + (culprit - player.seat) % player.players - 1] += trait(
                player, 0, 2, 5
            )
            break
    _, met, _ = _last_duel(player)
    if met != _NONE:
        _favour_sign(met + SIGNS - 1, trait(player, 1, 0.5, 3), logits)
    _favour_colour(BLACK, trait(player, 2, 0, 2), logits)
    _play_the_odds(seen, trait(player, 3, 0, 4), logits)
    logits[PUSH] = 4


@jitable
def schemer(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Thinks two steps: its rival will answer what its own hand shows. It keeps all three signs."""
    rival, tie, expects = rival_steps(seen), tie_value(seen), trait(player, 0, 1, 4)
    care, total = 2 ** trait(player, 1, 1, 4), 1e-9
    for answer in range(SIGNS):
        total += _likelihood(seen, rival, answer, expects)
    for sign in range(SIGNS):
        for answer in range(SIGNS):
            chance = _likelihood(seen, rival, answer, expects) / total
            _favour_sign(sign, care * chance * duel_result(sign, answer, tie), logits)
        _favour_sign(sign, care * trait(player, 2, 0, 0.6) * min(_held(seen, sign), 2), logits)
    _favour_colour(WHITE, care * trait(player, 3, 0, 0.3), logits)
    # A player with one card left is dangerous, and also the easiest to beat.
    for steps in range(1, SEATS):
        best = -1.0
        for sign in range(SIGNS):
            best = max(best, edge_over(seen, sign, steps, tie)) if _held(seen, sign) else best
        logits[NAME_FIRST + steps - 1] = care * best
    logits[PUSH] = care


@jitable
def _likelihood(seen: Floats, rival: int, answer: int, expects: float) -> float:
    promise = edge_over(seen, answer, 0, -tie_value(seen))
    return float(np.sqrt(seen[SIGN_CHANCES + rival * SIGNS + answer]) * np.exp(expects * promise))


@jitable
def _held(seen: Floats, sign: int) -> int:
    copies = seen[HAND + sign] + seen[HAND + SIGNS + sign] + seen[HAND + 2 * SIGNS + sign]
    return wide(3 * copies + 0.5)


@jitable
def cycler(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Goes round the signs in a fixed direction, and names its opponents in turn."""
    own, _, _ = _last_duel(player)
    if own != _NONE:
        _favour_sign(own + wide(trait(player, 0, 1, SIGNS)), trait(player, 1, 1, 4), logits)
    logits[NAME_FIRST + player.events // 12 % max(player.players - 1, 1)] += trait(player, 2, 0, 3)
    _play_the_odds(seen, trait(player, 3, 0, 1.5), logits)
    logits[PUSH] = trait(player, 4, -2, 3)


@jitable
def tidy(seen: Floats, mask: Mask, player: Player, logits: Floats) -> None:
    """Looks only at its own hand: it shows its commonest sign, and saves black for last."""
    for sign in range(SIGNS):
        _favour_sign(sign, trait(player, 0, 0.5, 3) * _held(seen, sign), logits)
    _favour_colour(BLACK, -trait(player, 1, 0, 3), logits)
    _favour_colour(WHITE, trait(player, 2, -1, 2), logits)
    _name_by_size(seen, -trait(player, 3, 0, 10), logits)
    logits[PUSH] = trait(player, 4, -1, 3)


POPULATIONS = {
    CROWD: Mixture(
        [
            *(Family(GAME, each) for each in (thumb, favourite, repeater)),
            LooseNetwork(GAME, "champion-0.1", 0.8, 6.0),
        ],
        [3, 3, 2, 1],
        name=CROWD,
    ),
    STRANGERS: Mixture(
        [Family(GAME, each) for each in (grudge, schemer, cycler, tidy)], name=STRANGERS
    ),
}
ANYBODY = anybody(GAME, POPULATIONS[CROWD])
