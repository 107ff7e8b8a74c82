"""The operations. Each is one function that takes the session first, and prints no result."""
