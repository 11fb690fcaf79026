"""The life of a notebook: its release, its repair and grading, and the adapter to nbgrader."""
