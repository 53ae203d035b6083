"""Running the proposed rules, and choosing among them."""
