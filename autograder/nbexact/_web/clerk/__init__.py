"""The clerk grades the work that reaches the site, and publishes the marks, with no command."""
