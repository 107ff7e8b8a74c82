"""Lets a model call the tools."""
