"""Wrappers as plain data, and their file."""
