"""Exercises: how they are declared, loaded and given numbers."""
