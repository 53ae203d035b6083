"""Inputs: files, folders, archives, remote stores and URLs, all as one stream of pages."""

from wrapind.pages.page import Page
from wrapind.sources.entries import Fetching, Skipped
from wrapind.sources.reading import read_page, read_pages

__all__ = ["Fetching", "Page", "Skipped", "read_page", "read_pages"]
