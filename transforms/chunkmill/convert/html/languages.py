"""The names by which pages and fences give a language, as Docling's `CodeLanguageLabel`."""

import re
from functools import lru_cache

LABELS = """Ada Awk Bash bc C C# C++ CMake COBOL CSS Ceylon Clojure Crystal Cuda Cython D Dart dc
Dockerfile Elixir Erlang FORTRAN Forth Go HTML Haskell Haxe Java JavaScript JSON Julia Kotlin Latex
Lisp Lua Matlab MoonScript Nim OCaml ObjectiveC Octave PHP Pascal Perl Prolog Python Racket Ruby
Rust SML SQL Scala Scheme Swift Tikz TypeScript VisualBasic XML YAML"""
ALIASES = {
    "Bash": "sh shell zsh console",
    "C#": "cs csharp",
    "C++": "cpp cxx",
    "Dockerfile": "docker",
    "Go": "golang",
    "JavaScript": "js jsx cjs mjs",
    "Kotlin": "kt",
    "Latex": "tex",
    "ObjectiveC": "objc",
    "Python": "py python3 pycon",
    "Ruby": "rb",
    "Rust": "rs",
    "TypeScript": "ts tsx",
    "VisualBasic": "vb",
    "YAML": "yml",
}
LANGUAGES = {
    name: label
    for label in LABELS.split()
    for name in (label.lower(), *ALIASES.get(label, "").split())
}
CLASS = re.compile(r"(?:language-|lang-|highlight-(?:source-)?|sourcecode |brush: ?)([\w#+]+)")


@lru_cache(maxsize=1024)
def code_language(classes: str) -> str:
    """The language that class names such as `language-py` give."""
    known = (LANGUAGES.get(name) for name in CLASS.findall(classes.lower()))
    return next(filter(None, known), "unknown")
