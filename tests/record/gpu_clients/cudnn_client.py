import torch
from reporting import X, show
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

print("version cudnn", torch.backends.cudnn.version())
x = torch.from_numpy(X).cuda().half().repeat(8).reshape(1, 2, 64, 64)
with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
    show("attention", scaled_dot_product_attention(x, x, x).cpu().numpy())
