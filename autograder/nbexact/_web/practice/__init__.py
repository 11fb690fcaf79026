"""`nbexact serve`: practice in a browser or a notebook, on numbers that nobody is graded on."""
