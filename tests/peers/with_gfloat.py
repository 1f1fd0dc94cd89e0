"""gfloat's conversions, as subjects for --python."""

import gfloat
import numpy as np
from gfloat import formats
from gfloat.types import Domain, Signedness

FORMATS = {
    "e4m3": formats.format_info_ocp_e4m3,
    "e2m1": formats.format_info_ocp_e2m1,
    "e5m2p3109": formats.format_info_p3109(8, 3),
    "e3m4p3109": formats.format_info_p3109(8, 5),
    "e1m2p3109": formats.format_info_p3109(4, 3),
    "e6m5p3109": formats.format_info_p3109(12, 6),
    "e3m2fnuz": formats.format_info_p3109(6, 3, domain=Domain.Finite),
    "ue4m4p3109": formats.format_info_p3109(8, 5, Signedness.Unsigned),
}


def decode(name, codes):
    return gfloat.decode_ndarray(FORMATS[name], codes.astype(np.int64)).astype(np.float32)


def encode(name, x, mode):
    """It saturates, and leaves NaNs, and negative values where there is no sign, at 0."""
    info = FORMATS[name]
    has_value = ~np.isnan(x) & (info.is_signed | (x > 0))
    values = np.where(has_value, x, 0).astype(np.float64)
    rounded = gfloat.round_ndarray(info, values, gfloat.RoundMode[mode], sat=True)
    return gfloat.encode_ndarray(info, rounded)
