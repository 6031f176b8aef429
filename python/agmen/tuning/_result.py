"""What a tuning run gives back."""

from __future__ import annotations  # Notebooks evaluate annotations to show a signature.

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from agmen._charts import ACCENT, Chart, new_figure
from agmen._files import StrPath, write_atomically
from agmen._statistics import Estimate
from agmen.tuning._search import Generation, Values

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Tuned(Chart):
    """The ``values`` found, their ``score`` on seeds that the search never saw, and its course."""

    values: Values
    score: Estimate
    history: list[Generation]

    def save(self, path: StrPath) -> None:
        """Write the values as TOML, one ``name = value`` a line."""
        lines = [
            f"{json.dumps(name, ensure_ascii=False)} = {value!r}\n"
            for name, value in self.values.items()
        ]
        write_atomically(path, "".join(lines).encode())

    def plot(self) -> Figure:
        """The learning curve."""
        figure = new_figure(6, 3.4)
        self._draw_curve(figure.subplots(), "score", "result, unseen seeds")
        return figure

    def __repr__(self) -> str:
        width = max(map(len, self.values))
        lines = [f"{name:<{width}} {value:9.4g}" for name, value in self.values.items()]
        return "\n".join([*lines, f"score {self.score}"])

    def _draw_curve(self, axes: Axes, label: str, final_label: str) -> None:
        scores = np.array([generation.scores for generation in self.history])
        generations = np.arange(1, len(scores) + 1)
        low, middle, high = np.percentile(scores, [25, 50, 75], axis=1)
        axes.fill_between(
            generations, low, high, color=ACCENT, alpha=0.2, lw=0, label="middle half"
        )
        axes.plot(generations, middle, color=ACCENT, label="median candidate")
        final = self.score
        margins = [[final.mean - final.low], [final.high - final.mean]]
        axes.errorbar(len(scores) + 1, final.mean, margins, fmt="ko", capsize=3, label=final_label)
        axes.set(xlabel="generation", ylabel=label)
        axes.locator_params(axis="x", integer=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
