"""Servers in this process: a notebook's functions, its records, and the demo."""
