"""Which of the shell's variables reach uv and the probe. Any other could change a result."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from pinprobe.environments import bytecode
from pinprobe.environments.index.settings import uv_index_variables
from pinprobe.frameworks import FRAMEWORKS

BASIC = ("HOME", "USER", "LOGNAME", "PATH", "LANG", "LC_*", "TMPDIR", "XDG_*_HOME")
NETWORK = ("*_PROXY", "*_proxy", "SSL_CERT_*", "SSL_CLIENT_CERT", "*_CA_BUNDLE", "NETRC")
DEVICE = (
    *("CUDA_*", "TPU_*", "NVIDIA_VISIBLE_DEVICES", "ROCR_*", "HIP_*"),
    *("LD_LIBRARY_PATH", "DYLD_*LIBRARY_PATH", "XLA_FLAGS", "CUDNN_*", "ROCM_*", "ONEAPI_ROOT"),
    "NVIDIA_TF32_OVERRIDE",
    *(pattern for framework in FRAMEWORKS.values() for pattern in framework.variables),
)
"""What selects a device, says how it computes, or locates its toolkit."""
UV = (
    *("UV_CACHE_DIR", "UV_LINK_MODE", "UV_CONFIG_FILE", "UV_NO_CONFIG", "UV_EXCLUDE_NEWER"),
    *("UV_HTTP_*", "UV_OFFLINE", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_INSECURE_HOST"),
    *("UV_INDEX_*_USERNAME", "UV_INDEX_*_PASSWORD", "UV_KEYRING_PROVIDER", "UV_CREDENTIALS_DIR"),
    *("UV_PYTHON_DOWNLOADS*", "UV_PYTHON_INSTALL_*", "UV_TORCH_BACKEND"),
)
NOT_FOR_UV = ("UV_*", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "MACOSX_DEPLOYMENT_TARGET")
"""These change what is installed. uv gets all the rest, since a keyring may need any of it."""


def _matching(*patterns: str) -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def device_variables() -> dict[str, str]:
    return _matching(*DEVICE)


def uv_variables() -> dict[str, str]:
    withheld = _matching(*NOT_FOR_UV).keys() - _matching(*UV).keys()
    variables = {name: value for name, value in os.environ.items() if name not in withheld}
    # uv runs in another folder.
    for name in variables.keys() & {"UV_CONFIG_FILE", "UV_CACHE_DIR"}:
        variables[name] = str(Path(variables[name]).absolute())
    return variables | uv_index_variables()


def worker_variables(
    python: Path, env: dict[str, str], hide_plugin: bool, ours: bool, backend: str
) -> dict[str, str]:
    if ours:
        variables = _matching(*BASIC, *NETWORK, *DEVICE, "KERAS_HOME")
        variables["PYTHONNOUSERSITE"] = "1"
        variables["PYTHONPYCACHEPREFIX"] = str(bytecode.prefix())
    else:
        variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    variables |= {
        "PATH": os.pathsep.join([str(python.parent), variables.get("PATH", os.defpath)]),
        "PYTHONHASHSEED": "0",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "OPENBLAS_THREAD_TIMEOUT": "4",  # or NumPy's idle threads spin, and starve TensorFlow's
        "MPLBACKEND": "Agg",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # so that two probes can share a GPU
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # the same for JAX
        **env,
        "KERAS_BACKEND": backend,  # Last, since a script may ask for another than its pair's.
    }
    if hide_plugin:
        variables["CUDA_VISIBLE_DEVICES"] = "-1"
        variables.pop("TF_PLUGGABLE_DEVICE_LIBRARY_PATH", None)
    return variables
