"""A seeded generator of CUDA kernels that are free of races.

Their only undefined behaviour is a pointer that steps below a local array, as users' do.

Each has the parameters (const unsigned* in, unsigned* out, unsigned u), reads INPUT_WORDS words,
and writes output_words(threads) of them. Any device, in any form, must give the same output.
"""

import random
from dataclasses import dataclass, replace

import numpy as np

INPUT_WORDS = 1 << 14
UNIFORM = 5
SHARED_BYTES = 512
# Lower seeds have no structs, pointer walks, alignments, tiles or lanes that meet late.
FIRST_RICH_SEED = 60
# Grids and blocks: full and partial warps, and rows that are wide, narrow and odd.
SHAPES = [
    ((3,), (64,)),
    ((2,), (100,)),
    ((2, 2), (16, 8)),
    ((1, 2), (7, 5, 3)),
    ((2,), (32, 3)),
    ((3,), (41, 2)),
]

WARP = "0xffffffffu"
VARIABLES = "abcsyw"
POSITIONS = ["t", "g", "threadIdx.x", "(blockIdx.x * blockDim.x + threadIdx.x)"]
ROW_POSITIONS = ["threadIdx.y", "(blockIdx.y * blockDim.y + threadIdx.y)"]
BINARY = [
    "({} + {})",
    "({} - {})",
    "({} * {})",
    "({} ^ {})",
    "({} & {})",
    "({} | {})",
    "({} << ({} & 31))",
    "({} >> ({} & 31))",
    "unsigned(int({}) >> ({} & 31))",
    "({} / ({} | 1))",
    "({} % ({} % 97 + 1))",
    "unsigned(int({}) / int({} % 1000 + 1))",
    "unsigned(int({}) % -int({} % 1000 + 2))",
    "min({}, {})",
    "unsigned(max(int({}), int({})))",
    "unsigned((w + {}) / ({} + 1ull))",
    "unsigned((w * {} + (long long)int({})) >> 29)",
    "(__popc({}) + __brev({}))",
    "__float_as_uint(__fmaf_rn(float({} & 0xffff), 0.37f, sqrtf(float({}))))",
    "unsigned(__dadd_rn(int({}) / 7.0, double({} >> 2)) + 1e9)",
]
# What strides and guesses are found in: arithmetic on a position and a uniform value.
INDEX = [
    "({} + {})",
    "({} - {})",
    "({1} - {0})",
    "({} * {})",
    "({} / ({} % 300 + 1))",
    "({} % ({} % 300 + 1))",
    "unsigned(int({} - 70) / int({} % 300 + 1))",
    "unsigned(int({} - 70) % int({} % 300 + 1))",
    "({} ^ {})",
    "({} & {})",
    "({} | {})",
    "({} >> ({} & 7))",
    "({} << ({} & 3))",
    "min({}, {})",
    "unsigned(max(int({} - {}), 0))",
    "unsigned((unsigned char)({} + {}))",
    "unsigned((signed char)({} + {}) + 128)",
    "unsigned((unsigned long long)({} - {}) % 1021)",
    "unsigned((long long)int({} + {} + 0x7fffffc0u) % 1021 + 1021)",
    "({0} < {1} ? {0} + 3 : {0} - 1)",
]
CONSTANTS = [1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33, 63, 64, 100, 255, 0xFFFFFFE0, 0x9E3779B9]

PRELUDE = """
struct Mixed { unsigned char tag; unsigned short half; unsigned word; unsigned long long wide; };
struct Pair { unsigned key, value; };
__device__ unsigned remainder_of(const void* address, unsigned alignment) {
  // The shift is by zero, and keeps the compiler from taking the alignment on trust.
  return (unsigned long long)address % (alignment << (gridDim.z - 1));
}
__device__ __noinline__ unsigned descend(unsigned n, unsigned x) {
  return n == 0 ? x + threadIdx.x : descend(n - 1, x * 3 + 1) ^ descend(n / 2, x + n);
}
"""
TEMPLATE = """
extern "C" __global__ void {name}(const unsigned* in, unsigned* out, unsigned u) {{
  {shared}
  const unsigned n = blockDim.x * blockDim.y * blockDim.z, all = n * gridDim.x * gridDim.y;
  const unsigned t = {thread}, g = (blockIdx.y * gridDim.x + blockIdx.x) * n + t;
  unsigned a = in[g], b = g, c = u, local[8] = {{1, 2, 3}};
  Mixed mixed[3] = {{{{1, 2, 3, 4}}}};
  Pair pairs[4] = {{{{5, 6}}}};
  short s = a;
  unsigned char y = a >> 8;
  unsigned long long w = a * 0x100000001b3ull;
  unsigned *rows = out + 16 + all * 8, *own = out + 16 + g * 8;
#define FINISH rows[g] ^= a + b * 3 + c * 5 + s + y + unsigned(w ^ w >> 32) + local[a & 7] \\
                          {more}; return
{body}
  FINISH;
#undef FINISH
}}
"""


def input_words():
    return np.random.RandomState(0).randint(0, 1 << 32, INPUT_WORDS, np.uint32)


def output_words(threads):
    return 16 + threads * 12


@dataclass(frozen=True)
class Scope:
    depth: int
    in_step: bool  # Every thread of the block that has not exited is here.
    lanes: str  # A mask of the lanes that are here, or empty if that is not known.
    may_leave_loop: bool = False
    counters: tuple = ()  # Of the uniform loops around.


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.has_rows, self.has_barriers, self.has_warps, self.has_exits = (
            self.chance(0.5) for _ in range(4)
        )
        self.names = 0
        self.is_rich = seed >= FIRST_RICH_SEED
        # Lanes that meet late cost a kernel its SIMD form, so few kernels may have them.
        self.may_meet_late, self.meets_late = self.is_rich and self.chance(0.3), False
        # Under recursion a GPU's stack stays at 1 KiB, which widely aligned locals would overflow.
        self.may_recurse = not self.is_rich or seed % 2 == 1

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return choices[int(self.random.random() * len(choices))]

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def uniform(self, scope):
        if self.chance(0.6):
            return f"{self.pick(CONSTANTS)}u"
        return self.pick(["u", "(u * 9)", "blockIdx.x", "n", "(in[u] % 77)", *scope.counters])

    def index(self, scope):
        value = self.pick(POSITIONS + ROW_POSITIONS * self.has_rows)
        while self.chance(0.6):
            value = self.pick(INDEX).format(value, self.uniform(scope))
        return value

    def load(self, scope):
        at = self.index(scope) if self.chance(0.8) else self.pick("abc")
        if self.is_rich and self.chance(0.2):
            return self.pick(
                [
                    f"unsigned(mixed[{at} % 3].{self.pick(['tag', 'half', 'word', 'wide >> 7'])})",
                    f"pairs[{at} & 3].{self.pick(['key', 'value'])}",
                ]
            )
        return self.pick(
            [
                f"in[{at} % {INPUT_WORDS}]",
                f"in[min({at}, 5000u)]",
                f"({at} < 900 ? in[int({at})] : 1u)",
                f"unsigned(((const unsigned char*)in)[{at} & 4095])",
                f"unsigned(((const short*)in)[min({at}, 4000u)])",
                f"unsigned(((const unsigned long long*)in)[{at} & 4095] >> 11)",
                f"local[{self.pick([at, self.uniform(scope)])} & 7]",
                f"own[{at} & 7]",
            ]
        )

    def value(self, scope, depth=2):
        if depth > 0 and self.chance(0.6):
            return self.pick(BINARY).format(*(self.value(scope, depth - 1) for _ in range(2)))
        if self.chance(0.5):
            return f"unsigned({self.pick(VARIABLES)})"
        return self.pick([self.index, self.uniform, self.load, self.load])(scope)

    def condition(self, scope):
        if self.chance(0.15):
            return f"({self.condition(scope)} {self.pick(['&&', '||'])} {self.condition(scope)})"
        if self.chance(0.5):
            return f"({self.value(scope, 1)} % 7 < {self.pick([1, 3, 6])})"
        kind, test = self.pick(["int", "unsigned"]), self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"({kind}({self.index(scope)}) {test} {kind}({self.uniform(scope)}))"

    def block(self, scope, **changes):
        inner = replace(scope, depth=scope.depth + 1, **changes)
        count = self.pick([4, 6, 8] if scope.depth < 0 else [1, 2, 3])
        return "{\n" + "\n".join(self.statement(inner) for _ in range(count)) + "\n}"

    def statement(self, scope):
        kinds = [self.assign] * 3 + [self.store, self.record, self.atomic]
        if self.is_rich:
            kinds += [self.walk, self.pick([self.struct, self.struct, self.aligned_local])]
        if scope.depth < 3:
            kinds += [self.branch] * 2 + [self.uniform_branch, self.uniform_loop, self.loop]
            kinds += [self.pick([self.switch, self.tangle, self.call, self.strided_loop])]
        kinds += [self.exchange] * 3 * (scope.in_step and self.has_barriers)
        kinds += [self.warp_operation] * 3 * bool(scope.lanes)
        if self.is_rich and scope.lanes:
            kinds += [self.narrowing_loop] + [self.tiles] * (scope.lanes == WARP)
            kinds += [self.late_meeting] * 2 * self.may_meet_late
        kinds += [self.leave_loop] * 2 * scope.may_leave_loop + [self.exit] * self.has_exits
        return self.pick(kinds)(scope)

    def assign(self, scope):
        return f"{self.pick(VARIABLES)} {self.pick(['=', '+=', '^='])} {self.value(scope)};"

    def store(self, scope):
        place = self.pick(
            [
                f"local[{self.value(scope, 0)} & 7]",
                f"own[{self.value(scope, 0)} & 7]",
                "rows[all + g]",
                "rows[all * 3 - 1 - g]",
                "((unsigned char*)(rows + all * 3))[g]",
                "((unsigned short*)(rows + all * 3))[all + g]",
            ]
        )
        return f"{place} += {self.value(scope)};"

    def record(self, scope):
        if self.chance(0.3):
            return f"((uint4*)own)[1] = make_uint4(a, b, c, {self.value(scope, 1)});"
        kind, last = self.pick([("uint2", "y"), ("uint3", "z"), ("uint4", "w"), ("uchar4", "w")])
        read = f"((const {kind}*)in)[min({self.index(scope)}, 4000u)]"
        return f"{{ {kind} r = {read}; a += r.x ^ r.y; b ^= r.{last}; }}"

    def struct(self, scope):
        to, source, value = self.value(scope, 0), self.value(scope, 0), self.value(scope, 1)
        return self.pick(
            [
                f"mixed[{to} % 3].{self.pick(['tag', 'half', 'word', 'wide'])} += {value};",
                f"{{ const Mixed copy = mixed[{source} % 3]; mixed[{to} % 3] = copy; }}",
                f"{{ const Pair made = {{{source}, {value}}}; pairs[{to} & 3] = made; }}",
                f"({self.condition(scope)} ? pairs : pairs + 3)->value += {value};",
            ]
        )

    def walk(self, scope):
        """A pointer that stops just outside a local array."""
        array, kind, size, part = self.pick(
            [
                ("local", "unsigned", 8, "p[0]"),
                ("pairs", "Pair", 4, "p->value"),
                ("mixed", "Mixed", 3, "p->half"),
            ]
        )
        start, step = f"{array} + {self.value(scope, 0)} % {size}", f"c = c * 3 + {part}++;"
        return self.pick(
            [
                f"for ({kind}* p = {start}; p >= {array}; --p) {step}",
                f"for ({kind}* p = {start}; p != {array} - 1; --p) {step}",
                f"for ({kind}* p = {start}; p < {array} + {size}; ++p) {step}",
                f"for ({kind}*p = {array} - 1, *last = {start}; p < last;) {{ ++p; {step} }}",
                self.tree_walk(scope),
            ]
        )

    def tree_walk(self, scope):
        kind = self.pick(["unsigned char", "unsigned", "unsigned long long"])
        return (
            f"{{ {kind} stack[8], *top = stack; *top = 1; const unsigned last = "
            f"{self.value(scope, 1)} % 20;\nwhile (top >= stack) {{ const unsigned node = *top--; "
            "b = b * 5 + node;\nif (node * 2 <= last) *++top = node * 2; "
            "if (node * 2 < last) *++top = node * 2 + 1; } }"
        )

    def aligned_local(self, scope):
        alignment = self.pick([16] if self.may_recurse else [16, 128, 256])
        return (
            f"{{ alignas({alignment}) unsigned spare[2] = {{a, b}}; "
            f"c += remainder_of(spare, {alignment}) + spare[{self.value(scope, 0)} & 1]; }}"
        )

    def atomic(self, scope):
        operation, first = self.pick([("Add", 0), ("Xor", 4), ("Max", 8), ("Or", 12)])
        slot = self.pick(["0", f"({self.value(scope, 0)} & 3)"])
        return f"atomic{operation}(out + {first} + {slot}, {self.value(scope, 1)});"

    def call(self, scope):
        if not self.may_recurse:
            return self.aligned_local(scope)
        return f"c += descend({self.value(scope, 0)} & 3, b);"

    def branch(self, scope):
        test, mask = self.fresh("test"), self.fresh("mask") if scope.lanes else ""
        text = f"{{ const bool {test} = {self.condition(scope)};\n"
        if mask:
            text += f"const unsigned {mask} = __ballot_sync({scope.lanes}, {test});\n"
        text += f"if ({test}) {self.block(scope, in_step=False, lanes=mask)}"
        if self.chance(0.5):
            text += f" else {self.block(scope, in_step=False, lanes='')}"
        return text + " }"

    def uniform_branch(self, scope):
        text = f"if (({self.uniform(scope)} + blockIdx.x) & 1) {self.block(scope)}"
        return text + (f" else {self.block(scope)}" if self.chance(0.5) else "")

    def uniform_loop(self, scope):
        i, count = self.fresh("i"), self.pick(["2", "u - 2", "blockIdx.x + 1"])
        body = self.block(scope, may_leave_loop=False, counters=(*scope.counters, i))
        return f"for (unsigned {i} = 0; {i} < {count}; {i}++) {body}"

    def loop(self, scope):
        i, count = self.fresh("i"), self.pick([self.value(scope, 1) + " % 5", "u"])
        body = self.block(scope, in_step=False, lanes="", may_leave_loop=True)
        return f"for (unsigned {i} = 0, {i}_end = {count}; {i} < {i}_end; {i}++) {body}"

    def strided_loop(self, scope):
        i, kind = self.fresh("i"), self.pick(["int", "unsigned", "size_t"])
        start, end, step = self.pick([("g", "700", "all"), ("a % 9", "b % 13", "1")])
        body = self.pick([f"c += in[{i}];", f"c += in[in[{i}] % 99] * in[{i} + 7];"])
        return f"for ({kind} {i} = {start}; {i} < {end}; {i} += {step}) {body}"

    def switch(self, scope):
        cases = "".join(
            f"case {label}: {self.block(scope, in_step=False, lanes='', may_leave_loop=False)}"
            + self.pick([" break;\n", "\n"])
            for label in (0, 1, 3)
        )
        return f"switch ({self.value(scope, 1)} % 5) {{\n{cases}}}"

    def tangle(self, scope):
        """A loop with two entries."""
        left, top, middle = self.fresh("left"), self.fresh("top"), self.fresh("middle")
        first, second = (self.block(scope, in_step=False, lanes="") for _ in range(2))
        return (
            f"{{ int {left} = a & 3; if {self.condition(scope)} goto {middle};\n"
            f"{top}: {first}\n{middle}: {second}\nif ({left}-- > 0) goto {top}; }}"
        )

    def leave_loop(self, scope):
        return f"if {self.condition(scope)} {self.pick(['break', 'continue'])};"

    def exit(self, scope):
        return f"if ({self.condition(scope)} && {self.condition(scope)}) {{ FINISH; }}"

    def exchange(self, scope):
        if self.chance(0.25):
            vote = self.pick(["count", "or", "and"])
            test = f"__syncthreads_{vote}{self.condition(scope)}"
            return f"b += {test};" if vote == "count" else f"b += {test} != 0;"
        write = self.pick(
            [
                f"shared[t] = {self.value(scope)};",
                f"if {self.condition(scope)} shared[n - 1 - t] += a;",
                f"atomicAdd(&shared[{self.value(scope, 0)} % n], b);",
            ]
        )
        return f"{write} __syncthreads(); a += shared[{self.index(scope)} % n]; __syncthreads();"

    def warp_operation(self, scope):
        mask, value = scope.lanes, self.value(scope, 1)
        if self.chance(0.3):
            return self.pick(
                [
                    f"c ^= __ballot_sync({mask}, {self.condition(scope)});",
                    f"c += __match_any_sync({mask}, {value} & 3);",
                    f"c += __any_sync({mask}, {self.condition(scope)}) != 0;",
                ]
            )
        kind, step = self.pick(["", "_up", "_down", "_xor"]), self.pick(["1", "4", "u", "(b & 15)"])
        # What comes from a lane that is not there is undefined, so work out which lane it is.
        source = {
            "": f"(t & 31 & -width) + {step} % width",
            "_up": f"(t & 31) - (t % width >= {step} ? {step} : 0)",
            "_down": f"(t & 31) + (t % width + {step} < width ? {step} : 0)",
            "_xor": f"(t & 31) ^ {step}",
        }[kind]
        return (
            f"{{ const unsigned width = {self.pick([32, 32, 16])}, "
            f"here = __ballot_sync({mask}, 1);\n"
            f"const unsigned got = __shfl{kind}_sync({mask}, {value}, {step}, width);\n"
            f"if (here >> ({source}) & 1) c += got; }}"
        )

    def vote(self, scope, mask):
        """An operation whose result tells which lanes took part."""
        value = self.value(scope, 0)
        return self.pick(
            [
                f"c += __ballot_sync({mask}, {value} % 5);",
                f"c += __match_any_sync({mask}, {value} & 1);",
                f"c += __reduce_add_sync({mask}, {value});",
            ]
        )

    def narrowing_loop(self, scope):
        i, mask = self.fresh("i"), self.fresh("mask")
        return (
            f"{{ int {i} = {self.value(scope, 1)} % 7; "
            f"unsigned {mask} = __ballot_sync({scope.lanes}, {i} < int(u));\n"
            f"while ({i} < int(u)) {{ {self.vote(scope, mask)} {i} += 2; "
            f"{mask} = __ballot_sync({mask}, {i} < int(u)); }} }}"
        )

    def tiles(self, scope):
        size, i = self.pick([4, 8, 16]), self.fresh("i")
        vote = self.vote(scope, f"{(1 << size) - 1}u << (t & {32 - size})")
        return f"for (unsigned {i} = t / {size} % 3; {i} < u - 2; {i}++) {vote}"

    def late_meeting(self, scope):
        """Every lane makes the same call once, but not all at the same time."""
        self.meets_late = True
        turn, i, vote = self.fresh("turn"), self.fresh("i"), self.vote(scope, scope.lanes)
        calls = self.pick(
            [
                f"for (unsigned {i} = 0; {i} < u - 3; {i}++) if ({i} == {turn}) {vote}",
                f"if ({turn} == u - 4) {vote}\n{self.assign(scope)}\nif ({turn} == u - 5) {vote}",
                f"for (unsigned {i} = {turn}; {i} < u - 4; {i}++) {vote}\nif ({turn}) {vote}",
            ]
        )
        return f"{{ const unsigned {turn} = {self.condition(scope)};\n{calls} }}"

    def shared_memory(self):
        if not self.is_rich or self.chance(0.5):
            return "__shared__ unsigned shared[128]; const unsigned skew = 0;"
        alignment = self.pick([16, 128, 1024])
        return (
            "__shared__ unsigned before; "
            f"extern __shared__ __align__({alignment}) unsigned shared[];"
            f"\nconst unsigned skew = remainder_of(&before, 4) + "
            f"remainder_of(shared, {alignment});"
        )

    def kernel(self, name):
        # Threads of a block with rows are told apart only if the kernel looks at every axis.
        thread = "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"
        body = self.block(Scope(-1, True, WARP if self.has_warps else ""))
        if self.has_barriers:
            body = "shared[t] = g + skew; __syncthreads();\n" + body
        return TEMPLATE.format(
            name=name,
            thread=thread if self.has_rows else "threadIdx.x",
            shared=self.shared_memory(),
            more="+ mixed[b % 3].word + pairs[c & 3].value" * self.is_rich,
            body=body,
        )


def source(seeds):
    """One source with a kernel named k<seed> for each seed."""
    return PRELUDE + "".join(Generator(seed).kernel(f"k{seed}") for seed in seeds)


def must_keep_simd_form(seed):
    generator = Generator(seed)
    generator.kernel("k")
    return not generator.meets_late


def shapes(seed):
    """The launches for which the kernel of this seed is free of races."""
    has_rows = Generator(seed).has_rows
    return [(grid, block) for grid, block in SHAPES if has_rows or len(block) == 1]


def outputs(pack, seed, environment=None):
    """What the kernel of this seed writes, in all of its launches. `pack` is a BuiltPack."""
    results = []
    for grid, block in shapes(seed):
        out = np.zeros(output_words(np.prod(grid) * np.prod(block)), np.uint32)
        arguments = input_words(), out, UNIFORM
        pack.launch(f"k{seed}", grid, block, *arguments, shared=SHARED_BYTES, env=environment)
        results.append(out)
    return np.concatenate(results)
