"""Grading a class: the stages of `_notebooks/submission`, `_runner` and `_marking`, in order."""
