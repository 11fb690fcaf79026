"""Student feedback, the class report and previews: each is one self-contained HTML file."""
