"""Adapters to nbgrader: its configuration, gradebook and preprocessors."""
