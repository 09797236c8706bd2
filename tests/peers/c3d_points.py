"""For a C3D file, prints ezc3d's points by label, in the file's units; with --time, its median seconds to read."""

import json
import math
import statistics
import sys
import timeit

import ezc3d

if sys.argv[1] == "--time":
    print(statistics.median(timeit.repeat(lambda: ezc3d.ezc3d.c3d(sys.argv[2]), number=1, repeat=15)))
else:
    file = ezc3d.c3d(sys.argv[1])
    paths = file["data"]["points"][:3].transpose(1, 2, 0).tolist()
    labels = file["parameters"]["POINT"]["LABELS"]["value"]
    print(json.dumps({name: [None if math.isnan(p[0]) else p for p in path] for name, path in zip(labels, paths)}))
