from tests.convert.reading import anchors, converted, labelled, refusal, tables, texts

FRONT = """<front><article-meta><article-id pub-id-type="pmid">77</article-id>
<title-group><article-title>Tides</article-title></title-group>{}</article-meta></front>"""


def article(body, front="", back="", doctype=""):
    body = f"<body><sec id='s1'><label>1</label><title>Method</title>{body}</sec></body>"
    return f"{doctype}<article xmlns:m='urn:m'>{FRONT.format(front)}{body}{back}</article>"


def test_an_article_reads_as_printed():
    front = """<abstract><p>In short.</p></abstract><contrib-group><contrib>
        <contrib-id>0000-1</contrib-id><name><surname>Keeper</surname><given-names>A</given-names>
        </name><xref ref-type="aff">1</xref></contrib></contrib-group>
        <aff><label>1</label><institution-id>10.1/x</institution-id>Harbour Office</aff>
        <kwd-group><kwd>sea</kwd><kwd>moon</kwd></kwd-group>"""
    body = """<p>The <italic>har</italic>bour<xref ref-type="fn">a</xref> rose &plusmn;1 m<sup>2
        </sup>as seen<xref ref-type="bibr">1</xref>.</p>"""
    back = """<back><ref-list><ref><label>1</label><element-citation><source>Almanac</source>
        <fpage>3</fpage><lpage>9</lpage></element-citation></ref></ref-list></back>
        <sub-article><front-stub><title-group><article-title>Review</article-title></title-group>
        </front-stub><body><p>More stations.</p></body></sub-article>"""
    assert labelled("a.txt", article(body, front, back)) == [
        ("title", "Tides"),
        ("text", "A Keeper [1]"),
        ("text", "[1] Harbour Office"),
        ("text", "Keywords: sea, moon"),
        ("section_header", "Abstract"),
        ("text", "In short."),
        ("section_header", "1 Method"),
        ("text", "The harbour[a] rose ±1 m^2 as seen[1]."),
        ("section_header", "References"),
        ("text", "[1] Almanac, 3–9"),
        ("section_header", "Review"),
        ("text", "More stations."),
    ]
    assert anchors("a.nxml", article(body))["1 Method"] == "#s1"


def test_figures_tables_and_formulas_stay_in_place():
    body = r"""<table-wrap><label>Table 1</label><alternatives><graphic/><table><thead><tr>
        <th>Port</th><th>m</th></tr></thead><tr><td>Hull</td><td>7</td></tr></table></alternatives>
        <table-wrap-foot><p><sup>a</sup>At noon</p></table-wrap-foot></table-wrap>
        <disp-formula><label>(1)</label><tex-math>\documentclass{x}\begin{document}$$h&lt;2$$
        \end{document}</tex-math></disp-formula>
        <p>So <m:math><m:mfrac><m:mn>1</m:mn><m:msup><m:mi>x</m:mi><m:mn>2</m:mn></m:msup>
        </m:mfrac></m:math>.</p>"""
    assert tables("a.nxml", article(body)) == [[["*Port", "*m"], ["Hull", "7"]]]
    assert texts("a.nxml", article(body))[2:] == [
        "[a] At noon",
        "Table 1",
        "$h<2$ (1)",
        r"So $\frac{1}{x^{2}}$.",
    ]


def test_entities_open_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    doctype = f'<!DOCTYPE article [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    assert b"classified" not in converted("a.nxml", article("<p>&e;</p>", doctype=doctype)).contents


def test_deep_xml_is_too_large():
    assert refusal("a.nxml", article("<b>" * 30 + "</b>" * 30), max_depth=20).reason == "too_large"


def test_patent():
    xml = """<?xml version="1.0"?><!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v44.dtd">
        <us-patent-grant><us-bibliographic-data-grant><invention-title>Buoy</invention-title>
        <assignee><orgname>Harbour Works</orgname><city>Hull</city></assignee>
        </us-bibliographic-data-grant><abstract><p>It floats, 5 &mgr;m deep.</p></abstract>
        <description><heading level="1">Trials</heading><p><table><tgroup cols="2">
        <colspec colname="a"/><colspec colname="b"/>
        <thead><row><entry namest="a" nameend="b">Depth</entry></row></thead></tgroup>
        <tgroup cols="2"><tbody><row><entry morerows="1">1</entry><entry>2</entry></row>
        <row><entry>3</entry></row></tbody></tgroup></table></p></description></us-patent-grant>"""
    assert texts("a.xml", xml) == [
        "Buoy",
        "Abstract",
        "It floats, 5 μm deep.",
        "Description",
        "Trials",
        "Bibliographic data",
        "Assignee: Harbour Works Hull",
    ]
    assert tables("a.xml", xml) == [[["*Depth", ""], ["1", "2"], ["", "3"]]]
    assert "bulk" in refusal("a.xml", xml * 2).message


def test_fixed_width_patent():
    text = "PATN\nTTL  Buoy\nINVT\nCTY  Hull\n"
    text += "BSUM\nTBL3 a  b\n     c  d\nPAL  It <floats>\n      well."
    assert labelled("a.txt", text) == [
        ("title", "Buoy"),
        ("section_header", "Description"),
        ("code", "a  b\nc  d"),
        ("text", "It <floats> well."),
        ("section_header", "Bibliographic data"),
        ("text", "Hull"),
    ]
