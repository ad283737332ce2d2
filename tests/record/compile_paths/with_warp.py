import sys

import warp as wp

FACTOR = wp.constant(float(sys.argv[1]))
wp.set_module_options({"enable_backward": False})


@wp.kernel
def scale(x: wp.array(dtype=float)):
    x[wp.tid()] *= FACTOR


x = wp.array([1.0, 2.0], dtype=float, device="cpu")
wp.launch(scale, dim=2, inputs=[x], device="cpu")
print("result", x.numpy())
