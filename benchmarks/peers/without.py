"""Runs a module as if some packages were not installed. Arguments: the packages with commas, the module, its own.

Crawlee imports every optional package that it finds, which takes seconds. Each of its crawlers should pay only for
those that its own user would have installed.
"""

import runpy
import sys

if __name__ == "__main__":
    packages = sys.argv[1].split(",")
    del sys.argv[:2]
    sys.modules.update(dict.fromkeys(packages))  # type: ignore[arg-type]  # None makes an import fail.
    runpy.run_module(sys.argv[0], run_name="__main__")
