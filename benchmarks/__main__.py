"""python -m benchmarks [NAME ...]"""

import importlib
import os
import platform
import sys

NAMES = (
    "speed",
    "commands",
    "interfaces",
    "scale",
    "rate_limits",
    "calls",
    "error_rates",
    "faults",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"No benchmark {', '.join(unknown)}. Choose from {', '.join(NAMES)}.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in sys.argv[1:] or NAMES:
        module = importlib.import_module(f"benchmarks.{name}")
        print(f"\n## {name}: {module.__doc__.splitlines()[0]}\n", flush=True)
        module.main()
