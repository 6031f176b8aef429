"""``agmen validate``"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from agmen._files import CHART_SUFFIXES, require_outputs


def command(
    data: Annotated[Path | None, Option(help="Folder of the published measurements.")] = None,
    plot: Annotated[Path | None, Option(help="Draw measurement beside simulation.")] = None,
    quick: Annotated[bool, Option("--quick", help="One seed, and no large cases.")] = False,
) -> None:
    """Check the pedestrian model against experiments and guidelines. A miss gives status 1."""
    from agmen.studies import validate

    require_outputs((plot, CHART_SUFFIXES))
    result = validate(data, quick=quick)
    print(result)
    if plot:
        result.save_plot(plot)
    raise Exit(0 if result.passed else 1)
