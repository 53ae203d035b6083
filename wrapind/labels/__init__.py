"""Labels: what a person says is on a page."""
