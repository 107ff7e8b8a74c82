"""What the magics and the command line share: one table, and the commands that only they have."""
