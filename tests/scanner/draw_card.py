"""Draws a made-up work card: draw_card.py IMAGE LINE..."""

import sys

from PIL import Image, ImageDraw, ImageFont  # type: ignore[import]


def main(path: str, *lines: str) -> None:
    page = Image.new("L", (1400, 700), "white")
    font = ImageFont.truetype("DejaVuSans.ttf", 44)
    pen = ImageDraw.Draw(page)
    for row, line in enumerate(lines):
        pen.text((80, 80 + 90 * row), line, font=font, fill="black")
    page.save(path, dpi=(300, 300))


if __name__ == "__main__":
    main(*sys.argv[1:])
