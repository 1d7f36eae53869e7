"""What client and server agree on. docs/protocol.md describes every message."""

import json
import time
import unicodedata
from collections.abc import Mapping

from kyuuri_env.app.online.messages import ErrorMessage
from kyuuri_env.core.errors import InputError, short_repr
from kyuuri_env.match.types import Unchecked

VERSION = 1
PORT = 8765
RANKED_GAME = "karuta"
MAX_MESSAGE_BYTES = 8192  # from a client
MAX_NAME, MAX_PASSWORD = 32, 128
# A touch may be this much older than its arrival, for the round trip and audio delay together.
MOST_LAG_MS = 400

# Some scripts and emoji need these two. Other invisible characters only serve to deceive.
_JOINERS = "\u200c\u200d"


class Refusal(InputError):
    """`code` is for programs, and the message for people. `reason` tells a code's cases apart."""

    def __init__(self, code: str, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        self.code, self.reason = code, reason


def now_ms() -> float:
    """The clock of matches. It is the same in all processes of one machine.

    Not `time.monotonic`, which on Windows before Python 3.13 moves in steps of 15.6 ms.
    """
    return time.perf_counter() * 1000


def error_message(code: str, text: str, reason: str | None = None) -> ErrorMessage:
    message = ErrorMessage(type="error", code=code, message=text)
    if reason:
        message["reason"] = reason
    return message


def encode(message: Mapping[str, object]) -> str:
    return json.dumps(message, separators=(",", ":"))


def decode(frame: str | bytes) -> Unchecked:
    try:
        message = json.loads(frame) if isinstance(frame, str) else None
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise Refusal("malformed", "a message is a text frame with a JSON object that has a type")
    return message


def _text(what: str, value: object, longest: int) -> str:
    text = unicodedata.normalize("NFC", value).strip() if isinstance(value, str) else ""
    kinds = {unicodedata.category(each) for each in text if each not in _JOINERS}
    if kinds <= {"Zs"} or len(text) > longest or kinds & {"Cc", "Cf", "Cs", "Zl", "Zp"}:
        rule = f"1 to {longest} characters, with no control characters"
        given = f", not {short_repr(value)}" if what == "name" else ""
        raise Refusal("malformed", f"a {what} is {rule}{given}", what)
    return text


def display_name(value: object) -> str:
    return _text("name", value, MAX_NAME)


def name_key(value: object) -> str:
    """Names that differ only in width, case, spacing or composition are one account.

    Servers and profiles store these keys, so the rule never changes.
    """
    folded = unicodedata.normalize("NFKC", display_name(value)).casefold()
    plain = folded.translate(dict.fromkeys(map(ord, _JOINERS)))
    return " ".join(unicodedata.normalize("NFKC", plain).split())


def password_key(value: object) -> str:
    return unicodedata.normalize("NFKC", _text("password", value, MAX_PASSWORD))
