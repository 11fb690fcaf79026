"""Marking: a variant and answers in, verdicts out."""
