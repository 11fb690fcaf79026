"""Files to and from Canvas and Moodle."""
