"""The review desk. `server` is its Jupyter Server extension, and `jupyter/` is installed beside Jupyter."""
