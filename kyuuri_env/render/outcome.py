"""What is said of a match once it is over, or has been left."""

from collections.abc import Sequence

from kyuuri_env.core.contract.registry import get_game
from kyuuri_env.match.grading import Review
from kyuuri_env.match.replay import Replay, ReplayData
from kyuuri_env.match.types import Remark
from kyuuri_env.render.kit.characters import Avatar, avatars_of, line_of
from kyuuri_env.render.words import Words, remark_line, title_of


def headline(say: Words, avatars: Sequence[Avatar], replay: ReplayData, seat: int | None) -> str:
    winners, last = replay["winners"], replay["log"][-1]
    if last["type"] == "resign" and isinstance(resigner := last["seat"], int):
        return say("common.resigned", name=avatars[resigner].name)
    if seat in winners:
        return say("common.you_win" if len(winners) == 1 else "common.you_share")
    names = say("common.comma").join(avatars[each].name for each in winners)
    return say("common.won_by", names=names) if winners else say("common.no_winner")


def last_word(
    say: Words, avatars: Sequence[Avatar], replay: ReplayData, remark: Remark | None
) -> str:
    """The habit that a policy has found in the person, or else what the winner has to say."""
    if remark:
        speaker, line = avatars[remark["seat"]], remark_line(replay["game"], remark, say)
    elif replay["winners"]:
        speaker = avatars[replay["winners"][0]]
        line = line_of(speaker, "won", say, len(replay["log"]))
    else:
        return ""
    return say("common.quote", name=speaker.name, line=line) if line else ""


def review_line(say: Words, review: Review) -> str:
    if review.accuracy is None:
        return ""
    return say("review.summary", accuracy=review.accuracy, count=len(review.faults))


def unfinished_note(say: Words, so_far: Replay) -> str:
    avatars = avatars_of(so_far.players, so_far.programs, say)
    names = say("common.comma").join(avatars[seat].name for seat in so_far.programs)
    title, time = title_of(get_game(so_far.game_id), say), so_far.time.astimezone()
    return say("home.unfinished_note", game=title, names=names, time=time)
