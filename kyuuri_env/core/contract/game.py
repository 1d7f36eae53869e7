"""The contract between a game and everything that runs it: its six rules, and its `Game`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from kyuuri_env.core import typed
from kyuuri_env.core.contract.events import EventKinds
from kyuuri_env.core.contract.layout import Layout
from kyuuri_env.core.contract.options import Options
from kyuuri_env.core.contract.parts import (
    Bodies,
    ExtensiveForm,
    Figure,
    Habit,
    Lazy,
    Places,
    SearchPlan,
    Summary,
    Symmetry,
    resolved,
)
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.state import NOBODY
from kyuuri_env.core.contract.versions import full_id, newest_versions, short_id, split_id
from kyuuri_env.core.errors import IllegalAction, InputError, as_whole, short_repr, whole
from kyuuri_env.core.jit.compiled import jitable
from kyuuri_env.core.types import Event, Floats, Mask, ResetOptions, State, States, View


@jitable
def no_secrets(state: State, seat: int, out: Floats) -> None:
    pass


@jitable
def nothing_to_resample(state: State, seat: int) -> None:
    pass


class Rules(NamedTuple):
    """A game's rules, as `@jitable` functions that change its record in place.

    Masks and vectors arrive filled with zeros. A game of perfect information leaves out the last
    two functions.

    Attributes:
        start: `(state)` deals a blank record from `state.seed`. Seat 0 acts first, unless it sets
            `state.to_act`.
        legal: `(state, seat, mask)` writes 1 for each action that `seat` may take on its turn.
        apply: `(state, action)` plays a legal action for `state.to_act`. It then names the next
            seat in `state.to_act`, or ends the episode with `finish` or `truncate`.
        observe: `(state, seat, out)` writes what `seat` may know, as numbers from 0 to 1. It is
            also called off turn, and after the end.
        secrets: `(state, seat, out)` writes what `seat` cannot know. Only a critic reads it.
        resample: `(state, seat)` draws all that `seat` cannot know afresh, from the new
            `state.seed`.
    """

    start: Callable[[State], None]
    legal: Callable[[State, int, Mask], None]
    apply: Callable[[State, int], None]
    observe: Callable[[State, int, Floats], None]
    secrets: Callable[[State, int, Floats], None] = no_secrets
    resample: Callable[[State, int], None] = nothing_to_resample


_ACTIONS_LISTED = 16


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Game:
    """Everything about one version of one game. Only the first five arguments are required.

    An argument marked as lazy may be the text `"module:object"`, which is imported when needed.

    Attributes:
        name: Letters, digits and underscores. It may end in the version, as in `"kuhn-v1"`.
        record: The dtype of the game's state, from `record_dtype`.
        rules: The functions that play it.
        actions: A name for each action.
        observation: The layout of what `rules.observe` writes.
        secrets: The layout of what `rules.secrets` writes.
        version: Raise it with any change to the rules, the actions, the observation or the summary.
        plays_policies_of: Earlier versions with the same observation and actions, whose policies
            may play this one.
        options: A subclass of `Options`. The default is a game for two with no options of its own.
        has_chance: False for a game in which the seed decides nothing.
        simultaneous: Every round asks each seat in order, and hides the answers until the last.
        events: The kinds of public event that the rules `log`.
        describe: `(state, seat)` gives the game's own keys of that seat's view, as plain Python
            values. By default a view holds the observation's `features`, by name.
        text: `(view)` gives the view as text. By default it lists the view's keys.
        notes: `(view)` gives lines that `kyuuri_env.text` adds: what a seat knows beyond `text`.
        narrate: `(event)` gives one event as a sentence. By default its keys are listed.
        respell: `(word)` gives a typed word, which is in lower case, as the names of the actions
            have it, so that a move may be typed in other ways.
        reset_options: The keys of `reset(options=...)` that `arrange` reads.
        arrange: `(state, options)` applies those to a game that has just been dealt.
        dealt: `(state)` gives the reset options that repeat the deal that has just been made, or
            None once that is under way. Without it, replays hold the seed.
        restore: `(state, view)` rebuilds all of a blank record that `rules.resample` does not
            draw. It makes `from_view`, search and `analyze` work.
        extensive_form: Information states and explicit chance, for `nash_conv` and OpenSpiel.
        figures: Means that evaluation reports beside the win share.
        places: Set if the actions point at places.
        symmetry: Set if some features and actions can be rotated without changing the game.
        summary: What a policy that adapts is told of the other players' moves in a series.
        baselines: Lazy. Hand-written policies, each with a `name` such as `"scripted:bold"`.
        checkpoints: Lazy. The files of trained policies, by the name to load them with.
        populations: Lazy. Mixtures by name. `crowd` is for anyone to train on, and `strangers` only
            for measuring.
        phase: `(view)` names the phase of a decision, by which `diagnose` groups them.
        habits: Lazy. Habits of play that tournaments measure and training can reward.
        training: Lazy. Training settings that suit the game, which replace the defaults.
        search: How to search the game.
        evaluation_games: How many games an evaluation plays by default.
        bodies: Set if policies play through simulated bodies.
        policies_see_views: False if a view holds more than a policy may perceive.
        title: The game's name for people. By default it is made from `name`.
        about: The rules in a few sentences, which the window shows.
        render_fps: Frames a second, when every step is rendered.
        ladder: Opponents that the window unlocks one by one, from the weakest.
        match: Lazy. A `MatchFormat`, for a game that is not played in turns.
        drawing: Lazy. A `Drawing`. By default the window shows `text` and a button for each move.
        window: Lazy. A `Presentation`, for a game with its own menu or scene.
        page: Lazy. A `PageTable`. By default a browser shows `text` and a button for each move.
    """

    name: str
    record: np.dtype[np.record]
    rules: Rules
    actions: Sequence[str]
    observation: Layout
    secrets: Layout = field(default_factory=Layout)
    version: int = 0
    plays_policies_of: Sequence[int] = ()
    options: type[Options] = Options
    has_chance: bool = True
    simultaneous: bool = False

    events: EventKinds = field(default_factory=EventKinds)
    describe: Callable[[State, int], Mapping[str, object]] | None = None
    # These take the game's own subclass of `View`, or of `Event`.
    text: Callable[[Any], str] | None = None
    notes: Callable[[Any], Sequence[str]] | None = None
    narrate: Callable[[Any], str] | None = None
    respell: Callable[[str], str] | None = None
    restore: Callable[[State, Any], None] | None = None
    reset_options: Sequence[str] = ()
    arrange: Callable[[State, ResetOptions], None] | None = None
    dealt: Callable[[State], ResetOptions | None] | None = None

    extensive_form: ExtensiveForm | None = None
    figures: Sequence[Figure] = ()
    places: Places | None = None
    symmetry: Symmetry | None = None
    summary: Summary | None = None
    baselines: Lazy[Sequence[Policy]] = ()
    checkpoints: Lazy[Mapping[str, Path]] = field(default_factory=dict)
    populations: Lazy[Mapping[str, Policy]] = field(default_factory=dict)
    phase: Callable[[Any], str] | None = None
    habits: Lazy[Sequence[Habit]] = ()
    training: Lazy[Mapping[str, object]] = field(default_factory=dict)
    search: SearchPlan = SearchPlan()
    evaluation_games: int = 10_000
    bodies: Bodies | None = None
    policies_see_views: bool = True

    title: str = ""
    about: str = ""
    render_fps: int = 4
    ladder: Sequence[str] = ()
    # Their classes belong to the layers above, which look them up.
    match: Lazy[object] = None
    drawing: Lazy[object] = None
    window: Lazy[object] = None
    page: Lazy[object] = None

    def __post_init__(self) -> None:
        name, version = split_id(str(self.name))
        if name != self.name and self.version not in (0, version):
            raise InputError(
                f"the name {short_repr(self.name)} disagrees with version={self.version}"
            )
        object.__setattr__(self, "version", whole("version", version or self.version, 0, 999_999))
        object.__setattr__(self, "name", name)

    def __repr__(self) -> str:
        return f"<Game {self.full_id}>"

    def __deepcopy__(self, memo: object) -> "Game":
        return self  # It never changes, and a copy of its rules would be compiled again.

    @property
    def id(self) -> str:
        """What people and views call it. A game that has only version 0 goes by its bare name."""
        return short_id(self.full_id)

    @property
    def full_id(self) -> str:
        """What files call it, since it keeps its meaning when a newer version comes."""
        return full_id(self.name, self.version)

    @property
    def is_newest(self) -> bool:
        return self.version >= newest_versions.get(self.name, 0)

    def admits_policies_of(self, name: str, version: int) -> bool:
        return name == self.name and version in (self.version, *self.plays_policies_of)

    @property
    def state_size(self) -> int:
        return self.observation.size + self.secrets.size

    @property
    def form(self) -> ExtensiveForm:
        if self.extensive_form is None:
            raise InputError(
                f"{self.id} has no information states or explicit chance, which a game gives as"
                " Game(extensive_form=...)"
            )
        return self.extensive_form

    def templates(self, variants: Sequence[Options]) -> States:
        """A blank record for each set of options."""
        templates = np.zeros(len(variants), self.record)
        for template, options in zip(templates, variants, strict=True):
            options.configure(template)
        templates["variant"] = np.arange(len(variants))
        return templates

    def guesses(self, views: Sequence[View], options: Options) -> States:
        """A record that agrees with each view. It has no events, and must still be resampled."""
        if self.restore is None:
            raise InputError(f"a view is not enough to rebuild {self.id}; use resample()")
        states = self.templates([options]).repeat(len(views))
        for state, view in zip(states, views, strict=True):
            whole("seat", view["seat"], 0, options.num_players - 1)
            self.restore(state, view)
        return states

    def fix(self, state: State, fixed: object) -> None:
        """Applies reset options to a game that has just been dealt."""
        if not isinstance(fixed, Mapping):
            raise InputError(f"reset options must be a dict, not {short_repr(fixed)}")
        if self.arrange:
            with np.errstate(over="ignore"):  # Uncompiled, the random streams warn as they wrap.
                self.arrange(state, fixed)

    def view(
        self, state: State, seat: int, options: Options, mask: Mask, earlier: Sequence[Event] = ()
    ) -> View:
        """`earlier` are the events of a view from before, in the same episode."""
        to_act = int(state["to_act"])
        over = to_act == NOBODY
        won = over and not state.truncated and state.shares.max() > 0
        view = {
            "game": self.id,
            "seat": seat,
            "to_act": None if over else to_act,
            "winners": np.flatnonzero(state.shares == state.shares.max()).tolist() if won else [],
            "truncated": over and bool(state.truncated),
            "options": options.as_dict(),
            "legal_actions": mask.nonzero()[0].tolist(),
            **(self.describe or self._observation_by_name)(state, seat),
            "events": self.events.read(state, earlier),
        }
        return cast(View, view)

    def _observation_by_name(self, state: State, seat: int) -> Mapping[str, object]:
        out, features = np.zeros(self.observation.size, np.float32), self.observation.features
        self.rules.observe(state, seat, out)
        values = out.astype(float).round(6)
        return {"features": {each.name: values[each.span].tolist() for each in features}}

    def text_of(self, view: View) -> str:
        """The view as text, with the result if the game is over."""
        text = self.text(view) if self.text else _listed(view)
        if view["to_act"] is None:
            winners = ", ".join(f"player_{seat}" for seat in view["winners"])
            text += f"\nWon by {winners}" if winners else "\nStopped with no winner"
        return text

    def action_number(self, action: object) -> int | None:
        """Of a number or a name. Its spelling counts only where that tells two names apart."""
        if not isinstance(action, str):
            return as_whole(action)
        if action in self.actions:
            return list(self.actions).index(action)
        words = self.words_of(action)
        found = [n for n, each in enumerate(self.actions) if self.words_of(each) == words]
        return found[0] if len(found) == 1 else None

    def words_of(self, move: str) -> list[str]:
        """In the form in which a typed move is compared with the names of the actions."""
        words = typed.words(move)
        return [each for each in map(self.respell, words) if each] if self.respell else words

    def illegal(self, action: object, mask: Mask, actor: str) -> IllegalAction:
        """The error for `actor`, who chose `action` where `mask` holds the legal ones."""
        number = self.action_number(action)
        if number is not None and 0 <= number < len(self.actions):
            fault = f"action {number} ({self.actions[number]}) is illegal now"
            if mask[number]:
                fault = f"only numbers are taken here, and {short_repr(action)} is action {number}"
        else:
            or_name = ", or its name" if isinstance(action, str) else ""
            fault = (
                f"{short_repr(action)} is not an action"
                f" (a whole number from 0 to {len(self.actions) - 1}{or_name})"
            )
        named = np.count_nonzero(mask) <= _ACTIONS_LISTED
        legal = [
            f"{each} ({self.actions[each]})" if named else f"{each}"
            for each in np.flatnonzero(mask).tolist()
        ]
        return IllegalAction(f"{actor}: {fault}; legal actions: {', '.join(legal)}")


def _listed(view: View) -> str:
    own = {key: value for key, value in view.items() if key not in View.__annotations__}
    own.pop("observation", None)  # A match adds it for policies.
    own = cast(dict[str, object], own.pop("features", {})) | own
    heading = f"{view['game']}, as player_{view['seat']} sees it"
    return "\n".join([heading, *(f"{key}: {value}" for key, value in own.items())])


def summary_of(game: Game) -> Summary:
    if game.summary is None:
        raise InputError(
            f"{game.id} has no summary of the other players, which a game gives as"
            " Game(summary=...)"
        )
    return game.summary


def baselines_of(game: Game) -> dict[str, Policy]:
    """By their names, such as `scripted:dog`."""
    return {name_of(each): each for each in resolved(game.baselines)}


def checkpoints_of(game: Game) -> dict[str, Path]:
    return {name: Path(file) for name, file in resolved(game.checkpoints).items()}


def populations_of(game: Game) -> Mapping[str, Policy]:
    return resolved(game.populations)


def habits_of(game: Game) -> dict[str, Habit]:
    return {each.name: each for each in resolved(game.habits)}
