"""The course site: homework, tests and the staff pages, for people who have signed in."""
