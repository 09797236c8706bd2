"""Prints what other programs read of a file: evo of TUM, trc-data-reader of TRC, and pandas of CSV."""

import json
import sys

path = sys.argv[1]
if path.endswith(".tum"):
    from evo.tools.file_interface import read_tum_trajectory_file

    trajectory = read_tum_trajectory_file(path)
    poses = [pose.tolist() for pose in trajectory.poses_se3]
    print(json.dumps({"is_valid": trajectory.check()[0], "times": trajectory.timestamps.tolist(), "poses": poses}))
elif path.endswith(".trc"):
    from trc import TRCData

    data = TRCData()
    data.load(path)
    points = {name: data[name] for name in data["Markers"]}
    print(json.dumps({"rate": data["DataRate"], "unit": data["Units"], "points": points}).replace("NaN", "null"))
else:
    import pandas

    print(pandas.read_csv(path).to_json(orient="records"))
