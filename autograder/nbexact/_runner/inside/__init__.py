"""What runs in the same process as the student's code. Nothing that it reports is trusted."""
