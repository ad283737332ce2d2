"""What `kernelpack.torch` and `kernelpack.jax` share: a kernel as a function of flat arguments."""
