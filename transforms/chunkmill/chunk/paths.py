"""Heading paths under a limit: shortening those that crowd the body, and joining tiny sections."""

from chunkmill.chunk.cut import cut
from chunkmill.chunk.meter import Meter
from chunkmill.chunk.pieces import Piece, Section, same_path


def shortened(path: tuple[Piece, ...], most: int, meter: Meter) -> tuple[Piece, ...]:
    """The innermost headings that fit `most` tokens, or else the start of the last."""
    for start in range(1, len(path)):
        if meter.size(path[start:]) <= most:
            return path[start:]
    last = path[-1]
    start_of_last = last.part(0, min(len(last.text), 16 * most))
    start_of_last.tokens = meter.one(start_of_last.text)
    kept = cut(start_of_last, max(most - meter.gap, 1), meter.lengths, False)[:1]
    return tuple(kept) if meter.size(kept) <= most else ()


def join_small(sections: list[Section], least: int, room: int, meter: Meter) -> list[Section]:
    """Join a section to its sibling or parent before it, if either is under `least` tokens.

    Their headings become text, under the path that they share.
    """
    joined = sections[:1]
    for section in sections[1:]:
        last, parent = joined[-1], section.path[:-1]
        own = last.path[len(parent) :]
        related = len(own) < 2 and same_path(last.path[: len(parent)], parent)
        if section.path and related and not same_path(last.path, section.path):
            sizes = [meter.size([*s.path, *s.pieces]) - meter.gap for s in (last, section)]
            if min(sizes) < least and sum(sizes) + meter.gap - meter.size(parent) <= room:
                pieces = [*own, *last.pieces, section.path[-1], *section.pieces]
                joined[-1] = Section(parent, [piece for piece in pieces if piece.text])
                continue
        joined.append(section)
    return joined
