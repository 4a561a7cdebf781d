"""Read and change the arguments of a call, keeping its layout."""

import libcst as cst

NONE = cst.SimpleWhitespace("")
EQUAL = cst.AssignEqual(NONE, NONE)


def called(call: cst.CSTNode) -> str:
    """Return the last name of what is called: `fit` for `model.fit(x)`."""
    function = call.func if isinstance(call, cst.Call) else None
    if isinstance(function, cst.Attribute):
        return function.attr.value
    return function.value if isinstance(function, cst.Name) else ""


def argument(call: cst.Call, name: str, position: int | None = None) -> cst.Arg | None:
    for number, given in enumerate(call.args):
        if given.keyword.value == name if given.keyword else number == position and not given.star:
            return given
    return None


def without(call: cst.Call, *names: str) -> cst.Call | None:
    """Return the call without these keywords, or None if it has none of them."""
    kept = [given for given in call.args if not (given.keyword and given.keyword.value in names)]
    if len(kept) == len(call.args):
        return None
    if not kept:
        return call.with_changes(args=[], whitespace_before_args=NONE)
    last, own = call.args[-1], getattr(kept[-1].comma, "whitespace_after", None)
    if last is not kept[-1] and isinstance(own, cst.ParenthesizedWhitespace):
        # The line keeps its comment, and the closing bracket its indent.
        old = getattr(last.comma, "whitespace_after", last.whitespace_after_arg)
        own = own.with_changes(last_line=getattr(old, "last_line", own.last_line))
        if own.first_line.comment or isinstance(old, cst.ParenthesizedWhitespace):
            last = last.with_changes(
                comma=cst.Comma(whitespace_after=own), whitespace_after_arg=NONE
            )
    kept[-1] = kept[-1].with_changes(
        comma=last.comma, whitespace_after_arg=last.whitespace_after_arg
    )
    return call.with_changes(args=kept)


def changed(
    call: cst.Call, given: cst.Arg, keyword: str | None = None, value: str | None = None
) -> cst.Call:
    """Return the call with a new keyword or a new value for one argument."""
    new = given.with_changes(value=cst.parse_expression(value)) if value else given
    if keyword:
        equal = given.equal if given.keyword else EQUAL
        new = new.with_changes(keyword=cst.Name(keyword), equal=equal)
    return call.with_changes(args=[new if each is given else each for each in call.args])


def added(call: cst.Call, keyword: str, value: str) -> cst.Call:
    new = cst.Arg(cst.parse_expression(value), cst.Name(keyword), EQUAL)
    if not call.args:
        return call.with_changes(args=[new])
    *others, last = call.args
    new = new.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
    last = last.with_changes(comma=cst.MaybeSentinel.DEFAULT, whitespace_after_arg=NONE)
    return call.with_changes(args=[*others, last, new])


def string(node: cst.CSTNode | None) -> str | None:
    """Return the value of a plain string, or of an argument that is one."""
    node = node.value if isinstance(node, cst.Arg) else node
    value = node.evaluated_value if isinstance(node, cst.SimpleString) else None
    return value if isinstance(value, str) else None
