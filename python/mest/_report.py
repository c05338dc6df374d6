"""Pages of plots."""

import html
import os

from . import _core

Path = str | os.PathLike[str]


class Report:
    """One self-contained page, which a notebook shows. `plots` has each plot's SVG by its name."""

    def __init__(self, core: _core.Report) -> None:
        self.html: str = core.html
        self.plots: dict[str, str] = {plot.name: plot.svg for plot in core.plots}

    def save(self, path: Path) -> None:
        """Write the page, whole or not at all."""
        _core.write_file(path, self.html)

    def __repr__(self) -> str:
        return f"<mest.Report with the plots {', '.join(self.plots)}>"

    def _repr_html_(self) -> str:
        # In a frame, the page's styles leave the notebook's alone.
        page = html.escape(self.html)
        return f'<iframe srcdoc="{page}" style="width: 100%; height: 50em; border: 0"></iframe>'
