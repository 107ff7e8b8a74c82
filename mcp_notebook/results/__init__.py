"""What an answer means: its value, its rows, its files and its next page. Each is decided in one module."""
