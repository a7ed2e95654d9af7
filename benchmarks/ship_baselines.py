"""Replace the shipped baselines with a finished run of the standard suite.

design-envs bench --suite standard --jobs 2 --out results/standard
python benchmarks/ship_baselines.py results/standard
"""

import sys

from design_benchmarks.harness.results import BASELINES, merge_folders, write_results

results = merge_folders(sys.argv[1:]).results
if failed := [result for result in results if result.failed]:
    sys.exit(f"{len(failed)} runs failed, the first with: {failed[0].note}")
write_results(BASELINES, results)
