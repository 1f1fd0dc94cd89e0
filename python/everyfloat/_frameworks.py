"""How operands reach a function: as arrays of NumPy, PyTorch or JAX."""

from __future__ import annotations

import importlib
import mmap
import platform
from collections.abc import Callable
from typing import Any

from ._server import Format, Server, Task, is_tensor

NAMES = ("numpy", "torch", "jax")


class Framework:
    def __init__(self, name: str, device: Any) -> None:
        if name not in NAMES:
            raise ValueError(f"framework is one of {', '.join(NAMES)}, not {name!r}")
        self.name = name
        self.module = importlib.import_module(name)
        self.numpy = importlib.import_module("numpy")
        self.device = device
        self.gpu = ""
        if name == "torch":
            self.device = self.module.device(device or "cpu")
            if self.device.type == "cuda":
                self.gpu = self.module.cuda.get_device_name(self.device)
        elif name == "jax":
            kind, _, index = str(device or "cpu").partition(":")
            self.device = self.module.devices(kind)[int(index or 0)]
            self.gpu = self.device.device_kind if kind != "cpu" else ""
        elif device not in (None, "cpu"):
            raise ValueError(f"device={device!r} needs framework='torch' or 'jax'")

    def version(self) -> str:
        return f"{self.name} {self.module.__version__} on Python {platform.python_version()}"

    def dtype(self, f: Format) -> Any:
        """The framework's own dtype for a format. If it has none, the one that holds its bits."""
        if f.type:
            return eval(f.type, {"np": self.numpy, self.name: self.module})
        own = "" if f.is_packed else f.own_dtype
        if self.name == "torch":
            # PyTorch's dtypes of under 8 bits have no operations, and its wide unsigned ones few.
            if own and f.width >= 8 and hasattr(self.module, own):
                return getattr(self.module, own)
            bits = f.bits_dtype.removeprefix("u") if f.is_float and f.size > 1 else f.bits_dtype
            return getattr(self.module, bits.replace("bool_", "bool"))
        if not own or hasattr(self.numpy, own):
            return getattr(self.numpy, own or f.bits_dtype)
        return getattr(importlib.import_module("ml_dtypes"), own)

    def place(self, operand: Any) -> Any:
        if self.name == "torch":
            tensor = operand if is_tensor(operand) else self.module.tensor(operand)
            return tensor.to(self.device)
        if self.name == "jax":
            array = self.module.device_put(operand, self.device)
            if array.dtype != operand.dtype:
                raise TypeError(f"JAX narrows {operand.dtype} unless jax_enable_x64 is set")
            return array
        return operand

    def server(self, function: Callable[..., Any], memory: mmap.mmap, task: Task) -> Server:
        def evaluate(operands: dict[str, Any], _length: int) -> Any:
            if task.scales and task.narrows:
                del operands["scales"]  # A quantiser gives them.
            for name, operand in operands.items():
                operands[name] = self.place(operand)
            with self.numpy.errstate(all="ignore"):  # Overflow and NaN are inputs on purpose.
                return function(*operands.values())

        return Server(memory, task, self.dtype, evaluate)
