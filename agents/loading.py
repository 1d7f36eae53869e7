"""The one naming scheme for policies: built-in names, files, suffixes and mixtures."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from kyuuri_agents.mixture_file import SUFFIX, MixtureFile, read_mixture_file
from kyuuri_agents.networks.checkpoint import LATEST, STATE, Trained, load_checkpoint
from kyuuri_agents.networks.policy import TrainedPolicy
from kyuuri_agents.networks.sb3 import load_sb3_zip
from kyuuri_agents.networks.tensor_file import check_size
from kyuuri_agents.search.policy import SearchingPolicy
from kyuuri_env.core import typed
from kyuuri_env.core.contract.game import Game, baselines_of, checkpoints_of, populations_of
from kyuuri_env.core.contract.parts import Body
from kyuuri_env.core.contract.policy import Policy, name_of
from kyuuri_env.core.contract.registry import GameOrName, get_game
from kyuuri_env.core.engine.cpu.compiled_policies import Script, script_of
from kyuuri_env.core.errors import InputError, UnknownPolicy, listed, short_repr
from kyuuri_env.core.files import claimed_file, input_path, output_path, write_atomically
from kyuuri_env.core.seats.familiarity import warn_of_unfamiliar
from kyuuri_env.core.seats.lineup import Lineup, one_for_each_seat
from kyuuri_env.core.seats.population import MAX_MEMBERS, Population
from kyuuri_env.core.seats.random_policy import RandomPolicy
from kyuuri_env.core.types import Floats, Ints, Mask, OptionValues, PathLike


class Embodied:
    def __init__(self, policy: Policy, label: str, body: Body) -> None:
        self.policy, self.body, self._label = policy, body, label
        self.name = f"{name_of(policy)}@{label}"

    def __repr__(self) -> str:
        return f"<{self.policy!r} in the {self._label} body>"

    def act(
        self, observation: Floats, action_mask: Mask, rng: np.random.Generator, **needed: object
    ) -> Ints:
        return self.policy.act(observation, action_mask, rng, **needed)

    def _kyuuri_script(self) -> Script:
        return script_of(self.policy)

    def __getattr__(self, name: str) -> object:
        if name.startswith("_") or name == "policy":  # Unpickling asks before `policy` is set.
            raise AttributeError(name)
        return getattr(self.policy, name)


def namesake_notes(game: Game, shown: Iterable[str]) -> list[str]:
    """A sentence for each shipped network that is shown beside the heuristic of its name."""
    names = {name.partition("@")[0] for name in shown}
    heuristics = names & baselines_of(game).keys()
    return [
        f"{name} is a trained network, and scripted:{name} is a hand-written heuristic."
        for name in checkpoints_of(game)
        if name in names and f"scripted:{name}" in heuristics
    ]


_SAFETENSORS = re.compile(rb".{4}\0{4}\{", re.DOTALL)
# A pickle's protocol number, or the first member of the archive that `torch.save` writes.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04.{26}[^/\0]*/data\.pkl", re.DOTALL)
_PICKLE_SUFFIXES = (".pt", ".pth", ".ckpt", ".pkl", ".pickle")
_HEAD_BYTES = 512


def find_path(name: str) -> Path | None:
    """As in Stable-Baselines3, `model` also finds `model.zip`."""
    # pathlib would raise on an unknown user and on a name that is too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    found = [each for each in (path, f"{path}.zip") if name and os.path.exists(each)]  # noqa: PTH110
    return Path(found[0]) if found else None


def load_file(path: Path, name: str, game: Game | None) -> Trained:
    path = _file_of_folder(path) if path.is_dir() else path
    check_size(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if _SAFETENSORS.match(head):
        return load_checkpoint(path, name, game)
    is_zip, suffix = head.startswith(b"PK"), path.suffix.lower()
    if _PICKLE.match(head) or (suffix in _PICKLE_SUFFIXES and head and not is_zip):
        raise InputError(_conversion_advice(path, game))
    return (load_sb3_zip if is_zip or suffix == ".zip" else load_checkpoint)(path, name, game)


def _file_of_folder(folder: Path) -> Path:
    """A run's last checkpoint, or else the only one that the folder holds."""
    if (folder / LATEST).exists():
        return folder / LATEST
    found = [each for each in sorted(folder.glob("[!.]*.safetensors")) if each.name != STATE]
    found = found or sorted(folder.glob("[!.]*.zip"))
    if len(found) == 1:
        return found[0]
    if (beside := Path(f"{folder}.zip")).exists():
        return beside
    if found:
        raise InputError(
            f"{folder} holds {len(found)} checkpoints and no {LATEST}: name one, such as {found[0]}"
        )
    raise InputError(f"{folder} holds no checkpoint: it is not a run, or has not saved one yet")


def _conversion_advice(path: Path, game: Game | None) -> str:
    return (
        f"{path} is not a kyuuri checkpoint. PyTorch and pickle files can run code, so none is"
        " loaded. If it holds the state dict of a plain MLP, convert it safely, naming its"
        f" activation: kyuuri_agents.save_mlp(torch.load({str(path)!r}, 'cpu', weights_only=True),"
        f" {f'{path}.safetensors'!r}, {repr(game.id) if game else 'GAME'}, activation='relu')."
        " Load any other network in your own module, wrap it in an object with"
        " act(observation, action_mask, rng), and name that as module:object"
    )


PolicyOrName = Policy | str | os.PathLike[str]
# One policy for all the seats, or a list with one for each.
OneOrEach = PolicyOrName | Sequence[PolicyOrName]

_SUFFIXES = re.compile(r"(\+greedy|\+sample)?(\+search(:[0-9]+)?)?(@[^@/\\,]*)?$", re.IGNORECASE)
_DEEPEST_MIXTURE = 8
_MOST_PIECES = 199  # A path with 99 commas.


def baselines(game: Game) -> list[str]:
    """`random` and the game's hand-written policies."""
    return [RandomPolicy.name, *baselines_of(game)]


def names(game: GameOrName) -> list[str]:
    """The names of the policies that come with a game.

    Those that begin with `scripted:` are hand-written heuristics. `owl` is a trained network, and
    another policy than `scripted:owl`.

    Args:
        game: A registered name, such as `"kyuuri"`.
    """
    game = get_game(game)
    search = ["search"] if game.restore else []
    return [*baselines(game), *search, *checkpoints_of(game), *populations_of(game)]


def load(name: PolicyOrName, game: GameOrName | None = None) -> Policy:
    """Gives a policy from its name or its file.

    Args:
        name: One of `names(game)`, or the path of a checkpoint, a run folder, a mixture or a model
            that Stable-Baselines3 saved. It may end in `+greedy`, `+sample` or `+search`. A policy
            passes through.
        game: The game that it is to play. It may be left out for a file, which states its own.
    """
    game = None if game is None else get_game(game)
    if isinstance(name, str) and (wrapped := with_suffix(name, game, load)):
        return wrapped
    if isinstance(name, str) and (built_in := _built_in(name, game)):
        return built_in
    if isinstance(name, str | os.PathLike):
        return _from_path(os.fspath(name), game)
    if not isinstance(name, Policy) or isinstance(name, type):
        fault = f"a policy is a name, a path or an object with act(), not {short_repr(name)}"
        if _is_openspiels(name):
            fault += ". Wrap OpenSpiel's in kyuuri_env.openspiel.from_openspiel"
        raise InputError(fault)
    plays = getattr(name, "game", None)
    if game and isinstance(plays, Game) and not game.admits_policies_of(plays.name, plays.version):
        raise InputError(f"that policy plays {plays.id}, not {game.id}")
    return name


def load_each(given: OneOrEach, game: Game) -> Policy | list[Policy]:
    if isinstance(given, list | tuple):
        return [load(each, game) for each in given]
    return load(cast(PolicyOrName, given), game)


def load_lineup(
    game: Game, options: OptionValues, given: OneOrEach, first: Sequence[PolicyOrName] = ()
) -> Lineup:
    """`given` plays in the seats after those of `first`."""
    others: list[Policy] = one_for_each_seat(game, options, load_each(given, game), len(first))
    lineup = Lineup.of(game, options, [*(load(each, game) for each in first), *others])
    warn_of_unfamiliar(game, lineup.options, lineup.policies)
    return lineup


def _is_openspiels(policy: object) -> bool:
    return hasattr(policy, "action_probabilities") or hasattr(policy, "step_with_policy")


def with_suffix(
    name: str, game: Game | None, load_plain: Callable[[str, Game | None], Policy]
) -> Policy | None:
    """The policy, if its name ends in `@body`, `+search`, `+greedy` or `+sample`."""
    plain, body = split_body(name, game) if game else (name, None)
    if body:
        return Embodied(load_plain(plain, game), *body)
    choice = re.fullmatch(r"(.+)\+(greedy|sample)", name, re.IGNORECASE)
    if choice and not find_path(name):
        network = load_plain(choice[1], game)
        if not isinstance(network, TrainedPolicy):
            raise InputError(f"+{choice[2]} is for a trained network, which {choice[1]} is not")
        return replace(network, name=name, greedy=choice[2].lower() == "greedy")
    search = re.fullmatch(r"(.+)\+search(?::(.*))?", name, re.IGNORECASE)
    if not search or find_path(name):
        return None
    policy = load_plain(search[1], game)
    if (game := game or getattr(policy, "game", None)) is None:
        raise InputError(f"{name} needs to be told its game")
    return SearchingPolicy(policy, game, _number(search[2]))


def without_suffixes(name: str) -> str:
    """The policy's own name, before any suffix."""
    return name if find_path(name) else _SUFFIXES.sub("", name)


def split_names(text: str) -> list[str]:
    """At its commas, except those that are part of the name of a file or folder that exists."""
    pieces, found = re.split(f"([{typed.COMMAS}])", text), []
    while pieces:
        ends = range(min(len(pieces), _MOST_PIECES), 1, -2)
        joined = (("".join(pieces[:end]).strip(), end) for end in ends)
        paths = (each for each in joined if find_path(without_suffixes(each[0])))
        name, end = next(paths, (pieces[0].strip(), 1))
        found.append(name)
        del pieces[: end + 1]
    return found


def _number(text: str | None) -> object:
    """Other text passes, for the error to show."""
    return text if text is None or (value := typed.number(text)) is None else value


def split_body(name: str, game: Game) -> tuple[str, tuple[str, Body] | None]:
    """Takes `@body` off a name, unless it is part of a file's name. Gives it with its meaning."""
    policy, at, body = name.rpartition("@")
    if not at or not game.bodies or find_path(name):
        return name, None
    label, timed = body.lower(), game.bodies.timed
    if timed and (time := re.fullmatch(r"([0-9]{1,9}) ?ms", label)):
        return policy, (label, timed(int(time[1])))
    if label not in game.bodies.names:
        known = ", ".join(game.bodies.names) + (", or a time such as 700ms" if timed else "")
        raise InputError(
            f"the body in {short_repr(name)} must be one of {known}, not {short_repr(body)}"
        )
    return policy, (label, label)


def _built_in(name: str, game: Game | None) -> Policy | None:
    if name == RandomPolicy.name:
        return RandomPolicy(game)
    if game is None:
        return None
    if search := re.fullmatch(r"search(?::(.*))?", name):
        return SearchingPolicy.on_baseline(game, _number(search[1]))
    if path := checkpoints_of(game).get(name):
        return load_checkpoint(path, name, game)
    return baselines_of(game).get(name) or populations_of(game).get(name)


def _from_path(name: str, game: Game | None) -> Policy:
    if path := find_path(name):
        return _read_mixture(path, name, game) if _is_mixture(path) else load_file(path, name, game)
    if (respelled := _respelled(name, game)) != name:
        return load(respelled, game)
    if Path(name).suffix.lower() == SUFFIX:
        raise UnknownPolicy(f"no policy {short_repr(name)}: there is no such mixture file")
    known = f"one of {', '.join(names(game))}" if game else "a name together with its game"
    has_namesakes = game and namesake_notes(game, names(game))
    note = ". A scripted: name is a heuristic, and its namesake a network" if has_namesakes else ""
    raise UnknownPolicy(
        f"no policy {short_repr(name)}: give {known}, a checkpoint or a run folder{note}"
    )


def _respelled(name: str, game: Game | None) -> str:
    """A built-in name as it is listed, whatever its case and width."""
    known = names(game) if game else [RandomPolicy.name]
    alike = (each for each in known if typed.word(each) == typed.word(name))
    is_search = typed.word(name).startswith("search:")
    return next(alike, typed.word(name) if is_search else typed.folded(name))


class Mixture(Population):
    """A policy that is one of several. Each seat draws a member for each series.

    Args:
        policies: The members, or their names or files.
        weights: How often each is drawn, in proportion. By default, equally often.
        game: The game that they play. It is needed only for names.
        name: What tables call it. By default its members' names.
    """

    def __init__(
        self,
        policies: Sequence[PolicyOrName],
        weights: Sequence[float] | None = None,
        game: GameOrName | None = None,
        *,
        name: str | None = None,
    ) -> None:
        given = listed("policies", policies, 1, MAX_MEMBERS)
        if isinstance(weights, str):
            raise InputError(f"the weights must be numbers; name a game with game={weights!r}")
        games = (getattr(each, "game", None) for each in given)
        game = game or next((each for each in games if isinstance(each, Game)), None)
        members = [load(each, game) for each in given]
        game = game or getattr(members[0], "game", None)
        members = [load(each, game) for each in members]  # Files may be of different games.
        name = name or f"mixture({'|'.join(map(name_of, members))})"
        super().__init__(name, members, weights, get_game(game) if game else None)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Writes a `.toml` file, which then names this mixture wherever a policy is named.

        Args:
            path: The file. Members that are files are named by their paths from it.
            overwrite: Replace a file that is there.
        """
        if output_path(path).suffix.lower() != SUFFIX:
            raise InputError(f"a mixture's file must end in {SUFFIX}, as pool{SUFFIX} does")
        with claimed_file(path, overwrite=overwrite, cure="pass overwrite=True") as file:
            named = [self._name_from(file.parent, each) for each in self.members]
            game = self.game.full_id if self.game else None
            write_atomically(file, MixtureFile(game, named, self.weights.tolist()).as_bytes())

    def _name_from(self, folder: Path, member: Policy) -> str:
        name = name_of(member)
        try:
            is_same = _plays_alike(load(name, self.game), member)
        except InputError:
            is_same = False
        if not is_same:
            raise InputError(
                f"a mixture's file names its members, and no name or file gives {name}. Save a"
                " network or an inner mixture first, and load it from there. A policy in your own"
                " code can be mixed only in Python"
            )
        plain = without_suffixes(name)
        if _built_in(plain, self.game) or not (path := find_path(plain)):
            return name
        try:
            relative = f"./{Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()}"
        except ValueError:  # On Windows, it is on another drive.
            relative = path.resolve().as_posix()
        return relative.replace("./../", "../", 1) + name.removeprefix(plain)


def _plays_alike(one: Policy, other: Policy) -> bool:
    """A run may have gone on, or a file been replaced, since a member was loaded from it."""
    if isinstance(one, Population) and isinstance(other, Population):
        is_weighed_alike = np.array_equal(one.weights.round(12), other.weights.round(12))
        return is_weighed_alike and all(map(_plays_alike, one.members, other.members))
    if isinstance(one, Embodied) and isinstance(other, Embodied):
        return _plays_alike(one.policy, other.policy)
    if isinstance(one, SearchingPolicy) and isinstance(other, SearchingPolicy):
        return _plays_alike(one.unaided, other.unaided)
    if not isinstance(one, TrainedPolicy) or not isinstance(other, TrainedPolicy):
        return type(one) is type(other) and name_of(one) == name_of(other)
    pairs = ((each, other.weights.get(name, ())) for name, each in one.weights.items())
    return one.greedy == other.greedy and all(np.array_equal(*pair) for pair in pairs)


def _is_mixture(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX and path.is_file()


def _read_mixture(path: Path, name: str, game: Game | None, depth: int = 0) -> Mixture:
    def member(given: str, game: Game | None) -> Policy:
        """A path is looked for beside the file, and never in the current folder."""
        if not (file := find_path(os.fspath(path.parent / input_path(given)))):
            return with_suffix(given, game, member) or _listed(given, game)
        if built_in := _built_in(given, game):
            return built_in
        if _is_mixture(file):
            return _read_mixture(file, os.fspath(file), game, depth + 1)
        return load_file(file, os.fspath(file), game)

    if depth > _DEEPEST_MIXTURE:
        raise InputError(f"{path} holds itself, or mixtures over {_DEEPEST_MIXTURE} deep")
    try:
        stored = read_mixture_file(path)
        own = get_game(stored.game) if stored.game else game
        if game and own and not game.admits_policies_of(own.name, own.version):
            raise InputError(f"it plays {own.id}, not {game.id}")
        members = {each: member(each.strip(), own) for each in dict.fromkeys(stored.policies)}
        return Mixture([members[each] for each in stored.policies], stored.weights, own, name=name)
    except InputError as error:
        if depth:
            raise
        raise InputError(f"cannot load the mixture {path}: {error}") from error


def _listed(name: str, game: Game | None) -> Policy:
    if policy := _built_in(name, game) or _built_in(_respelled(name, game), game):
        return policy
    if game is None:
        raise InputError(f'{short_repr(name)} is no path from that file; a name needs game = "..."')
    raise InputError(
        f"{short_repr(name)} is neither a policy of {game.id} nor a path from that file, with /"
        " between its folders"
    )
