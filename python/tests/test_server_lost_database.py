"""A start with the wrong database is refused and changes nothing, and `--recover` goes on."""

import shutil
from pathlib import Path

import pytest
from servers import Server, made_up_events

import driftline

MODELS = {
    "shop": {"task": "binary", "learner": "sgd", "threshold": 0.3},
    "trips": {"task": "regression", "learner": "rls"},
}
DATABASE, WAL, INDEX = (Path(f"state/driftline.db{ending}") for ending in ("", "-wal", "-shm"))


def send(server, prefix, rows=100):
    for name, settings in MODELS.items():
        server.client(name).create(**settings)
        server.client(name).send(made_up_events(settings["task"], rows, prefix=prefix))


def standing(server):
    """All but the count of events, which goes on from those that are known to be lost."""
    statuses = {name: server.client(name, patience=0).status() for name in MODELS}
    return {name: (server.file(name), statuses[name] | {"events": None}) for name in MODELS}


@pytest.fixture
def killed(server):
    """Each model has a snapshot after event 360 of 540, and `older.db` ends at 180."""
    send(server, "a")
    server.stop()
    shutil.copy(DATABASE, "older.db")
    server.start()
    send(server, "b")
    assert [server.client(name).snapshot() for name in MODELS] == [360, 360]
    server.at_snapshots = standing(server)
    send(server, "c")
    server.at_end = standing(server)
    server.kill()
    return server


def put_in_place(contents):
    for file in (DATABASE, WAL, INDEX):
        file.unlink(missing_ok=True)
    if contents is not None:
        DATABASE.write_bytes(contents)


def from_another_folder(server, rows=400):
    """It has the same names and settings."""
    other = Server(server.command[0], "other")
    send(other, "z", rows=rows)
    other.stop()
    put_in_place(Path("other/driftline.db").read_bytes())


def of_another_program(server):
    put_in_place(None)
    server.change_database("CREATE TABLE notes (text); PRAGMA user_version = 7")


def older():
    return Path("older.db").read_bytes()


MISHAPS = {
    "deleted": (lambda _: put_in_place(None), "is missing"),
    "deleted-but-for-its-wal": (lambda _: DATABASE.unlink(), "is missing"),
    "emptied": (lambda _: put_in_place(b""), "is empty"),
    "emptied-but-for-its-wal": (lambda _: DATABASE.write_bytes(b""), "is empty"),
    "garbage": (lambda _: put_in_place(b"garbage " * 5000), "is damaged"),
    "truncated": (lambda _: put_in_place(older()[:20_000]), "is damaged"),
    "older": (lambda _: put_in_place(older()), "the database ends at event 180"),
    "no-wal": (lambda _: WAL.unlink(), "driftline.db-wal, which had the latest events, is missing"),
    "no-wal-or-index": (lambda _: put_in_place(DATABASE.read_bytes()), "ends at event 180"),
    "cut-wal": (lambda _: WAL.write_bytes(WAL.read_bytes()[:100]), "ends at event 180"),
    "another-folder": (from_another_folder, "another model in its place"),
    "another-program": (of_another_program, "not written by driftline"),
}


def databases(contents):
    return {name: data for name, data in contents.items() if name.startswith("driftline.db")}


@pytest.mark.parametrize(("mishap", "finding"), MISHAPS.values(), ids=MISHAPS)
def test_the_wrong_database_is_refused_until_a_recovery(killed, mishap, finding):
    mishap(killed)
    said, before = killed.refusal(), killed.contents()
    for words in (finding, "`shop`", "`trips`", "after event 360", "--dir state --recover"):
        assert words in said

    killed.start("--recover")
    assert standing(killed) == killed.at_snapshots
    (place,) = killed.folder.glob("set-aside/*")
    assert databases(killed.contents(f"set-aside/{place.name}")) == databases(before)
    assert killed.contents().items() >= {i for i in before.items() if "snapshots" in i[0]}
    report = (place / "report.txt").read_text()
    assert report.count("It goes on from event 360; any later ones are lost") == 2

    send(killed, "c")
    went_on = standing(killed)
    assert [status["rows"] for _, status in went_on.values()] == [240, 240]
    assert report.strip() in killed.kill()
    killed.start()
    assert standing(killed) == went_on
    assert not killed.stop()


def test_the_right_database_can_be_put_back_after_a_refusal(killed):
    DATABASE.rename("right.db")
    DATABASE.touch()
    killed.refusal()
    Path("right.db").rename(DATABASE)
    killed.start()
    assert standing(killed) == killed.at_end


def test_a_database_that_is_newer_than_the_snapshots_loses_nothing(killed):
    for file in killed.snapshots()[:2]:
        file.unlink()
    killed.start()
    assert standing(killed) == killed.at_end


def test_a_recovery_of_a_sound_folder_changes_nothing(killed):
    killed.start("--recover")
    assert standing(killed) == killed.at_end
    assert "nothing to recover" in killed.stop()
    assert not (killed.folder / "set-aside").exists()


def test_only_the_model_that_the_database_lacks_loses_events(killed):
    killed.change_database("DELETE FROM models WHERE key = 2; DELETE FROM log WHERE model = 2")
    said = killed.refusal()
    assert "`shop`: its snapshots agree" in said
    assert "`trips` (snapshots/2): it is not found in the database" in said
    killed.start("--recover")
    assert standing(killed) == {
        "shop": killed.at_end["shop"],
        "trips": killed.at_snapshots["trips"],
    }
    assert killed.query("SELECT count(*) FROM events WHERE model = 'shop'") == [(540,)]


def test_an_older_database_does_not_delete_the_model_that_has_its_deleted_ones_key(killed):
    put_in_place(older())
    killed.change_database("UPDATE models SET name = NULL WHERE key = 2")
    assert "`trips` (snapshots/2): the database has another model" in killed.refusal()
    killed.start("--recover")
    assert standing(killed) == killed.at_snapshots


def test_a_name_goes_to_the_model_that_has_snapshots(killed):
    killed.start()
    killed.client("shop").delete()
    send(killed, "d")
    latest = standing(killed)
    killed.stop()
    put_in_place(older())
    killed.start("--recover")
    assert standing(killed) == latest
    assert "Another `shop`, without snapshots, stays in the old database" in killed.stop()


def test_a_model_without_a_snapshot_is_missed_too(server):
    settings = server.client("new").create(learner="sgd", wait="2d")["settings"]
    server.kill()
    put_in_place(b"")
    assert "`new` (snapshots/1): it is not found in the database" in server.refusal()
    server.start("--recover")
    assert server.client("new").status()["settings"] == settings


def test_events_that_were_lost_after_the_newest_snapshot_are_missed(server):
    send(server, "a")
    server.stop()
    server.start()
    send(server, "b")
    standing(server)
    server.kill()
    put_in_place(DATABASE.read_bytes())
    assert "the database ends at event 180. It had at least 360 events" in server.refusal()

    from_another_folder(server, rows=150)
    assert "another model in its place" in server.refusal()


def test_a_recovery_passes_over_damaged_snapshots(killed):
    put_in_place(None)
    for file in [*killed.folder.glob("snapshots/1/360-*"), *killed.folder.glob("snapshots/2/*-*")]:
        file.write_text("damaged")
    killed.start("--recover")
    status = killed.client("shop").status()
    assert status["rows"] == 80
    assert status["events"] >= 360
    with pytest.raises(driftline.ServerError, match=r"503.*no sound snapshot"):
        killed.client("trips", patience=0).status()
    log = killed.stop()
    assert "event 360 is damaged (it is not a whole snapshot). It goes on from event 180" in log
    killed.start()
    assert killed.client("shop").status() == status


def test_a_damaged_page_of_the_log_costs_no_event_after_the_snapshot(killed):
    killed.change_database("PRAGMA wal_checkpoint(TRUNCATE)")
    contents = DATABASE.read_bytes()
    leaves = (start for start in range(0, len(contents), 8192) if contents[start] == 13)
    page = next(start for start in leaves if b'"a40"' in contents[start : start + 8192])
    DATABASE.write_bytes(contents[:page] + bytes(8192) + contents[page + 8192 :])
    killed.start("--recover")
    assert standing(killed) == killed.at_end
    assert "driftline.db is damaged" in killed.stop()
    assert killed.query("PRAGMA integrity_check") == [("ok",)]


def test_a_folder_of_the_first_version_is_recovered_under_names_that_are_given(killed):
    shutil.rmtree("state")
    shutil.copytree(Path(__file__).parent / "states" / "version-1", "state")
    Path("state/lock").touch()
    DATABASE.write_bytes(b"")
    assert "The name of this model (regression, rls" in killed.refusal()
    Path("state/snapshots/1/model.json").write_text('{"name": "numbers"}')
    Path("state/snapshots/4/model.json").write_text('{"name": "numbers"}')
    assert "are both of a model `numbers`" in killed.refusal("--recover")
    Path("state/snapshots/1/model.json").unlink()
    killed.start("--recover")
    found = {one["name"]: one for one in killed.request("GET", "/v1/models")[1]}
    assert list(found) == ["numbers", "recovered-1", "recovered-2"]
    assert (found["numbers"]["events"], found["recovered-1"]["events"]) == (21, 20)
    assert found["numbers"]["settings"]["max_waiting"] == 100


def test_each_recovery_keeps_its_own_database(killed):
    for garbage in (b"first", b"second"):
        put_in_place(garbage)
        killed.start("--recover")
        killed.kill()
    kept = {file.read_bytes() for file in killed.folder.glob("set-aside/*/driftline.db")}
    assert kept == {b"first", b"second"}


def test_a_recovery_that_was_cut_short_before_its_commit_is_done_again(killed):
    put_in_place(older())
    Path("state/driftline.db.draft").write_bytes(older()[:10_000])
    killed.refusal()
    killed.start("--recover")
    assert standing(killed) == killed.at_snapshots


@pytest.mark.parametrize("moved", range(4))
def test_a_recovery_that_was_cut_short_after_its_commit_is_finished_by_any_start(killed, moved):
    DATABASE.write_bytes(b"")
    before = databases(killed.contents())
    killed.start("--recover")
    killed.stop()
    (place,) = killed.folder.glob("set-aside/*")
    DATABASE.rename(place / "next.db")
    for file in (DATABASE, WAL, INDEX)[moved:]:
        (place / file.name).rename(file)
    killed.start()
    assert standing(killed) == killed.at_snapshots
    assert databases(killed.contents(f"set-aside/{place.name}")) == before


def test_a_later_versions_folder_is_called_that_and_not_recovered(killed):
    killed.change_database("PRAGMA user_version = 2; DROP VIEW events; DROP TABLE log")
    for flags in ([], ["--recover"]):
        said = killed.refusal(*flags)
        assert "written by a later version" in said
        assert "damaged" not in said


def test_a_folder_that_is_in_use_is_refused(server):
    for flags in ([], ["--recover"]):
        assert "another server is using it" in server.refusal(*flags)
