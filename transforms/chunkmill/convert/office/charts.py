"""A chart as a table of the values that it was last drawn from, under its title."""

from contextlib import suppress

from chunkmill.convert.builder import grid_cells
from chunkmill.convert.office.drawing import Place, body_text
from chunkmill.convert.office.formats import formatter
from chunkmill.convert.office.package import Element, Part, attribute, integer
from chunkmill.document import Item

Points = dict[int, str]


def add_chart(part: Part, place: Place, description: str) -> Item:
    chart = part.root
    from_1904 = attribute(chart, "{*}date1904") in ("1", "true")
    # Series on the same categories share their rows.
    groups: dict[tuple[tuple[int, str], ...], list[tuple[str, Points]]] = {}
    for series in chart.iter("{*}ser", "{*}series"):
        source = series
        if key := attribute(series, "{*}dataId"):  # the chart types of Office 2016 and later
            source = next((d for d in chart.iter("{*}data") if d.get("id") == key), series)
        labels = _points(
            next(source.iterchildren("{*}cat", "{*}xVal", "{*}strDim"), None), from_1904
        )
        for values in source.iterchildren("{*}val", "{*}yVal", "{*}bubbleSize", "{*}numDim"):
            name = _text(series.find("{*}tx")) + " (size)" * values.tag.endswith("Size")
            groups.setdefault(tuple(labels.items()), []).append((name, _points(values, from_1904)))
    titles = [title for title in map(_text, chart.iter("{*}title")) if title]
    items = [item for key in groups if (item := _add_table(dict(key), groups[key], place))]
    item = items[0] if items else place.picture("")
    place.caption(" – ".join(dict.fromkeys(filter(None, [*titles, description]))), item)
    for label in chart.iter("{*}dLbl"):
        if label.find(".//{*}fld") is None and (text := body_text(label.find("{*}tx"))):
            place.text(text)
    for text in filter(None, map(body_text, part.find("chartUserShapes", "{*}txBody"))):
        place.text(text)
    return item


def _add_table(labels: Points, series: list[tuple[str, Points]], place: Place) -> Item | None:
    columns = ([("", labels)] if labels else []) + series
    indexes = sorted(set().union(*(points for _, points in columns)))
    place.out.require(len(indexes) * len(columns), "max_cells", "table cells")
    header = [[name for name, _ in columns]] if any(name for name, _ in columns) else []
    rows = [[points.get(index, "") for _, points in columns] for index in indexes]
    return place.table(grid_cells(header + rows, len(header)))


def _text(element: Element) -> str:
    """A title or name: typed in, or taken from cells."""
    if element is None:
        return ""
    return " ".join((body_text(element) or " ".join(element.itertext("{*}v"))).split())


def _points(source: Element, from_1904: bool) -> Points:
    """A series' cached values by index. The levels of a category are joined, outermost first."""
    if source is None:
        return {}
    numeric = source.find("{*}numRef") is not None or "num" in source.tag.rpartition("}")[2]
    code = source.findtext(".//{*}formatCode") or attribute(source, "{*}lvl", "formatCode") or ""
    points: Points = {}
    for level in list(source.iter("{*}lvl")) or [source]:
        own: Points = {}
        for point in level.iter("{*}pt"):
            text = "".join(point.itertext()).strip()
            if numeric:
                with suppress(ValueError):
                    text = formatter(point.get("formatCode", code), from_1904)(float(text))
            own[integer(point.get("idx"))] = text
        group = ""  # an outer level names only the first point of each group
        for index in sorted(points):
            group = own.get(index, group)
            points[index] = f"{group} {points[index]}".strip()
        points = own | points
    return points
