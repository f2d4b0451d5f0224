"""`python -m benchmarks.accuracy [SET...] [--list]` grades the labelled answers in answers/."""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from grader.checks.credit import BANDS
from grader.scoring.bank import SHIPPED
from grader.scoring.catalogue import SampleAnswer
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from grader.scoring.stubs import stub_text
from grader.scoring.verify import check_publicly

SETS = Path(__file__).with_name("answers")
SEED = 2027
COLUMNS = ("right: full marks", "wrong: full marks", "in their band", "fail `make test`", "named")


def measure(folder: Path, listing: bool) -> list[str]:
    hits: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for unit in SHIPPED.units().values():
        grading, stubs = GradingSettings(unit, SEED), stub_text(unit)
        rows = [
            (task, row)
            for task in unit.task_names
            for row in tomllib.loads((folder / f"{task}.toml").read_text("utf-8"))["answer"]
        ]
        files = [f"{stubs}\n\n{row['code']}" for _, row in rows]
        graded = score_in_order(grading, [file.encode() for file in files])
        checked = check_publicly(grading, [SampleAnswer("wrong", "", "", file) for file in files])
        for (task, row), result, public in zip(rows, graded, checked, strict=True):
            found, band = result.task(task), BANDS.get(row["band"])
            share = round(found.score / found.max_score, 2)
            facts = {COLUMNS[row["band"] != "right"]: share == 1}
            if row["band"] != "right":
                facts |= {
                    COLUMNS[3]: public.task(task).status != "passed",
                    COLUMNS[4]: bool(found.findings),
                }
            if band:
                facts[COLUMNS[2]] = band.lowest <= share <= band.highest
            totals.update(list(facts))
            hits.update(name for name, holds in facts.items() if holds)
            if listing and (row["band"] != "right" or share < 1):
                missed = [c for c in COLUMNS if c in facts and facts[c] == (c == COLUMNS[1])]
                names = "+".join(finding.id for finding in found.findings)
                print(
                    task,
                    row["band"],
                    f"{share:.0%}",
                    names,
                    missed or "",
                    row.get("fault"),
                    sep=" | ",
                )
    return [f"{hits[name]} of {totals[name]}" for name in COLUMNS]


def main(args: list[str]) -> None:
    names = [arg for arg in args if arg != "--list"] or sorted(p.name for p in SETS.glob("*/"))
    rows = [[name, *measure(SETS / name, "--list" in args)] for name in names]
    for row in (["set", *COLUMNS], ["---"] * (len(COLUMNS) + 1), *rows):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main(sys.argv[1:])
