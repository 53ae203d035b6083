"""Statistical taggers over sequences of tokens: features, the lattice and the models."""
