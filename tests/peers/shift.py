"""Prints how far OpenCV's optical flow finds a picture's features to be from those of another, in pixels."""

import json
import sys

import cv2
import numpy

first, second = (cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in sys.argv[1:3])
# What is black in the first is where it has nothing to show.
shown = cv2.erode((first > 0).astype(numpy.uint8), numpy.ones((21, 21), numpy.uint8))
corners = cv2.goodFeaturesToTrack(first, 500, 0.01, 8, mask=shown)
moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, None)
shifts = (moved - corners)[found == 1]
median = numpy.median(numpy.linalg.norm(shifts, axis=1))
print(json.dumps({"features": len(shifts), "distance": float(median), "shift": numpy.median(shifts, axis=0).tolist()}))
