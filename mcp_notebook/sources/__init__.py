"""Builds servers from files, configs, functions, records and the demo. Registers nothing."""
