"""Plain data: all that leaves a student's process. Standard library only."""
