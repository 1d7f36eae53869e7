import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from match_support import full_disk

from kyuuri_env.core import files
from kyuuri_env.core.files import write_atomically


def test_a_full_disk_names_the_target_and_keeps_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_bytes(b"old")
    with pytest.raises(OSError) as raised, full_disk(10):
        write_atomically(path, b"new" * 10)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("name", "kind"), [("missing/a", FileNotFoundError), ("folder", IsADirectoryError)]
)
def test_any_other_failure_names_the_target(tmp_path, name, kind):
    (tmp_path / "folder").mkdir()
    with pytest.raises(kind) as raised:
        write_atomically(tmp_path / name, b"")
    assert raised.value.filename == str(tmp_path / name)


def test_threads_write_one_file_with_the_longest_name(tmp_path):
    path, contents = tmp_path / ("a" * 255), [bytes([each]) * 100_000 for each in range(40)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda content: write_atomically(path, content), contents))
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() in contents


def test_it_waits_while_windows_has_the_target_open(tmp_path, monkeypatch):
    replace, refusals = os.replace, 3

    def as_on_windows(source, target):
        nonlocal refusals
        if (refusals := refusals - 1) >= 0:
            raise PermissionError(errno.EACCES, "Access is denied", source)
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(files.time, "sleep", lambda seconds: None)
    write_atomically(tmp_path / "a", b"first")
    refusals = 99
    with pytest.raises(PermissionError) as raised:
        write_atomically(tmp_path / "a", b"second")
    assert raised.value.filename == str(tmp_path / "a")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"first"]
