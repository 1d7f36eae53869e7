"""Writes a command as the user's shell must be given it."""

import re
import shlex
import sys


def command_line(*words: str) -> str:
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """cmd and PowerShell both take double quotes, which no file's name holds there.

    `subprocess.list2cmdline` is for no shell, and would leave `&` or `(` bare.
    """
    return word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"'
