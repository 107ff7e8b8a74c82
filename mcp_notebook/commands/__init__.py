"""What the magics and the command line share: one grammar, and the work behind it."""
