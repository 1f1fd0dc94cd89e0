"""Serves a NumPy expression over the shared-memory form of the protocol in docs/protocol.md.

Arguments: x's dtype, the operands' names, the sizes of x and the result, the expression, imports.
"""

import ast
import contextlib
import linecache
import mmap
import os
import struct
import sys
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO

REQUEST = struct.Struct("=4sI4Q")
MEMORY_FD = 3
LISTING = os.environ.get("EVERYFLOAT_LIST_MODULES")  # For a digest; see fingerprint.c.


def as_bits(result: Any, n: int, size: int) -> Any:
    """The result's n elements as unsigned integers of `size` bytes."""
    import numpy as np

    torch = sys.modules.get("torch")
    if torch and isinstance(result, torch.Tensor):
        result = result.detach().cpu().contiguous()
        if result.is_floating_point():
            name, width = str(result.dtype), result.element_size()
            if width != size:
                raise TypeError(f"the result is {name}, but its elements must have {size} bytes")
            result = result.view(getattr(torch, f"int{8 * width}"))
        result = result.numpy()
    array = np.asarray(result)
    if array.shape != (n,):
        raise ValueError(f"the result has shape {array.shape}, but x has shape {(n,)}")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    if array.itemsize == size:
        return array.view(f"u{size}")
    if array.dtype.kind not in "iu" or array.itemsize < size:
        raise TypeError(f"the result is {array.dtype}, but its elements must have {size} bytes")
    if n and not -(1 << (8 * size - 1)) <= int(array.min()) <= int(array.max()) < 1 << (8 * size):
        raise ValueError(f"the result holds integers that do not fit in {size} bytes")
    return array.astype(f"u{size}")


def prepare(
    dtype_text: str, operands: str, x_size: int, size: int, text: str, imports: list[str]
) -> Callable[..., None]:
    """A function that answers one request."""
    import numpy as np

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
    linecache.cache["--python"] = (len(text), None, text.splitlines(True), "--python")
    assigns = operands == "axy" and not isinstance(ast.parse(text.strip()).body[0], ast.Expr)
    code = compile(text.strip(), "--python", "exec" if assigns else "eval")
    memory = mmap.mmap(-1, mmap.PAGESIZE) if LISTING else mmap.mmap(MEMORY_FD, 0)

    def axpy(out: Any, a: Any, x: Any, y: Any) -> None:
        """One call for each run of one `a`. The expression gives the new y, or changes it."""
        ends = np.flatnonzero(a[1:] != a[:-1]) + 1
        for low, high in zip([0, *ends], [*ends, len(a)]):
            scale = a[low : low + 1].view("f4")[0] if high else np.float32(1)
            names.update(n=high - low, a=scale, x=x[low:high], y=y[low:high])
            result = eval(code, names)
            out[low:high] = as_bits(names["y"] if result is None else result, high - low, size)

    def answer(n: int, out_at: int, *places: int) -> None:
        if dtype.itemsize != x_size:
            raise TypeError(f"--type gives {dtype}, but x's elements have {x_size} bytes")
        out = np.frombuffer(memory, f"u{size}", n, out_at)
        dtypes: list[Any] = ["u4", dtype, "f4"] if operands == "axy" else [dtype] * len(operands)
        arrays = [np.frombuffer(memory, kind, n, at) for kind, at in zip(dtypes, places)]
        if torch and tensors:
            x_is = "x" if operands == "axy" else "xyz"
            arrays = [
                array
                if name == "a"
                else torch.from_numpy(array).view(wanted if name in x_is else torch.float32)
                for name, array in zip(operands, arrays)
            ]
        if operands == "axy":
            axpy(out, *arrays)
        else:
            names.update(zip(operands, arrays))
            out[:] = as_bits(eval(code, names), n, size)

    return answer


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    dtype, operands, x_size, size, text, *imports = sys.argv[1:]
    answer = prepare(dtype, operands, int(x_size), int(size), text, imports)
    if LISTING:
        with contextlib.suppress(Exception):
            answer(64, 0, 1024, 2048, 3072)  # A function may import when it is first called.
        for _, module in sorted(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            replies.write(
                os.fsencode(os.path.abspath(file) + "\n" if isinstance(file, str) else "")
            )
        return
    replies.write(requests.read(REQUEST.size)[:8])  # The greeting: the imports are done.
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
