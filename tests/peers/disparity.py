"""Prints, for each side-by-side picture, the median vertical disparity of the SIFT features that OpenCV matches."""

import json
import sys

import cv2
import numpy as np


def vertical_disparity(path: str) -> float:
    eyes = np.hsplit(cv2.imread(path, cv2.IMREAD_GRAYSCALE), 2)
    (left, left_descriptors), (right, right_descriptors) = (cv2.SIFT_create().detectAndCompute(eye, None) for eye in eyes)
    candidates = cv2.BFMatcher().knnMatch(left_descriptors, right_descriptors, k=2)
    matches = [best for best, second in candidates if best.distance < 0.7 * second.distance]
    assert len(matches) > 50, f"{path} has only {len(matches)} matches"
    return float(np.median([abs(left[m.queryIdx].pt[1] - right[m.trainIdx].pt[1]) for m in matches]))


print(json.dumps([vertical_disparity(path) for path in sys.argv[1:]]))
