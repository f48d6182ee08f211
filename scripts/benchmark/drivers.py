"""The floor of a GPU job's time and memory: it opens NVIDIA's two contexts side by side, and ends.

drivers.py [SECONDS]   keeps them open so long
drivers.py none        opens nothing, which measures Python's own start
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, byref, c_uint, c_ulong, c_void_p

CL_DEVICE_TYPE_GPU = 4


def open_cuda() -> bool:
    cuda, context = CDLL("libcuda.so.1"), c_void_p()
    return bool(cuda.cuInit(0) == 0 and cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == 0)


def open_opencl() -> bool:
    opencl = CDLL("libOpenCL.so.1")
    opencl.clCreateContext.restype = c_void_p
    platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
    opencl.clGetPlatformIDs(len(platforms), platforms, byref(count))
    return any(
        opencl.clGetDeviceIDs(c_void_p(platform), c_ulong(CL_DEVICE_TYPE_GPU), 1, byref(device), None) == 0
        and opencl.clCreateContext(None, 1, byref(device), None, None, None)
        for platform in platforms[: count.value]
    )


def main(hold: str = "0") -> None:
    if hold == "none":
        return
    with ThreadPoolExecutor() as pool:
        if not all(pool.map(lambda open_context: open_context(), (open_cuda, open_opencl))):
            sys.exit("drivers.py: cannot open an NVIDIA GPU")
    time.sleep(float(hold))


if __name__ == "__main__":
    main(*sys.argv[1:])
