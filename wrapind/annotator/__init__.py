"""Labelling in the browser: a local server, and the page that talks to it."""
