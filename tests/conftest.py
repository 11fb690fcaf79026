import os
import sysconfig

from nbexact._cli import skip_unused_grammar

# nbgrader runs `alembic` by name, and the tests run `nbgrader`, `dask` and `jupyter`.
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
skip_unused_grammar()
