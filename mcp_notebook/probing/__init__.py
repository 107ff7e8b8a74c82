"""Calls tools with values that it finds or makes, to see what a server really does."""
