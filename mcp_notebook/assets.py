"""Files that the build step adds to the package."""

from pathlib import Path

BUNDLED = Path(__file__).parent / "_bundled"
