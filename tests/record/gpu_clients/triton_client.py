import torch
import triton
import triton.language as tl
from reporting import X, polynomial, show, show_version


@triton.jit
def apply(x_pointer, size: tl.constexpr):
    places = x_pointer + tl.arange(0, size)
    x = tl.load(places)
    tl.store(places, (0.25 * x + 1.5) * x - 3)


show_version("triton")
x = torch.from_numpy(X).cuda()
apply[(1,)](x, size=len(X))
show("polynomial", x.cpu().numpy(), polynomial(X))
