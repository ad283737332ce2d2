import warp as wp
from reporting import X, polynomial, show, show_version


@wp.kernel
def apply(x: wp.array(dtype=float)):
    i = wp.tid()
    x[i] = (0.25 * x[i] + 1.5) * x[i] - 3.0


show_version("warp-lang")
x = wp.array(X)
wp.launch(apply, dim=len(X), inputs=[x])
show("polynomial", x.numpy(), polynomial(X))
