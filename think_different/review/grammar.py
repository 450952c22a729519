"""The tree-sitter grammars: how to parse, and each construct's node types in every language."""

import importlib
from functools import cache

from tree_sitter import Language, Node, Parser

FUNCTIONS = {
    *("function_definition", "lambda"),
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function_declaration", "method_declaration", "func_literal"),
    *("function_item", "closure_expression"),
}
LOOPS = {
    *("for_statement", "for_in_statement", "while_statement", "do_statement"),
    *("for_expression", "while_expression", "loop_expression"),
}
COMPREHENSIONS = {
    *("list_comprehension", "set_comprehension", "dictionary_comprehension"),
    "generator_expression",
}
IFS = {"if_statement", "if_expression"}
SWITCHES = {
    *("match_statement", "switch_statement", "match_expression", "select_statement"),
    *("expression_switch_statement", "type_switch_statement"),
}
TERNARIES = {"conditional_expression", "ternary_expression"}
COMMENTS = {"comment", "line_comment", "block_comment"}
STRINGS = {
    *("string", "template_string", "concatenated_string", "string_literal"),
    *("interpreted_string_literal", "raw_string_literal"),
}
BINARIES = {"binary_operator", "binary_expression", "boolean_operator"}
CALLS = {"call", "call_expression", "new_expression", "macro_invocation"}
ASSIGNMENTS = (
    *("assignment", "augmented_assignment", "variable_declarator", "assignment_expression"),
    *("augmented_assignment_expression", "public_field_definition", "field_definition"),
    *("short_var_declaration", "assignment_statement", "var_spec", "const_spec"),
    *("let_declaration", "const_item", "static_item", "compound_assignment_expr"),
)
LISTS = {"list", "tuple", "array", "array_expression"}
SUBSCRIPTS = {"subscript", "subscript_expression", "index_expression"}
IMPORTS = {"import_statement", "import_from_statement", "import_spec", "use_declaration"}


def parse(source: str, language: str) -> Node:
    return _parser(language).parse(source.encode()).root_node


@cache
def _parser(language: str) -> Parser:
    typed = language in ("typescript", "tsx")
    module = importlib.import_module(f"tree_sitter_{'typescript' if typed else language}")
    return Parser(Language(getattr(module, f"language_{language}" if typed else "language")()))
