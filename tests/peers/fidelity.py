"""Prints scikit-image's PSNR and SSIM of each picture's middle third against its left, and the seconds that SSIM took."""

import json
import sys
import time

import cv2
import numpy as np
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


def score(path: str) -> dict[str, float]:
    photo, picture, _ = np.hsplit(cv2.imread(path), 3)
    lumas = [third @ np.array([0.114, 0.587, 0.299]) for third in (photo, picture)]
    start = time.perf_counter()
    ssim = structural_similarity(*lumas, gaussian_weights=True, sigma=1.5, use_sample_covariance=False, data_range=255)
    return {"seconds": time.perf_counter() - start, "ssim": ssim, "psnr": peak_signal_noise_ratio(photo, picture)}


print(json.dumps([score(path) for path in sys.argv[1:]]))
