"""What tuning the battle's AI gives back."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from agmen._charts import ACCENT, MUTED, new_figure, plain_text
from agmen._files import StrPath
from agmen._params import Params
from agmen._play import Score
from agmen._scenario import UNIT_TYPES
from agmen.tuning._result import Tuned

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CHANGES_DRAWN = 12


@dataclass(frozen=True, repr=False)
class TunedParams(Tuned):
    """The tuned ``params``, and their ``scores`` by opponent on seeds that the search never saw.

    ``score`` is the points per match over all of those: 1 for a win and 0.5 for a draw.
    """

    params: Params
    start: Params
    scores: dict[str, Score]

    def save(self, path: StrPath) -> None:
        """Write a TOML file that ``Params.load`` and ``agmen battle --params`` read."""
        self.params.save(path)

    def plot(self) -> Figure:
        """The learning curve, the values that moved most, and the result against each opponent."""
        figure = new_figure(11, 3.7)
        several = len(self.scores) > 1
        ratios = (1.35, 1, 0.9) if several else (1.6, 1)
        curve, changes, *results = figure.subplots(1, len(ratios), width_ratios=ratios)
        self._draw_curve(curve, "fitness (points and margin)", "points of the result, unseen")
        self._draw_changes(changes)
        if several:
            curve.set_title("Learning curve", loc="left")
            self._draw_results(results[0])
        else:
            ((name, score),) = self.scores.items()
            title = f"Wins {score.win_rate:.0%} of {score.matches:,} unseen matches against {name}"
            curve.set_title(plain_text(title), loc="left")
        return figure

    def __repr__(self) -> str:
        width = max(map(len, self.values))
        lines = [f"{'':<{width}}   start   tuned"]
        lines += [f"{n:<{width}} {self.start[n]:7.2f} {v:7.2f}" for n, v in self.values.items()]
        recruits = np.vstack([score.recruited for score in self.scores.values()]).sum(axis=0)
        shares = zip(UNIT_TYPES, recruits / recruits.sum(), strict=True)
        lines.append(f"recruits: {', '.join(f'{name} {share:.0%}' for name, share in shares)}")
        for name, score in self.scores.items():
            low, high = score.interval()
            lines.append(
                f"against {name}: won {score.win_rate:.1%} of {score.matches:,} unseen matches "
                f"(95% interval {low:.1%} to {high:.1%}), drew {score.draws / score.matches:.1%}"
            )
        return "\n".join(lines)

    def _draw_changes(self, axes: Axes) -> None:
        names = list(self.values)
        low, high = np.array([Params.bounds[name] for name in names]).T
        before, after = (
            (p.to_vector(names) - low) / (high - low) for p in (self.start, self.params)
        )
        shown = np.sort(np.argsort(-abs(after - before), kind="stable")[:_MOST_CHANGES_DRAWN])
        rows = np.arange(len(shown))
        axes.hlines(rows, before[shown], after[shown], color=MUTED)
        axes.plot(before[shown], rows, "o", color=MUTED, mfc="white")
        axes.plot(after[shown], rows, "o", color=ACCENT)
        labels = [
            f"{names[i]}  {self.start[names[i]]:g} → {self.params[names[i]]:.2f}" for i in shown
        ]
        axes.set_yticks(rows, labels)
        axes.set_xticks([0, 1], ["least", "most"])
        axes.set(xlim=(-0.05, 1.05), ylim=(len(rows) - 0.5, -0.5))
        axes.set_title("Start → tuned", loc="left")
        axes.spines[["top", "right"]].set_visible(False)

    def _draw_results(self, axes: Axes) -> None:
        rates = np.array([score.win_rate for score in self.scores.values()])
        intervals = np.array([score.interval() for score in self.scores.values()]).T
        rows = np.arange(len(rates))
        bars = axes.barh(rows, 100 * rates, 0.6, xerr=100 * abs(intervals - rates), color=ACCENT)
        axes.bar_label(bars, [f"{rate:.0%}" for rate in rates], label_type="center", color="white")
        axes.axvline(50, color=MUTED, ls=":", zorder=0)
        axes.set_yticks(rows, [plain_text(name) for name in self.scores])
        axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel="% of unseen matches")
        axes.set_title("Wins against", loc="left")
        axes.spines[["top", "right"]].set_visible(False)
