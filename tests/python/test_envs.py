import copy
import pickle
import warnings
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import agmen
from agmen.envs import (
    FEATURES,
    STYLES,
    UNIT_ACTIONS,
    UNIT_FEATURES,
    BattleEnv,
    BattleVectorEnv,
    UnitEnv,
    UnitVectorEnv,
    action_of,
    params_of,
)

IDS = ["agmen/Battle-v0", "agmen/Units-v0"]
VARIED = {
    "opponent": list(STYLES),
    "army_range": (4, 9),
    "imbalance": 0.3,
    "team": "random",
    "scatter": 10,
    "shaping": 0.5,
    "planes": 8,
}
IDLE = np.zeros(8)


def episode(env, action=IDLE):
    steps = [env.step(action)]
    while not steps[-1][2]:
        steps.append(env.step(action))
    return steps


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("options", [{}, VARIED])
def test_check_env_passes_without_warnings(name, options):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(name, **options).unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("name", "limit"), [(IDS[0], None), (IDS[0], 4), (IDS[1], None)], ids=["whole", "cut", "units"]
)
def test_the_native_vector_matches_sync_step_for_step(mode, name, limit):
    options = {**VARIED, "interval": 40, "max_episode_steps": limit}
    native = gymnasium.make_vec(name, 3, autoreset_mode=mode, **options)
    plain = SyncVectorEnv([partial(gymnasium.make, name, **options)] * 3, autoreset_mode=mode)
    assert isinstance(native, BattleVectorEnv | UnitVectorEnv)

    def same(call):
        ours, theirs = call(native), call(plain)
        assert data_equivalence(ours, theirs, exact=True)
        assert ours[0] in native.observation_space
        return ours

    same(lambda envs: envs.reset(seed=5, options={"params": STYLES["ranged"]}))
    native.action_space.seed(0)
    endings = 0
    for _ in range(35):
        actions = native.action_space.sample()
        _, _, terminated, truncated, _ = same(lambda envs, a=actions: envs.step(a))
        ended = terminated | truncated
        endings += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded):
                native.step(actions)
            same(lambda envs, mask=ended: envs.reset(options={"reset_mask": mask}))
    assert endings >= 6


@pytest.mark.parametrize("team", [0, 1])
def test_a_constant_action_plays_the_match_of_those_params(team):
    params = agmen.Params(weight_atk_base=2, weight_def_half=0.5, ideal_scout=0, sight=10)
    env = BattleEnv(team=team, opponent="rush")
    env.reset(seed=1)
    env.step(IDLE)
    env.reset(seed=0, options={"params": params})
    battle = env.battle
    assert (battle.params[team], battle.params[1 - team]) == (params, STYLES["rush"])
    *early, last = episode(env, action_of(params))
    winner = battle.run()
    assert env.battle.state_hash() == battle.state_hash()
    assert last[1] == last[4]["outcome"] == {team: 1, 1 - team: -1, None: 0}[winner]
    assert not any(step[1] for step in early)
    assert params_of(action_of(params), agmen.Params(sight=10)) == params
    assert params_of(IDLE) == agmen.Params()


def test_the_first_action_can_choose_the_opening_army():
    params = agmen.Params(ideal_melee=20, ideal_scout=0)
    chosen, given = BattleEnv(choose_opening=True, scatter=5), BattleEnv(params=params, scatter=5)
    for env in (chosen, given):
        env.reset(seed=0)
        env.step(action_of(params))
        env.step(IDLE)
    assert chosen.battle.state_hash() == given.battle.state_hash()


def test_opening_params_last_until_the_next_seed():
    env = BattleEnv()
    scouts = FEATURES.index("own_scout")
    assert env.reset(seed=0, options={"params": "raider"})[0][scouts] == np.float32(0.4)
    assert env.reset()[0][scouts] == np.float32(0.4)
    assert env.reset(seed=0)[0][scouts] == np.float32(0.2)


def test_features_describe_the_battle_in_each_seats_own_frame():
    env = BattleEnv(teams=2, team=1, army=(20, 12), interval=30, planes=100)
    env.reset(seed=3)
    observation = env.step([IDLE, IDLE])[0]
    battle = env.battle
    for seat, team in enumerate([1, 0]):
        seen = dict(zip(FEATURES, observation["observation"][seat], strict=True))
        assert seen["time"] == pytest.approx(30 / battle.time_limit)
        assert seen["odds"] == battle.caps[team] / 32
        assert seen["score_atk_half"] == pytest.approx(battle.scores[team, 3])
        for side, owner in [("own", team), ("enemy", 1 - team)]:
            mine = battle.teams == owner
            center = battle.positions[mine].mean(axis=0) / (80, 100)
            center = 1 - center if team else center
            assert (seen[f"{side}_x"], seen[f"{side}_y"]) == pytest.approx(center)
            ranged = (battle.types[mine] == 1).sum()
            assert seen[f"{side}_ranged"] == pytest.approx(ranged / battle.caps[owner])
            bands = sum(seen[f"{side}_band_{band}"] for band in range(6))
            assert bands == pytest.approx(mine.sum() / battle.caps[owner])
        turned = slice(None, None, -1 if team else 1)
        expected = battle.influence(1 - team, "threat")[turned, turned]
        # A unit on the edge of a cell belongs to the next one when the map is turned.
        assert abs(observation["planes"][seat, 3] - expected).sum() <= team * expected.sum() / 10


def test_shaping_leaves_the_discounted_return_unchanged():
    env = BattleEnv(shaping=2, discount=0.99)
    env.reset(seed=0)
    steps = episode(env)
    rewards = np.array([step[1] for step in steps])
    weights = 0.99 ** np.arange(len(steps))
    assert np.count_nonzero(rewards) > 10
    assert rewards @ weights == pytest.approx(steps[-1][4]["outcome"] * weights[-1])


def test_random_options_vary_the_matches():
    envs = BattleVectorEnv(40, **VARIED)
    _, info = envs.reset(seed=0)
    caps = np.array([envs.battle(i).caps[:: 1 - 2 * info["team"][i]] for i in range(40)])
    assert set(caps[:, 0]) == set(range(4, 10))
    assert set(np.sign(caps[:, 1] - caps[:, 0])) == {-1, 0, 1}
    assert set(info["team"]) == {0, 1}
    assert len(set(info["opponent"])) >= 5


@pytest.mark.parametrize("kind", [BattleEnv, UnitEnv])
def test_copies_continue_the_match_and_the_next(kind):
    env = kind(interval=20)
    env.reset(seed=2)
    env.action_space.seed(0)
    action = env.action_space.sample()
    env.step(action)
    copies = [env.clone(), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = episode(env, action), env.reset()
    for twin in copies:
        assert data_equivalence(
            (tuple(episode(twin, action)), twin.reset()),
            (tuple(expected[0]), expected[1]),
            exact=True,
        )


def test_branches_share_the_past_and_differ_in_luck():
    env = BattleEnv(interval=45)
    env.reset(seed=0)
    env.step(IDLE)
    before = env.battle.state_hash()
    for seed, distinct in [(None, 1), (1, 4)]:
        envs = env.branch(4, seed)
        assert (envs.battle(3).positions == env.battle.positions).all()
        assert len(np.unique(envs.step(np.zeros((4, 8)))[0], axis=0)) == distinct
    assert env.battle.state_hash() == before


def test_returned_arrays_belong_to_the_caller():
    envs = BattleVectorEnv(2, autoreset_mode="SameStep", interval=600)
    envs.reset(seed=0)
    first = envs.step(np.zeros((2, 8)))
    kept = copy.deepcopy(first)
    envs.step(np.zeros((2, 8)))
    assert data_equivalence(first, kept, exact=True)
    assert first[0].flags.writeable
    assert first[4]["final_obs"][0].flags.writeable


def test_units_move_as_ordered_in_their_own_frame():
    env = UnitEnv(teams=2, army=1, interval=2)
    before, _ = env.reset(seed=0)
    start = env.battle.positions
    after = env.step([[UNIT_ACTIONS.index("move_90")], [UNIT_ACTIONS.index("move_0")]])[0]
    moved = env.battle.positions - start
    assert np.sign(moved.round(3)).tolist() == [[0, 1], [-1, 0]]
    seen = (
        (after["observation"] - before["observation"])[:, 0, :2] * (40, 50) * env.battle.cell_size
    )
    np.testing.assert_allclose(seen, moved * [[1], [-1]], atol=1e-4)


def test_units_that_advance_and_attack_beat_a_smaller_army():
    envs = UnitVectorEnv(2, teams=2, team="random", army=(12, 4), autoreset_mode="Disabled")
    observation, _ = envs.reset(seed=0)
    attack, advance = UNIT_ACTIONS.index("attack_0"), UNIT_ACTIONS.index("advance")
    ended = np.zeros(2, bool)
    while not ended.any():
        sees = observation["observation"][..., UNIT_FEATURES.index("enemy_0_health")] > 0
        assert (sees == observation["action_mask"][..., attack]).all()
        actions = np.where(sees, attack, advance)
        actions[:, 1] = UNIT_ACTIONS.index("retreat")
        observation, rewards, ended, _, info = envs.step(actions)
    winner = ended.argmax()
    assert rewards[winner] == 1
    assert envs.battle(winner).units_lost[1 - info["team"][winner]] >= 4
    assert not observation["observation"][:, 1, 4:].any()
    assert (observation["action_mask"][:, 1, 4:].sum(axis=-1) == 1).all()


def test_bad_actions_change_nothing():
    env = BattleEnv()
    with pytest.raises(ResetNeeded):
        env.step(IDLE)
    env.reset(seed=0)
    before = env.battle.state_hash()
    for action, message in [(IDLE + np.nan, "finite"), (IDLE[:7], "shape"), (["a"] * 8, "actions")]:
        with pytest.raises(ValueError, match=message):
            env.step(action)
    with pytest.raises(ValueError, match="no reset option 'param'"):
        env.reset(options={"param": "rush"})
    assert env.battle.state_hash() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "turtel"}, "did you mean 'turtle'"),
        ({"opponent": []}, "must not be empty"),
        ({"army_range": (9, 4)}, "army_range"),
        ({"army_range": (4, 9), "army": 5}, "not both"),
        ({"interval": 0}, "interval"),
        ({"scatter": float("nan")}, "scatter"),
        ({"planes": 0}, "planes"),
        ({"team": 2}, "team"),
        ({"render_mode": "human"}, "render_mode"),
        ({"num_envs": 10**9}, "num_envs must be from 1 to"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        BattleVectorEnv(**options)


@pytest.mark.parametrize(
    ("name", "options"),
    [("BattleParallelEnv", {}), ("UnitParallelEnv", {}), ("UnitParallelEnv", {"teams": 1})],
)
def test_pettingzoo_api_and_whole_episodes_repeat(name, options):
    api = pytest.importorskip("pettingzoo.test")
    make = partial(getattr(agmen.envs, name), army=4, interval=10, team="random", **options)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        api.parallel_api_test(make(), 100)

    def run():
        env = make()
        steps = [env.reset(seed=1)]
        for number, agent in enumerate(env.agents):
            env.action_space(agent).seed(number)
        while env.agents:
            steps.append(env.step({a: env.action_space(a).sample() for a in env.agents}))
            assert all(steps[-1][0][a] in env.observation_space(a) for a in env.possible_agents)
        assert env.state() in env.state_space
        rewards, infos = steps[-1][1], steps[-1][4]
        winner = env.battle.winner
        for agent, info in infos.items():
            assert rewards[agent] == (0 if winner is None else 1 if info["team"] == winner else -1)
        return tuple(steps)

    assert data_equivalence(run(), run(), exact=True)


def test_the_sb3_adapter_matches_dummy_vec_env():
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env")
    ours = agmen.envs.SB3VecEnv(3, army=5, interval=60)
    theirs = vec_env.DummyVecEnv([partial(BattleEnv, army=5, interval=60)] * 3)
    for envs in (ours, theirs):
        envs.seed(4)
        envs.set_options([{"params": "raider"}, {}, {"params": "siege"}])
    assert (ours.reset() == theirs.reset()).all()
    endings = 0
    for actions in np.random.default_rng(0).uniform(-1, 1, (15, 3, 8)):
        (*arrays, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert data_equivalence(tuple(arrays), tuple(expected), exact=True)
        for match in np.flatnonzero(arrays[2]):
            endings += 1
            assert infos[match].pop("is_success") == (arrays[1][match] > 0)
            assert data_equivalence(infos[match], their_infos[match], exact=True)
    assert endings >= 3


def test_a_vector_reset_seeds_the_generator_that_wrappers_use():
    envs = gymnasium.make_vec("agmen/Battle-v0", 2)
    envs.reset(seed=5)
    assert envs.np_random.random() == np.random.default_rng(5).random()
