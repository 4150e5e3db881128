"""MathML as LaTeX. Letters and operators stay in Unicode."""

from typing import Any

_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "munder": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "semantics": "{0}",
    "mspace": " ",
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mlabeledtr": " & "}
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065), " ")  # operators, such as an unwritten times


def latex(node: Any) -> str:
    name = str(node.tag).rpartition("}")[2]
    parts = [latex(child) for child in node]
    if template := _TEMPLATES.get(name):
        return template.format(*parts, "", "", "")
    if name == "mfenced":
        return node.get("open", "(") + ",".join(parts) + node.get("close", ")")
    own = (node.text or "").translate(_INVISIBLE)
    if name == "mtext" or (name == "mi" and len(own.strip()) > 1):
        return f" {own.strip()} "  # a word
    text = (own.strip() or own[:1] * (name == "mo")) + _SEPARATORS.get(name, "").join(parts)
    if name == "math":
        return " ".join(text.split())
    return rf"\sqrt{{{text}}}" if name == "msqrt" else text
