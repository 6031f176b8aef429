"""A real scheduler and two worker processes, all on 127.0.0.1."""

import json
import subprocess
import sys
import time
from concurrent.futures import Executor
from contextlib import ExitStack

import pytest
from typer.testing import CliRunner

import agmen
from agmen.cli import build_app

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
OPTIONS = {"generations": 2, "population": 4, "matches": 32, "final_trials": 8}


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not (value := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@pytest.fixture
def cluster(tmp_path):
    """The client, and the worker processes by name."""
    with ExitStack() as stack:

        def start(program, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command))
            stack.callback(process.kill)
            return process

        contact = tmp_path / "scheduler.json"
        start("dask_scheduler", "--port=0", f"--scheduler-file={contact}")
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        common = [address, "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
        workers = {name: start("dask_worker", *common, f"--name={name}") for name in "ab"}
        client = stack.enter_context(distributed.Client(address))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


class Saboteur(Executor):
    """Kills the worker that is given the sixth job, while it holds that job."""

    def __init__(self, client, workers):
        self.client, self.workers, self.jobs = client, workers, 0
        self.executor = client.get_executor(pure=False)

    def submit(self, job):
        self.jobs += 1
        if self.jobs != 6:
            return self.executor.submit(job)

        def stall_once():
            if distributed.Variable("first").get():
                distributed.Variable("first").set(False)
                distributed.Variable("holder").set(distributed.get_worker().name)
                time.sleep(600)
            return job()

        distributed.Variable("first").set(True)
        future = self.executor.submit(stall_once)
        self.workers[distributed.Variable("holder").get(timeout=120)].kill()
        return future


def test_a_cluster_gives_the_local_result_even_when_a_worker_is_killed(cluster, tmp_path):
    client, workers = cluster
    scenario = agmen.Scenario(units={"scout": {"hp": 30}}, rules={"time_limit": 60})
    local = agmen.tune(scenario=scenario, **OPTIONS)

    scenario.save(tmp_path / "game.toml")
    arguments = ["--generations=2", "--population=4", "--matches=32", "--final-matches=8"]
    arguments += [f"--scenario={tmp_path / 'game.toml'}", f"--out={tmp_path / 'tuned.toml'}"]
    run = CliRunner().invoke(
        build_app(), ["tune", *arguments, "--scheduler", client.scheduler.address]
    )
    assert run.output.startswith(repr(local))
    assert agmen.Params.load(tmp_path / "tuned.toml") == local.params
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    survived = agmen.tune(scenario=scenario, executor=Saboteur(client, workers), **OPTIONS)
    assert (survived.params, survived.score) == (local.params, local.score)
    assert len(client.nthreads()) == 1
