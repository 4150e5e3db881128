"""Name a file's reader: by its content where that is unmistakable, else by its extension.

A reader is `module` or `module:function` under `chunkmill.convert`; the function is `read` unless
named.
"""

import io
import re
import zipfile

from chunkmill.convert.decoding import to_text
from chunkmill.convert.delimited import is_delimited
from chunkmill.errors import DocumentError

EXTENSIONS = {
    "pdf": "pdf",
    "image": "png jpg jpeg tif tiff bmp webp gif",
    "html": "html htm xhtml shtml",
    "markdown": "md markdown mdx qmd rmd",
    "text": "txt text log rst",
    "delimited": "csv tsv tab psv",
    "office.docx": "docx docm dotx dotm",
    "office.pptx": "pptx pptm potx potm ppsx ppsm",
    "office.xlsx": "xlsx xlsm xltx xltm",
    "legacy:doc": "doc dot rtf",
    "legacy:ppt": "ppt pot pps",
    "legacy:xls": "xls xlt",
    "epub": "epub",
    "mail": "eml mht mhtml",
    "mail:outlook": "msg",
    "subtitles": "vtt srt",
    "tagged.jats": "nxml",
    "asciidoc": "adoc asciidoc asc",
    "stock:latex": "tex latex",
    "opendocument": "odt ott",
    "opendocument:spreadsheet": "ods ots",
    "opendocument:presentation": "odp otp",
    "stock:pages": "pages",
    "stock:keynote": "key",
    "stock:numbers": "numbers",
    "stock:calendar": "ics ical icalendar ifb",
    "stock:boxnote": "boxnote",
    "stock:doclang": "dclg",
    "stock:dclx": "dclx",
    "stock:afp": "afp",
}
READERS = {ext: reader for reader, names in EXTENSIONS.items() for ext in names.split()}
# Extensions that other kinds of file have too: keys, signatures, gettext templates.
AMBIGUOUS = re.compile(r"-----BEGIN |#.*msgid ", re.DOTALL)

BINARY = {
    "pdf": rb"\s*%PDF-\d",
    "image": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0",
    "legacy:doc": rb"\{\\rtf",
}
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
OLE_STREAMS = {
    "WordDocument": "legacy:doc",
    "PowerPoint Document": "legacy:ppt",
    "Workbook": "legacy:xls",
    "Book": "legacy:xls",
    "__properties_version1.0": "mail:outlook",
}
ZIP_MEMBERS = {
    r"word/document\d*\.xml": "office.docx",
    r"ppt/presentation\.xml": "office.pptx",
    r"xl/workbook\.xml": "office.xlsx",
    r"xl/workbook\.bin": "legacy:xls",
    r"meta-inf/container\.xml": "epub",
}
OPEN_DOCUMENT = {
    b"text": "opendocument",
    b"spreadsheet": "opendocument:spreadsheet",
    b"presentation": "opendocument:presentation",
}

PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
TEXT = {
    "html": rf"(?i){PROLOG}<(?:!doctype\s+html|html|head|body)[\s>]",
    "tagged.jats": rf"{PROLOG}<(?:!DOCTYPE\s+article\s[^>]*(?:JATS|NLM)|article\b.*<front[\s>])",
    "tagged.patents": rf"{PROLOG}<!DOCTYPE\s+(?:us-patent-|patent-application-publication|PATDOC)",
    "tagged.patents:fixed_width": r"(?:HHHHHT.*?\n)?PATN *\n",
    "stock:doclang": rf"{PROLOG}<doclang\b",
    "stock:docling_json": r'\s*\{.*"(?:schema_name|self_ref)"\s*:\s*"(?:DoclingDocument|#/body)"',
    "legacy:xls": rf"{PROLOG}<(?:\w+:)?Workbook\b[^>]*office:spreadsheet",
    "legacy:doc": rf"{PROLOG}<w:wordDocument\b",
    "subtitles": r"WEBVTT\s",
    "stock:calendar": r"\s*BEGIN:VCALENDAR\n",
    "stock:latex": r"(?:\s|%[^\n]*)*+\\document(?:class|style)\b",
    "mail": r"(?i)(?:[\w-]+:[^\n]*\n|[ \t][^\n]*\n)*?mime-version:",
}
HEAD = 16_384


def detect(name: str, data: bytes) -> str:
    if name.startswith(("~$", ".~lock.")) or data.startswith(b"\0\5\x16\7"):
        raise DocumentError(
            "unsupported", "This is a lock or attributes file, not a document. It can be ignored."
        )
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    if not re.fullmatch(r"\d?[a-z][\w+-]*", extension):  # "minutes 3.5" has none
        extension = ""
    named = READERS.get(extension)
    if (named or not extension) and (not data or data.isspace()):
        raise DocumentError("empty", "The file is empty. Save or upload it again.")
    if reader := _by_bytes(data, named) or _by_text(data, extension, named):
        return reader
    kind = f".{extension} file" if extension else "file"
    raise DocumentError(
        "unsupported", f"No reader for this {kind}. Save it as PDF, DOCX, HTML, Markdown or CSV."
    )


def _by_bytes(data: bytes, named: str | None) -> str | None:
    for reader, signature in BINARY.items():
        if re.match(signature, data, re.DOTALL):
            return reader
    if data.startswith(OLE):
        return _ole_reader(data, named)
    if data.startswith(b"PK\3\4"):
        return _zip_reader(data) or named
    return None


def _ole_reader(data: bytes, named: str | None) -> str | None:
    import olefile

    try:
        streams = {path[0] for path in olefile.OleFileIO(io.BytesIO(data)).listdir()}
    except OSError:
        raise ValueError("its directory of streams is cut short") from None
    if "EncryptedPackage" in streams:  # each Office reader tries the passwords
        return named if named and named.startswith("office.") else "office.docx"
    return next((reader for stream, reader in OLE_STREAMS.items() if stream in streams), named)


def _zip_reader(data: bytes) -> str | None:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        return None
    names = archive.namelist()
    if "mimetype" in names:
        kind = re.search(rb"opendocument\.([a-z]+)", archive.open("mimetype").read(100))
        if kind:
            return OPEN_DOCUMENT.get(kind[1])
    members = "\n".join(names).lower()
    found = (r for member, r in ZIP_MEMBERS.items() if re.search(f"(?m)^{member}$", members))
    return next(found, None)


def _by_text(data: bytes, extension: str, named: str | None) -> str | None:
    if named in ("html", "markdown", "mail"):  # these may begin with anything
        return named
    try:
        head = to_text(data[:HEAD])
    except DocumentError:  # binary: the reader that its name asks for says what is wrong
        return named
    if named or extension in ("", "xml", "json", "bin", "dat", "tmp"):
        for reader, signature in TEXT.items():
            if re.match(signature, head, re.DOTALL):
                return reader
    if extension in ("key", "asc", "pot") and AMBIGUOUS.match(head):
        return None
    # Programs export web tables and text under the extensions of Word and Excel.
    if extension in ("", "doc", "xls", "xlsx") and re.match(
        r"(?i)\s*<(?:table|div|meta|style)", head
    ):
        return "html"
    if extension in ("", "xls", "xlsx") and is_delimited(head):
        return "delimited"
    return "text" if extension in ("", "doc", "xls") else named
