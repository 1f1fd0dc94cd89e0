"""The planted faults of atomics.cuh, for the CPU tests and for ci/gpu."""

# name, operation, expression, the finding that it must give
PLANTED = [
    ("unmasked-sum", "u8_atomic_add", "unmasked_sum(p, x)", "neighbour"),
    ("sign-extended", "i8_atomic_add", "sign_extended(p, x)", "neighbour"),
    ("precedence-slip", "u16_atomic_add", "precedence_slip(p, x)", "single"),
    ("stores-nothing", "f16_atomic_add", "stores_nothing(p, x)", "single"),
    ("load-add-store", "u32_atomic_add", "load_add_store(p, x)", "sum"),
    ("load-add-store-f16", "f16_atomic_add", "half_load_add_store(p, x)", "chain"),
    ("load-add-store-void", "f16_atomic_add", "(void)half_load_add_store(p, x)", "sum"),
    ("pads-with-plus-zero", "f16_atomic_add", "pads_with(p, x, 0)", "neighbour"),
    ("pads-with-minus-zero", "f16_atomic_add", "pads_with(p, x, 0x8000)", "neighbour"),
    ("lane-from-index", "u8_atomic_add", "lane_from_index(base, i, x)", "neighbour"),
    ("returns-the-sum", "u8_atomic_add", "returns_the_sum(p, x)", "single"),
    ("stale-old-value", "u32_atomic_add", "returns_a_stale_value(p, x)", "chain"),
    ("stale-retry", "u8_atomic_add", "stale_retry(p, x)", "sum"),
    ("gives-up", "u32_atomic_add", "gives_up(p, x)", "sum"),
    ("max-as-signed", "f32_atomic_max", "max_as_signed(p, x)", "single"),
    ("max-as-unsigned", "f32_atomic_max", "max_as_unsigned(p, x)", "single"),
    ("max-by-comparison", "f32_atomic_max", "max_by_sign(p, x, x >= 0)", "single"),
    ("min-by-comparison", "f32_atomic_min", "min_by_sign(p, x, x >= 0)", "single"),
    ("max-by-sign-bit", "f32_atomic_max", "max_by_sign(p, x, __float_as_int(x) >= 0)", "single"),
    ("max-compares-floats", "f32_atomic_max", "max_compares_floats(p, x)", "hang"),
    ("max-tests-then-stores", "i32_atomic_max", "max_tests_then_stores(p, x)", "sum"),
    ("exchanges-the-word", "u16_atomic_exchange", "exchanges_the_word(p, x)", "chain"),
    ("pair-compares-one-half", "f16x2_atomic_add", "adds_a_pair(p, x, 0xFFFF)", "chain"),
    (
        "pair-crossed",
        "f16x2_atomic_add",
        "adds_each_half((half2 *)p, *(half2 *)&x, true)",
        "single",
    ),
    ("warp-one-cell", "u32_atomic_add", "aggregated(p, x, WARP_ONE_CELL)", "sum"),
    ("warp-no-prefix", "u32_atomic_add", "aggregated(p, x, WARP_NO_PREFIX)", "chain"),
    ("compares-floats", "f64_atomic_add", "compares_floats(p, x)", "hang"),
]

# A GPU shows these only by luck, or not at all.
PLANTED_FOR_EMULATION = [
    ("reads-twice", "u32_atomic_add", "reads_twice(p, x)", "chain"),
    ("stores-into-zero", "u32_atomic_add", "stores_into_zero(p, x)", "sum"),
    ("confuses-zeros", "f32_atomic_add", "confuses_zeros(p, x)", "chain"),
    ("forgets-to-align", "u16_atomic_add", "forgets_to_align(p, x)", "access"),
    ("reads-the-next-cell", "u32_atomic_add", "reads_the_next_cell(p, x)", "access"),
    ("warp-full", "u32_atomic_add", "aggregated(p, x, WARP_FULL)", "sum"),
    ("warp-asks-twice", "u32_atomic_add", "aggregated(p, x, WARP_ASKS_TWICE)", "chain"),
]

REPAIRED = [
    ("right-byte", "u8_atomic_add", "right_byte(p, x)", "pass"),
    ("right-byte-void", "u8_atomic_add", "(void)right_byte(p, x)", "pass"),
    ("right-max", "f32_atomic_max", "right_max(p, x)", "pass"),
    ("right-exchange", "u16_atomic_exchange", "right_exchange(p, x)", "pass"),
    ("right-pair", "f16x2_atomic_add", "adds_a_pair(p, x, ~0U)", "pass"),
    ("right-halves", "f16x2_atomic_add", "adds_each_half((half2 *)p, *(half2 *)&x, false)", "pass"),
    ("right-warp", "u32_atomic_add", "aggregated(p, x, WARP_RIGHT)", "pass"),
]

OPTIONS = ["--lang", "cuda", "--include", "tests/faults/atomics.cuh", "--type", "f16=half"]
