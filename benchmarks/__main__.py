"""`python -m benchmarks [NAME]...`"""

import importlib
import sys

from threadpoolctl import threadpool_limits

if __name__ == "__main__":
    for name in sys.argv[1:] or ("pipeline", "renderers", "scans", "motion"):
        benchmark = importlib.import_module(f"benchmarks.{name}")
        with threadpool_limits(1, "blas"):
            benchmark.main()
