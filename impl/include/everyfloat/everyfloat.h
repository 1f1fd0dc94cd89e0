/* The everyfloat library: include this header, from C11, C++17 or CUDA. */
#ifndef EVERYFLOAT_EVERYFLOAT_H
#define EVERYFLOAT_EVERYFLOAT_H

#include "arithmetic.h"
#include "array.h"
#include "atomic.h"
#include "cast.h"
#include "classify.h"
#include "convert.h"
#include "e8m0.h"
#include "quantise.h"
#include "text.h"
#include "types.h"
#include "wide.h"

#endif
