#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_platform.h>

namespace lktrack::tracking {

using float2 = cl_float2;
using float4 = cl_float4;
using uchar = cl_uchar;
using uint = cl_uint;
using ushort = cl_ushort;

#include "../../cl/layout.h"

}  // namespace lktrack::tracking
