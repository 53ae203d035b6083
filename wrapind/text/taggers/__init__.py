"""Statistical taggers over sequences of tokens."""
