"""The program of program.journal. Its bytes are part of that journal's fingerprint, so leave them be."""

import json
import sys

n = json.load(sys.stdin)["n"]
print(json.dumps({"fitness": n * (9 - n) / (n - 7)}))
