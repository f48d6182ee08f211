#pragma once

#ifndef CL_TARGET_OPENCL_VERSION  // The C++ bindings may have set it.
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl_platform.h>

namespace lktrack::tracking {

using float2 = cl_float2;
using float4 = cl_float4;
using uchar = cl_uchar;
using uint = cl_uint;
using ushort = cl_ushort;

#include "../../cl/layout.h"

}  // namespace lktrack::tracking
