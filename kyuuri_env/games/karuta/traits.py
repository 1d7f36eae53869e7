"""What makes one body quicker than another. All of these figures are estimates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kyuuri_env.core.errors import InputError, one_of, real, short_repr


def _trait(low: float, high: float, meaning: str) -> Any:
    return field(metadata={"range": (low, high), "meaning": meaning})


@dataclass(frozen=True)
class Traits:
    delay_ms: float = _trait(0, 1500, "From a sound or a sight until the body has it")
    clarity: float = _trait(
        0.05, 0.99, "The chance that 50 ms of a sound at its clearest is heard right"
    )
    study_seconds: float = _trait(
        0.001, 100, "The memorization of a card that gives even odds of recall"
    )
    look_ms: float = _trait(50, 5000, "Reading one forgotten card on the field")
    wind_up_ms: float = _trait(10, 2000, "The part of a strike that does not depend on distance")
    speed: float = _trait(0.1, 20, "Of a striking hand, in m/s. A hovering one has half")
    aim: float = _trait(0, 0.5, "Scatter of a strike, as a part of its length")
    stop_ms: float = _trait(0, 2000, "A strike this close to landing cannot be called back")
    recover_ms: float = _trait(
        50, 2000, "From a touch until the hand is free; twice that after a sweep"
    )


PRESETS = {
    "novice": Traits(480, 0.5, 3.0, 300, 160, 1.4, 0.035, 220, 300),
    "club": Traits(120, 0.66, 0.5, 250, 70, 2.6, 0.028, 140, 160),
    "expert": Traits(30, 0.85, 0.15, 200, 30, 4.5, 0.02, 90, 100),
}


def checked_body(body: object) -> str | Traits:
    """A preset's name as it is, or the traits of a dict, which the club player's fill up."""
    if not isinstance(body, Mapping):
        return one_of("a body", body, PRESETS)
    ranges = {each.name: each.metadata["range"] for each in fields(Traits)}
    for name in body:
        if name not in ranges:
            raise InputError(f"unknown trait {short_repr(name)}; a body has {', '.join(ranges)}")
    return replace(
        PRESETS["club"], **{name: real(name, body[name], *ranges[name]) for name in body}
    )


def traits_of(body: str | Traits) -> Traits:
    return PRESETS[body] if isinstance(body, str) else body
