"""What the operators rely on in a Warp kernel's `backward`."""

import numpy as np
import pytest

import kernelpack as kp


def test_an_array_in_a_struct_gets_its_gradient(warp_pack):
    total = warp_pack.kernel("total")
    left, right = np.arange(6.0).reshape(2, 3), np.full((2, 3), 2.0)
    arguments = [{"left": left, "right": right}, np.zeros(2)]

    gradient = np.zeros((2, 3))
    total.backward(arguments, [{"right": gradient}, np.array([1.0, 10.0])], dim=(2, 3))
    assert gradient.tolist() == [[0, 1, 2], [30, 40, 50]]

    with pytest.raises(
        kp.InvalidArgumentError, match="'pair.right' of total must have its array's"
    ):
        total.backward(arguments, [{"right": np.zeros((3, 2)).T}, np.ones(2)], dim=(2, 3))
