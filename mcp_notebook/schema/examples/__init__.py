"""Values made from a `Shape`: ordinary ones, those at its limits, and those just beyond them."""
