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
    ("compares-floats", "f64_atomic_add", "compares_floats(p, x)", "hang"),
]

OPTIONS = ["--lang", "cuda", "--include", "tests/faults/atomics.cuh", "--type", "f16=half"]
