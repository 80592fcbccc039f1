"""Windows and doors, set into the nearest wall."""

import math

from msgspec import Struct

from cr_refiner.views.layout import Piece, Wall

_MOST_OFF_WALL = 0.6


class Opening(Struct, frozen=True, gc=False):
    """Its middle is on the wall's inner face, and it faces into the room."""

    piece: Piece
    is_door: bool
    hinge: int
    """-1 or 1: the side of the nearer corner, toward which a door folds back."""


def set_into_wall(piece: Piece, walls: list[Wall]) -> Opening:
    """Moves `piece` onto its wall. Files put an opening anywhere in the wall's thickness, facing either way."""
    is_door, nearest, hinge = "kind:door" in piece.traits.tags, _MOST_OFF_WALL, -1
    piece.width = max(piece.width, piece.depth)
    x, z = piece.x, piece.z
    for (ax, az), (bx, bz) in walls:
        length = math.hypot(bx - ax, bz - az)
        if length <= piece.width / 2 or not piece.thing.position:
            continue
        dx, dz = (bx - ax) / length, (bz - az) / length
        along = min(length, max(0.0, (x - ax) * dx + (z - az) * dz))
        if (off := math.hypot(ax + along * dx - x, az + along * dz - z)) < nearest:
            nearest, hinge = off, -1 if along < length / 2 else 1
            piece.x, piece.z, piece.yaw = ax + along * dx, az + along * dz, math.degrees(math.atan2(-dz, dx))
    piece.depth = 0.0
    return Opening(piece, is_door, hinge)


def door_swing(width: float, hinge: int) -> tuple[str, str]:
    """The paths of the open leaves and of their sweeps, in centimetres. Wide doors are double, and the widest slide."""
    if width > 1.7:
        half = width * 50
        return f"M{-half:.0f} -3H5M-5 -8H{half:.0f}", ""
    leaves = sweeps = ""
    for side in (hinge,) if width < 1.15 else (-1, 1):
        post, leaf = side * width * 50, width * (100 if width < 1.15 else 50)
        leaves += f"M{post:.0f} 0v{leaf:.0f}"
        sweeps += f"M{post:.0f} {leaf:.0f}A{leaf:.0f} {leaf:.0f} 0 0 {int(side > 0)} {post - side * leaf:.0f} 0"
    return leaves, sweeps
