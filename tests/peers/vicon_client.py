"""Prints the rigid bodies of some frames, as Vicon's own DataStream client reads them from HOST:PORT."""

import json
import os
import signal
import sys

import motioncapture

# The client retries for ever.
signal.alarm(60)
client = motioncapture.connect("vicon", {"hostname": sys.argv[1]})
frames = []
while len(frames) < 30:
    client.waitForNextFrame()
    frames.append(
        {
            name: {"position": body.position.tolist(), "rotation": [getattr(body.rotation, axis) for axis in "xyzw"]}
            for name, body in client.rigidBodies.items()
        }
    )
print(json.dumps(frames), flush=True)
os._exit(0)
