"""Compiles each module that has a `.pxd` of C types beside it. Without a compiler they run as they are.

WRAPIND_BUILD=compiled makes a failure to compile an error, and WRAPIND_BUILD=plain compiles nothing.
"""

import os
import sys
from pathlib import Path
from sysconfig import get_config_var

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

BUILD = os.environ.get("WRAPIND_BUILD")
FLAGS = {"linux": ["-g0", "-fno-plt", "-Wno-array-bounds"], "darwin": ["-g0"]}.get(sys.platform, [])
DIRECTIVES = {
    "annotation_typing": False,  # annotations are for mypy, and the `.pxd` files for Cython
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
}
MOST_JOBS = 8


class Compile(build_ext):
    """All or none, as the compiled modules call one another's C functions."""

    def run(self):
        self.parallel = self.parallel or min(os.cpu_count() or 1, MOST_JOBS)
        outputs = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        for built in Path("wrapind").rglob(f"*{get_config_var('EXT_SUFFIX')}") if self.inplace else ():
            if not built.with_name(built.name.partition(".")[0] + ".pxd").exists():
                built.unlink()  # it would hide a source that is no longer compiled
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            if BUILD == "compiled":
                raise
            for output in outputs:
                output.unlink(missing_ok=True)
            self.extensions = []
            print(f"wrapind will run uncompiled, and more slowly: {error}", file=sys.stderr)

    def build_extensions(self):
        from Cython.Build import cythonize

        probe = Path(self.build_temp, "probe.c")  # so that a missing compiler or header costs no wait
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        self.compiler.compile([str(probe)], output_dir=self.build_temp)
        translated = cythonize(
            self.extensions,
            compiler_directives=DIRECTIVES,
            build_dir="build/cython",
            nthreads=self.parallel if sys.platform == "linux" else 0,
            quiet=not self.verbose,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        self.extensions.sort(key=lambda each: -Path(each.sources[0]).stat().st_size)  # the slowest first
        super().build_extensions()


# The functions of `buffers.pxd` are inlined where they are called.
modules = sorted(p.with_suffix("") for p in Path("wrapind").rglob("*.pxd") if p.stem != "buffers")
setup(
    cmdclass={"build_ext": Compile},
    ext_modules=[
        Extension(".".join(module.parts), [f"{module.as_posix()}.py"], extra_compile_args=FLAGS)
        for module in modules
        if BUILD != "plain" and sys.byteorder == "little"
    ],
)
