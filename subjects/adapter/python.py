"""Serves a NumPy expression over the shared-memory form of the protocol in docs/protocol.md.

Arguments: x's dtype, the operation's signature, the sizes of x and the result, the result's
format and its dtype (or None), the expression, and the imports.
"""

import ast
import contextlib
import ctypes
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


FLOAT_DTYPES = {
    "f64": "float64",
    "f32": "float32",
    "tf32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "e5m2": "float8_e5m2",
    "e4m3": "float8_e4m3fn",
    "e5m2fnuz": "float8_e5m2fnuz",
    "e4m3fnuz": "float8_e4m3fnuz",
    "e3m2": "float6_e3m2fn",
    "e2m3": "float6_e2m3fn",
    "e2m1": "float4_e2m1fn",
}
NO_NAN = ("e3m2", "e2m3", "e2m1")


class Output(NamedTuple):
    """The result's format. `dtype` is the float dtype that may hold it, if there is one."""

    name: str
    size: int
    dtype: "str | None"

    def limits(self) -> tuple[int, int]:
        """The integers that it takes: its values or, for a float, its bits under either sign."""
        half = 1 << (8 * self.size - 1)
        if self.name in FLOAT_DTYPES:
            return -half, 2 * half - 1
        return (-half, half - 1) if self.name.startswith("i") else (0, 2 * half - 1)


class Operand(NamedTuple):
    """As struct operand. `dtype` is empty for an operand of x's format."""

    name: str
    role: str
    dtype: str


def read_signature(text: str) -> list[Operand]:
    return [Operand(*word.split(":")) for word in text.split()]


def runs(n: int, constants: list[Any]) -> list[tuple[int, int]]:
    """The start and end of each run in which all of these arrays keep their bits."""
    import numpy as np

    ends = {0, n}
    for array in constants:
        bits = array.view(f"u{array.itemsize}")
        ends.update((np.flatnonzero(bits[1:] != bits[:-1]) + 1).tolist())
    ordered = sorted(ends)
    return list(zip(ordered, ordered[1:])) if n else [(0, 0)]


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def as_array(result: Any, output: Output) -> Any:
    """The result in NumPy, with a float of the right format as its bits."""
    import numpy as np

    torch = sys.modules.get("torch")
    is_tensor = torch and isinstance(result, torch.Tensor)
    array: Any = result.detach().cpu().contiguous() if is_tensor else np.asarray(result)
    if not is_tensor and not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    name = dtype_name(array.dtype)
    if "float" in name and name != output.dtype:
        wanted = f"{output.dtype}, or as bits" if output.dtype else "an integer dtype"
        raise TypeError(
            f"the result has the dtype {name}, which is another format's: give {output.name} as "
            f"{wanted}"
        )
    if torch and is_tensor:
        bits = getattr(torch, f"int{8 * array.element_size()}")
        return (array.view(bits) if "float" in name else array).numpy()
    return array


def store(result: Any, output: Output, out: Any, misfit: Any) -> None:
    """Puts the result's bits in `out`. An integer that does not fit is treated as in call.h."""
    import numpy as np

    array = as_array(result, output)
    if array.shape != out.shape:
        raise ValueError(f"the result has shape {array.shape}, but x has shape {out.shape}")
    is_integer = array.dtype.kind in "iub"
    is_float = output.name in FLOAT_DTYPES
    if array.itemsize == output.size and (is_float or not is_integer):
        out[:] = array.view(out.dtype)
        return
    if not is_integer or (is_float and array.itemsize < output.size):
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
    if is_float and output.name not in NO_NAN:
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


def prepare(memory: mmap.mmap, arguments: list[str]) -> Callable[..., None]:
    """A function that answers one request."""
    import numpy as np

    dtype_text, signature, x_size, size, result_name, result_text, text, *imports = arguments
    operands = read_signature(signature)
    in_out = next((operand.name for operand in operands if operand.role == "in-out"), None)
    np.seterr(all="ignore")  # Overflow and NaN are among the inputs on purpose.
    names: dict[str, Any] = {"np": np, "numpy": np}
    for module in imports:
        if module.endswith(".py") or "/" in module:
            raise ValueError(f"--import takes a module's name, as in a.b, not the path {module}")
        statement = module if module.startswith(("from ", "import ")) else f"import {module}"
        exec(compile(statement, "--import", "exec"), names)
    wanted = eval(dtype_text, names)
    torch = sys.modules.get("torch")
    tensors = torch and isinstance(wanted, torch.dtype)
    dtype = np.dtype(f"i{wanted.itemsize}" if tensors else wanted)
    declared = eval(result_text, names)
    if declared is not None and not (torch and isinstance(declared, torch.dtype)):
        declared = np.dtype(declared)
    declares_float = "float" in dtype_name(declared)
    result_dtype = dtype_name(declared) if declares_float else FLOAT_DTYPES.get(result_name)
    output = Output(result_name, int(size), result_dtype)
    linecache.cache["--python"] = (len(text), None, text.splitlines(True), "--python")
    assigns = in_out and not isinstance(ast.parse(text.strip()).body[0], ast.Expr)
    code = compile(text.strip(), "--python", "exec" if assigns else "eval")
    misfit = np.frombuffer(memory, "u8", 1)

    def bind(operand: Operand, array: Any) -> None:
        """Gives an operand's name its value for one run."""
        if operand.role == "call":
            names[operand.name] = array[0] if len(array) else array.dtype.type(1)
            names["n"] = len(array)
        elif torch and tensors:
            tensor = torch.from_numpy(array)
            names[operand.name] = tensor if operand.dtype else tensor.view(wanted)
        else:
            names[operand.name] = array

    def answer(n: int, out_at: int, *places: int) -> None:
        if dtype.itemsize != int(x_size):
            raise TypeError(f"--type gives {dtype}, but x's elements have {x_size} bytes")
        out = np.frombuffer(memory, f"u{size}", n, out_at)
        arrays = {
            operand: np.frombuffer(memory, operand.dtype or dtype, n, at)
            for operand, at in zip(operands, places)
        }
        constants = [array for operand, array in arrays.items() if operand.role == "call"]
        for low, high in runs(n, constants):
            for operand, array in arrays.items():
                bind(operand, array[low:high])
            result = eval(code, names)
            if in_out and result is None:  # The expression changed that operand in place.
                result = names[in_out]
            store(result, output, out[low:high], misfit)

    return answer


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    memory = mmap.mmap(-1, mmap.PAGESIZE) if LISTING else mmap.mmap(MEMORY_FD, 0)
    answer = prepare(memory, sys.argv[1:])
    if LISTING:
        with contextlib.suppress(Exception):
            answer(64, 0, 1024, 2048, 3072)  # A function may import when it is first called.
        for _, module in sorted(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            replies.write(
                os.fsencode(os.path.abspath(file) + "\n" if isinstance(file, str) else "")
            )
        return
    greeting = requests.read(REQUEST.size)
    operand_ends = REQUEST.unpack(greeting)[3:]
    forbid_pages(memory, list(operand_ends[: len(read_signature(sys.argv[2]))]))
    replies.write(greeting[:8])  # The imports are done.
    while request := requests.read(REQUEST.size):
        answer(*REQUEST.unpack(request)[1:])
        replies.write(request[:8])


def main() -> None:
    # The expression may print, so the protocol moves off standard output.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    try:
        serve(sys.stdin.buffer, replies)
    except Exception as error:  # noqa: BLE001 - any exception is the user's to see
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        message = "".join(traceback.format_exception(type(error), error, frames)).encode()
        replies.write(struct.pack("=4sI", b"EFE1", len(message)) + message)


if __name__ == "__main__":
    main()
