"""The grammar, and what to say of text that does not follow it."""

from collections.abc import Collection
from functools import cache

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from roadmesh.watch.language.errors import Fault, Node, brief, nearest, one_of
from roadmesh.watch.language.pasted import COMMENT, DOUBLE_QUOTES, QUOTED, SINGLE_QUOTES

# Objects, functions, sources and units are plain names, so that `count` or `left` can also name a column.
_GRAMMAR = r"""
start: "SELECT"i head "FROM"i NAME join* _clause* ";"?
head: item ("," item)*
item: (ref | call | STAR) ["AS"i name]
join: "JOIN"i "WATCHLIST"i? name [on]
on: "ON"i ref [NEAR] [ref] | "ON"i ref OPERATOR ref
_clause: where | group_by | having | foreach | window | limit
where: "WHERE"i any
group_by: "GROUP"i "BY"i ref ("," ref)*
having: "HAVING"i any
foreach: "FOREACH_FRAME"i
window: "WITHIN_TIME_WINDOW"i [OPERATOR] NUMBER [NAME]
limit: "LIMIT"i NUMBER

?any: all ("OR"i all)*
?all: term ("AND"i term)*
?term: "NOT"i term -> negation
    | "(" any ")" -> group
    | call
    | _operand OPERATOR _operand -> compare
    | _operand [NOT] "IN"i "(" _operand ("," _operand)* ")" -> among
    | _operand [NOT] "LIKE"i _operand -> like
    | _operand [NOT] "BETWEEN"i _operand "AND"i _operand -> between
    | _operand "IS"i [NOT] "NULL"i -> null
    | _operand [NOT] "NEAR"i _operand -> near
    | _operand [NOT] "IN"i "WATCHLIST"i name -> listed
    | _operand [NOT] "NEAR"i "WATCHLIST"i name -> near_listed
_operand: ref | call | TEXT | NUMBER
ref: NAME ["[" NUMBER "]"] ("." NAME)*
call: NAME "(" [DISTINCT] (STAR | ref ("," ref)*) ")"
?name: NAME | TEXT

NOT: "NOT"i
NEAR: "NEAR"i
DISTINCT: "DISTINCT"i
STAR: "*"
OPERATOR: /[<>!=] *=|< *>|[=<>]/
NUMBER: /[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d]\w*(-\w+)*/
%ignore /\s+/
"""
_SIGNS = {"LPAR": "(", "RPAR": ")", "LSQB": "[", "RSQB": "]", "COMMA": ",", "DOT": ".", "STAR": "*"}
_IN_WORDS = {
    "OPERATOR": "a comparison such as = or >",
    "TEXT": "text in quotes",
    "NUMBER": "a number",
    **{kind: f"'{sign}'" for kind, sign in _SIGNS.items()},
    "GROUP": "GROUP BY",
    "$END": "the end of the query",
}
_NAME_AFTER = {
    "SELECT": "Object, an attribute, a function (such as SEQ or COUNT)",
    "FROM": "Data_stream or Sightings",
    "DOT": "an attribute such as label",
    "AS": "a name for the column",
    "JOIN": "a watchlist's name",
    "WATCHLIST": "a watchlist's name",
    "NUMBER": "a unit such as frames or s",
}
_ORDER = (
    "NAME TEXT NUMBER OPERATOR IN LIKE BETWEEN IS NEAR AND OR NOT RPAR COMMA AS FROM "
    "JOIN WHERE GROUP HAVING FOREACH_FRAME WITHIN_TIME_WINDOW LIMIT"
)
_CLAUSES = {"WHERE", "GROUP", "HAVING", "FOREACH_FRAME", "WITHIN_TIME_WINDOW", "LIMIT"}
_HINTS = {
    **dict.fromkeys("+-*/", "there is no arithmetic, but a box has width, height, area and center_x"),
    "&": "write AND",
    "|": "write OR",
    "!": "write NOT",
    "NULL": "write IS NULL or IS NOT NULL",
    "ORDER": "matches come in the order of time, and there is no ORDER BY",
}


def syntax_of(text: str) -> Node:
    parser = _lark().parse_interactive(text)
    previous = None
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            try:
                parser.feed_token(token)
            except UnexpectedToken:
                raise _unexpected(text, token, previous) from None
            previous = token
        node: Node = parser.feed_eof(previous)  # type: ignore[no-untyped-call]
    except UnexpectedToken:
        raise _unexpected(text, None, previous) from None
    except UnexpectedCharacters as error:
        start = error.pos_in_stream or 0
        if text[start] in DOUBLE_QUOTES + SINGLE_QUOTES:
            raise Fault(start, "expected a closing quote for this text, on the same line") from None
        if text.startswith("/*", start):
            raise Fault(start, "expected */ to close this comment") from None
        raise _unexpected(text, Token("", text[start], start, end_pos=start + 1), previous) from None
    return node


@cache
def _lark() -> Lark:
    quoted, comment = (pattern.replace("/", r"\/") for pattern in (QUOTED, COMMENT))
    grammar = f"{_GRAMMAR}TEXT: /{quoted}/\n%ignore /{comment}/\n"
    return Lark(grammar, parser="lalr", lexer="basic", propagate_positions=True)


def _unexpected(text: str, token: Token | None, previous: Token | None) -> Fault:
    end = previous.end_pos or 0 if previous else 0
    kinds = _acceptable_after(text[:end])
    reason = f"expected {one_of(_in_words(kinds, previous))}"
    if token is None:
        return Fault(end, f"{reason}, but the query {'ends' if previous else 'is empty'}")
    found = brief(token) if token.type == "TEXT" else repr(brief(str(token)))
    keywords = [kind for kind in kinds if kind not in (*_IN_WORDS, "NAME", "SEMICOLON")]
    if hint := _HINTS.get(token.upper()):
        return Fault(token, f"{reason}, but found {found}; {hint}")
    if token.type == "NAME" and (meant := nearest(token, [*keywords, *kinds & {"GROUP"}], cutoff=0.5)):
        return Fault(token, f"{reason}, but found {found}; did you mean {_IN_WORDS.get(meant, meant)}?")
    return Fault(token, f"{reason}, but found {found}")


def _acceptable_after(text: str) -> set[str]:
    """From a fresh parser, as the one that failed has already given up some choices by reducing."""
    parser = _lark().parse_interactive(text)
    given = {token.type for token in parser.exhaust_lexer()}
    # Lark would copy the values to try each token, by a recursion as deep as the query.
    state = parser.parser_state
    state.value_stack[:] = [None] * len(state.value_stack)
    return set(parser.accepts()) - (given & _CLAUSES)  # type: ignore[no-untyped-call]


def _in_words(kinds: Collection[str], previous: Token | None) -> list[str]:
    # After a name, these only make it longer.
    minor = {"SEMICOLON", "LPAR", "LSQB", "DOT"} if previous and previous.type == "NAME" else {"SEMICOLON"}
    order = _ORDER.split()
    ranked = sorted(set(kinds) - minor, key=lambda k: (k == "$END", (*order, k).index(k), k))
    name = _NAME_AFTER.get(previous.type if previous else "", "an attribute such as Object.label")
    return [name if kind == "NAME" else _IN_WORDS.get(kind, kind) for kind in ranked]
