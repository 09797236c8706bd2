"""Prints the strongest corners that OpenCV finds in a picture."""
import json
import sys

import cv2

corners = cv2.goodFeaturesToTrack(cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE), 300, 0.01, 12)
print(json.dumps((corners.reshape(-1, 2) + 0.5).tolist()))
