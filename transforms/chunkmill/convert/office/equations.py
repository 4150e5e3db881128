"""Office Math (OMML) as LaTeX. Letters and operators stay in Unicode, as authors typed them."""

import re
import unicodedata

from chunkmill.convert.office.package import TRUE, Element, M, attribute

_OPERATORS = {"∑": "sum", "∏": "prod", "∐": "coprod", "∫": "int", "∬": "iint", "∭": "iiint"}
_OPERATORS |= {"∮": "oint", "⋃": "bigcup", "⋂": "bigcap", "⋁": "bigvee", "⋀": "bigwedge"}
_ACCENTS = {"\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u0308": "ddot"}
_ACCENTS |= {"\u0300": "grave", "\u0301": "acute", "\u030c": "check", "\u20d7": "vec"}
_FUNCTION = re.compile(r"^((arc)?(sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|min|max)(?![a-z])")
_SPECIAL = re.compile(r"[{}%#$]")
_STYLED = re.compile("[\U0001d400-\U0001d7ff\u210e]")  # PowerPoint stores italic letters as such
_TEMPLATES = {
    "f": r"\frac{<num>}{<den>}",
    "sSup": "<e>^{<sup>}",
    "sSub": "<e>_{<sub>}",
    "sSubSup": "<e>_{<sub>}^{<sup>}",
    "sPre": "{}_{<sub>}^{<sup>}<e>",
    "limLow": "<e>_{<lim>}",
    "limUpp": "<e>^{<lim>}",
    "rad": r"\sqrt[<deg>]{<e>}",
    "borderBox": r"\boxed{<e>}",
}


def latex(node: Element) -> str:
    if node is None:
        return ""

    def part(name: str) -> str:
        return latex(node.find(M + name))

    def setting(name: str, default: str = "") -> str:
        value = attribute(node, f"{node.tag}Pr/{M}{name}", M + "val")
        return default if value is None else value

    def each(name: str, separator: str) -> str:
        return separator.join(map(latex, node.iterchildren(M + name)))

    match kind := node.tag.rpartition("}")[2]:
        case "t":
            return _escape(node.text or "")
        case "f" if setting("type") == "noBar":
            return rf"{{{part('num')} \atop {part('den')}}}"
        case _ if kind in _TEMPLATES:
            template = _TEMPLATES[kind]
            if template[0] == "<" and node.find(f"{M}e/{M}f") is not None:
                template = template.replace("<e>", "{<e>}")
            text = re.sub(r"<(\w+)>", lambda name: part(name[1]), template)
            return text.replace(r"\sqrt[]", r"\sqrt")
        case "d":
            inner = each("e", setting("sepChr", "|"))
            return _escape(setting("begChr", "(")) + inner + _escape(setting("endChr", ")"))
        case "nary":
            sign = setting("chr", "∫")
            limits = ((mark, part(name)) for mark, name in (("_", "sub"), ("^", "sup")))
            text = f"\\{_OPERATORS[sign]}" if sign in _OPERATORS else sign
            return (
                text + "".join(f"{m}{{{limit}}}" for m, limit in limits if limit) + f" {part('e')}"
            )
        case "func":
            return _FUNCTION.sub(r"\\\g<0>", part("fName")) + f" {part('e')}"
        case "acc":
            return f"\\{_ACCENTS.get(setting('chr'), 'hat')}{{{part('e')}}}"
        case "bar" | "groupChr":
            side = "over" if setting("pos") == "top" else "under"
            return f"\\{side}{'line' if kind == 'bar' else 'brace'}{{{part('e')}}}"
        case "phant" if setting("show", "1") not in TRUE:
            return ""
        case "m":
            return r"\begin{matrix} " + each("mr", r" \\ ") + r" \end{matrix}"
        case "mr":
            return each("e", " & ")
        case "eqArr" if len(node.findall(M + "e")) > 1:
            return r"\begin{aligned} " + each("e", r" \\ ") + r" \end{aligned}"
        case "oMathPara":
            return each("oMath", r" \\ ")
    return "" if kind.endswith("Pr") else "".join(map(latex, node))


def _escape(text: str) -> str:
    text = _STYLED.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    return _SPECIAL.sub(r"\\\g<0>", text)
