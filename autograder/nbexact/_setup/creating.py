"""New courses and new exercises. Neither ever overwrites a file."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import nbexact
from nbexact._catalogue import section
from nbexact._errors import CourseError
from nbexact._exercise.files import FOLDERS

_SKELETONS = Path(__file__).with_name("skeletons")


def _bundled() -> Path:
    """In a wheel the content is inside the package; in a checkout it is the repository's own."""
    package = Path(nbexact.__file__).parent
    return package / "_bundled" if (package / "_bundled").is_dir() else package.parents[1]


def create_course(folder: Path, language: str, exchange: Path | None) -> bool:
    """Returns False if the folder already had a configuration, which is kept."""
    if not any(folder.glob("*")):
        # It will hold solutions and marks, and students may have accounts on this machine.
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    for name in (*FOLDERS, "source"):
        for path in (_bundled() / name).rglob("*"):
            copy = folder / path.relative_to(_bundled())
            if (
                path.suffix in (".py", ".ipynb")
                and ".ipynb_checkpoints" not in path.parts
                and not copy.exists()
            ):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
    config = folder / "nbgrader_config.py"
    if config.exists():
        return False
    text = (_SKELETONS / "config.txt").read_text(encoding="utf-8")
    course_id = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "course"
    root = (
        repr(str(exchange.resolve())) if exchange else 'str(Path(__file__).resolve().with_name("exchange"))'
    )
    config.write_text(text.format(course_id=course_id, root=root, language=language), encoding="utf-8")
    # The formgrader offers no Release button until the exchange exists. `doctor` tells of what fails here.
    if not exchange:
        (folder / "exchange").mkdir(exist_ok=True)
    elif not exchange.resolve().is_relative_to(folder.resolve()):
        # Students have accounts on this machine, then.
        folder.chmod(0o700)
        with suppress(OSError):
            exchange.mkdir(parents=True)
            exchange.chmod(0o1777)
    return True


def create_exercise(root: Path, name: str, language: str) -> list[Path]:
    from nbexact._exercise.api import check_name

    try:
        check_name(name, "an exercise")
    except ValueError as error:
        raise CourseError(str(error)) from error
    paths = [root / folder / f"{name}.py" for folder in FOLDERS]
    if taken := [path for path in paths if path.exists()]:
        raise CourseError(f"{taken[0].relative_to(root)} already exists: choose another name.")
    words = {key: text[language] for key, text in section("skeleton").items()}
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        skeleton = (_SKELETONS / f"{path.parent.name}.txt").read_text(encoding="utf-8")
        path.write_text(skeleton.format(language=language, **words), encoding="utf-8")
    return paths
