"""Rules for how layers are built and called in Keras 3."""

import re

import libcst as cst

from pinprobe.upgrade.rules.calls import EQUAL, argument, called, changed, string, without
from pinprobe.upgrade.rules.rule import SourceFile, rule

SYMBOLIC = r"KerasTensor cannot be used as input to a TensorFlow function|KerasTensor is symbolic"
SAME_NAME = (
    *("abs", "argmax", "cast", "concatenate", "cos", "exp", "expand_dims", "log", "matmul", "max"),
    *("maximum", "mean", "minimum", "multiply", "add", "subtract", "divide", "relu", "reshape"),
    *("sigmoid", "sin", "softmax", "split", "sqrt", "square", "squeeze", "stack", "sum", "tanh"),
    *("tile", "transpose", "where", "zeros_like", "ones_like", "gelu", "softplus", "min"),
)
OPS = {name: name for name in SAME_NAME} | {"concat": "concatenate", "clip_by_value": "clip"}
OPS |= {f"reduce_{name}": name for name in ("mean", "sum", "max", "min", "prod", "std")}
TENSORFLOW_OP = re.compile(r"(tensorflow(\.math|\.nn|\.linalg)?|keras\.backend)\.(\w+)")


@rule(
    cst.Call,
    SYMBOLIC,
    "y = tf.reduce_mean(tf.nn.relu(x), axis=1)",
    "y = keras.ops.mean(keras.ops.relu(x), axis=1)",
)
def keras_ops(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Build a functional model with `keras.ops` in place of TensorFlow's functions."""
    found = TENSORFLOW_OP.fullmatch(file.full_name(call.func))
    if not found or found[3] not in OPS or not file.failed(cst.FunctionDef):
        return None
    if file.full_name(call.func) == "keras.backend.concatenate" and len(call.args) == 1:
        return None  # Its default axis is the last, and that of keras.ops the first.
    for old, new in (("perm", "axes"), ("shape", "newshape")):
        call = changed(call, given, keyword=new) if (given := argument(call, old)) else call
    function = cst.parse_expression(f"{file.keras()}.ops.{OPS[found[3]]}")
    return (without(call, "name") or call).with_changes(func=function)


@rule(
    cst.Call,
    SYMBOLIC,
    "y = tf.math.l2_normalize(x, axis=1)",
    "y = keras.layers.Lambda(lambda tensor: tf.math.l2_normalize(tensor, axis=1))(x)",
)
def lambda_layer(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Wrap a TensorFlow function in a Lambda layer, to use it in a functional model."""
    name = file.full_name(call.func)
    inside = any(isinstance(parent, cst.Lambda) for parent in file.parents)
    if not name.startswith(("tensorflow.", "keras.backend.")) or inside or not file.failed():
        return None
    if not call.args or call.args[0].star:
        return None
    body = file.text(changed(call, call.args[0], value="tensor"))
    layer = f"{file.keras()}.layers.Lambda(lambda tensor: {body})"
    return cst.parse_expression(f"{layer}({file.text(call.args[0].value)})")


@rule(
    cst.Call,
    r"multiple values for argument 'shape'|Cannot convert '\w+' to a shape|Use: add_weight",
    'self.add_weight("kernel", [2, 3])',
    'self.add_weight(name="kernel", shape=[2, 3])',
)
def add_weight(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Name the arguments of `add_weight`, whose order has changed."""
    if called(call) != "add_weight":
        return None
    for position, name in reversed([*enumerate(("name", "shape", "dtype", "initializer"))]):
        call = (
            changed(call, given, keyword=name) if (given := argument(call, "", position)) else call
        )
    return call


@rule(
    cst.Call,
    r"Only input tensors may be passed as positional arguments",
    "self.block(x, training, mask)",
    "self.block(x, training=training, mask=mask)",
)
def training_by_keyword(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Pass `training`, and what follows it, to a layer by keyword."""
    values = [file.text(given.value) for given in call.args if not given.keyword]
    flags = ("training", "True", "False")
    first = next((n for n, value in enumerate(values) if n and value in flags), None)
    if first is None or not all(value.isidentifier() for value in values[first:]):
        return None
    if not file.failed():
        return None
    for position, name in reversed([*enumerate(["training", *values[first + 1 :]], first)]):
        call = changed(call, call.args[position], keyword=name)
    return call


@rule(
    cst.FunctionDef,
    r"missing (a|\d) required (positional )?arguments?: '(training|mask)'",
    "def call(self, x, training): pass",
    "def call(self, x, training=None): pass",
)
def optional_training(function: cst.FunctionDef, file: SourceFile) -> cst.CSTNode | None:
    """Give a layer's `training` and `mask` a default, since Keras 3 doesn't always pass them."""
    given = list(function.params.params)
    for number in reversed(range(len(given))):
        if function.name.value != "call" or given[number].name.value not in ("training", "mask"):
            break
        if given[number].default is None:
            given[number] = given[number].with_changes(default=cst.Name("None"), equal=EQUAL)
    return function.with_changes(params=function.params.with_changes(params=given))


@rule(
    cst.CSTNode,
    r"batch_input_shape",
    "model.add(LSTM(4, batch_input_shape=(1, 5, 2)))\n"
    "Sequential([GRU(4, batch_input_shape=shape)])",
    "model.add(keras.Input(batch_shape=(1, 5, 2)))\nmodel.add(LSTM(4))\n"
    "Sequential([keras.Input(batch_shape=shape), GRU(4)])",
)
def batch_input_shape(node: cst.CSTNode, file: SourceFile) -> cst.CSTNode | None:
    """Give a fixed batch shape to an Input of its own."""
    adds = isinstance(node, cst.Call) and called(node) == "add" and bool(node.args)
    parts = (
        node.elements if isinstance(node, cst.List) else getattr(node, "args", ()) if adds else ()
    )
    layer = parts[0].value if parts else None
    if not isinstance(layer, cst.Call) or not (given := argument(layer, "batch_input_shape")):
        return None
    if called(layer) == "InputLayer":
        return node.deep_replace(layer, changed(layer, given, keyword="batch_shape"))
    start = f"{file.keras()}.Input(batch_shape={file.text(given.value)})"
    first = parts[0].with_changes(value=without(layer, "batch_input_shape"))
    if isinstance(node, cst.List):
        return node.with_changes(
            elements=[cst.Element(cst.parse_expression(start)), first, *parts[1:]]
        )
    assert isinstance(node, cst.Call)
    if not file.insert_before(f"{file.text(node.func)}({start})"):
        return None
    return node.with_changes(args=[first, *parts[1:]])


@rule(
    cst.Arg,
    r"cannot contain character `/`",
    'Dense(4, name="block/dense")',
    'Dense(4, name="block_dense")',
)
def slash_in_name(given: cst.Arg, file: SourceFile) -> cst.CSTNode | None:
    """Write a layer's name without a slash."""
    is_name = given.keyword and given.keyword.value == "name"
    is_text = string(given) or isinstance(given.value, cst.FormattedString | cst.BinaryOperation)
    if not (is_text and (is_name or called(file.parents[-2]) == "get_layer")):
        return None
    text = re.sub(r"""(["']).*?\1""", lambda s: s[0].replace("/", "_"), file.text(given.value))
    return given.with_changes(value=cst.parse_expression(text)) if "\n" not in text else None


@rule(
    cst.Assign,
    None,
    "class Scale(Layer):\n    def build(self, shape):\n        self.w = tf.Variable(1.0)",
    "class Scale(Layer):\n    def build(self, shape):\n        self.w = keras.Variable(1.0)",
)
def tracked_variables(node: cst.Assign, file: SourceFile) -> cst.CSTNode | None:
    """Make a layer's variables with `keras.Variable`, since Keras 3 doesn't train TensorFlow's."""
    call = node.value
    classes = [parent for parent in file.parents if isinstance(parent, cst.ClassDef)]
    bases = " ".join(file.text(base) for each in classes[-1:] for base in each.bases)
    if not isinstance(call, cst.Call) or not re.search(r"Layer|Model", bases):
        return None
    if file.full_name(call.func) != "tensorflow.Variable":
        return None
    if given := argument(call, "initial_value"):
        call = changed(call, given, keyword="initializer")
    function = cst.parse_expression(f"{file.keras()}.Variable")
    return node.with_changes(value=call.with_changes(func=function))
