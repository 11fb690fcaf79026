"""Plot: a figure, marked by the data that it draws."""
