"""A server as a file: its format, recording and replay."""
