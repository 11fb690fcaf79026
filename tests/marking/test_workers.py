import os

import pytest

from nbexact._marking.workers import Workers


@pytest.mark.parametrize("ready", [(), ["nbexact._marking.tasks"]])
def test_a_worker_has_a_fixed_hash_seed_and_one_thread_whatever_the_grader_has(ready, monkeypatch):
    fixed = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    for name in fixed:
        monkeypatch.setenv(name, "7")
    with Workers(1, ready) as workers:
        assert {name: workers.call(os.getenv, name) for name in fixed} == fixed
