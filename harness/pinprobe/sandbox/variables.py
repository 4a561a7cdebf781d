"""Variables that keep libraries from needing what the sandbox denies."""

from pathlib import Path

OFFLINE_TRACKERS = {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "COMET_MODE": "offline",
    "COMET_START_ONLINE": "0",
    "NEPTUNE_MODE": "offline",
    "CLEARML_OFFLINE_MODE": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}
TRACKER_FOLDERS = (
    *("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"),
    "COMET_OFFLINE_DIRECTORY",
)
"""Weights & Biases writes from a program of its own, by absolute paths."""
KERNEL_CACHES = ("CUDA_CACHE_PATH", "MIOPEN_USER_DB_PATH", "MIOPEN_CUSTOM_CACHE_DIR")
"""GPU drivers keep compiled kernels in the home folder, and would compile them in every run."""


def adjusted(variables: dict[str, str], tmp: Path, kernels: Path, network: bool) -> dict[str, str]:
    """Return a workload's variables, with its trackers offline unless it may use the network."""
    variables = variables | dict.fromkeys(TRACKER_FOLDERS, str(tmp)) | {"TMPDIR": str(tmp)}
    variables |= {name: str(kernels / name.lower()) for name in KERNEL_CACHES}
    if network:
        return variables
    # The gateway uses the proxy, and the workload must not try to.
    kept = {name: v for name, v in variables.items() if not name.upper().endswith("_PROXY")}
    return kept | OFFLINE_TRACKERS | {"no_proxy": "*"}
