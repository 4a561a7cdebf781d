"""Rules for the arguments that Keras 3 removed, renamed or reads more strictly."""

import re

import libcst as cst

from pinprobe.upgrade.rules.calls import added, argument, called, changed, string, without
from pinprobe.upgrade.rules.rule import SourceFile, rule

OPTIMIZERS = ("Adadelta", "Adagrad", "Adam", "Adamax", "AdamW", "Ftrl", "Nadam", "RMSprop", "SGD")
UNKNOWN = r"unexpected keyword argument|[Uu]nrecognized keyword|not recognized|`save_format`"
LR = r"not recognized: .*'lr'"
REMOVED = {
    r"(fit|evaluate|predict)(_generator)?": ("workers", "use_multiprocessing", "max_queue_size"),
    "compile": ("sample_weight_mode", "experimental_run_tf_function"),
    "BatchNormalization": ("fused",),
    "LSTM|GRU|SimpleRNN|RNN": ("time_major",),
    "Embedding": ("input_length",),
    "TensorBoard": ("write_grads", "batch_size"),
    "ModelCheckpoint": ("period", "save_format", "options"),
    "save|save_model|save_weights": ("save_format", "save_traces"),
    "__init__": ("dynamic",),
}
ONLY_AT = {"time_major": "False", "period": "1"}
"""These do something with any other value."""


def _is_keras_optimizer(call: cst.Call, file: SourceFile) -> bool:
    return called(call) in OPTIMIZERS and not file.full_name(call.func).startswith("torch")


@rule(cst.Call, LR, "Adam(lr=0.01)", "Adam(learning_rate=0.01)")
def learning_rate(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Give an optimizer its rate as `learning_rate`."""
    given = argument(call, "lr") if _is_keras_optimizer(call, file) else None
    return changed(call, given, keyword="learning_rate") if given else None


@rule(cst.Call, LR, "SGD(lr=0.1, momentum=0.9)", "SGD(momentum=0.9)")
def ignored_learning_rate(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Leave out an optimizer's `lr`. Today's Keras ignores it, and trains at the default rate."""
    return without(call, "lr") if _is_keras_optimizer(call, file) else None


@rule(
    cst.Call,
    None,
    "SGD(0.1, decay=1e-3)",
    "SGD(keras.optimizers.schedules.InverseTimeDecay(0.1, 1, 1e-3))",
)
def decay(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Write an optimizer's `decay`, which Keras 3 ignores, as a schedule."""
    rate, given = argument(call, "learning_rate", 0), argument(call, "decay")
    if not (_is_keras_optimizer(call, file) and rate and given):
        return None
    values = f"{file.text(rate.value)}, 1, {file.text(given.value)}"
    schedule = f"{file.keras()}.optimizers.schedules.InverseTimeDecay({values})"
    return without(changed(call, rate, value=schedule), "decay")


@rule(
    cst.Call,
    UNKNOWN,
    "model.fit(\n    data,\n    workers=4,\n    epochs=2,  # few\n    max_queue_size=8,\n)",
    "model.fit(\n    data,\n    epochs=2,  # few\n)",
)
def removed_arguments(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Leave out the arguments that Keras 3 no longer takes, and that don't change results."""
    names = next((v for key, v in REMOVED.items() if re.fullmatch(key, called(call))), ())
    given = {name: file.text(found.value) for name in names if (found := argument(call, name))}
    harmless = [name for name, value in given.items() if ONLY_AT.get(name, value) == value]
    return without(call, *harmless) if file.failed() else None


@rule(
    cst.Call,
    r"no attribute '\w+_generator'",
    "model.fit_generator(generator=data, epochs=2, workers=2)",
    "model.fit(x=data, epochs=2)",
)
def generator_methods(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Give a generator to `fit`, `evaluate` and `predict` themselves."""
    found = re.fullmatch(r"(fit|evaluate|predict)_generator", called(call))
    if not found or not isinstance(call.func, cst.Attribute):
        return None
    call = call.with_changes(func=call.func.with_changes(attr=cst.Name(found[1])))
    if given := argument(call, "generator"):
        call = changed(call, given, keyword="x")
    if (steps := argument(call, "", 1)) is not None:
        call = changed(call, steps, keyword="steps_per_epoch" if found[1] == "fit" else "steps")
    return without(call, "workers", "use_multiprocessing", "max_queue_size") or call


@rule(cst.Call, r"Cannot convert '\d+' to a shape", "Input(shape=(8))", "Input(shape=(8,))")
def shape_as_tuple(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Give an input's shape as a tuple."""
    given = argument(call, "shape", 0) if called(call) in ("Input", "InputLayer") else None
    if not given or isinstance(given.value, cst.Tuple | cst.List):
        return None
    size = file.text(given.value.with_changes(lpar=[], rpar=[]))
    return changed(call, given, value=f"({size},)") if size.isdigit() or file.failed() else None


@rule(
    cst.Call,
    r"Expected `(weighted_)?metrics` argument to be a list",
    'model.compile("adam", "mse", metrics="mae")',
    'model.compile("adam", "mse", metrics=["mae"])',
)
def metrics_as_list(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Give `compile` its metrics as a list."""
    given = argument(call, "metrics", 2) if called(call) == "compile" else None
    if not given or isinstance(given.value, cst.List | cst.Tuple | cst.Dict) or not file.failed():
        return None
    return changed(call, given, value=f"[{file.text(given.value)}]")


@rule(
    cst.Call,
    r"`metrics` argument as a list, it should have as many entries|Invalid `metrics`",
    'model.compile("adam", "mse", metrics=["mae"])',
    'model.compile("adam", "mse", metrics=[["mae"] for _ in model.outputs])',
)
def metrics_for_each_output(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """List the metrics once for each of the model's outputs."""
    given = argument(call, "metrics", 2) if called(call) == "compile" else None
    if not (given and isinstance(given.value, cst.List) and isinstance(call.func, cst.Attribute)):
        return None
    model = file.text(call.func.value)
    return changed(call, given, value=f"[{file.text(given.value)} for _ in {model}.outputs]")


@rule(
    cst.Call,
    r"isn't able to automatically determine whether that metric",
    'EarlyStopping(monitor="val_auc")',
    'EarlyStopping(monitor="val_auc", mode="max")',
)
def monitor_mode(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Tell a callback which way is better, as Keras 2 guessed it from the metric's name."""
    name = string(argument(call, "monitor", 0)) if called(call) == "EarlyStopping" else None
    if not name or argument(call, "mode", 4):
        return None
    return added(call, "mode", '"max"' if name.endswith(("acc", "accuracy", "auc")) else '"min"')


@rule(
    cst.Arg,
    r"'(numpy\.)?float(64)?' object cannot be interpreted as an integer",
    "import math\nmodel.fit(data, steps_per_epoch=len(x) / 32)",
    "import math\nmodel.fit(data, steps_per_epoch=math.ceil(len(x) / 32))",
)
def whole_steps(given: cst.Arg, file: SourceFile) -> cst.CSTNode | None:
    """Give numbers of steps as integers."""
    names = ("steps_per_epoch", "validation_steps", "steps")
    if not (given.keyword and given.keyword.value in names and file.failed()):
        return None
    if isinstance(given.value, cst.Integer) or file.text(given.value).startswith("math.ceil("):
        return None
    value = f"{file.imported('math')}.ceil({file.text(given.value)})"
    return given.with_changes(value=cst.parse_expression(value))


@rule(cst.Call, r"XLA|tf2xla", 'model.compile("sgd")', 'model.compile("sgd", jit_compile=False)')
def no_xla(call: cst.Call, file: SourceFile) -> cst.CSTNode | None:
    """Compile models without XLA, which Keras 3 turns on by itself on a GPU."""
    is_model = called(call) == "compile" and isinstance(call.func, cst.Attribute)
    if not is_model or file.full_name(call.func).startswith(("re.", "regex.", "torch.")):
        return None
    return None if argument(call, "jit_compile") else added(call, "jit_compile", "False")
