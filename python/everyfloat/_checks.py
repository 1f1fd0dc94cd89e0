"""The package's functions. Each is one command of the program."""

from __future__ import annotations

import ast
import inspect
import json
import linecache
import os
import signal
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ._frameworks import Framework
from ._program import Output, as_words, call
from ._result import Result

Function = Callable[..., Any]

# One thread of this process answers every call, so more of the program's would only wait for it.
MOST_THREADS = 4
INTERRUPTED = 128 + signal.SIGINT


class Session(Protocol):
    """What the pytest plug-in adds to every check."""

    def adjust(self, options: dict[str, Any], is_check: bool) -> dict[str, Any]: ...
    def gather(self, result: Result) -> None: ...


sessions: list[Session] = []


def typed_arguments() -> dict[int | str, str]:
    """The source text of each argument of the user's call, by its position or keyword.

    Under "." is what comes before the function's name, such as "ef.".
    """
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if not frame:
        return {}
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename, frame.f_globals)))
    except SyntaxError:
        return {}
    calls = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and node.lineno <= frame.f_lineno <= (node.end_lineno or 0)
        and ast.unparse(node.func).rpartition(".")[2] in ("check", "explain")
    ]
    if len(calls) != 1 or any(isinstance(node, ast.Starred) for node in calls[0].args):
        return {}
    keywords: dict[int | str, str] = {
        each.arg or "": ast.unparse(each.value) for each in calls[0].keywords
    }
    keywords["."] = "".join(ast.unparse(calls[0].func).rpartition(".")[:2])
    return {**dict(enumerate(map(ast.unparse, calls[0].args))), **keywords}


def name_of(function: Any) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def call_with_functions(
    words: Sequence[str],
    function: Function | None,
    framework: str,
    device: Any,
    against: Function | str | None,
    options: dict[str, Any],
) -> Output:
    if function is not None and not callable(function):
        raise TypeError(f"{function!r} is not callable; C code is given as expr=")
    if function is None and not callable(against):
        return call([*words, *as_words({**options, "against": against, "device": device})])
    typed = typed_arguments()
    shown = {}
    if function is None:
        arrays = Framework(framework, None)
        options = {**options, "device": device}
        subject = "None"
    else:
        arrays = Framework(framework, device)
        subject = typed.get(1) or typed.get("function") or name_of(function)
        options = {"callable": subject, **options}
        options.setdefault("name", name_of(function))
    if callable(against):
        shown["against"] = options["against_callable"] = typed.get("against") or name_of(against)
    elif against:
        options["against"] = against
    if framework != "numpy":
        shown["framework"] = repr(framework)
    if device and function is not None:
        shown["device"] = repr(str(device))
    functions: dict[bool, Any] = {False: function, True: against}
    return call(
        [*words, *as_words(options)],
        make=lambda memory, task: arrays.server(functions[task.is_reference], memory, task),
        variables={
            "ARGUMENTS": ", ".join([subject, *(f"{key}={text}" for key, text in shown.items())]),
            "PACKAGE": typed.get(".", ""),
            "DEVICE": arrays.gpu,
            "FRAMEWORK": arrays.version(),
        },
    )


def raise_for_no_output(output: Output) -> None:
    if output.code in (INTERRUPTED, -signal.SIGINT):
        raise KeyboardInterrupt
    if not output.out:
        raise output.raised or ValueError(output.errors.strip().removeprefix("everyfloat: "))


def result_of(output: Output) -> Result:
    raise_for_no_output(output)
    result = Result(output.code == 0, json.loads(output.out), output.errors.rstrip())
    for session in sessions[-1:]:
        session.gather(result)
    if output.raised:
        raise output.raised
    return result


def adjusted(options: dict[str, Any], is_check: bool = False) -> dict[str, Any]:
    return sessions[-1].adjust(options, is_check) if sessions else dict(options)


def check(
    operation: str,
    function: Function | None = None,
    *,
    framework: str = "numpy",
    device: Any = None,
    against: Function | str | None = None,
    **options: Any,
) -> Result:
    """Checks a function on every input, as `everyfloat check` does.

    The function takes one array for each operand, in the dtypes of `framework` ("numpy", "torch"
    or "jax") and on `device`. `against` is a function that says what is right, in place of MPFR.

    Each other keyword is an option of the program: max_ulp=1 is --max-ulp 1, and quick=True is
    --quick. A list repeats an option, and a tuple is a range. With no function, such options name
    the code, as in expr="to_bf16(x)". A mistake in them raises ValueError.
    """
    every = adjusted(options, is_check=True)
    if function is not None:
        every.setdefault("threads", min(len(os.sched_getaffinity(0)), MOST_THREADS))
    words = ["check", "--json=-", operation]
    return result_of(call_with_functions(words, function, framework, device, against, every))


def explain(
    operation: str,
    function: Function | None = None,
    *,
    inputs: str,
    framework: str = "numpy",
    device: Any = None,
    against: Function | str | None = None,
    **options: Any,
) -> bool:
    """Prints how one input rounds, and what the function gives. Returns whether that is right.

    `inputs` has the operands, as in "0x3C00 1.5". The rest is as for `check`.
    """
    words = ["explain", operation, *inputs.split()]
    output = call_with_functions(words, function, framework, device, against, options)
    raise_for_no_output(output)
    if output.raised:
        raise output.raised
    print(output.out, output.errors, sep="", end="")
    return output.code == 0


def verify(*patterns: str, **options: Any) -> Result:
    """Checks everyfloat's own library, as `everyfloat verify` does."""
    return result_of(call(["verify", "--json=-", *as_words(adjusted(options)), "--", *patterns]))


def run(suite: str | os.PathLike[str], *patterns: str, **options: Any) -> Result:
    """Runs a suite's file, as `everyfloat run` does."""
    words = ["run", "--json=-", *as_words(adjusted(options)), "--", os.fspath(suite), *patterns]
    return result_of(call(words))


def command(name: str, *words: str) -> Result:
    """Runs `check`, `verify`, `run` or `merge` with the words that one would type after it."""
    return result_of(call([name, "--json=-", *words]))
