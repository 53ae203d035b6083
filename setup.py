"""Compiles each module that has a `.pxd` of C types beside it. Without a compiler they run as they are.

WRAPIND_BUILD=compiled makes a failure to compile an error, and WRAPIND_BUILD=plain compiles nothing.
"""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

BUILD = os.environ.get("WRAPIND_BUILD")
FLAGS = {"linux": ["-g0", "-fno-plt", "-Wno-array-bounds"], "darwin": ["-g0"]}.get(sys.platform, [])
DIRECTIVES = {
    "annotation_typing": False,  # annotations are for mypy, and the `.pxd` files for Cython
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
}
# The functions of `buffers.pxd` are inlined where they are called.
sources = sorted(p.with_suffix(".py") for p in Path("wrapind").rglob("*.pxd") if p.stem != "buffers")
extensions = cythonize(
    [
        Extension(".".join(p.with_suffix("").parts), [p.as_posix()], extra_compile_args=FLAGS)
        for p in sources
        if BUILD != "plain" and sys.byteorder == "little"
    ],
    compiler_directives=DIRECTIVES,
    build_dir="build/cython",
)
for extension in extensions:
    extension.optional = BUILD != "compiled"

setup(ext_modules=extensions)
