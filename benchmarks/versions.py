"""Time this build beside another, in turns, so that the machine's moods fall on both alike.

python benchmarks/versions.py OTHER/bin/nbexact [--students 300] [--runs 3]
"""

import argparse
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import classes
from run import SCRIPTS, scores, show, timed


def one_run(folder: Path, program: str, students: int) -> dict[str, float]:
    ordinary, chapter = folder / "ordinary", folder / "chapter"
    classes.write_ordinary_source(ordinary, computing=False)
    timed(ordinary, "nbgrader", "generate_assignment", "ps")
    classes.hand_in_ordinary(ordinary, students)
    timed(folder, program, "init", chapter.name)
    return {
        f"grade {students} ordinary submissions": timed(ordinary, program, "grade", "ps"),
        "release optimisation": timed(chapter, program, "release", "optimisation"),
        "check ridge_conditioning": timed(chapter, program, "check", "ridge_conditioning"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", help="the other build's nbexact")
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 10))
    options = parser.parse_args()
    builds = {"this build": str(Path(SCRIPTS, "nbexact")), "the other": options.other}
    times, marks = defaultdict(list), []
    for _ in range(options.runs):
        for build, program in builds.items():
            folder = Path(tempfile.mkdtemp())
            try:
                for job, seconds in one_run(folder, program, options.students).items():
                    times[job, build].append(seconds)
                marks.append(scores(folder / "ordinary", "ps"))
            finally:
                shutil.rmtree(folder)
    if any(each != marks[0] for each in marks):
        raise SystemExit("The two builds give different marks.")
    for (job, build), seconds in sorted(times.items()):
        show(
            f"{job}: {build}",
            f"{statistics.median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f})",
        )


if __name__ == "__main__":
    main()
