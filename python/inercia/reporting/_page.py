"""The parts of a page, and their HTML. All text is escaped, but the SVG that Matplotlib writes."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

_PIXELS_AN_INCH = 96


class Cell(NamedTuple):
    """What a cell shows, the number that it sorts by, and a bar's end and interval as shares of its room."""

    text: str
    number: float | None = None
    bar: Sequence[float] = ()


class Table(NamedTuple):
    """The first ``n_labels`` columns name the rows. A table with a title can be folded away."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    n_labels: int
    title: str = ""
    caption: str = ""
    unfolded: bool = False


class Card(NamedTuple):
    """What defines one axis, factor or cluster."""

    title: str
    sentences: Sequence[str]
    remark: str = ""
    colour: str = ""


class Map(NamedTuple):
    """The planes of a map, as its script reads them."""

    planes: Sequence[dict[str, Any]]
    caption: str


class Picture(NamedTuple):
    """One of a model's own plots."""

    svg: str
    width: int
    caption: str

    @classmethod
    def of(cls, plot: Callable[..., object], caption: str = "", **options: Any) -> Self:
        """Call ``plot`` on new axes, at the size that it asks for."""
        import matplotlib.style

        from inercia.views._canvas import ElasticFigure

        text = io.StringIO()
        with matplotlib.style.context(["default", {"svg.hashsalt": "inercia"}]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # The browser draws the letters.
            figure = ElasticFigure(layout="constrained")
            plot(ax=figure.add_subplot(), **options)
            figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        svg = text.getvalue()
        return cls(svg[svg.index("<svg") :], round(_PIXELS_AN_INCH * figure.get_figwidth()), caption)


# Text is a paragraph. A list is of points, or of cards.
Block: TypeAlias = str | list[str] | list[Card] | Table | Map | Picture


class Section(NamedTuple):
    """A heading and what is under it."""

    title: str
    blocks: Sequence[Block]


@dataclass
class Story:
    """What is particular to one model's report."""

    title: str
    analysed: Sequence[str]
    findings: list[str]
    sections: list[Section] = field(default_factory=list)
    cautions: Sequence[str] = ()
    methods: list[str] = field(default_factory=list)


def render(title: str, sections: Sequence[Section]) -> str:
    """Return the whole page, with its styles and scripts inside it."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["a"] = lambda block, kind: type(block).__name__ == kind
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    has_map = any(isinstance(block, Map) for section in sections for block in section.blocks)
    return templates.get_template("page.html").render(
        title=title, sections=sections, plotly=_plotly_script() if has_map else ""
    )


def _plotly_script() -> str:
    """Read the script that Plotly ships, without the time that importing its Python takes."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The map of a report needs Plotly. Run `pip install plotly`.")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
