"""Plates of unusual shapes, and what cameras do to a picture."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.scenes import CAR_SIZE, RED, Car, paste, road

LEFT, TOP = 270, 160
CAR_BOX = (LEFT, TOP, LEFT + CAR_SIZE[0], TOP + CAR_SIZE[1])


def plate(text, ink=(10, 10, 10), paper=(240, 240, 240), size=26, spacing=4):
    """Its rows are centred, within a rim."""
    style = {"font": ImageFont.load_default(size), "align": "center", "spacing": spacing, "stroke_width": 0.4}
    left, top, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, **style)
    picture = Image.new("RGB", (int(right - left) + 20, int(bottom - top) + 16), paper)
    pen = ImageDraw.Draw(picture)
    pen.text((10 - left, 8 - top), text, ink, **style)
    pen.rectangle((0, 0, picture.width - 1, picture.height - 1), outline=ink, width=2)
    return np.array(picture)


def car_with(picture, paint=RED, left=LEFT):
    frame = road()
    Car(None, {0: left}, TOP, paint).draw(frame, 0)
    if picture is not None:
        paste(frame, picture, left + CAR_SIZE[0] // 2, CAR_BOX[3] - 14 - picture.shape[0] // 2)
    return frame


def burnt(frame, text, centre, style, size=26):
    """`style` is white, outlined or boxed."""
    picture, font = Image.fromarray(frame), ImageFont.load_default(size)
    pen = ImageDraw.Draw(picture)
    if style == "boxed":
        pen.rectangle(np.add(pen.textbbox(centre, text, font, "mm"), (-7, -6, 7, 6)).tolist(), "black")
    if style == "outlined":
        pen.text(centre, text, "black", font, "mm", stroke_width=2)
    pen.text(centre, text, "white", font, "mm", stroke_width=0.4)
    return np.array(picture)


def slanted(frame, turn_deg=0, side_deg=0, centre=(400, 300)):
    """Seen from the side and from above, level lines slope while upright ones stay upright."""
    side = np.radians(side_deg)
    linear = cv2.getRotationMatrix2D((0, 0), turn_deg, 1)[:, :2] @ [[np.cos(side), 0], [np.sin(side) / 3, 1]]
    warp = np.column_stack([linear, centre - linear @ centre])
    return cv2.warpAffine(frame, warp, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def dark(frame):
    noise = np.random.default_rng(0).normal(4, 2, frame.shape)
    return (0.12 * frame + noise).clip(0, 255).astype(np.uint8)


def infrared(frame):
    """Grey, and black but for what reflects the lamp, which glows."""
    grey = 255 * (cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) / 255) ** 4
    lit = grey + 0.45 * cv2.GaussianBlur(grey, (0, 0), 5) + np.random.default_rng(0).normal(8, 3, grey.shape)
    return cv2.cvtColor(lit.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
