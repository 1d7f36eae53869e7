"""Errors as the window tells them: in its language, chosen by their type or code."""

import errno
from collections.abc import Mapping
from typing import NamedTuple

from kyuuri_env.app.online.protocol import Refusal
from kyuuri_env.core.errors import BadFile, FileFault, InputError, UnknownPolicy
from kyuuri_env.render.words import Words, catalogue

_FAULTS: Mapping[int | None, FileFault] = {
    errno.ENOENT: "missing",
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "full"),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "denied"),
}


class Translated(InputError):
    """Its message is already in the window's language."""


class Problem(NamedTuple):
    # Of its text in words.toml. Without one, `detail` is all that is said.
    key: str | None
    # The error's own message, for the terminal and for the texts that quote it.
    detail: str
    # The file or the policy.
    subject: str = ""

    def told(self, say: Words) -> str:
        return say(self.key, detail=self.detail, subject=self.subject) if self.key else self.detail


def problem_of(error: Exception, otherwise: str = "problem.other", subject: str = "") -> Problem:
    """`otherwise` is the text for an error whose type tells nothing: it says what was tried."""
    if isinstance(error, Translated):
        return Problem(None, str(error))
    if isinstance(error, Refusal):
        return refusal(error.code, error.reason, str(error))
    if isinstance(error, BadFile):
        return Problem(f"file.{error.fault}", str(error), str(error.path))
    if isinstance(error, OSError) and error.filename:
        fault, path = _FAULTS.get(error.errno, "inaccessible"), str(error.filename)
        return Problem(f"file.{fault}", f"{path}: {error.strerror}", path)
    if isinstance(error, UnknownPolicy):  # Its message would list the locked opponents.
        return Problem("seats.not_found", str(error), subject)
    is_expected = isinstance(error, InputError | OSError)
    detail = str(error) if is_expected else f"{type(error).__name__}: {error}"
    return Problem(otherwise, detail, subject)


def refusal(code: str, reason: str | None, message: str) -> Problem:
    """A newer server may give a reason, or a code, for which there is no text."""
    keys = (f"refusal.{code}_{reason}", f"refusal.{code}")
    return Problem(next((key for key in keys if key in catalogue()), "refusal.other"), message)
