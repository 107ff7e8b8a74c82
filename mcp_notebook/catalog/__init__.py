"""Frozen values and pure functions: tools, names, schemas, validation and differences."""
