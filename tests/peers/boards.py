"""OpenCV's side of the lens tests.

film KIND FOLDER   photographs OpenCV's own 9x6 board through a known lens, and writes that lens as YAML
compare SVG        the share of our printable ChArUco board that differs from OpenCV's
read YAML          a lens file as OpenCV reads it
"""

import json
import re
import sys
from pathlib import Path

import cv2
import numpy as np

SIZE, SQUARE, PIXELS = (800, 600), 0.025, 120
MATRIX = np.array([[700.0, 0, 410.0], [0, 705.0, 290.0], [0, 0, 1]])
TERMS = np.array([-0.2, 0.08, 0.001, -0.0015, 0.0])


def charuco() -> np.ndarray:
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard((10, 7), 1.0, 0.7, dictionary).generateImage((10 * PIXELS, 7 * PIXELS))


def chessboard() -> np.ndarray:
    return np.kron(np.indices((7, 10)).sum(0) % 2 * 255, np.ones((PIXELS, PIXELS))).astype(np.uint8)


def film(kind: str, folder: str) -> dict[str, int]:
    Path(folder).mkdir()
    board = cv2.GaussianBlur(charuco() if kind == "charuco" else chessboard(), (0, 0), 1.5)
    pixels = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T.astype(np.float64)
    rays = np.c_[cv2.undistortPoints(pixels[:, None], MATRIX, TERMS)[:, 0], np.ones(len(pixels))]
    random, count = np.random.default_rng(4), 12
    for index in range(count):
        rotation = cv2.Rodrigues(random.uniform(-0.5, 0.5, 3))[0] @ cv2.Rodrigues(np.array([0, 0, 1.3 * index]))[0]
        middle = np.array([*random.uniform(-0.06, 0.06, 2), 0.45])
        plane = np.c_[rotation[:, :2], middle - rotation @ [5 * SQUARE, 3.5 * SQUARE, 0]]
        hits = rays @ np.linalg.inv(plane).T
        places = (hits[:, :2] / hits[:, 2:] / SQUARE * PIXELS - 0.5).reshape(*SIZE[::-1], 2).astype(np.float32)
        photo = cv2.remap(board, places, None, cv2.INTER_LINEAR, borderValue=255) * 0.8 + 20
        photo = cv2.GaussianBlur(photo, (0, 0), 0.6) + random.normal(0, 2, photo.shape)
        cv2.imwrite(f"{folder}/{index:02}.png", photo.clip(0, 255).astype(np.uint8))
    file = cv2.FileStorage(f"{folder}.yml", cv2.FILE_STORAGE_WRITE)
    file.write("image_width", SIZE[0])
    file.write("image_height", SIZE[1])
    file.write("camera_matrix", MATRIX)
    file.write("distortion_coefficients", TERMS)
    file.release()
    return {"photos": count}


def compare(svg: str) -> dict[str, float]:
    ours, text = np.full((7 * PIXELS, 10 * PIXELS), 255, np.uint8), Path(svg).read_text()
    squares = [(x, y, int(x) + 1, int(y) + 1) for x, y in re.findall(r"M(\d+) (\d+)h1", text)]
    for box in squares + re.findall(r"M([\d.]+) ([\d.]+)H([\d.]+)V([\d.]+)", text):
        left, top, right, bottom = (round(float(side) * PIXELS) for side in box)
        ours[top:bottom, left:right] = 0
    # OpenCV places a marker to the nearest pixel.
    return {"differs": float(cv2.erode((ours != charuco()).astype(np.uint8), np.ones((3, 3))).mean())}


def read(yaml: str) -> dict[str, list[float]]:
    file = cv2.FileStorage(yaml, cv2.FILE_STORAGE_READ)
    return {key: file.getNode(key).mat().ravel().tolist() for key in ("camera_matrix", "distortion_coefficients")}


print(json.dumps({"film": film, "compare": compare, "read": read}[sys.argv[1]](*sys.argv[2:])))
