"""``agmen balance``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agmen.cli._scheduler import Scheduler, executor_at


def command(
    scenario: Annotated[
        Path | None,
        Argument(help="A scenario (.toml) with your unit table; the default game if not."),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        Option(help="A style or a parameter file; repeat it. By default, mixes of the unit types."),
    ] = None,
    parts: Annotated[int, Option(help="Mixes are made of this many equal parts.")] = 3,
    matches: Annotated[int, Option(help="Matches per pair of strategies.")] = 32,
    sensitivity_matches: Annotated[
        int, Option(help="Matches that measure the parameters' effects; 0 for none.")
    ] = 3000,
    army: Annotated[int | None, Option(help="Units a side; the scenario's by default.")] = None,
    seed: int = 0,
    out: Annotated[
        Path, Option(help="Folder for the tables and the plot.", file_okay=False)
    ] = Path("out/balance"),
    scheduler: Scheduler = None,
) -> None:
    """Report a game's payoff matrix, equilibrium, dominated unit types and sensitive parameters."""
    from agmen._balance import balance

    out.mkdir(parents=True, exist_ok=True)
    with executor_at(scheduler) as executor:
        report = balance(
            strategy or None,
            parts=parts,
            matches=matches,
            sensitivity_matches=sensitivity_matches,
            seed=seed,
            scenario=scenario,
            army=army,
            executor=executor,
        )
    print(report)
    report.save(out)
    print(f"\nWrote the tables and balance.png to {out}")
