"""Print Markdown tables: of figures, and of targets."""

import operator

from contenders import label

TESTS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


def table(head, rows):
    if rows := list(rows):
        print()
        for row in [head, ["---"] * len(head), *rows]:
            print(f"| {' | '.join(map(str, row))} |")


def costs(results):
    """Print a row for each contender on each site."""
    rows = (
        [site, label(name), len(got.pages), f"{got.wall:.2f}", f"{got.cpu:.2f}", round(got.memory)]
        for site, by_name in results.items()
        for name, got in by_name.items()
    )
    table(["Site", "Crawler", "Pages", "Wall s", "CPU s", "Peak MB"], rows)


def walls(results):
    """Print wall time alone: CPU and memory would leave out browsers and cluster workers."""
    rows = (
        [case, label(name), len(got.pages), f"{got.wall:.2f}"]
        for case, by_name in results.items()
        for name, got in by_name.items()
    )
    table(["Case", "Crawler", "Pages", "Wall s"], rows)


class Targets:
    """Collects a suite's targets. One whose contenders --only has left out is passed over."""

    def __init__(self):
        self.rows = []

    def add(self, what, value, test, goal, unit="x"):
        verdict = "met" if TESTS[test](value, goal) else "**MISSED**"
        self.rows.append([what, f"{value:.2f}{unit}", f"{test} {goal}{unit}", verdict])

    def speed(self, case, results, name, other, goal):
        if name in results and other in results:
            ratio = results[other].wall / results[name].wall
            self.add(f"{case}: speed of {label(name)} to {label(other)}", ratio, "at least", goal)

    def cost(self, case, results, name, other, test, goal, field="wall"):
        if name in results and other in results:
            ratio = getattr(results[name], field) / getattr(results[other], field)
            what = "time" if field == "wall" else field
            self.add(f"{case}: {what} of {label(name)} to {label(other)}", ratio, test, goal)

    def print(self):
        table(["What", "Measured", "Target", "Result"], self.rows)
