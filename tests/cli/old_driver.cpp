// Stands in for the libcuda.so.1 of an NVIDIA driver from the time of CUDA 11.4.

extern "C" __attribute__((visibility("default"))) int cuDriverGetVersion(
    int* version) {  // NOLINT(readability-identifier-naming)
  *version = 11040;
  return 0;
}
