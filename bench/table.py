"""The closing tables. A loss, a missed target or growth beyond the job's need is flagged."""

from dataclasses import dataclass, field

FLAGS = "LOSS", "MISSED", "GROWTH"
SWEEP = "Feature", "Small", "Ours", "Ratio", "Large", "Ours", "Ratio", "Peer", "Time x10", "Peak x10", "", ""
RACES = "Targets and hard shapes", "Ours", "Peer", "Ratio", "Target", ""


@dataclass
class Tables:
    sweep: list = field(default_factory=list)
    races: list = field(default_factory=list)
    notes: list = field(default_factory=list)

    def __str__(self):
        parts = [aligned([head, *rows]) for head, rows in ((SWEEP, self.sweep), (RACES, self.races)) if rows]
        parts += [[f"{name}: {text}" for name, text in self.notes]] if self.notes else []
        flagged = [line for part in parts for line in part if line.endswith(FLAGS)]
        parts.append([f"Flagged: {len(flagged)}", *flagged])
        return "\n\n".join(map("\n".join, parts)) + "\n"


def aligned(rows):
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows]


def seconds(time):
    scale, unit = (1e6, "µs") if time < 1e-3 else (1e3, "ms") if time < 1 else (1, "s")
    return f"{figure(time * scale)} {unit}"


def figure(value):
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
