"""``agmen demo``"""

from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    out: Annotated[Path, Option(help="Folder for the pictures.", file_okay=False)] = Path(
        "out/demo"
    ),
    seed: int = 0,
    quick: Annotated[bool, Option("--quick", help="Everything tiny, to see that it runs.")] = False,
) -> None:
    """Fight a battle of thousands at 60 Hz, tune its AI and run a town, with pictures of each."""
    from agmen._demo import run_demo

    run_demo(out, seed, quick)
