import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from driftline import _core, run_experiment

STUDY = """
repeats = 3
streams = ["sea:rows=1000", "dynamic-noisy:rows=1400", "mine.csv"]
learners = ["auto", { spec = "ftrl-dp", grid = { decay = [0.8, 0.9, 0.99], l1 = [0, 1, 2] } }]
"""
REPRODUCIBLE = ["runs.csv", "tables.md", "tables.tex", "report.html"]


@pytest.fixture
def study(command):
    Path("in").mkdir()
    command("generate", "sea", "--rows", 500, "--output", "in/mine.csv")
    Path("in/study.toml").write_text(STUDY)
    return "in/study.toml"


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def outputs(folder):
    return [Path(folder, name).read_bytes() for name in REPRODUCIBLE]


def runs_kept(folder):
    return sum(len(file.read_bytes().splitlines()[1:]) for file in Path(folder).glob("journal/*"))


def test_a_local_run_is_that_of_the_command_line(command, study):
    printed = command("experiment", study, "--out", "command")
    results = run_experiment(study, out="python", threads=2)
    assert outputs("python") == outputs("command")
    assert str(results).strip() == printed.strip()
    expected = pd.read_csv("command/runs.csv")
    assert pd.DataFrame(results.runs).error_rate.tolist() == expected.error_rate.tolist()
    assert (results.reused, run_experiment(study, out="command").reused) == (0, 70)


def test_a_failed_run_is_reported_and_the_others_are_kept(study):
    with Path("in/mine.csv").open("a") as file:
        file.write("1,2,3,7\n")
    with pytest.warns(UserWarning, match="10 of 70 runs failed.*more than two classes"):
        results = run_experiment(study)
    assert [run["status"] for run in results.runs] == ["ok"] * 60 + ["failed"] * 10


def test_a_fault_in_the_file():
    with pytest.raises(FileNotFoundError):
        run_experiment("study.toml")
    Path("study.toml").write_text('streams = ["sea"]\nlearners = ["atuo"]')
    with pytest.raises(ValueError, match=r"(?s)study\.toml.*2.*did you mean `auto`"):
        run_experiment("study.toml")


def test_ctrl_c_stops_it_and_keeps_the_finished_runs(ctrl_c):
    streams = '["sea:rows=100", "sea:rows=1000000000000"]'
    Path("endless.toml").write_text(f'repeats = 1\nlearners = ["ftrl-adp"]\nstreams = {streams}')
    with ctrl_c(lambda: runs_kept("out")):
        run_experiment("endless.toml", out="out", threads=1)
    assert runs_kept("out") == 1


def test_a_worker_whose_file_differs_refuses_its_task(study):
    here = _core.Experiment(study, STUDY, "in")
    with Path("in/mine.csv").open("a") as file:
        file.write("1,2,3,1\n")
    there = _core.Experiment(study, STUDY, "in")
    with pytest.raises(ValueError, match="differs between two machines"):
        there.run_pass(_core.Backlog(here, None).tasks()[-1])


def test_dask_gives_the_local_results_and_resumes(study, client):
    assert run_experiment(study, out="dask", client=client) == run_experiment(study, out="local")
    assert outputs("dask") == outputs("local")
    assert run_experiment(study, out="dask", client=client).reused == 70

    Path(study).write_text(STUDY.replace("repeats = 3", "repeats = 4"))
    with Path("in/mine.csv").open("a") as file:
        file.write("1,2,3,1\n")
    results = run_experiment(study, out="dask", client=client)
    assert (results, results.reused) == (run_experiment(study), 60)


def test_dask_outlives_a_worker_that_is_killed_midway(client):
    Path("long.toml").write_text('repeats = 40\nstreams = ["sea"]\nlearners = ["ftrl-adp"]')
    address, pid = next(iter(client.run(os.getpid).items()))

    def is_given_a_task():
        return bool(client.processing([address])[address])

    # Frozen, it cannot finish what it is given, however the two workers are scheduled.
    os.kill(pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_experiment, "long.toml", out="dask", client=client)
        try:
            while not (running.done() or (runs_kept("dask") >= 5 and is_given_a_task())):
                time.sleep(0.01)
            kept_at_death = runs_kept("dask")
        finally:
            os.kill(pid, signal.SIGKILL)
        assert running.result() == run_experiment("long.toml", out="local")
    assert 5 <= kept_at_death < 40
    assert runs_kept("dask") == 40
    assert outputs("dask") == outputs("local")


def test_a_folder_of_parts_is_a_stream_whose_names_count():
    def study():
        Path("study.toml").write_text('learners = ["ftrl-adp"]\nstreams = [{ file = "shop" }]')
        run_experiment("study.toml", out="out")
        return pd.read_csv("out/runs.csv")[["rows", "errors"]].to_numpy().tolist()

    for folder, rows in (("a/label=0", "1\n2\n3\n"), ("b/label=1", "4\n")):
        Path("shop", folder).mkdir(parents=True)
        Path("shop", folder, "0.csv").write_text(f"x\n{rows}")
    assert study() == [[4, 1]]
    Path("shop/b/label=1").rename("shop/b/label=0")
    assert study() == [[4, 0]]
