"""What practice and the course site share of an exercise's page."""
