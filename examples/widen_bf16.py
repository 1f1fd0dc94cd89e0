"""A whole subject for the pipe protocol, with no dependencies:

everyfloat check bf16_to_f32 --exec 'python3 examples/widen_bf16.py'
"""

import sys
from array import array

while header := sys.stdin.buffer.read(8):
    n = int.from_bytes(header[4:], "little")
    operands = array("H", sys.stdin.buffer.read(2 * n))
    results = array("I", (bits << 16 for bits in operands))
    sys.stdout.buffer.write(header + results.tobytes())
    sys.stdout.buffer.flush()
