"""Perspective. A point is (along the road, to its left, up), in metres from the ground below the camera."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from roadmesh.demo.town import Mount
from roadmesh.domain.boxes import Floats, Image

WIDTH, HEIGHT = 960, 540
_NEAREST_M = 0.5
_SUBPIXEL_BITS = 4

Color = Sequence[float]
"""BGR."""
Point = Sequence[float]


class Lens:
    def __init__(self, mount: Mount) -> None:
        yaw, pitch = np.radians([mount.yaw_deg, mount.pitch_deg])
        forward = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), -np.sin(pitch)])
        right = np.array([np.sin(yaw), -np.cos(yaw), 0])
        focal = mount.focal_px
        intrinsic = np.array([[focal, 0, WIDTH / 2], [0, focal, HEIGHT / 2], [0, 0, 1]])
        self.eye = np.array([0, mount.left_m, mount.height_m])
        self.forward = forward
        self._matrix = intrinsic @ np.array([right, np.cross(forward, right), forward])

    def project(self, points: Floats) -> Floats:
        """(..., 3) points to (..., 2) pixels, which are NaN behind the camera."""
        seen = (points - self.eye) @ self._matrix.T
        pixels: Floats = seen[..., :2] / np.where(seen[..., 2:] > _NEAREST_M, seen[..., 2:], np.nan)
        return pixels

    def rays(self) -> Floats:
        """(HEIGHT, WIDTH, 3) the direction in which each pixel looks."""
        y, x = np.mgrid[:HEIGHT, :WIDTH]
        rays: Floats = np.dstack([x, y, np.ones_like(x)]) @ np.linalg.inv(self._matrix).T
        return rays

    def fill(self, image: Image, faces: Floats, colors: Floats | Color) -> None:
        """Paints (N, corners, 3) convex faces in the order given, in (N, 3) colours or in one."""
        pixels = self.project(faces)
        shown = (pixels.max(axis=1) >= 0).all(axis=1) & (pixels.min(axis=1) < (WIDTH, HEIGHT)).all(axis=1)
        corners = (pixels[shown] * 2**_SUBPIXEL_BITS).astype(np.int32)
        paints = np.broadcast_to(colors, (len(faces), 3))[shown].tolist()
        for polygon, paint in zip(corners, paints, strict=True):
            cv2.fillConvexPoly(image, polygon, paint, cv2.LINE_AA, _SUBPIXEL_BITS)

    def paste(self, image: Image, texture: Image, corners: Floats) -> None:
        """Lays a texture on (4, 3) corners, clockwise from its top left."""
        pixels = self.project(corners)
        if np.isnan(pixels).any():
            return
        low = np.floor(pixels.min(axis=0)).clip(0, (WIDTH, HEIGHT)).astype(int)
        high = np.ceil(pixels.max(axis=0) + 1).clip(0, (WIDTH, HEIGHT)).astype(int)
        if (high - low).min() < 2:
            return
        # Warping does not average, so the texture is first reduced to about the size at which it is seen.
        width, height = np.ceil(1.5 * np.linalg.norm(pixels[[1, 3]] - pixels[0], axis=1)).astype(int) + 2
        small = cv2.resize(texture, (width, height), interpolation=cv2.INTER_AREA)
        source = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5
        warp = cv2.getPerspectiveTransform(source, (pixels - low).astype(np.float32))
        area = image[low[1] : high[1], low[0] : high[0]]
        area[:] = cv2.warpPerspective(
            small, warp, area.shape[1::-1], area.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )


def disc(centre: Point, first_axis: Point, second_axis: Point, squareness: float = 0.0) -> Floats:
    """(1, 20, 3) an ellipse on two half axes. At a `squareness` near 1 it is a rounded rectangle."""
    points: Floats = np.add(centre, _outline(squareness) @ np.array([first_axis, second_axis]))[None]
    return points


@cache
def _outline(squareness: float) -> Floats:
    angle = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    circle = np.stack([np.cos(angle), np.sin(angle)], axis=1).round(9)
    outline: Floats = np.sign(circle) * np.abs(circle) ** (1 - squareness)
    return outline
