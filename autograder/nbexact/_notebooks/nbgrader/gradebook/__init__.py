"""The adapter that keeps nbgrader's gradebook in step with the book, both ways."""
