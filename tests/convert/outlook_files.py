"""Small Outlook messages: compound files (MS-CFB) whose streams are all short."""

import struct

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


def folder(header, numbers=(), folders=(), **properties):
    """Properties are named by their number, such as `p0037`, and are text or bytes."""
    table = b"".join(struct.pack("<HH4xQ", 3, key, value) for key, value in numbers)
    streams = {"__properties_version1.0": bytes(header) + table}
    for name, value in properties.items():
        kind, data = (
            ("001F", value.encode("utf-16-le")) if isinstance(value, str) else ("0102", value)
        )
        streams[f"__substg1.0_{name[1:]}{kind}"] = data
    return streams | dict(folders)


def compound(tree):
    entries, stream, links = [], bytearray(), []

    def add(name, node):
        entry = [name, 1, NONE, NONE, END, 0]  # name, type, right sibling, child, start, size
        entries.append(entry)
        if isinstance(node, dict):
            link = entry, 3
            for child in node.items():
                link[0][link[1]] = len(entries)
                link = add(*child), 2
        else:
            entry[1], entry[4:] = 2, (len(links), len(node))
            chain(links, len(node), 64)
            stream.extend(padded(node, 64))
        return entry

    add("Root Entry", tree)
    entries[0][1], entries[0][4:] = 5, (1, len(stream))
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, NONE, *rest
        )
        for name, kind, *rest in entries
    )
    table, starts, parts = [0xFFFFFFFD], [], (bytes(stream), numbers(links), directory)
    for part in parts:
        starts.append(len(table))
        chain(table, len(part), 512)
    counts = 1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], END, 0, 0
    header = struct.pack(
        "<8s16x5H10x9I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, *counts
    )
    return header.ljust(512, b"\xff") + b"".join(padded(p, 512) for p in (numbers(table), *parts))


def chain(table, size, sector):
    table += [*range(len(table) + 1, len(table) - (-size // sector)), END]


def numbers(table):
    return padded(struct.pack(f"<{len(table)}I", *table), 512, b"\xff")


def padded(data, size, fill=b"\0"):
    return data + fill * (-len(data) % size)
