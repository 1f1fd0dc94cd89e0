"""Serves Python code over the shared-memory form of the protocol in docs/protocol.md.

The program also runs this file by itself, for --python. Its arguments are then a Task as JSON, the
expression, the set-up statement, and the imports.
"""

import ast
import contextlib
import ctypes
import functools
import json
import linecache
import mmap
import os
import struct
import sys
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

REQUEST = struct.Struct("=4sI4Q")
MEMORY_FD = 3
LISTING = os.environ.get("EVERYFLOAT_LIST_MODULES")  # For a digest; see fingerprint.c.


class Format(NamedTuple):
    """`own_dtype` names the dtype that holds just this format, if there is one. `bits_dtype`
    names NumPy's for its bits. `type` is Python text for the one that the user named, if any."""

    name: str
    width: int
    size: int
    is_float: bool
    is_signed: bool
    has_nan: bool
    is_packed: bool
    own_dtype: str
    bits_dtype: str
    type: str

    def limits(self) -> tuple[int, int]:
        """The integers that it takes: its values or else its bits, under either sign."""
        if self.is_float or self.is_packed or self.name == "bool":
            half = 1 << (8 * self.size - 1)
            return (0 if self.name == "bool" else -half), 2 * half - 1
        half = 1 << (self.width - 1)
        return (-half, half - 1) if self.is_signed else (0, 2 * half - 1)

    def length(self, n: int) -> int:
        """That of an array of n elements."""
        return n // 2 if self.is_packed else n


class Operand(NamedTuple):
    """As struct operand. `dtype` is empty for an operand of x's format."""

    name: str
    role: str
    dtype: str


class Task(NamedTuple):
    source: Format
    result: Format
    operands: list[Operand]
    option: str
    is_reference: bool
    scales: "Format | None"
    block: int
    narrows: bool
    sums: bool


def read_task(text: str) -> Task:
    task = Task(**json.loads(text))
    parts: Any = task
    return task._replace(
        source=Format(**parts.source),
        result=Format(**parts.result),
        scales=Format(**parts.scales) if task.scales else None,
        operands=[Operand(*operand) for operand in task.operands],
    )


def runs(n: int, constants: list[Any]) -> list[tuple[int, int]]:
    """The start and end of each run in which all of these arrays keep their bits."""
    import numpy as np

    ends = {0, n}
    for bits in constants:
        ends.update((np.flatnonzero(bits[1:] != bits[:-1]) + 1).tolist())
    ordered = sorted(ends)
    return list(zip(ordered, ordered[1:])) if n else [(0, 0)]


@functools.cache
def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(value, torch.Tensor))


def is_torch_dtype(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(value, torch.dtype))


def as_array(result: Any) -> Any:
    """A tensor on the CPU, or an array in NumPy."""
    import numpy as np

    if is_tensor(result):
        return result.detach().cpu().contiguous()
    array = np.asarray(result)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def is_other_float(array: Any, output: Format) -> bool:
    name = dtype_name(array.dtype)
    return "float" in name and name != output.own_dtype + "_x2" * output.is_packed


def as_integers(array: Any, output: Format) -> Any:
    """The result in NumPy, with a float of the right format as its bits."""
    name = dtype_name(array.dtype)
    if output.is_packed and name == output.own_dtype:
        raise TypeError(f"{name} has one element in each byte, so it needs --packing none")
    if is_other_float(array, output):
        has_dtype = output.is_float and output.own_dtype
        wanted = f"{output.own_dtype}, or as bits" if has_dtype else "an integer dtype"
        raise TypeError(
            f"the result has the dtype {name}, which is another format's: give {output.name} as "
            f"{wanted}"
        )
    if is_tensor(array):
        bits = getattr(sys.modules["torch"], f"int{8 * array.element_size()}")
        return (array.view(bits) if "float" in name else array).numpy()
    return array.astype("i1") if name in ("int4", "uint4") else array


def check_shape(array: Any, out: Any) -> None:
    if array.shape != out.shape:
        raise ValueError(f"the result has shape {tuple(array.shape)}, but {out.shape} was wanted")


def store_exact(array: Any, out: Any) -> None:
    """Puts a reference's values in `out`, as doubles."""
    check_shape(array, out)
    out[:] = array.double().numpy() if is_tensor(array) else array


def store(result: Any, output: Format, out: Any, misfit: Any) -> None:
    """Puts the result's bits in `out`. An integer that does not fit is treated as in call.h."""
    import numpy as np

    array = as_integers(result, output)
    check_shape(array, out)
    is_integer = array.dtype.kind in "iub"
    if array.itemsize == output.size and (output.is_float or not is_integer):
        out[:] = array.view(out.dtype)
        return
    if not is_integer or (output.is_float and array.itemsize < output.size):
        raise TypeError(
            f"the result is {array.dtype}, but its elements must have {output.size} bytes"
        )
    low, high = output.limits()
    if (
        array.dtype.kind == "b"
        or not out.size
        or low <= int(array.min()) <= int(array.max()) <= high
    ):
        np.copyto(out, array, casting="unsafe")
        return
    if output.has_nan:
        raise ValueError(f"the result holds integers that do not fit in {output.size} bytes")
    own = np.iinfo(array.dtype)
    fits = (array >= max(low, own.min)) & (array <= min(high, own.max))
    np.copyto(out, array, casting="unsafe", where=fits)
    misfit[0] = array[np.argmin(fits)].astype("u8")


def forbid_pages(memory: mmap.mmap, offsets: list[int]) -> None:
    """Makes a read past an operand's array a crash, as it is for compiled code."""
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    for at in offsets:
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(start + at), ctypes.c_size_t(mmap.PAGESIZE), 0)


def compile_text(text: str, option: str, mode: str) -> Any:
    linecache.cache[option] = (len(text), None, text.splitlines(True), option)
    return compile(text.strip(), option, mode)


def make_names(imports: list[str], setup: str) -> dict[str, Any]:
    """What the expression can name, besides its operands."""
    import numpy as np

    np.seterr(all="ignore")  # Overflow and NaN are among the inputs on purpose.
    names: dict[str, Any] = {"np": np, "numpy": np}
    for module in imports:
        if module.endswith(".py") or "/" in module:
            raise ValueError(f"--import takes a module's name, as in a.b, not the path {module}")
        statement = module if module.startswith(("from ", "import ")) else f"import {module}"
        exec(compile(statement, "--import", "exec"), names)
    exec(compile_text(setup, "--setup", "exec"), names)
    return names


def with_declared_dtype(output: Format, dtype_of: Callable[[Format], Any]) -> Format:
    """A float dtype that --type names takes the place of the format's own."""
    import numpy as np

    if not output.type:
        return output
    declared = dtype_of(output)
    name = dtype_name(declared if is_torch_dtype(declared) else np.dtype(declared))
    return output._replace(own_dtype=name.removesuffix("_x2")) if "float" in name else output


def as_operand(bits: Any, wanted: Any) -> Any:
    """An array or a tensor of the dtype that the user wants."""
    if is_torch_dtype(wanted):
        return sys.modules["torch"].from_numpy(bits.view(f"i{bits.itemsize}")).view(wanted)
    array = bits.view(wanted)
    if dtype_name(array.dtype) == "int4":  # It has no copies of its sign in the high bits.
        return (bits & 15).view(wanted)
    return array


# Gives the result for some operands, by name, and their length.
Evaluate = Callable[[dict[str, Any], int], Any]


class Server:
    """Evaluates the user's code on arrays in the shared memory."""

    def __init__(
        self, memory: mmap.mmap, task: Task, dtype_of: Callable[[Format], Any], evaluate: Evaluate
    ) -> None:
        import numpy as np

        self.memory = memory
        self.task = task
        self.evaluate = evaluate
        self.is_greeted = False
        self.wanted = dtype_of(task.source)
        self.wanted_scales = task.scales and dtype_of(task.scales)
        self.output = with_declared_dtype(task.result, dtype_of)
        self.scales = task.scales and with_declared_dtype(task.scales, dtype_of)
        self.in_out = next((o.name for o in task.operands if o.role == "in-out"), None)
        self.misfit = np.frombuffer(memory, "u8", 1)
        self.gave_doubles = np.frombuffer(memory, "u8", 1, self.misfit.nbytes)

    def array(self, size: int, length: int, at: int) -> Any:
        import numpy as np

        return np.frombuffer(self.memory, f"u{size}", length, at)

    def read(self, operand: Operand, n: int, at: int) -> Any:
        """An operand's value, for n elements."""
        import numpy as np

        source = self.task.source
        if operand.role in ("call", "constant"):
            dtype = np.dtype(operand.dtype)
            return np.frombuffer(self.memory, dtype, 1, at)[0] if n else dtype.type(1)
        if self.scales and operand.role == "scales":
            bits = self.array(self.scales.size, n // self.task.block, at)
            return as_operand(bits, self.wanted_scales)
        if operand.dtype:
            array = np.frombuffer(self.memory, operand.dtype, n, at)
            is_torch = is_torch_dtype(self.wanted)
            if is_torch and array.dtype.kind == "u":  # PyTorch does little with unsigned types.
                array = array.view(f"i{array.itemsize}")
            return sys.modules["torch"].from_numpy(array) if is_torch else array
        dtype = self.wanted if is_torch_dtype(self.wanted) else np.dtype(self.wanted)
        if dtype.itemsize != source.size:
            raise TypeError(f"--type gives {dtype}, but x's elements have {source.size} bytes")
        return as_operand(self.array(source.size, source.length(n), at), dtype)

    def store_block_results(self, results: Any, out: Any, scales: Format, n: int, at: int) -> None:
        if not isinstance(results, (tuple, list)) or len(results) != 2:
            raise TypeError("a quantiser must give a pair: (out, scales)")
        elements, of_blocks = (as_array(each).reshape(-1) for each in results)
        store(elements, self.output, out, self.misfit)
        if len(of_blocks) != n // self.task.block:
            raise ValueError(f"it gives {len(of_blocks)} scales for {n // self.task.block} blocks")
        store(of_blocks, scales, self.array(scales.size, n // self.task.block, at), self.misfit)

    def answer_run(self, n: int, out_at: int, places: list[int]) -> None:
        """Answers n inputs whose per-call operands keep their values."""
        operands = {o.name: self.read(o, n, at) for o, at in zip(self.task.operands, places)}
        result = self.evaluate(operands, n)
        if self.in_out and result is None:  # The code changed that operand in place.
            result = operands[self.in_out]
        out = self.array(self.output.size, 1 if self.task.sums else self.output.length(n), out_at)
        if self.scales and self.task.narrows:
            self.store_block_results(result, out, self.scales, n, places[1])
            return
        result = as_array(result).reshape(-1) if self.scales or self.task.sums else as_array(result)
        if self.task.is_reference and is_other_float(result, self.output):
            self.gave_doubles[0] = 1
            store_exact(result, self.array(8, n, out_at).view("f8"))
        else:
            store(result, self.output, out, self.misfit)

    def answer(self, n: int, out_at: int, *places: int) -> None:
        import numpy as np

        operands = self.task.operands
        sizes = [np.dtype(o.dtype).itemsize if o.dtype else self.task.source.size for o in operands]
        constants = [
            self.array(size, n, at)
            for operand, size, at in zip(operands, sizes, places)
            if operand.role == "call"
        ]
        for low, high in runs(n, constants):
            out_size = 8 if self.gave_doubles[0] else self.output.size
            moved = [at + low * size for at, size in zip(places, sizes)]
            self.answer_run(high - low, out_at + low * out_size, moved)

    def reply(self, request: bytes) -> bytes:
        n, out_at, *places = REQUEST.unpack(request)[1:]
        if self.is_greeted:
            self.answer(n, out_at, *places)
        else:
            forbid_pages(self.memory, places[: len(self.task.operands)])
            self.is_greeted = True
        return request[:8]


def error_reply(error: Exception) -> bytes:
    """It has the traceback, from the user's first frame."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    message = "".join(traceback.format_exception(type(error), error, frames)).encode()
    return struct.pack("=4sI", b"EFE1", len(message)) + message


def expression_server(memory: mmap.mmap, task: Task, arguments: list[str]) -> Server:
    text, setup, *imports = arguments
    names = make_names(imports, setup)
    has_in_out = any(operand.role == "in-out" for operand in task.operands)
    assigns = has_in_out and not isinstance(ast.parse(text.strip()).body[0], ast.Expr)
    code = compile_text(text, task.option, "exec" if assigns else "eval")
    has_length = task.sums or any(operand.role != "element" for operand in task.operands)

    def evaluate(operands: dict[str, Any], n: int) -> Any:
        names.update(operands, **({"n": n} if has_length else {}))
        result = eval(code, names)
        operands.update({name: names[name] for name in operands})
        return result

    return Server(memory, task, lambda f: eval(f.type or f"np.{f.bits_dtype}", names), evaluate)


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    memory = mmap.mmap(-1, 1 << 16) if LISTING else mmap.mmap(MEMORY_FD, 0)
    task = read_task(sys.argv[1])
    server = expression_server(memory, task, sys.argv[2:])
    if LISTING:
        with contextlib.suppress(Exception):
            # A function may import when it is first called.
            server.answer(max(64, task.block), 4096, 8192, 12288, 16384)
        for _, module in sorted(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            replies.write(
                os.fsencode(os.path.abspath(file) + "\n" if isinstance(file, str) else "")
            )
        return
    while request := requests.read(REQUEST.size):
        replies.write(server.reply(request))


def main() -> None:
    # The expression may print, so the protocol moves off standard output.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    try:
        serve(sys.stdin.buffer, replies)
    except Exception as error:  # noqa: BLE001 - any exception is the user's to see
        replies.write(error_reply(error))


if __name__ == "__main__":
    main()
