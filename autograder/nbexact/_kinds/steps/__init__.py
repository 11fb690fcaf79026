"""A working, marked line by line."""
