import ast

from .stubs import STUB, stub


def test_the_stub_has_the_names_and_signatures_of_the_compiled_module():
    shipped, built = (ast.unparse(ast.parse(text)) for text in (STUB.read_text(encoding="utf-8"), stub()))
    assert shipped.splitlines() == built.splitlines(), "Run `make stubs`."
