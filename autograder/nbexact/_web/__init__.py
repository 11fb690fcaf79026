"""What is served to a browser: the review desk for graders, and practice for students."""
