"""An assignment in Moodle, through the web service of its mobile app."""
