"""Run the study, and rewrite its tables in docs/calibration/. The exit status is 1 if a default misses.

Each part is a module with ``COLUMNS``, ``cases()`` and ``line(case, samples)``. A line is the cells of one
row of its table, and whether the case meets the standard.
"""

import argparse
import importlib
import re
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import inercia as ia

PAGES = sorted((Path(__file__).parents[1] / "docs" / "calibration").glob("*.md"))
TABLE = re.compile(r"(<!-- study\.(\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def run_case(part, samples, number):
    """Return one line. Workers list the cases again, since samplers are closures and cannot be sent."""
    module = importlib.import_module(f"study.{part}")
    with warnings.catch_warnings(action="ignore", category=ia.InerciaWarning), threadpool_limits(1):
        return module.line(list(module.cases())[number], samples)


def run_part(part, samples, pool):
    """Print a part's table as it comes, and return it with the number of misses."""
    module = importlib.import_module(f"study.{part}")
    rows, misses = [module.COLUMNS, ["---"] * len(module.COLUMNS)], 0
    for cells, holds in pool.map(partial(run_case, part, samples), range(len(list(module.cases())))):
        print(*cells, *([] if holds else ["MISS"]), sep=" | ", flush=True)
        rows.append(cells)
        misses += not holds
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows), misses


def main():
    """Run the parts asked for, or all."""
    parts = [match[2] for page in PAGES for match in TABLE.finditer(page.read_text(encoding="utf-8"))]
    parser = argparse.ArgumentParser("python -m study", description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of: {', '.join(parts)}")
    parser.add_argument("--samples", type=int, help="a trial with other than 2,000 data sets; writes nothing")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        results = {part: run_part(part, options.samples or 2000, pool) for part in options.parts}

    def updated(match):
        return f"{match[1]}{results[match[2]][0]}{match[3]}" if match[2] in results else match[0]

    if options.samples is None:
        for page in PAGES:
            page.write_text(TABLE.sub(updated, page.read_text(encoding="utf-8")), encoding="utf-8")
    return int(any(misses for _, misses in results.values()))


if __name__ == "__main__":
    sys.exit(main())
