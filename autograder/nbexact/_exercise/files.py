"""Where a course keeps its exercises."""

from pathlib import Path

FOLDERS = ("exercises", "solutions")


def exercise_names(root: Path) -> list[str]:
    """A file whose name starts with `_` is a helper."""
    return sorted(path.stem for path in (root / "exercises").glob("[!_.]*.py"))


def exercise_files(root: Path, name: str) -> list[Path]:
    """Every file that can bear on the marks of an exercise."""
    return [
        path
        for folder in FOLDERS
        for path in [root / folder / f"{name}.py", *sorted((root / folder).glob("_*.py"))]
        if path.is_file()
    ]
