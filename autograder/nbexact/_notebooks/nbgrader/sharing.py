"""Let a course's other graders replace what we write, where the course is `groupshared`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from nbexact._notebooks.nbgrader.course import Course
from nbexact._notebooks.nbgrader.folders import generated


@contextmanager
def shared_with_graders(course: Course) -> Iterator[None]:
    if not course.directory.groupshared:
        yield
        return
    before = os.umask(0o007)
    os.umask(before & ~0o070)
    try:
        # Those made before the course was shared, as far as they are this user's.
        for top in generated(course):
            for folder, _, _ in os.walk(top):
                with suppress(OSError):
                    if (mode := os.stat(folder).st_mode) & 0o2070 != 0o2070:  # noqa: PTH116
                        os.chmod(folder, mode | 0o2070)  # noqa: PTH101
        yield
    finally:
        os.umask(before)
