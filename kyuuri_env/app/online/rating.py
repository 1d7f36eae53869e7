"""Ratings, from OpenSkill's Plackett-Luce model, and the ranks that they stand for."""

from typing import NamedTuple

from openskill.models import PlackettLuce

_MODEL = PlackettLuce()
_START, _POINTS_PER_MU = 1500, 40
# The classes of club karuta, each with the rating at which it begins.
RANKS = {"E": -(10**9), "D": 1400, "C": 1650, "B": 1850, "A": 2050, "Meijin": 2300}


class Skill(NamedTuple):
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def rating(self) -> int:
        return round(_START + _POINTS_PER_MU * (self.mu - _MODEL.mu))

    @property
    def rank(self) -> str:
        return [name for name, lowest in RANKS.items() if self.rating >= lowest][-1]


def after_match(skills: list[Skill], winners: list[int]) -> list[Skill]:
    teams = [[_MODEL.rating(*each)] for each in skills]
    places = [0.0 if seat in winners else 1.0 for seat in range(len(skills))]
    return [Skill(rated.mu, rated.sigma) for [rated] in _MODEL.rate(teams, ranks=places)]
