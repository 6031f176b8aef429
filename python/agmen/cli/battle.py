"""``agmen battle``"""

from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from agmen._files import PICTURE_SUFFIXES, require_outputs

if TYPE_CHECKING:
    from agmen._battle import Battle
    from agmen._play import Score
    from agmen._scenario import Scenario


def command(
    scenario: Annotated[
        Path | None, Argument(help="A scenario (.toml), or a map (.map, .csv, .png) with --bases.")
    ] = None,
    bases: Annotated[
        tuple[float, float, float, float] | None,
        Option(metavar="X0 Y0 X1 Y1", help="The two bases on a bare map, in cells."),
    ] = None,
    params: Annotated[Path | None, Option(help="Team 0's parameters (.toml).")] = None,
    opponent: Annotated[Path | None, Option(help="Team 1's parameters (.toml).")] = None,
    army: Annotated[int | None, Option(help="Units a side; the scenario's by default.")] = None,
    opponent_army: Annotated[int | None, Option(help="Team 1's units, if they differ.")] = None,
    matches: Annotated[int, Option(help="More than 1 plays a series and scores it.")] = 1,
    dt: Annotated[float, Option(help="Seconds per tick.")] = 0.1,
    seed: int = 0,
    seconds: Annotated[float | None, Option(min=0, help="Stop after this game time.")] = None,
    picture: Annotated[Path | None, Option(help="Write the last moment as a PNG.")] = None,
    save_scenario: Annotated[
        Path | None, Option(help="Write the scenario with every key, to edit, and stop.")
    ] = None,
) -> None:
    """Play one battle and time its phases, or score a series of matches."""
    from agmen._battle import Battle
    from agmen._params import Params
    from agmen._play import play

    require_outputs(
        (picture, PICTURE_SUFFIXES), (save_scenario, ()), inputs=(scenario, params, opponent)
    )
    game = _scenario(scenario, bases)
    own_caps = [team["cap"] for team in game.to_dict()["teams"]]
    first, second = own_caps if army is None else (army, army)
    caps = first, second if opponent_army is None else opponent_army
    if save_scenario:
        game.replace(teams=[{"cap": cap} for cap in caps]).save(save_scenario)
        print(f"Wrote {save_scenario}")
        return
    teams = [Params.load(path) if path else Params() for path in (params, opponent)]
    if matches != 1:
        if seconds is not None or picture:
            raise ValueError("--seconds and --picture are for a single match")
        # Caps stay with the teams, and a swap between equals would only mirror each match.
        swap = first == caps[1] and teams[0] != teams[1]
        began = perf_counter()
        score = play(
            teams[0], teams[1], matches, seed, caps, swap, scenario=game, dt=dt, progress=True
        )
        _report_series(score, perf_counter() - began)
        return
    battle = Battle(caps, teams, dt, seed, game)
    _watch(battle, battle.time_limit if seconds is None else min(seconds, battle.time_limit))
    if picture:
        from agmen._pictures import save_picture

        save_picture(picture, battle.render())
        print(f"Wrote {picture}")


def _scenario(path: Path | None, bases: tuple[float, float, float, float] | None) -> Scenario:
    from agmen._scenario import Scenario, as_scenario

    is_map = path is not None and path.suffix.lower() != ".toml"
    if is_map != (bases is not None):
        raise ValueError("--bases X0 Y0 X1 Y1 goes with a bare map, which needs it")
    return Scenario(path, (bases[:2], bases[2:])) if bases else as_scenario(path)


def _watch(battle: Battle, seconds: float) -> None:
    from agmen._progress import progress_bar

    ticks = int(seconds / battle.dt + 1 - 1e-6)
    with progress_bar("Fighting", ticks) as advance:
        while not battle.done and battle.tick < ticks:
            battle.step(min(100, ticks - battle.tick))
            advance(100, f"{battle.time:.0f} s")
    if not battle.done:
        print(f"Stopped at {battle.time:.1f} s")
    elif battle.winner is None:
        print(f"Drawn at {battle.time:.1f} s")
    else:
        how = (
            "destroying the other base"
            if battle.base_hp.min() == 0
            else "having the healthier base"
        )
        print(f"Team {battle.winner} won at {battle.time:.1f} s by {how}")
    for team in (0, 1):
        print(
            f"team {team}: base {battle.base_hp[team] / battle.full_base_hp:.0%}, "
            f"{(battle.teams == team).sum():,} units alive, {battle.units_lost[team]:,} lost"
        )
    print(battle.profile())


def _report_series(score: Score, elapsed: float) -> None:
    from agmen._scenario import STRATEGIES, UNIT_TYPES

    def shares(names: tuple[str, ...], counts: Any) -> str:
        parts = zip(names, counts.sum(axis=0) / counts.sum(), strict=True)
        return ", ".join(f"{name} {share:.0%}" for name, share in parts)

    low, high = score.interval()
    print(f"{score.wins} won, {score.draws} drawn, {score.losses} lost")
    print(f"win rate: {score.win_rate:.1%} (95% interval {low:.1%} to {high:.1%})")
    fell = (score.base_health.min(axis=1) == 0).mean()
    print(f"mean length: {score.seconds.mean():.0f} s; a base fell in {fell:.1%}")
    print(f"recruits: {shares(UNIT_TYPES, score.recruited)}")
    print(f"strategies: {shares(STRATEGIES, score.assigned)}")
    print(f"speed: {score.unit_ticks / elapsed / 1e6:.1f} M unit-ticks per second")
