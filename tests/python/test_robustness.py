"""Careless use. Whatever could crash or hang runs in a child process."""

import copy
import errno
import multiprocessing
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import agmen
from agmen import autopilot, il2

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_child(trial):
    child = multiprocessing.get_context("fork").Process(target=trial)
    child.start()
    child.join(60)
    status = child.exitcode
    child.kill()
    assert status == 0


def run_python(source):
    subprocess.run([sys.executable, "-c", source], check=True, timeout=60)


def scatter(count, side):
    return np.random.default_rng(0).uniform(0, side, (count, 2))


def field(side=20):
    return agmen.Terrain(np.ones((side, side)))


def crowd(seed=0):
    walkers = agmen.Crowd(field(), seed=seed)
    walkers.add(scatter(20, 10) + 5, goal=(5, 5))
    return walkers


@pytest.fixture(params=["crowd", "battle", "world", "sortie"])
def make(request):
    return {
        "crowd": crowd,
        "battle": lambda seed=0: agmen.Battle(army=3, seed=seed),
        "world": lambda seed=0: agmen.World.from_terrain(field(), 10, seed),
        "sortie": lambda seed=0: il2.Sortie(il2.read(il2.EXAMPLE), seed=seed),
    }[request.param]


def test_import_loads_no_plotting_or_tuning_library():
    run_python(
        "import sys, agmen\n"
        "assert not {'matplotlib', 'PIL', 'cma', 'scipy', 'rich', 'typer'} & set(sys.modules)"
    )


def test_a_daemon_thread_may_be_inside_a_call_or_a_callback_at_exit():
    run_python("""
import sys, threading, time, agmen

def walk(ticks):
    crowd = agmen.Crowd()
    crowd.add((0, 0), goal=(1000, 0))
    started.wait()
    while True:
        crowd.step(ticks)

def act(action):
    world = agmen.World.town(10)
    world.characters.get_actions().start(action)
    started.wait()
    world.step(10**12)

def nap(character, state, sleep=time.sleep):
    sleep(0.01)
    return "napping"

class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

sys.modules["slow"] = SlowToGo()
busy = agmen.autopilot.batched(lambda group, states: "busy")
jobs = [(walk, 1000), (walk, 10**12), (act, nap), (act, busy)]
started = threading.Barrier(len(jobs) + 1)
for job, argument in jobs:
    threading.Thread(target=job, args=(argument,), daemon=True).start()
started.wait()
time.sleep(0.05)
""")


def test_copies_keep_attributes(make):
    simulation = make()
    simulation.notes = ["dry run", simulation]
    for twin in (copy.deepcopy(simulation), pickle.loads(pickle.dumps(simulation))):
        assert twin.notes == ["dry run", twin]
    assert copy.copy(simulation).notes is simulation.notes


def test_a_seed_may_be_a_numpy_integer(make):
    assert make(np.int64(3)).state_hash() == make(3).state_hash()
    with pytest.raises(ValueError, match="seed"):
        make(1.5)


def test_every_pickle_protocol_works(make):
    simulation = make()

    def trial():
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            restored = pickle.loads(pickle.dumps(simulation, protocol))
            assert restored.state_hash() == simulation.state_hash()
            with pytest.raises(TypeError, match="cannot pickle"):
                pickle.dumps(agmen._core.IdList(), protocol)

    in_child(trial)


def test_a_damaged_snapshot_is_refused(make, tmp_path):
    path = tmp_path / "saved"
    make().save(path)
    whole = path.read_bytes()
    altered = whole[:40] + bytes([whole[40] ^ 1]) + whole[41:]
    for damaged in (b"", whole[:12], whole[: len(whole) // 2], whole[:-1], whole + b"\n", altered):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"saved: .*snapshot"):
            agmen.load(path)


def test_a_full_disk_leaves_the_previous_snapshot(make, tmp_path):
    simulation, path = make(), tmp_path / "saved"
    simulation.save(path)
    before = path.read_bytes()

    def trial():
        simulation.step()
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        with pytest.raises(OSError, match="saved") as failure:
            simulation.save(path)
        assert failure.value.errno == errno.EFBIG

    in_child(trial)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_saving_keeps_a_private_file_private(tmp_path):
    path = tmp_path / ("long" * 63)
    path.touch(0o600)
    crowd().save(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert len(agmen.load(path)) == 20


def test_saving_to_a_pipe_writes_through_it(tmp_path):
    path, empty = tmp_path / "pipe", agmen.Crowd()
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        empty.save(path)
        assert reader.read() == empty._snapshot()
    assert path.is_fifo()


def test_limits_are_stated_before_memory_is_taken(tmp_path):
    film = tmp_path / "film"
    with film.open("wb") as file:
        file.truncate(4 << 30)
    huge = (100_000, 100_000)
    refusals = {
        "268435456": lambda: agmen.Terrain(np.broadcast_to(1.0, huge)),
        "268,435,456": lambda: agmen.influence([], shape=huge),
        "limit is 1000000000": lambda: agmen.Neighbors(np.zeros((100_000, 2))).pairs(1),
        "limit of 100000000": lambda: agmen.Crowd().add(np.broadcast_to(0.0, (10**9, 2))),
        "one for each of 20": lambda: crowd().set_goals(range(20), np.broadcast_to(9, (10**9, 2))),
        "limit of 2147483648": lambda: crowd().remove(np.broadcast_to(0, 10**10)),
        "limit of 4194304": lambda: agmen.Scenario(np.broadcast_to(0, huge), [(1, 1), (9, 9)]),
        "seeds must number": lambda: il2.Sortie(il2.read(il2.EXAMPLE)).losses(range(10**20)),
        "not an agmen snapshot": lambda: agmen.load(film),
        "limit of 1,024 MiB": lambda: agmen.Params.load(film),
        "MiB": lambda: il2.read("/dev/zero"),
        "1,000,000 corners": lambda: crowd().add_exit(np.broadcast_to(0, (10**9, 2))),
    }

    def trial():
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (1 << 30),) * 2)
        for message, call in refusals.items():
            with agmen.threads(1), pytest.raises(ValueError, match=message):
                call()

    in_child(trial)
    film.unlink()


def race(*calls, tolerated, seconds=0.3):
    """Repeat each call in a thread of its own."""
    end, errors = time.monotonic() + seconds, []

    def repeat(call):
        try:
            while time.monotonic() < end:
                with suppress(tolerated):
                    call()
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=repeat, args=(call,)) for call in calls]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not errors


def test_threads_that_share_a_simulation_leave_it_whole(make):
    shared, alone = make(), make()

    def trial():
        race(
            shared.step, shared.step, lambda: copy.copy(shared), tolerated=RuntimeError, seconds=0.1
        )
        alone.step(shared.tick)
        assert shared.state_hash() == alone.state_hash()

    in_child(trial)


@pytest.mark.parametrize(
    "call",
    [
        lambda points: agmen.cluster(points),
        lambda points: agmen.influence(points, shape=(99, 99)),
        lambda points: agmen.Neighbors(scatter(99, 99)).within(points, radius=5),
        lambda points: field(99).reachable(points, points),
    ],
    ids=["cluster", "influence", "within", "reachable"],
)
def test_another_thread_may_write_to_an_input(call):
    tame = scatter(200_000, 99)
    points, wild = tame.copy(), tame * 500 - 9999
    wild[-1] = np.nan

    def scribble():
        for values in (wild, tame):
            points[:] = values
            time.sleep(0.001)

    in_child(lambda: race(lambda: call(points), scribble, tolerated=ValueError))


def test_ctrl_c_stops_long_calls():
    walkers, town = crowd(), agmen.World.from_terrain(field(), 10)
    calls = [
        lambda: walkers.step(10**12),
        lambda: town.step(10**12),
        lambda: agmen.play(agmen.Params(), matches=100_000),
        lambda: il2.Sortie(il2.read(il2.EXAMPLE)).losses(seeds=100_000),
    ]

    def trial():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for call in calls:
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT)).start()
                call()
        for simulation in (walkers, town):
            restored = copy.deepcopy(simulation)
            simulation.step(5)
            restored.step(5)
            assert simulation.state_hash() == restored.state_hash()

    in_child(trial)


def test_a_signal_handler_may_use_a_crowd_only_between_ticks():
    rough = agmen.Terrain(np.random.default_rng(0).uniform(1, 5, (200, 200)))
    points = rough.free_points(20_000)
    walkers = agmen.Crowd(rough)
    ids = walkers.add(points)

    def empty_it(*_):
        walkers.remove(walkers.ids)
        raise KeyboardInterrupt

    def trial():
        signal.signal(signal.SIGALRM, empty_it)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(RuntimeError, match="in the middle"):
            walkers.set_goals(ids, points[::-1])
        assert len(walkers) == len(ids)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            walkers.step(10**12)
        assert len(walkers) == 0

    in_child(trial)


def test_no_thread_steps_a_crowd_while_its_arguments_are_converted():
    walkers = crowd()

    class Ids:
        def __array__(self, dtype=None, copy=None):
            with ThreadPoolExecutor() as other, pytest.raises(RuntimeError, match="another thread"):
                other.submit(walkers.step).result()
            return np.arange(5)

    walkers.remove(Ids())
    assert (len(walkers), walkers.tick) == (15, 0)


def test_parent_and_children_work_after_a_fork():
    points = scatter(100_000, 300)
    with agmen.threads(2):
        labels = agmen.cluster(points)
        in_child(lambda: np.testing.assert_array_equal(agmen.cluster(points), labels))
        observations = []
        for mode, options in (("sync", {}), ("async", {}), ("async", {"context": "fork"})):
            envs = gymnasium.make_vec("agmen/Battle-v0", 2, mode, options)
            envs.reset(seed=0)
            observations.append(envs.step(np.zeros((2, 8)))[0])
            envs.close()
        np.testing.assert_array_equal(observations[1:], 2 * observations[:1])
        np.testing.assert_array_equal(agmen.cluster(points), labels)


def test_a_fork_returns_with_more_threads_than_a_single_core():
    run_python("""
import os
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
import agmen, numpy as np
points = np.random.default_rng(0).uniform(0, 300, (100_000, 2))
with agmen.threads(3):
    for _ in range(3):
        labels = agmen.cluster(points)
        if os.fork() == 0:
            os._exit(not np.array_equal(agmen.cluster(points), labels))
        assert os.wait()[1] == 0
""")


def test_a_character_outlives_its_world_but_not_its_removal():
    character = agmen.World.from_terrain(field(), 4).characters[0]
    actions = character.get_actions()
    assert actions.start(autopilot.look_around)
    character.remove()
    with pytest.raises(ValueError, match="no character 0"):
        actions.start("sit")


def test_degenerate_points():
    pile = np.zeros((100_000, 2))
    assert not agmen.cluster(pile, min_samples=5).any()
    assert (agmen.Neighbors(pile).count(radius=1) == len(pile) - 1).all()
    points = scatter(10_000, 100)
    labels = agmen.cluster(np.vstack([points, (1e9, 1e9)]))
    np.testing.assert_array_equal(labels[:-1], agmen.cluster(points))
    assert labels[-1] == labels[:-1].max() + 1
