"""English beyond its spelling: roles, pronouns, word senses and phrases. Each needs an extra."""
