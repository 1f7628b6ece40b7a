"""Filters an image with OpenCV's OpenCL path, and prints a digest of each result."""

import hashlib

import cv2
import numpy as np

print(cv2.ocl.Device.getDefault().name())
image = cv2.UMat(np.random.default_rng(1).integers(0, 256, (96, 128, 3), dtype=np.uint8))
gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
for result in gray, cv2.GaussianBlur(gray, (5, 5), 0), cv2.resize(gray, (50, 40)):
    print(hashlib.sha256(result.get().tobytes()).hexdigest())
