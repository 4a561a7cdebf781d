"""Every patch of someone else's code, by the module of ours that makes it.

A patch whose target is missing is an open gap, since its work would be left undone in silence. The
exceptions end in `?`: only some releases have them, or nothing that is compared depends on them.
"""

from __future__ import annotations

from typing import NamedTuple


class Patches(NamedTuple):
    purpose: str
    """It follows "pinprobe can't", in the gap's sentence."""
    targets: str


_FITS = "Model.fit Model.evaluate Model.predict"
_BATCHES = "Model.train_on_batch Model.test_on_batch Model.predict_on_batch"

PATCHES = {
    # Loading
    "loading": Patches("keep the control on the CPU", "environ.__setitem__"),
    "backends.tensorflow.backend": Patches("see TensorFlow start", "Context.ensure_initialized"),
    "backends.keras3.backend": Patches("see Keras start", "Variable.__init__"),
    "backends.tensorflow.strategies": Patches(
        "build the model on several replicas",
        "Layer.__new__ Optimizer.__init__ distribute.get_strategy Variable.__call__",
    ),
    "backends.keras3.needs_tensorflow": Patches(
        "say where a script needs TensorFlow", "GradientTape.__enter__? Model.compile?"
    ),
    "backends.tensorflow.tuning": Patches(
        "turn off tf.data's tuning", "Dataset._apply_debug_options?"
    ),
    # Shared draws and batches
    "data.draws": Patches(
        "keep a library's seeds out of the script's random streams",
        "random.randint random.shuffle numpy.permutation",
    ),
    "structure": Patches(
        "name the layers and weights alike on every side",
        "Layer.__new__ Layer.add_weight Variable._deferred_initialize",
    ),
    "backends.keras.initial": Patches("share the initial weights", "Initializer.__call__"),
    "backends.keras.hooks": Patches(
        "tell which layer and step a draw belongs to",
        f"Layer.__call__ Layer._maybe_build {_FITS} {_BATCHES} CallbackList.on_train_batch_end "
        "config.set_backend?",
    ),
    "data.batches": Patches(
        "give every side the same batches of a Sequence",
        "Sequence.__getitem__ Sequence.__len__? Sequence.on_epoch_end? "
        "CallbackList.on_train_batch_end CallbackList.on_test_batch_end "
        "CallbackList.on_predict_batch_end CallbackList._call_batch_hook?",
    ),
    "backends.tensorflow.samplers": Patches(
        "share TensorFlow's draws", "(each random op) context.set_global_seed Function.__call__"
    ),
    "backends.tensorflow.pipelines": Patches(
        "share the order and the draws of a dataset",
        "Dataset.shuffle Dataset.map Dataset.from_generator Dataset.__iter__ "
        "Strategy.experimental_distribute_dataset",
    ),
    "backends.keras3.samplers": Patches(
        "share Keras's draws", "(each of keras.random and the framework's samplers) random.*?"
    ),
    "backends.torch.samplers": Patches(
        "share PyTorch's draws", "(each sampler, dropout and attention) Module.__call__"
    ),
    # Following a workload
    "backends.torch.hooks": Patches(
        "follow the script's use of PyTorch",
        "torch.compile? GradScaler.scale Optimizer.__init__ Optimizer.profile_hook_step "
        "DataLoader.__iter__ DataLoaderIter.__next__",
    ),
    "backends.torch.trainers": Patches(
        "shorten a library's trainer",
        "Trainer.fit Trainer.validate Trainer.test Trainer.train Trainer.evaluate",
    ),
    "backends.keras.optimizers": Patches(
        "see the gradients and the optimizer's state",
        "Optimizer.apply Optimizer.apply_gradients Optimizer.add_variable_from_reference "
        "Optimizer.add_slot",
    ),
    "backends.keras3.stateless": Patches(
        "read the gradients and weights inside `fit`",
        "Model.make_train_function Model._purge_model_variables?",
    ),
    "backends.jax.backend": Patches("follow the script's compiled functions", "jax.jit"),
    "loops": Patches("shorten the loops of the script's modules", "SourceFileLoader.get_code"),
    "script": Patches("stop the script at its first `fit`", "Model.fit"),
    "steps": Patches(
        "see the script's own training steps",
        "Model.train_on_batch Function.__call__ GradientTape.gradient",
    ),
    "own_loop": Patches("repeat the script's own step", "Model.predict Function.__call__"),
    "tasks.script.calls": Patches(
        "follow the script's calls of its models",
        f"{_FITS} {_BATCHES} Layer.__call__ Function.__call__ GradientTape.gradient "
        "CallbackList.on_epoch_begin CallbackList.on_epoch_end Checkpoint.save "
        "Checkpoint.restore Checkpoint.read? saved_model.load",
    ),
    "tasks.script.saving": Patches(
        "follow the script's saves and loads",
        "Model.save Model.save_weights Model.export? Model.load_weights models.load_model "
        "models.save_model",
    ),
    "tasks.saved_models": Patches("try saved weights", "Model.save_weights Checkpoint._write?"),
    "tasks.script.leaving": Patches(
        "see what the script leaves",
        "builtins.print Logger.handle builtins.open io.open time.time BaseProcess.start torch.save",
    ),
    # The scratch view. What these miss, the system refuses.
    "view": Patches("redirect files, programs and downloads", "(see view/) library.*?"),
    "backends.tensorflow.files": Patches("redirect TensorFlow's files", "tensorflow.*?"),
}

missing: dict[str, str] = {}
"""The targets that this process needed and didn't find, each with its patch's purpose."""


def listed(module: str) -> Patches | None:
    """Return the patches of a module of the worker, or of a package that holds it."""
    name = module.partition("worker.")[2]
    return next((PATCHES[key] for key in PATCHES if f"{name}.".startswith(f"{key}.")), None)


def note_missing(module: str, name: str) -> None:
    """Record that a module found no attribute of this name to patch, unless it can do without."""
    patches = listed(module) or Patches("follow the workload", "")
    targets = {target.rpartition(".")[2]: target for target in patches.targets.split()}
    if f"{name}?" not in targets and "*?" not in targets:
        missing[targets.get(name, name)] = patches.purpose
