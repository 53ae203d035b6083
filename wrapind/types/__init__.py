"""Numbers, prices, dates and links out of text, and the shape of a value."""
