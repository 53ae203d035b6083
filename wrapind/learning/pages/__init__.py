"""Learning wrappers for templated pages: each family proposes rules, and one scorer chooses."""
