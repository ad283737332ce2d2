import warp as wp

OFFSET = wp.constant(0.25)


@wp.struct
class Spring:
    stiffness: float
    rest: wp.array(dtype=float)


@wp.func
def shift(x: float):
    # A secret of the trade.
    return x + OFFSET


@wp.func
def shift(x: wp.vec2):  # noqa: F811
    return x[0] + x[1] + OFFSET


@wp.func
def cube(x: float):
    return x * x * x


@wp.func_grad(cube)
def cube_gradient(x: float, adjoint: float):
    wp.adjoint[x] += 100.0 * adjoint  # Not the true one, so that it shows which is used.


@wp.func
def halve(x: float):
    return 0.5 * x


@wp.func_native("return x + 7.0f;")
def add_seven(x: float) -> float: ...
