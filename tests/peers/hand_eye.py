"""Times each of OpenCV's calibrateHandEye methods on 200 poses, and prints the median seconds of each."""

import json
import statistics
import timeit

import cv2
import numpy as np

random = np.random.default_rng(0)
turns = [cv2.Rodrigues(random.normal(0, 0.5, 3))[0] for _ in range(200)]
places = [random.normal(0, 0.3, (3, 1)) for _ in turns]
mount, lever = cv2.Rodrigues(np.array([1.2, -0.7, 2.1]))[0], np.array([[0.06], [-0.11], [0.04]])
seen_turns = [(turn @ mount).T for turn in turns]
seen_places = [-seen @ (turn @ lever + place) for seen, turn, place in zip(seen_turns, turns, places)]


def seconds(name: str) -> float:
    method = getattr(cv2, f"CALIB_HAND_EYE_{name.upper()}")
    runs = timeit.repeat(
        lambda: cv2.calibrateHandEye(turns, places, seen_turns, seen_places, method=method), number=1, repeat=5
    )
    return statistics.median(runs)


print(json.dumps({name: seconds(name) for name in ("Tsai", "Park", "Horaud", "Andreff", "Daniilidis")}))
