"""Make Keras 2.15 choose its optimizers as it does on an arm Mac. A .pth file calls `install`.

With any GPU present, Keras compiles its optimizers' updates with XLA, which a pluggable device
can't run. On a Mac only its check of the platform prevents that, and the same check turns a name
such as "adam" into the legacy optimizer. Both hold there with or without the plugin, so this is
not tied to the library's loading. Only the modules that make the check are told of a Mac.
"""

import sys
from importlib.machinery import PathFinder
from types import SimpleNamespace

_MODULES = ("keras.src.utils.tf_utils", "keras.src.optimizers", "keras.src.optimizers.optimizer")
_MAC = SimpleNamespace(system=lambda: "Darwin", processor=lambda: "arm")


class _Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path, target) if name in _MODULES else None
        if spec:
            execute = spec.loader.exec_module

            def execute_as_on_a_mac(module):
                execute(module)
                module.platform = _MAC

            spec.loader.exec_module = execute_as_on_a_mac
        return spec


def install():
    sys.meta_path.insert(0, _Finder)
