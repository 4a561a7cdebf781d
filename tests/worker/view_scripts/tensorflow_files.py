"""Overwrites, deletes and saves through TensorFlow, Keras, NumPy and h5py, and reads it back.

Outside a view, it makes the files that the user has beforehand, in the working directory.
"""

import contextlib
import glob
import importlib.util
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import tensorflow as tf

keras, gfile, Dataset = tf.keras, tf.io.gfile, tf.data.Dataset
KERAS_3 = hasattr(keras, "ops")
project = Path(__file__).parent
outside = project.parent / "checkpoints"
X = np.ones((4, 2), "float32")


def values(dataset):
    return [item.numpy() for item in dataset]


def op_types(dataset):
    graph = tf.compat.v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
    return {node.op for function in graph.library.function for node in function.node_def}


def new_model():
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    return model


@tf.function
def write_in_graph(path):
    tf.io.write_file(path, "graph")


def files(at):
    tf.io.write_file(at("weights.bin"), "eager")
    assert tf.io.read_file(at("weights.bin")) == b"eager"
    write_in_graph(tf.constant(at("big.bin")))
    assert Path(at("big.bin")).read_text() == "graph"
    with gfile.GFile(at("log.txt"), "a") as file:
        file.write(" more")
    tf.print("!", output_stream="file://" + at("log.txt"), end="")
    assert values(tf.data.TextLineDataset(at("log.txt"))) == [b"log more!"]
    gfile.makedirs(at("new/deep"))
    gfile.copy(at("log.txt"), at("touched.txt"), overwrite=True)
    gfile.rename(at("moved"), at("new/moved"))
    tf.raw_ops.WriteFile(filename=at("new/moved/a.txt"), contents="raw")
    gfile.remove(at("gone.txt"))
    gfile.rmtree(at("old"))
    assert not gfile.exists(at("old")) and gfile.isdir(at("new/deep"))
    assert sorted(gfile.glob(at("new/*/*.txt"))) == [at("new/moved/a.txt"), at("new/moved/b.txt")]
    assert sorted(name for _, _, names in gfile.walk(at("new")) for name in names) == [
        "a.txt",
        "b.txt",
    ]

    np.save(at("array.npy"), X)
    np.load(at("array.npy"), mmap_mode="r+")[0] = 5
    assert np.load(at("array.npy")).sum() == 16
    X.tofile(at("mode.txt"))
    assert np.fromfile(at("mode.txt"), "float32").sum() == 8
    np.savetxt(at("new/x.csv"), X)
    assert np.loadtxt(at("new/x.csv")).sum() == 8
    for mode in ("a", "r+"):
        with h5py.File(at("data.h5"), mode) as file:
            file[mode] = X
    with h5py.File(at("data.h5"), "r") as file:
        assert sorted(file) == ["a", "r+", "user"]


def datasets(at):
    records = tf.data.TFRecordDataset(at("data.tfrecord"))
    with tf.io.TFRecordWriter(at("data.tfrecord")) as writer:
        writer.write(b"new")
    listed = Dataset.list_files(at("*.tfrecord"))
    assert values(listed) == [at("data.tfrecord").encode()]
    assert values(records) == values(listed.interleave(tf.data.TFRecordDataset)) == [b"new"]
    cached = Dataset.range(3).cache(at("cache"))
    assert values(cached) == values(cached) == [0, 1, 2] and glob.glob(at("cache.index"))
    Dataset.range(3).save(at("dataset"))
    assert values(Dataset.load(at("dataset"))) == [0, 1, 2]
    shutil.rmtree(glob.glob(at("snapshot/*/[0-9]*"))[0])
    os.remove(glob.glob(at("snapshot/*/snapshot.metadata"))[0])
    assert values(Dataset.range(2).snapshot(at("snapshot"))) == [0, 1]
    for name in ("cat", "dog"):
        image = tf.io.encode_png(tf.zeros((2, 2, 3), tf.uint8))
        tf.io.write_file(at(f"images/{name}/1.png"), image)
    images = keras.utils.image_dataset_from_directory(at("images"), image_size=(2, 2))
    assert len(next(iter(images))[1]) == 2


def checkpoints(at):
    variable = tf.Variable(1.0)
    checkpoint = tf.train.Checkpoint(variable=variable)
    manager = tf.train.CheckpointManager(checkpoint, at("managed"), max_to_keep=1)
    checkpoint.restore(manager.latest_checkpoint)
    assert variable == 7
    variable.assign(8)
    manager.save()
    assert not glob.glob(at("managed/ckpt-1.*"))
    tf.function(checkpoint.write)(at("single"))
    assert tf.train.latest_checkpoint(at("managed")) == at("managed/ckpt-2")
    for path in (at("managed/ckpt-2"), at("single")):
        variable.assign(0)
        checkpoint.read(path).expect_partial()
        assert variable == 8
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        saver = tf.compat.v1.train.import_meta_graph(at("v1-1.meta"))
        saver.restore(session, at("v1-1"))
        session.run(tf.compat.v1.global_variables()[0].assign(9))
        assert saver.save(session, at("v1"), global_step=1) == at("v1-1")
    assert tf.train.load_variable(at("v1-1"), "v") == 9
    with tf.summary.create_file_writer(at("logs")).as_default():
        tf.summary.write("loss", 1.0, step=0)
    with tf.Graph().as_default() as graph:
        tf.compat.v1.summary.FileWriter(at("new/v1"), graph).close()
    assert os.listdir(at("new/v1"))
    with tf.profiler.experimental.Profile(at("logs")):
        tf.add(1, 1)
    assert glob.glob(at("logs/events*")) and glob.glob(at("logs/plugins/profile/*/*.pb"))


def models(at):
    model, other = new_model(), new_model()
    callbacks = [
        keras.callbacks.CSVLogger(at("log.txt")),
        keras.callbacks.ModelCheckpoint(at("model.keras")),
        keras.callbacks.BackupAndRestore(at("backup")),
    ]
    if importlib.util.find_spec("tensorboard"):
        callbacks.append(keras.callbacks.TensorBoard(at("logs")))
    model.fit(X, X[:, :1], epochs=2, verbose=0, callbacks=callbacks)
    assert Path(at("log.txt")).read_text().startswith("epoch")
    expected = model(X).numpy()
    for name in ["model.keras", "model.h5"] + ([] if KERAS_3 else ["export"]):
        model.save(at(name))
        assert np.allclose(keras.models.load_model(at(name), compile=False)(X), expected)
    for name in ["model.weights.h5"] + ([] if KERAS_3 else ["single"]):
        model.save_weights(at(name))
        other.load_weights(at(name))
        assert np.allclose(other(X), expected)
    model.export(at("export"))
    loaded = tf.saved_model.load(at("export"))
    assert np.allclose(loaded.serve(X), expected)
    exported = Path(at("export/saved_model.pb")).read_bytes()
    assert b"PyFunc" not in exported and b"StaticRegexReplace" not in exported
    converted = tf.lite.TFLiteConverter.from_saved_model(at("export")).convert()
    Path(at("weights.bin")).write_bytes(converted)
    tf.lite.Interpreter(at("weights.bin")).allocate_tensors()


def make_user_files(at):
    np.save(at("array.npy"), X * 0)
    with h5py.File(at("data.h5"), "w") as file:
        file["user"] = X
    with tf.io.TFRecordWriter(at("data.tfrecord")) as writer:
        writer.write(b"old")
    Dataset.range(1).save(at("dataset"))
    values(Dataset.range(2).snapshot(at("snapshot")))
    checkpoint = tf.train.Checkpoint(variable=tf.Variable(7.0))
    tf.train.CheckpointManager(checkpoint, at("managed"), max_to_keep=1).save()
    checkpoint.write(at("single"))
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.compat.v1.get_variable("v", initializer=1.0).initializer)
        tf.compat.v1.train.Saver().save(session, at("v1"), global_step=1)


if "view" not in globals():
    make_user_files(str)
else:
    os.makedirs("empty/folders")
    untouched = Dataset.list_files(str(outside / "kept/*")).map(tf.io.read_file)
    assert "StaticRegexReplace" not in op_types(untouched) and len(values(untouched)) == 1
    assert values(tf.data.TFRecordDataset(str(outside / "data.tfrecord"))) == [b"old"]
    for at in ("./{}".format, (str(outside) + "/{}").format):
        for part in (files, datasets, checkpoints, models):
            part(at)
    with contextlib.suppress(tf.errors.PermissionDeniedError):
        tf.io.write_file("gs://bucket/file", "")
