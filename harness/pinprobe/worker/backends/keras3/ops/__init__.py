"""The probes of the `ops` check, written on keras.ops and Keras's layers."""
