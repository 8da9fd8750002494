"""`driftline backup` copies a state folder at any time, and a server starts from the copy."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from servers import Server, made_up_events


def refusal(command, folder, to="copy"):
    done = subprocess.run(
        [command.path, "backup", "--dir", folder, "--to", to], capture_output=True, text=True
    )
    assert done.returncode == 2
    return done.stderr


def test_a_backup_under_load_has_every_event_answered_before_it(serve, command):
    server, has_ended, answered = serve("--keep-events", "10"), Event(), []
    model = server.client("m")
    model.create(learner="auto-fast")

    def batch(turn):
        rows = range(100 * turn, 100 * turn + 100)
        return [
            {"id": n, "time": 1.7e9 + n, "features": {"x": n % 7}, "label": n % 7 > 3} for n in rows
        ]

    def send():
        answered.extend(model.send(batch(len(answered) // 100)))
        model.delete_snapshot(model.snapshot())

    def keep_busy():
        while not has_ended.is_set():
            send()

    for _ in range(30):
        send()
    with ThreadPoolExecutor(1) as pool:
        load, before = pool.submit(keep_busy), len(answered)
        try:
            said = command("backup", "--dir", server.folder, "--to", "copy")
        finally:
            has_ended.set()
    load.result()
    restored = Server(command.path, "copy")
    try:
        rows = restored.client("m").status()["rows"]
        assert (said, rows >= before) == (f"m: up to event {rows}\n", True)
        for turn in range(rows // 100, len(answered) // 100):
            restored.client("m").send(batch(turn))
        assert restored.file("m") == server.file("m")
    finally:
        restored.stop()


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_a_folder_without_a_server_is_copied_and_left_as_it_is(server, command, end):
    server.client("m").create(learner="sgd")
    server.client("m").send(made_up_events("binary", 100))
    file = server.file("m")
    end(server)
    server.folder.chmod(0o700)
    before = server.contents()
    assert command("backup", "--dir", server.folder, "--to", "copy") == "m: up to event 180\n"
    assert server.contents() == before
    assert Path("copy").stat().st_mode & 0o777 == 0o700
    restored = Server(command.path, "copy")
    try:
        assert restored.file("m") == file
    finally:
        restored.stop()


def test_no_backup_is_made_of_a_broken_folder_or_over_another(server, command):
    server.client("m").create(learner="sgd")
    server.client("m").send(made_up_events("binary", 100))
    assert "exists" in refusal(command, server.folder, to=server.folder)
    assert "has no driftline.db" in refusal(command, ".")
    server.kill()
    (server.folder / "driftline.db").write_text("")
    before = server.contents()
    assert "driftline.db is empty" in refusal(command, server.folder)
    assert server.contents() == before
    assert list(Path().glob("copy*")) == []
