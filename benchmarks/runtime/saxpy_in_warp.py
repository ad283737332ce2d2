import warp as wp


@wp.kernel(enable_backward=False)
def saxpy(a: float, x: wp.array[float], y: wp.array[float]):
    i = wp.tid()
    y[i] = a * x[i] + y[i]
