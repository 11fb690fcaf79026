"""The pages for a course's staff, and the review desk among them."""
