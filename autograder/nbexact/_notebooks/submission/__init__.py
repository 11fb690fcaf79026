"""A submission's files and notebooks, before and after they run."""
