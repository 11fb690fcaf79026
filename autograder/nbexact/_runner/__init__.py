"""Running a notebook, confined."""
