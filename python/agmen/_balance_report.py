"""What ``agmen.balance`` gives back, as tables and plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from agmen._charts import ACCENT, MUTED, WARNING, Chart, new_figure, plain_text
from agmen._files import StrPath, as_path, write_csv
from agmen._scenario import UNIT_TYPES
from agmen._statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Table = list[Sequence[str | float]]

_MOST_EFFECTS_SHOWN = 12
_MOST_CELLS_LABELLED = 24


@dataclass(frozen=True)
class Niche:
    """The enemy against which a unit type helps most."""

    against: str
    answer: str
    """The best answer to it that fields the type."""
    rival: str
    """The best that does not."""
    gain: Estimate
    """The answer's points per match less the rival's, on matches that did not choose them."""


@dataclass(frozen=True, eq=False, repr=False)
class Balance(Chart):
    """A game's balance. Results are points per match: 1 for a win and 0.5 for a draw."""

    names: tuple[str, ...]
    payoff: NDArray[np.float64]
    """What each row scores against each column, over ``matches`` matches."""
    matches: int
    armies: NDArray[np.float64]
    """The share of each unit type among each strategy's recruits."""
    equilibrium: dict[str, float]
    """How often to play each strategy so that none scores over 0.5 against the mix."""
    niches: dict[str, Niche | None]
    """By unit type; None where all the strategies field it, or none does."""
    sensitivity: dict[str, Estimate]
    """The gain from each parameter being a little high rather than low, largest first."""

    @property
    def unit_shares(self) -> dict[str, float]:
        """The share of each unit type among the equilibrium's recruits."""
        shares = np.array(list(self.equilibrium.values())) @ self.armies
        return dict(zip(UNIT_TYPES, shares.tolist(), strict=True))

    @property
    def best_answers(self) -> dict[str, str]:
        """The strategy that scores most against each."""
        best = self.payoff.argmax(axis=0)
        return {name: self.names[row] for name, row in zip(self.names, best, strict=True)}

    @property
    def dominated(self) -> list[str]:
        """Unit types that the equilibrium leaves out and that clearly help against no enemy."""
        return [
            name
            for name, niche in self.niches.items()
            if niche and niche.gain.low <= 0 and self.unit_shares[name] < 0.01
        ]

    def tables(self) -> dict[str, Table]:
        """Each table as rows, the first its heading, with results in percent."""
        payoff: Table = [["", *self.names]]
        for name, row in zip(self.names, self.payoff, strict=True):
            payoff.append([name, *(100 * row).tolist()])
        tables = {
            "payoff": payoff,
            "strategies": self._strategies(),
            "units": self._units(),
        }
        if self.sensitivity:
            tables["sensitivity"] = [["parameter", "gain", "low", "high"]]
            for name, effect in self.sensitivity.items():
                tables["sensitivity"].append([name, *_percents(effect)])
        return tables

    def save(self, folder: StrPath) -> None:
        """Write each table as a CSV file, and the plot as ``balance.png``, into a folder."""
        as_path(folder).mkdir(parents=True, exist_ok=True)
        for title, table in self.tables().items():
            rows = ([c if isinstance(c, str) else round(float(c), 2) for c in row] for row in table)
            write_csv(Path(folder) / f"{title}.csv", rows)
        self.save_plot(Path(folder) / "balance.png")

    def plot(self) -> Figure:
        """The payoff matrix, the equilibrium's armies and the parameters that matter most."""
        figure = new_figure(12, 7)
        layout = [["payoff", "mix"], ["payoff", "effects" if self.sensitivity else "."]]
        axes = figure.subplot_mosaic(layout, width_ratios=(2, 1), height_ratios=(1, 1.5))  # type: ignore[arg-type]
        self._draw_payoff(axes["payoff"])
        self._draw_equilibrium(axes["mix"])
        if self.sensitivity:
            self._draw_effects(axes["effects"])
        return figure

    def __repr__(self) -> str:
        tables = self.tables()
        parts = [
            f"Strategies, over {self.matches} matches a pair (in percent; a draw counts half)",
            _aligned(tables["strategies"]),
            "Unit types (gain: the best answer with the type over the best without; 95% interval)",
            _aligned(tables["units"]),
            f"Dominated: {', '.join(self.dominated) or 'none'}",
        ]
        if self.sensitivity:
            parts.append("Parameters that matter most (gain: a little high over a little low)")
            parts.append(_aligned(tables["sensitivity"][: _MOST_EFFECTS_SHOWN + 1]))
        return "\n\n".join(parts)

    def _strategies(self) -> Table:
        shares = np.array(list(self.equilibrium.values()))
        results = 100 * np.c_[shares, self.payoff @ shares, self.payoff.mean(axis=1)]
        answers = list(self.best_answers.values())
        order = np.lexsort((-results[:, 1], -shares))
        return [
            ["strategy", "equilibrium", "against it", "against all", "best answer"],
            *([self.names[i], *results[i], answers[i]] for i in order),
        ]

    def _units(self) -> Table:
        rows: Table = [["type", "equilibrium", "against", "with", "without", "gain", "low", "high"]]
        for name, niche in self.niches.items():
            found = niche and [niche.against, niche.answer, niche.rival, *_percents(niche.gain)]
            rows.append([name, 100 * self.unit_shares[name], *(found or [""] * 6)])  # type: ignore[list-item]
        return rows

    def _draw_payoff(self, axes: Axes) -> None:
        order = np.argsort(-self.payoff.mean(axis=1), kind="stable")
        percent = 100 * self.payoff[np.ix_(order, order)]
        labels = [plain_text(self.names[i]) for i in order]
        size = min(10, 360 / len(order))
        axes.imshow(percent, cmap="RdBu", vmin=-15, vmax=115)
        axes.set_xticks(range(len(order)), labels, rotation=90, size=size)
        axes.set_yticks(range(len(order)), labels, size=size)
        axes.set_title("What each row scores against each column, %", loc="left")
        if len(order) <= _MOST_CELLS_LABELLED:
            for (row, column), value in np.ndenumerate(percent):
                color = "white" if abs(value - 50) > 32 else "black"
                axes.text(column, row, f"{value:.0f}", ha="center", va="center", size=8, c=color)

    def _draw_equilibrium(self, axes: Axes) -> None:
        shares = np.array(list(self.equilibrium.values()))
        played = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        widths = 100 * shares[played, None] * self.armies[played]
        starts = widths.cumsum(axis=1) - widths
        for index, color in enumerate((ACCENT, "#1b996e", "#eba014", WARNING)):
            name = UNIT_TYPES[index]
            label = f"{name} {self.unit_shares[name]:.0%}"
            axes.barh(
                range(len(played)),
                widths[:, index],
                0.7,
                starts[:, index],
                color=color,
                label=label,
            )
        axes.set_yticks(range(len(played)), [plain_text(self.names[i]) for i in played])
        axes.set(xlabel="% of matches", ylim=(max(len(played), 5) - 0.5, -0.5))
        axes.set_title("Equilibrium", loc="left")
        axes.legend(frameon=False, loc="lower right")
        axes.spines[["top", "right"]].set_visible(False)

    def _draw_effects(self, axes: Axes) -> None:
        shown = dict(list(self.sensitivity.items())[:_MOST_EFFECTS_SHOWN])
        mean, low, high = np.array([_percents(effect) for effect in shown.values()]).T
        colors = np.select([low > 0, high < 0], [ACCENT, WARNING], MUTED)
        axes.barh(list(shown), mean, 0.7, xerr=high - mean, color=colors.tolist())
        axes.invert_yaxis()
        axes.axvline(0, color="black", lw=0.8)
        axes.set_xlabel("% gained when a little high, not low")
        axes.set_title("Sensitivity", loc="left")
        axes.spines[["top", "right"]].set_visible(False)


def _percents(estimate: Estimate) -> list[float]:
    return [100 * estimate.mean, 100 * estimate.low, 100 * estimate.high]


def _aligned(table: Table) -> str:
    rows = [[cell if isinstance(cell, str) else f"{cell:.1f}" for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
        for row in rows
    )
