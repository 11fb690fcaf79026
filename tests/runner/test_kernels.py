"""Real Jupyter kernels run what a fork cannot, as confined as a fork."""

import json
import socket
import sys

import pytest
from jupyter_client.kernelspec import find_kernel_specs

from nbexact._answers.capture import capture
from nbexact._answers.figures import SHOWN_FIGURES
from nbexact._runner.job import Capture, Fault, Limits, RunnerError
from nbexact._runner.kernels import needs_kernel

LAUNCH = ["-m", "ipykernel_launcher", "-f", "{connection_file}"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))

    def install(name, argv, **more):
        (tmp_path / "kernels" / name).mkdir(parents=True)
        spec = {"argv": argv, "display_name": name, "language": "python", **more}
        (tmp_path / "kernels" / name / "kernel.json").write_text(json.dumps(spec))
        return name

    return install


def test_only_this_environments_python_is_forked(install, tmp_path):
    (tmp_path / "python").symlink_to(sys.executable)
    forked = ["", "python3", "conda-env-ml-py", "Python 3.9", install("ours", [sys.executable, *LAUNCH])]
    real = [
        "no-such-julia",
        install("elsewhere", [str(tmp_path / "python"), *LAUNCH]),
        install("tuned", [sys.executable, *LAUNCH], env={"A": "1"}),
    ]
    assert [name for name in forked + real if needs_kernel(name)] == real


def test_a_kernel_that_is_missing_or_broken_is_named(run, install):
    with pytest.raises(RunnerError, match="no-such-kernel"):
        run("1", kernel="no-such-kernel")
    with pytest.raises(RunnerError, match="out of order"):
        run("1", kernel=install("broken", [sys.executable, "-c", "exit('out of order')"]))


def test_a_python_kernel_is_confined_probed_and_restarted(run, tmp_path):
    (tmp_path / "secret").touch()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ran = run(
            "x = [1, 0.5]; print('a')",
            "import os; os._exit(4)",
            Capture("x"),
            "!echo b",
            f"open('{tmp_path}/secret')",
            f"import socket; socket.socket().connect({listener.getsockname()})",
            "type(get_ipython().kernel).__name__",
            kernel="python3",
        )
    assert ran.faults == [None, Fault.CRASH, None, None, Fault.DENIED, Fault.DENIED, None]
    assert ran.steps[2].answer == capture({"x": [1, 0.5]}, "x")
    assert (ran.printed(0), ran.printed(3), ran.shown[6], ran.strays) == (
        "a\n",
        "b\r\n",
        "'IPythonKernel'",
        0,
    )


@pytest.mark.skipif("ir" not in find_kernel_specs(), reason="IRkernel is not installed")
def test_r_runs_confined(run_with, tmp_path):
    (tmp_path / "secret").write_text("42\n")
    ran = run_with(limits=Limits(cell_seconds=3))(
        "x <- read.csv('data.csv')$a; cat(sum(x))",
        "stopifnot(sum(x) == 4)",
        f"readLines('{tmp_path}/secret')",
        "while (TRUE) {}",
        "plot(x)",
        files={"data.csv": "a\n1\n2\n"},
        kernel="ir",
    )
    assert (ran.printed(0), ran.shown[1], ran.faults[3], ran.strays) == ("3", "ERROR", Fault.CELL_TIME, 0)
    assert "Permission denied" in ran.printed(2, "stderr")
    assert "image/png" in ran.steps[4].outputs[0]["data"]


def test_a_figure_that_was_shown_is_kept_in_a_kernel_as_in_a_fork(run, install):
    steps = ("import matplotlib.pyplot as plt\nplt.plot([3, 5])\nplt.show()", Capture(SHOWN_FIGURES[0], None))
    for kernel in (None, install("tuned", [sys.executable, *LAUNCH], env={"A": "1"})):
        drawing = json.loads(run(*steps, kernel=kernel).steps[1].answer)[2]
        assert drawing["marks"] == [["line", [0, 1], [3, 5], []]]
