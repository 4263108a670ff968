"""`python -m benchmarks [NAME]...`"""

import importlib
import os
import sys

from threadpoolctl import threadpool_limits

if __name__ == "__main__":
    os.environ |= {"LP_NUM_THREADS": "0", "IGL_NUM_THREADS": "1"}  # one core, as a worker has
    for name in sys.argv[1:] or ("pipeline", "renderers", "scans", "motion", "cast", "commands"):
        benchmark = importlib.import_module(f"benchmarks.{name}")
        with threadpool_limits(1, "blas"):
            benchmark.main()
