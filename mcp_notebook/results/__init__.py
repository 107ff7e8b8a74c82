"""What an answer means: its value, its rows, its next page and its files."""
