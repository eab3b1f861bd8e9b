"""Known tables and data, and the ways in which people lay them out and save them."""

import numpy as np
import pandas as pd
import xlsxwriter
import xlwt

WORDS = ["north", "Añil", "très bien", "None", "don't know", "Smith, J", "a;b", "x|y", '5" pipe', "18-24"]
WORDS += [
    "two\nlines",
    "65+",
    "<5",
    "TRUE",
    "NA",
    "null",
    "=1+1",
    "N/A or none",
    "Q1: age",
    "oak",
    "2020-01-05",
]
TITLES = [
    ["Table 3"],
    ["Patients, by sex and age"],
    ["Survey; wave 2"],
    ["Exported:", "today"],
    ['The "A" test'],
]
NOTES = [["Source: our survey, 2020"], ["* revised"], ["Notes: a, b, c, d, e, f, g; h"], ["Fuente: INE"]]


def labels(rng, count, stem):
    kind = rng.choice(["words", "words", "names", "names", "years", "codes"])
    if kind == "years":
        return [str(1950 + k) for k in range(count)]
    if kind == "codes":
        return [f"{k + 7:03}" for k in range(count)]
    odd = rng.sample(WORDS, min(count, 4)) if kind == "words" else []
    return rng.sample(odd + [f"{stem}{k}" for k in range(count - len(odd))], count)


def shape(rng):
    """Most are small. Some are longer than the rows that show the layout, or wide enough to be folded."""
    rows, columns = rng.choice([(6, 5)] * 6 + [(300, 4), (20, 90)])
    return rng.randint(max(rows // 2, 2), rows), rng.randint(max(columns // 2, 2), columns)


def table(rng):
    (rows, columns), top, digits = shape(rng), rng.choice([9, 200, 50_000]), rng.choice([0, 0, 0, 1, 3])
    cells = [[round(rng.uniform(0, top), digits) for _ in range(columns)] for _ in range(rows)]
    return pd.DataFrame(cells, labels(rng, rows, "site "), labels(rng, columns, "sp"))


def data(rng):
    rows, columns = shape(rng)
    kinds = {
        "count": lambda: float(rng.randrange(3000)),
        "measure": lambda: round(rng.uniform(-20, 2000), 2),
        "scale": lambda: float(rng.randint(1, 5)),
        "answer": lambda: rng.choice(["yes", "no", "Sí, mucho"]),
        "word": lambda: rng.choice(WORDS),
        "code": lambda: f"0{rng.randrange(99):02}",
    }
    variables = {}
    for k in range(columns):
        draw = kinds[rng.choice(list(kinds)[: 6 if columns < 9 or rng.random() < 0.1 else 3])]
        gaps = rng.choice([0, 0, 0.2]) if k else 0
        variables[f"v{k}"] = [
            None if 1 < row < rows - 1 and rng.random() < gaps else draw() for row in range(rows)
        ]
    return pd.DataFrame(variables)


def wide_grid(rng, frame):
    grid = [[label, *row] for label, row in zip(frame.index, frame.to_numpy().tolist(), strict=True)]
    names = [rng.choice([None, "group"]), *frame.columns]
    if rng.random() < 0.15:
        names, grid = [*names, "Total"], [[*row, round(sum(row[1:]), 3)] for row in grid]
    if rng.random() < 0.15:
        grid.append(["Total", *np.round(np.sum([row[1:] for row in grid], axis=0), 3).tolist()])
    return [names, *grid]


def long_grid(frame):
    return [["row", "column", "n"], *([*pair, count] for pair, count in frame.stack().items())]


def data_grid(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def surrounded(rng, grid):
    grid, width = list(grid), len(grid[0])
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        grid.insert(rng.randint(1, len(grid)), [None] * rng.choice([0, width, width + 2]))
    if rng.random() < 0.3:
        grid = [rng.choice(TITLES), *[[]] * rng.randint(0, 1), *grid]
    if rng.random() < 0.3:
        grid = [*grid, *[[]] * rng.randint(0, 1), rng.choice(NOTES)]
    if rng.random() < 0.15:
        grid = [[], *([None, *row] for row in grid)]
    return grid


def save(rng, folder, grid):
    """Return the path, and the options that a user who knows the file would give."""
    suffix = rng.choice(["csv"] * 8 + ["xlsx", "xls"])
    path = folder / f"file.{suffix}"
    if suffix == "csv":
        encoding = rng.choice(["utf-8"] * 4 + ["utf-8-sig", "cp1252", "utf-16"])
        path.write_bytes(as_text(rng, grid).encode(encoding))
        return path, {} if "utf-8" in encoding else {"encoding": encoding}
    write_workbook(path, grid)
    return path, {}


def write_workbook(path, grid):
    is_old = path.suffix == ".xls"
    book = xlwt.Workbook() if is_old else xlsxwriter.Workbook(path, {"strings_to_formulas": False})
    sheet = book.add_sheet("Data") if is_old else book.add_worksheet()
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path) if is_old else book.close()


def as_text(rng, grid):
    separator, end = rng.choice(",,,;;\t|"), rng.choice(["\n", "\n", "\r\n", "\r\n", "\r"])
    marks = rng.choice([",."] * 3 + [".,", " ,", "'."] if separator != "," else [",."])
    grouped, quoted, spaced, padded, trailing = (rng.random() < p for p in (0.15, 0.25, 0.1, 0.5, 0.1))

    def written(cell):
        if cell is None:
            return ""
        text = cell
        if not isinstance(cell, str):
            text = f"{cell:{',' * grouped}.15g}".translate(str.maketrans(",.", marks))
        if (quoted and text is cell) or any(mark in text for mark in f'{separator}"\n'):
            return '"' + text.replace('"', '""') + '"'
        return text

    width = max(map(len, grid)) * padded
    rows = ([*row, *[None] * (width - len(row) + trailing)] for row in grid)
    lines = [(separator + " " * spaced).join(map(written, row)) for row in rows]
    return end.join(lines) + end * rng.randint(0, 2)
