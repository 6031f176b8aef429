"""``agmen bench``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from agmen._files import CHART_SUFFIXES, require_outputs

if TYPE_CHECKING:
    from rich.console import Console

    from agmen.benchmarks import Settings
    from agmen.benchmarks._report import Run


def command(
    names: Annotated[list[str] | None, Argument(help="Workloads to run; all by default.")] = None,
    quick: Annotated[bool, Option("--quick", help="Small inputs only.")] = False,
    show_list: Annotated[bool, Option("--list", help="List the workloads.")] = False,
    threads: Annotated[int, Option(help="Threads to use; 0 is all cores.")] = 0,
    simd: Annotated[str | None, Option(help="SIMD target; the best by default.")] = None,
    data: Annotated[
        Path | None,
        Option(help="Folder of published maps and missions.", exists=True, file_okay=False),
    ] = None,
    json: Annotated[Path | None, Option(help="Save the run here.", dir_okay=False)] = None,
    chart: Annotated[Path | None, Option(help="Draw a .png, .svg or .pdf.", dir_okay=False)] = None,
    load: Annotated[Path | None, Option(help="Show this saved run; measure nothing.")] = None,
    compare: Annotated[Path | None, Option(help="Compare with this earlier saved run.")] = None,
) -> None:
    """Time agmen on this machine, beside whichever peers are installed."""
    import agmen
    from agmen._checks import look_up
    from agmen._console import plain_console
    from agmen.benchmarks import Settings, _report, workloads
    from agmen.benchmarks._chart import Headline
    from agmen.benchmarks._harness import DIFFERS

    console = plain_console()
    if show_list:
        for name, function in workloads().items():
            console.print(f"{name:<15}", (function.__doc__ or "").partition("\n")[0])
        return
    require_outputs((json, ()), (chart, CHART_SUFFIXES), inputs=[compare, load])
    earlier = _report.Run.load(compare) if compare else None
    if load:
        saved = _report.Run.load(load)
        chosen = {name: look_up(saved.results, name, "workload") for name in names or saved.results}
        run = _report.Run(saved.machine, chosen)
        console.print(run.summary)
        for name, results in {} if earlier else run.results.items():
            console.print("", _report.results_table(name, results))
    else:
        with agmen.threads(threads), agmen.simd(simd or agmen.simd_target()):
            run = _measure(names or list(workloads()), Settings(quick, data), json, console)
    if earlier:
        console.print(f"\nbefore: {earlier.summary}\n", _report.comparison_table(earlier, run))
    if json:
        run.save(json)
    if chart:
        Headline(run).save_plot(chart)
    if any(DIFFERS in result.peers.values() for _, result in run):
        console.print("A peer's results differ from agmen's.", style="red")
        raise Exit(1)


def _measure(names: list[str], settings: Settings, json: Path | None, console: Console) -> Run:
    from agmen._checks import look_up
    from agmen._progress import progress_bar
    from agmen.benchmarks import _report, workloads

    # The dbscan package leaves a thread polling for good, which would slow all that came after.
    names = sorted(names, key=lambda name: name == "clusters")
    chosen = {name: look_up(workloads(), name, "workload") for name in names}
    run = _report.Run(_report.describe_machine(), {})
    console.print(run.summary)
    for number, (name, function) in enumerate(chosen.items()):
        results = run.results[name] = []
        with progress_bar(name, len(chosen)) as advance:
            advance(number)
            for result in function(settings):
                results.append(result)
                advance(0, f"done: {result.case}")
        console.print("", _report.results_table(name, results))
        if json:  # After each workload, so that an interrupted run keeps what it measured.
            run.save(json)
    return run
