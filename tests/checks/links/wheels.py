"""Small wheels laid out as TensorFlow's and a plugin's are."""

import zipfile

from tests.checks.links.macho_writer import FLAT, dylib

MAC = "cp311-cp311-macosx_12_0_arm64"
RUNTIME = "tensorflow/python/_pywrap_tensorflow_internal.so"
RUNTIME_NAME = "@rpath/_pywrap_tensorflow_internal.so"
PLUGIN = "tensorflow-plugins/libplugin.dylib"
LOG = "__ZN3tsl8internal10LogMessageC1EPKcii"


def make_wheel(folder, stem, files=None, requires=()):
    name, version, tag = stem.split("-", 2)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {line}" for line in requires]
    about = {
        "METADATA": "\n".join(metadata),
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        "RECORD": "",
    }
    files = (files or {}) | {f"{name}-{version}.dist-info/{k}": v for k, v in about.items()}
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return folder / f"{stem}.whl"


def mac_tensorflow(framework=("_TF_NewStatus",), runtime=(LOG,), **options):
    options = {"name": RUNTIME_NAME, "needs": ["@rpath/libframework.dylib"], **options}
    return {
        RUNTIME: dylib(exports=runtime, rpaths=["@loader_path/.."], **options),
        "tensorflow/libframework.dylib": dylib(exports=framework),
    }


def mac_plugin(imports=(("_TF_NewStatus", FLAT), (LOG, 1)), needs=(RUNTIME_NAME,), **options):
    return {PLUGIN: dylib(imports=imports, needs=needs, **options)}
