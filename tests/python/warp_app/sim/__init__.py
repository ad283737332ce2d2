"""A Warp library, as its users would write one. It knows nothing of kernelpack."""
