"""Grading a class: the stages of `_submission`, `_runner` and `_marking`, in order."""
