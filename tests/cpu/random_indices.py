"""Seeded kernels whose indices cross bounds, wrap and stride, in grids of many blocks.

They are for the passes that choose the order of threads: runs, strips and interchanged loops.
"""

import random

import numpy as np

WORDS = 1 << 14
"""The length of the input, and of the array that grid-stride loops update."""
SHAPES = [
    ((7, 1, 1), (96, 1, 1)),
    ((41, 2, 1), (5, 3, 1)),
    ((3, 2, 2), (32, 4, 2)),
    ((9, 3, 1), (16, 8, 1)),
    ((2, 1, 1), (200, 1, 1)),
]

OFFSETS = ["0u", "1u", "-1u", "-3u", "17u", "c", "-c", "n", "0x7fffff90u", "0xffffffa0u"]
BOUNDS = ["0u", "1u", "31u", "32u", "64u", "200u", "c", "n", "n - 1", "w", "0x7fffffffu", "-5u"]
DIVISORS = ["w", "c", "128u", "200u", "256u", "c - 37"]
TYPES = ["int", "unsigned", "long long"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.has_rows = self.random.random() < 0.5
        # A kernel that names threadIdx.x cannot have its rows fused.
        self.places = ["x", "x", self.pick(["x", "threadIdx.x"])]

    def line(self, depth=2):
        """An unsigned expression that moves along x."""
        if depth == 0:
            return self.pick(self.places)
        inner, kind = self.line(depth - 1), self.pick(["int", "unsigned"])
        return self.pick(
            [
                f"({inner} + {self.pick(OFFSETS)})",
                f"({inner} + {self.pick(OFFSETS)})",
                f"({self.pick(BOUNDS)} - {inner})",
                f"({inner} * {self.pick(['2u', '3u', '-1u'])})",
                f"({inner} + y * w)",
                f"unsigned({self.pick(['min', 'max'])}({kind}({inner}), {kind}({self.bound()})))",
                f"unsigned({kind}({inner}) {self.pick('/%')} {kind}({self.pick(DIVISORS)}))",
                f"({inner} {self.pick(['& 255u', '& ~127u', '>> 7', '% 16u', '/ 8u'])})",
                f"({self.test(0)} ? {inner} : {self.bound()})",
                inner,
            ]
        )

    def bound(self):
        return self.pick(BOUNDS)

    def test(self, depth=1):
        kind = self.pick(TYPES)
        operator = self.pick(["<", "<=", ">", ">=", "==", "!="])
        simple = f"({kind})({self.line(depth)}) {operator} ({kind})({self.bound()})"
        if depth > 0 and self.random.random() < 0.3:
            other = self.pick([self.test(0), "y < 5", "sum % 3 == 0"])
            return f"({simple} {self.pick(['&&', '||'])} {other})"
        return f"({simple})"

    def read(self, extra="0u"):
        index = f"{self.line()} + {extra}"
        return self.pick(
            [
                f"sum = sum * 31 + in[({index}) % WORDS];",
                f"sum = sum * 31 + in[min(max(int({index}), 0), WORDS - 1)];",
                f"{{ int j = {index}; if (j >= 0 && j < WORDS) sum = sum * 31 + in[j]; }}",
                f"{{ size_t j = {index}; sum += j < WORDS ? in[j] : j >> 20; }}",
            ]
        )

    def grid_stride_loop(self):
        kind = self.pick(["int", "unsigned", "size_t"])
        # Each round reads what the last one wrote, so their order counts.
        update = "if (y == 0) chain[i] += (i >= step ? chain[i - step] : 1) * 3 + sum;"
        return f"""for ({kind} i = x, step = gridDim.x * blockDim.x; i < WORDS - c; i += step) {{
    sum += in[i] * 7;
    {self.pick([update, ""])}
  }}"""

    def column_loop(self):
        return f"""{{
    unsigned behind = 1, here = 2;
    for (int row = 0; row < {self.pick(["c", "3", "20", "c - x % 2"])}; row++) {{
      unsigned ahead = in[row * w + x];
      sum += behind * 5 + (here ^ ahead);
      behind = here;
      here = ahead;
    }}
  }}"""

    def block_loop(self):
        start = self.pick(["threadIdx.x", "threadIdx.x % 32", "x"])
        step = self.pick(["blockDim.x", "32"])
        return f"for (int i = {start}; i < n; i += {step}) {{ {self.read('i')} }}"

    def nested_loops(self):
        """The inner one may read the same in each round of the outer, or nearly so."""
        start = self.pick(["0", "0", "0", "0", "1", "x % 3", "k"])
        end = self.pick(["c", "c", "128", "129", "n", "120 + x % 16", "c + k"])
        index = self.pick(["x * c + j", "j * w + x", f"{self.line()} + j", "x * c + j + k"])
        skip = self.pick(["", "", "", "if ((sum + k) % 4 == 0) continue;", "if (k == 0) continue;"])
        return f"""for (int k = 0; k < {self.pick(["c / 8", "c - 34 + x % 4"])}; k++) {{
    {skip}
    for (int j = {start}; j < {end}; j++) sum = sum * 3 + (in[({index}) % WORDS] ^ k);
  }}"""

    def walk(self):
        """Short enough to run one lane at a time."""
        effect = self.pick(["*own = j;", "{ *own = j; sum++; }", "; else *own = word;"])
        return f"""*own = 0;
  for (size_t j = in[x] % 999, end = j + in[x + 1] % 9; j < end; j++) {{
    unsigned word = in[j];
    if (in[word % WORDS] < {self.pick(["word", "1u << 31"])}) {effect}
  }}
  sum += *own;"""

    def tile(self):
        place = "threadIdx.z * 200 + threadIdx.x"
        return f"""{{
    __shared__ unsigned tile[8][400];
    tile[threadIdx.y][{place}] = {self.test()} ? in[{self.line()} % WORDS] : sum;
    __syncthreads();
    if {self.test()} sum += tile[blockDim.y - 1 - threadIdx.y][{place}];
  }}"""

    def filter(self):
        """Rows read each other's cells, and may or may not take the same branches."""
        row = self.pick(["y0", "y0", "y0", "y0 + 1", "y0 * 2", "20 - y0"])
        column = "threadIdx.z * 200 + threadIdx.x"
        taps = [f"sum = sum * 3 + window[{row} + {k}][{column}];" for k in range(8)]
        if self.random.random() < 0.5:
            taps.reverse()
        taps.insert(self.random.randint(0, 8), self.pick(["", "*own = sum;"]))
        head = self.pick(
            [
                "",
                f"if {self.test()}",
                f"if (y0 {self.pick(['<', '<=', '>', '!='])} {self.random.randint(1, 4)})",
                f"for (; y0 < {self.pick(['7', '8', 'c / 5'])}; y0 += {self.pick('234')})",
            ]
        )
        return f"""{{
    __shared__ unsigned window[28][240];
    for (int i = threadIdx.y; i < 28; i += blockDim.y) window[i][{column}] = in[i * w + x];
    __syncthreads();
    int y0 = threadIdx.y;
    {head} {{ {" ".join(taps)} }}
    __syncthreads();
  }}"""

    def tree(self):
        number = "threadIdx.y + threadIdx.z * blockDim.y" if self.has_rows else "0"
        return f"""{{
    unsigned* row = cells + ({number}) * blockDim.x;
    row[threadIdx.x] = sum;
    __syncthreads();
    for (int k = blockDim.x / 2; k > 0; k /= 2) {{
      if (threadIdx.x < k) row[threadIdx.x] += row[threadIdx.x + k];
      __syncthreads();
    }}
    sum += row[0];
    __syncthreads();
  }}"""

    def statement(self):
        return self.pick(
            [
                self.read,
                self.read,
                lambda: f"if {self.test()} {{ {self.read()} }} else sum ^= {self.line()};",
                lambda: f"sum += {self.test()} ? {self.line()} : 9;",
                self.grid_stride_loop,
                self.column_loop,
                self.block_loop,
                self.nested_loops,
                self.walk,
            ]
        )()

    def kernel(self, name):
        statements = [self.statement() for _ in range(self.random.randint(1, 4))]
        # A thread that left early would leave its cell of a tree unset.
        early_return = f"if ({self.test()} && {self.test()}) {{ *own = sum; return; }}"
        on_tiles = [self.tile(), self.filter()] if self.has_rows else [""]
        middle = self.pick(["", self.tree(), early_return, *on_tiles])
        statements.insert(self.random.randint(0, len(statements)), middle)
        body = "\n  ".join(statements)
        y = "threadIdx.y + blockDim.y * (threadIdx.z + blockDim.z * sheet)"
        return f"""extern "C" __global__ void {name}(unsigned n, unsigned w, unsigned c,
    const unsigned* in, unsigned* chain, unsigned* out) {{
  __shared__ unsigned cells[256];
  unsigned sheet = blockIdx.y + gridDim.y * blockIdx.z;
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = {y if self.has_rows else "sheet"};
  unsigned sum = 1, *own = out + y * gridDim.x * blockDim.x + x;
  {body}
  *own = sum;
}}
"""


def source(seeds):
    return f"#define WORDS {WORDS}\n" + "".join(Writer(seed).kernel(f"k{seed}") for seed in seeds)


def shapes(seed):
    has_rows = Writer(seed).has_rows
    return [(grid, block if has_rows else (block[0], 1, 1)) for grid, block in SHAPES]


def arguments(grid, block):
    words = np.random.default_rng(1).integers(0, 1 << 32, WORDS, np.uint32)
    out = np.zeros(np.prod(grid) * np.prod(block), np.uint32)
    return 333, 150, 37, words, np.ones(WORDS, np.uint32), out
