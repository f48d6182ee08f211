#include "video/nvdec/nvdec_engine.hpp"

#include <algorithm>

#include "video/convert/convert.hpp"

namespace lktrack::video {

NvdecEngine::NvdecEngine(CUcontext context, const AVFrame& sample)
    : sample_(sample),
      row_bytes_(sample.width * (luma_bits(sample) > 8 ? 2 : 1)),
      pool_(make_pinned_pool(context, static_cast<std::size_t>(row_bytes_) * sample.height)) {}

std::unique_ptr<NvdecEngine> NvdecEngine::open(CUcontext context, const CUVIDEOFORMAT& format,
                                               const AVFrame& sample) {
  std::unique_ptr<NvdecEngine> engine(new NvdecEngine(context, sample));
  CUVIDDECODECREATEINFO& made = engine->made_;
  made.ulWidth = made.ulTargetWidth = format.coded_width;
  made.ulHeight = made.ulTargetHeight = format.coded_height;
  // To the parser, 1 means "as before".
  made.ulNumDecodeSurfaces = std::max<int>(format.min_num_decode_surfaces, 2);
  made.ulNumOutputSurfaces = 1;
  made.ulCreationFlags = cudaVideoCreate_PreferCUVID;
  made.CodecType = format.codec;
  made.ChromaFormat = format.chroma_format;
  made.bitDepthMinus8 = format.bit_depth_luma_minus8;
  made.OutputFormat = luma_bits(sample) > 8 ? cudaVideoSurfaceFormat_P016 : cudaVideoSurfaceFormat_NV12;
  const CudaFunctions& cuda = engine->cuda_;
  const bool opened = cuda.cuStreamCreate(&engine->stream_, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS &&
                      cuda.cuEventCreate(&engine->copied_,
                                         CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS &&
                      engine->video_.cuvidCreateDecoder(&engine->decoder_, &made) == CUDA_SUCCESS;
  return opened ? std::move(engine) : nullptr;
}

NvdecEngine::~NvdecEngine() {
  if (decoder_ != nullptr) video_.cuvidDestroyDecoder(decoder_);
  if (copied_ != nullptr) cuda_.cuEventDestroy(copied_);
  if (stream_ != nullptr) cuda_.cuStreamDestroy(stream_);
}

bool NvdecEngine::suits(const CUVIDEOFORMAT& format) const {
  return format.coded_width == made_.ulWidth && format.coded_height == made_.ulHeight &&
         format.min_num_decode_surfaces <= surfaces();
}

bool NvdecEngine::start_decoding(CUVIDPICPARAMS& coded) {
  return video_.cuvidDecodePicture(decoder_, &coded) == CUDA_SUCCESS;
}

AvPointer<AVFrame> NvdecEngine::blank_picture() const {
  AvPointer<AVFrame> picture = own(av_frame_alloc());
  picture->buf[0] = own(av_buffer_pool_get(pool_.get())).release();
  picture->data[0] = picture->buf[0]->data;
  picture->linesize[0] = row_bytes_;
  picture->format = luma_bits(sample_) > 8 ? AV_PIX_FMT_P010 : AV_PIX_FMT_NV12;
  picture->width = sample_.width;
  picture->height = sample_.height;
  picture->color_range = is_full_range(sample_) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  return picture;
}

NvdecEngine::Fetched NvdecEngine::fetch(int surface, const AVFrame& picture) {
  CUVIDPROCPARAMS mapping{};
  mapping.progressive_frame = 1;
  mapping.output_stream = stream_;
  CUDA_MEMCPY2D copy{};
  unsigned pitch = 0;
  if (video_.cuvidMapVideoFrame(decoder_, surface, &copy.srcDevice, &pitch, &mapping) != CUDA_SUCCESS)
    return Fetched::failed;
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcPitch = pitch;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = picture.data[0];
  copy.dstPitch = copy.WidthInBytes = row_bytes_;
  copy.Height = picture.height;
  CUVIDGETDECODESTATUS report{};
  const bool copied = cuda_.cuMemcpy2DAsync(&copy, stream_) == CUDA_SUCCESS &&
                      cuda_.cuEventRecord(copied_, stream_) == CUDA_SUCCESS &&
                      cuda_.cuEventSynchronize(copied_) == CUDA_SUCCESS &&
                      video_.cuvidGetDecodeStatus(decoder_, surface, &report) == CUDA_SUCCESS;
  video_.cuvidUnmapVideoFrame(decoder_, copy.srcDevice);
  const cuvidDecodeStatus status = report.decodeStatus;
  if (status == cuvidDecodeStatus_Error || status == cuvidDecodeStatus_Error_Concealed)
    return Fetched::damaged;
  return copied && status == cuvidDecodeStatus_Success ? Fetched::whole : Fetched::failed;
}

}  // namespace lktrack::video
