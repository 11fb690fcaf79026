"""Formulas in matrix letters."""
