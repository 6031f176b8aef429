"""``agmen tune``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agmen._files import CHART_SUFFIXES, require_outputs
from agmen.cli._scheduler import Scheduler, executor_at


def command(
    parameters: Annotated[
        list[str] | None,
        Argument(
            help="NAME or NAME=LOW:HIGH for each parameter to tune, or 'all'. "
            "By default the strategy weights and the ideal mix."
        ),
    ] = None,
    out: Annotated[Path, Option(help="Write the result here.", dir_okay=False)] = Path(
        "tuned.toml"
    ),
    force: Annotated[bool, Option("--force", help="Replace --out if it exists.")] = False,
    plot: Annotated[Path | None, Option(help="Draw a .png, .svg or .pdf.", dir_okay=False)] = None,
    start: Annotated[str, Option(help="The style or file to start from.")] = "default",
    opponent: Annotated[
        list[str] | None, Option(help="A style or a file; repeat it for a pool.")
    ] = None,
    hall_of_fame: Annotated[
        bool, Option("--hall-of-fame", help="Also play earlier results, and by default all styles.")
    ] = False,
    generations: int = 30,
    population: Annotated[int | None, Option(help="Candidates per generation.")] = None,
    matches: Annotated[int | None, Option(help="Matches per candidate.")] = None,
    final_matches: Annotated[int, Option(min=2, help="Unseen matches per opponent.")] = 1000,
    scenario: Annotated[Path | None, Option(help="A scenario (.toml).")] = None,
    army: Annotated[int | None, Option(help="Units a side; the scenario's by default.")] = None,
    seed: int = 0,
    checkpoint: Annotated[
        Path | None, Option(help="Keep the search here, and resume it from here.", dir_okay=False)
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Tune the battle's AI, and score the result on unseen matches."""
    from agmen._tune import tune

    require_outputs((out, ()), (plot, CHART_SUFFIXES), (checkpoint, ()), inputs=[scenario])
    if out.exists() and not force:
        raise FileExistsError(f"{out} exists; choose another with --out, or pass --force")
    chosen = "all" if parameters == ["all"] else dict(map(_bounded, parameters or []))
    with executor_at(scheduler) as executor:
        result = tune(
            parameters=chosen or None,
            start=start,
            opponent=opponent or None,
            hall_of_fame=hall_of_fame,
            generations=generations,
            population=population,
            matches=matches,
            final_trials=final_matches,
            scenario=scenario,
            army=army,
            seed=seed,
            checkpoint=checkpoint,
            executor=executor,
        )
    print(result)
    result.save(out)
    print(f"Wrote {out}")
    if plot:
        result.save_plot(plot)
        print(f"Wrote {plot}")


def _bounded(argument: str) -> tuple[str, tuple[float, float] | None]:
    name, has_bounds, bounds = argument.partition("=")
    if not has_bounds:
        return name, None
    try:
        low, high = map(float, bounds.split(":"))
    except ValueError:
        raise ValueError(f"bounds are written NAME=LOW:HIGH, got {argument!r}") from None
    return name, (low, high)
