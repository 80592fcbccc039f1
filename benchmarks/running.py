"""`python -m benchmarks [NAME...] [--sizes N...]`: runs the benchmarks and prints their table in Markdown."""

import argparse
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context

from benchmarks.harness import Row

NAMES = ("searching", "parsing", "commands", "reranking", "conversation", "web", "importing", "evaluating", "postgres")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(NAMES)}")
    parser.add_argument("--sizes", nargs="+", type=int, help="only these numbers of rooms")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")
    for name in arguments.names or NAMES:
        module = import_module(f"benchmarks.{name}")
        print(f"\n### {name.capitalize()}\n\n{module.__doc__.splitlines()[0]}\n")
        print("| what | rooms | ours | beside | ratio | target |\n| --- | ---: | ---: | --- | ---: | --- |")
        for size in module.SIZES:
            if size in (arguments.sizes or module.SIZES):
                # A process each, so that one benchmark's caches and gigabytes are not another's.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    sys.stdout.writelines(_line(row, size) for row in pool.submit(_rows, name, size).result())
                sys.stdout.flush()


def _rows(name: str, size: int) -> list[Row]:
    return list(import_module(f"benchmarks.{name}").run(size))


def _line(row: Row, size: int) -> str:
    target = ""
    if row.at_most is not None:
        target = f"≤ {_ratio(row.at_most)}" + ("" if row.ratio <= row.at_most else ", **missed**")
    beside = f"{row.baseline_name}, {_amount(row.baseline, row.unit)}"
    return f"| {row.what} | {size:,} | {_amount(row.ours, row.unit)} | {beside} | {_ratio(row.ratio)} | {target} |\n"


def _ratio(ratio: float) -> str:
    return f"1/{1 / ratio:,.0f}" if 0 < ratio < 0.1 else _rounded(ratio)


def _amount(value: float, unit: str) -> str:
    return f"{_rounded(value * 1e3)} ms" if unit == "s" and value < 1 else f"{_rounded(value)} {unit}".strip()


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 10 else f"{value:.2g}"
