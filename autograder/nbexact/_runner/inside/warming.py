"""Do once, before forking, what every notebook would otherwise do for itself on first use."""

import asyncio
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from nbexact._runner.confinement import enter, seccomp
from nbexact._runner.confinement.view import view
from nbexact._runner.inside.shell import Shell
from nbexact._runner.job import Setup

#: Cells to run when a module is loaded. They change no setting, and use nothing of an assignment's.
_REHEARSALS = {
    "IPython": (
        "def f(x):\n    return [x % 2, {'a': 1.5}, (None, 'b'), {x}]\nf(1)",
        "assert f(1) == 2, 'no'",
        "f(",
        "display(f(2)); 1.0",
        # Python tunes code that it has run often, and every fork then inherits that.
        *("a = 1", "b = a\nassert a == b") * 30,
    ),
    "numpy": (
        "import numpy as np, numpy.random, numpy.linalg\n"
        "a = np.array([[2.0, 1], [1, 3]])\n"
        "np.allclose(np.linalg.solve(a, a @ a.T), a), np.linalg.lstsq(a, a[0], rcond=None)\n"
        "a.mean(), np.unique(a)",
    ),
    "sympy": (
        "import sympy as sp\n"
        "t = sp.Symbol('rehearsal')\n"
        "e = sp.simplify(sp.diff(sp.sin(t) * sp.exp(t) + (t + 1)**2 / 3, t) - sp.sqrt(2))\n"
        "sp.solve(t**2 - 2, t), sp.integrate(t**2, t), sp.factor(t**2 - 1), e.subs(t, 1).evalf()\n"
        "m = sp.Matrix([[2, 1], [1, sp.Rational(1, 3)]])\n"
        "display(e, m.inv() * m.T, m.det())",
    ),
    "pandas": ("import pandas as pd\npd.DataFrame({'a': [1.5, 2], 'b': ['x', 'y']}).describe()",),
    "matplotlib": ("import matplotlib.pyplot as plt\nplt.plot([0, 1], label='a')\nplt.legend()",),
    # The first optimiser loads a compiler, which takes as long as PyTorch itself.
    "torch": ("import torch\ntorch.optim.Adam([torch.zeros(1, requires_grad=True)])",),
}


class Warming:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._shell = Shell()
        self._imports, self._programs = list(dict.fromkeys(sys.path)), os.get_exec_path()
        self._rehearsals = dict(_REHEARSALS)

    def load(self, setup: Setup) -> None:
        """It may be called for a guess first, and then does only what is left."""
        sys.path[:], programs = self._imports, self._programs
        if setup.confined:
            # What a notebook cannot read is neither imported on its behalf nor found by `which`.
            visible = view(setup.hidden, setup.readable, [self._scratch])
            sys.path[:], programs = filter(visible.shows, sys.path), list(filter(visible.shows, programs))
        os.environ["PATH"] = os.pathsep.join(programs)
        for name in setup.warm:
            with suppress(BaseException):
                import_module(name)
        asyncio.run(self._rehearse())

    async def _rehearse(self) -> None:
        for module in filter(sys.modules.__contains__, _REHEARSALS):
            for cell in self._rehearsals.pop(module, ()):
                await self._shell.run_cell(cell, 1)

    def finish(self, setup: Setup) -> Shell:
        self.load(setup)
        if setup.confined and not enter.obstacle():
            seccomp.program(setup.network)
        # The collector would otherwise write to every object, and each fork would have to copy them all.
        # Once before the reset too, which would collect at length.
        gc.freeze()
        self._shell.forget()
        gc.freeze()
        sys.stdout.flush()
        sys.stderr.flush()
        return self._shell
