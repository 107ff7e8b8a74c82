"""The Python face of a session: `tools` and `servers`."""
