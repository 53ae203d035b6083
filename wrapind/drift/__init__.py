"""Does a wrapper still fit its site, and how is it mended when it does not?"""
