"""Plain data: all that leaves a student's process, and how it is read. Standard library only.

The modules below are also joined, in this order, into one cell of the student's notebook. So they run
on Python 3.9, their top-level names are distinct, and each import of ours fits on one line.
"""

#: Those that capturing needs, which the grader sends to a real kernel by themselves.
CAPTURE_MODULES = ("arguments", "inspecting", "forbidding", "calling", "figures", "capture")
STUDENT_MODULES = (
    *CAPTURE_MODULES,
    *("tree", "value", "notes", "results", "estimate", "spelling", "functions", "tokens", "parsing"),
    *("commas", "phrases", "letters", "reading", "sets", "formulas"),
    *("matrix_tokens", "matrix_sizes", "matrix_parsing", "matrices", "working"),
)
