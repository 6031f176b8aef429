"""What results that draw themselves share."""

import io
from typing import TYPE_CHECKING

from agmen._files import StrPath, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ACCENT = "#2563c9"


def new_figure(width: float, height: float) -> "Figure":
    """A figure of this size in inches, outside pyplot, so that it needs no screen or closing."""
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=100, layout="constrained")


class Chart:
    """A result with a ``plot``, which notebooks show."""

    def plot(self) -> "Figure":
        """The result as a Matplotlib figure."""
        raise NotImplementedError

    def save_plot(self, path: StrPath) -> None:
        """Write the plot, in the format that the file's extension names."""
        with replacing(path) as draft:
            self.plot().savefig(draft)

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.plot().savefig(png, format="png", dpi=80)
        return png.getvalue()
