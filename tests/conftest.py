import gc
import os
import signal
import sys
import sysconfig

import pytest
import warm_starts
from commands import ask_alembic_directly

from nbexact._cli import skip_unused_grammar
from nbexact._exercise.pool import FIXED_SEED

# nbgrader runs `alembic` by name, and the tests run `nbgrader`, `dask` and `jupyter`.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
os.environ[FIXED_SEED] = ""
skip_unused_grammar()
gc.set_threshold(50_000)
# A shell's background job ignores Ctrl-C, and would pass that on to the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    if "nbgrader.api" in sys.modules:
        ask_alembic_directly()
    if "nbexact._marking.workers" in sys.modules:
        warm_starts.for_workers()
    # The collector would otherwise walk all that the tests have imported, again and again.
    gc.freeze()


#: Folders whose files share a graded course, which each worker would otherwise make for itself.
_TOGETHER = ("review", "lms", "reports", "r", "practice")
#: These take longest, so they start first and the workers end together.
_FIRST = ("site", "term", "grading", "runner", "course", "reports", "cli")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    ranks = {folder: rank for rank, folder in enumerate(_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder in _TOGETHER else f"{folder}.{item.path.stem}")
        )


@pytest.fixture
def small_pools(tmp_path_factory, monkeypatch):
    """The user's own configuration file, which also reaches a course that a command makes."""
    config = tmp_path_factory.mktemp("jupyter") / "nbgrader_config.py"
    config.write_text("c.Nbexact.pool_size = 6\n")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(config.parent))
    return config
