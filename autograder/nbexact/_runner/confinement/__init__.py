"""What keeps a notebook in its folder: Landlock, a seccomp filter, and the broker that it defers to."""
