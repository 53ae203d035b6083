"""Looking after a wrapper: does it still fit the site, and how is it mended when it does not?"""
