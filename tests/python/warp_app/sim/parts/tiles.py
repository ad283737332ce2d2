import warp as wp

wp.set_module_options({"enable_backward": False})

WIDTH = 64


@wp.kernel
def sum_rows(matrix: wp.array2d(dtype=float), sums: wp.array(dtype=float)):
    row = wp.tid()
    wp.tile_store(sums, wp.tile_sum(wp.tile_load(matrix[row], WIDTH)), offset=row)


@wp.kernel
def count_threads(total: wp.array(dtype=int)):
    wp.tile_atomic_add(total, wp.tile_sum(wp.tile(wp.block_dim())))
