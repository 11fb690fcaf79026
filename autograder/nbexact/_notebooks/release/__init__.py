"""Releasing an assignment: from a source notebook's exercise cells to what students fetch."""
