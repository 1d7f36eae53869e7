"""What a person can choose before a match, and the checks of what they chose."""

from collections.abc import Sequence
from dataclasses import dataclass

from kyuuri_env.app.online.matchmaking import filling
from kyuuri_env.app.online.protocol import Refusal
from kyuuri_env.app.web.markup import render
from kyuuri_env.core.contract.game import Game
from kyuuri_env.core.errors import listed, one_of, whole
from kyuuri_env.match.factory import offered_game, offered_games
from kyuuri_env.match.format import format_of
from kyuuri_env.match.replay import Replay
from kyuuri_env.render.kit.characters import Avatar, avatar_of, avatars_of
from kyuuri_env.render.words import Words


def is_for_the_page(game: Game) -> bool:
    return not format_of(game).REAL_TIME


def check_for_the_page(game: Game) -> Game:
    if not is_for_the_page(game):
        fault = f"{game.id} is played in real time and with a voice, so it needs the window"
        raise Refusal("malformed", fault, "window")
    return game


def game_named(name: object) -> Game:
    return check_for_the_page(
        offered_game(one_of("game", name, [each.name for each in offered_games()]))
    )


@dataclass(frozen=True, kw_only=True)
class Lobby:
    """Of one game.

    Attributes:
        featured: The host's own policies. They come first, and sit down if none is picked.
        offered: All that may be picked.
        players: The size of the table, unless the person chooses another.
        is_shared: People come under a name, and can meet in rooms.
        unfinished: A game that the person may go on with.
    """

    game: Game
    featured: Sequence[str]
    offered: Sequence[str]
    players: int
    is_shared: bool
    unfinished: Replay | None = None

    @property
    def counts(self) -> list[int]:
        return sorted({*self.game.options.offered_players(), self.players})

    @property
    def in_front(self) -> list[str]:
        """The opponents that are shown at once. The others are folded away."""
        ladder = [name for name in self.game.ladder if name in self.offered]
        return list(dict.fromkeys([*self.featured, *(ladder or self.offered)]))

    @property
    def usual(self) -> list[str]:
        return list(dict.fromkeys(self.featured or self.in_front))[: max(self.players - 1, 1)]

    def avatars(self, say: Words) -> dict[str, Avatar]:
        """The host's own have the names and faces that tell them apart at a table."""
        own = avatars_of(self.featured, range(len(self.featured)), say)
        return {name: avatar_of(name, say) for name in self.offered} | dict(
            zip(self.featured, own, strict=True)
        )

    def picked(self, policies: object) -> list[str]:
        given = listed("policies", policies, 0, len(self.offered))
        return [one_of("a policy", each, self.offered) for each in given]

    def opponents(self, policies: object, players: object) -> list[str]:
        """One for each other seat. The table grows for those who were picked."""
        picked, most = self.picked(policies), self.counts[-1]
        if len(picked) >= most:
            raise Refusal("malformed", f"{self.game.id} has at most {most} players", "crowded")
        seats = max(whole("players", players, self.counts[0], most) - 1, len(picked))
        return filling(picked or self.usual, self.offered, seats)

    def html(self, say: Words) -> str:
        games = [(game, is_for_the_page(game)) for game in offered_games()]
        is_playable = is_for_the_page(self.game)
        return render("lobby.html", say, lobby=self, games=games, is_playable=is_playable)
