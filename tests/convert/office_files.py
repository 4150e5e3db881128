"""Small Office files made from XML snippets, and a short view of what is read from them."""

import io
import zipfile

SCHEMAS = "http://schemas.openxmlformats.org/"
NAMESPACES = " ".join(
    f'xmlns{prefix}="{SCHEMAS}{path}"'
    for prefix, path in {
        "": "spreadsheetml/2006/main",
        ":w": "wordprocessingml/2006/main",
        ":a": "drawingml/2006/main",
        ":dgm": "drawingml/2006/diagram",
        ":m": "officeDocument/2006/math",
        ":r": "officeDocument/2006/relationships",
        ":mc": "markup-compatibility/2006",
    }.items()
)


def element(tag, inner):
    return f"<{tag} {NAMESPACES}>{inner}</{tag}>"


def relationships(targets):
    links = "".join(
        f'<Relationship Id="{kind}" Type="{SCHEMAS}x/{kind}" Target="{name}"/>'
        for kind, name in targets.items()
    )
    return f"<Relationships>{links}</Relationships>"


def package(name, main, **related):
    """A zip of a main part and the parts related to it. Each is a root's XML or (name, data)."""
    folder, file = name.split("/")
    parts = {k: p if isinstance(p, tuple) else (f"{k}.xml", p) for k, p in related.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationships({"officeDocument": name}))
        archive.writestr(name, main)
        targets = {kind: part[0] for kind, part in parts.items()}
        archive.writestr(f"{folder}/_rels/{file}.rels", relationships(targets))
        for target, data in parts.values():
            archive.writestr(f"{folder}/{target}", data)
    return buffer.getvalue()


def word(body, **related):
    parts = {k: p if isinstance(p, tuple) else element(f"w:{k}", p) for k, p in related.items()}
    return package("word/document.xml", element("w:document", f"<w:body>{body}</w:body>"), **parts)


def workbook(rows, **parts):
    sheets = element("workbook", '<sheets><sheet name="S" r:id="sheet"/></sheets>')
    sheet = element("worksheet", f'<dimension ref="A1:XFD1048576"/><sheetData>{rows}</sheetData>')
    return package("xl/workbook.xml", sheets, sheet=sheet, **parts)


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def texts(document):
    return [item.text for item in document.texts]


def labelled(document):
    return [(item.label, item.text) for item in document.texts]


def cells(table):
    return [cell.text for cell in table.data.table_cells]


def header(table):
    return [cell.text for cell in table.data.table_cells if cell.column_header]
