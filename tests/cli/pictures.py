"""Reads pictures as a person would: by their panels, and the colour bar beside them."""

import numpy as np
from PIL import Image


def pixels_of(path, frame=-1):
    picture = Image.open(path)
    picture.seek(frame % getattr(picture, "n_frames", 1))
    return np.array(picture.convert("RGB"), int)


def is_grey(pixels):
    return np.ptp(pixels, axis=-1) == 0


def panels_of(path, frame=-1):
    """The insides of the frames, by their left sides and then their tops. A colour bar is last."""
    pixels = pixels_of(path, frame)
    is_ink = is_grey(pixels) & (pixels[..., 0] < 50)
    windows = np.lib.stride_tricks.sliding_window_view
    # A probe's mark may break a side.
    sides = windows(is_ink, 100, axis=0)[:, :-14]
    is_upright = sides[..., :15].all(axis=2) & (sides.sum(axis=2) > 75)
    is_level = windows(is_ink, 15, axis=1).all(axis=2)[:-99]
    is_inner_corner = is_upright & is_level & ~is_ink[1:-98, 1:-13]
    panels = []
    for left, top in np.argwhere(is_inner_corner.T) + 1:
        width = 2 + (is_ink[top : top + 100, left + 2 :].mean(axis=0) > 0.8).argmax()
        is_floor = is_ink[top + 2 :, left : left + width].mean(axis=1) > 0.9
        panels.append(pixels[top : top + 2 + is_floor.argmax(), left : left + width])
    return panels


def parts_of_scale(panel, bar):
    """How far up the bar each pixel's colour is, from 0 to 1; NaN if it is not on it."""
    colours, places = np.unique(panel.reshape(-1, 3), axis=0, return_inverse=True)
    distances = abs(colours[:, None] - bar[::-1, bar.shape[1] // 2]).sum(axis=2)
    is_nearest = distances == distances.min(axis=1, keepdims=True)
    parts = (is_nearest @ (np.arange(len(bar)) + 0.5)) / is_nearest.sum(axis=1) / len(bar)
    return np.where(distances.min(axis=1) <= 3, parts, np.nan)[places].reshape(panel.shape[:2])


def at(panel, across, up):
    return panel[int((1 - up) * len(panel)), int(across * panel.shape[1])]
