"""Documents that are not HTML. Each becomes a page or a plain text, which is all that the rest knows of."""
