"""The loops over characters, tokens and states. Cython compiles each with the `.pxd` beside it.

They check no bounds and no types of arrays, so only the modules one level up call them.
"""
