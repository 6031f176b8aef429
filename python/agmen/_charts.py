"""What results that draw themselves share."""

import io
from typing import TYPE_CHECKING

from agmen._files import CHART_SUFFIXES, StrPath, replacing, require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ACCENT = "#1f6fd0"
WARNING = "#d93e30"
MUTED = "#8c929c"


def plain_text(text: str) -> str:
    """Keep Matplotlib from reading a user's name as mathematics."""
    return text.replace("$", r"\$")


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches, outside pyplot, so that it needs no screen or closing."""
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=100, layout="constrained")


class Chart:
    """A result with a ``plot``, which notebooks show."""

    def plot(self) -> Figure:
        """The result as a Matplotlib figure."""
        raise NotImplementedError

    def save_plot(self, path: StrPath) -> None:
        """Write the plot, as a .png, .svg or .pdf file."""
        require_writable(path, CHART_SUFFIXES)
        with replacing(path) as draft:
            self.plot().savefig(draft)

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.plot().savefig(png, format="png", dpi=80)
        return png.getvalue()
