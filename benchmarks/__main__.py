"""`python -m benchmarks [NAME]...`"""

import importlib
import sys

from threadpoolctl import threadpool_limits

for name in sys.argv[1:] or ("pipeline", "scans", "motion", "placement"):
    benchmark = importlib.import_module(f"benchmarks.{name}")
    with threadpool_limits(1, "blas"):
        benchmark.main()
