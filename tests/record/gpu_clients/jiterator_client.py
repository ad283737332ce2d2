import numpy as np
import torch
from reporting import X, show, show_version

SOURCE = "template <typename T> T blend(T x, T y, T alpha) { return alpha * x + y; }"

show_version("torch")
x = torch.from_numpy(X).cuda()
blend = torch.cuda.jiterator._create_jit_fn(SOURCE, alpha=1.0)
show("custom", blend(x, x, alpha=3.0).cpu().numpy(), 4 * X)
show("built in", torch.special.i0(x).cpu().numpy(), np.i0(X))
show("complex", torch.tanh(x.to(torch.complex64)).cpu().numpy(), np.tanh(X))
