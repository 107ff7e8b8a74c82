"""The explorer widget. Its JavaScript and CSS are in `static/`."""
