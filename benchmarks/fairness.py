"""Prints how simulated students are marked, as a Markdown table.

python benchmarks/fairness.py [--students N] [--all-cases] [TYPE ...]
"""

import argparse
import math
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.simulation import ABOVE_CHANCE, faults, oracle_names, oracle_of, simulate

COLUMNS = {
    "honest": "Honest: full marks",
    "mistake caught": "Mistake loses marks",
    "mistake named": "Named",
    "slip then mistake": "Named after a slip",
    "slip": "Slip costs its own part",
    "unboxed slip": "Unboxed slip costs one",
    "zeros": "All-zero: points",
    "random": "Random: points",
}


def percent(count, total):
    """Rounded down, so that 100 means all."""
    return f"{math.floor(1000 * count / total) / 10:g}"


def cell(group, tally):
    if not (tally and tally.total):
        return "–"
    ours = percent(tally.examgen, tally.total)
    if group in ABOVE_CHANCE:
        return f"{ours} [{percent(tally.chance, tally.total)}]"
    return ours if "Named" in COLUMNS[group] else f"{ours} ({percent(tally.fixed, tally.total)})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("types", nargs="*", default=oracle_names())
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--all-cases", action="store_true")
    arguments, found, counts = parser.parse_args(), [], Counter()
    print("Per cent. (A fixed 1% tolerance.) [Chance.]\n")
    print("| Type |", " | ".join(COLUMNS.values()), "|\n|---|" + "--:|" * len(COLUMNS))
    for name in arguments.types:
        for case in oracle_of(name).CASES if arguments.all_cases else [{}]:
            tallies = simulate(name, case, arguments.students)
            cells = (cell(group, tallies.get(group)) for group in COLUMNS)
            print(f"| `{name}` {case or ''}".strip(), "|", " | ".join(cells), "|", flush=True)
            found += [f"{name} {case}: {fault}" for fault in faults(tallies)]
            counts.update({group: tally.total for group, tally in tallies.items()})
    slips = counts["slip"] + counts["slip and blanks"] + counts["trivialising slip"]
    print(f"\nLeft out as trivialising: {counts['trivialising slip']:,} of {slips:,} slips.")
    return "\n".join(found) or 0


if __name__ == "__main__":
    sys.exit(main())
