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
  // With spare surfaces, the next picture seldom has to wait for one that is still being fetched.
  made.ulNumDecodeSurfaces = format.min_num_decode_surfaces + 2;
  made.ulNumOutputSurfaces = most_fetches;
  made.ulCreationFlags = cudaVideoCreate_PreferCUVID;
  made.CodecType = format.codec;
  made.ChromaFormat = format.chroma_format;
  made.bitDepthMinus8 = format.bit_depth_luma_minus8;
  made.OutputFormat = luma_bits(sample) > 8 ? cudaVideoSurfaceFormat_P016 : cudaVideoSurfaceFormat_NV12;
  const CudaFunctions& cuda = engine->cuda_;
  bool opened = cuda.cuStreamCreate(&engine->stream_, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS;
  while (opened && engine->events_.size() < most_fetches) {
    CUevent event = nullptr;
    opened = cuda.cuEventCreate(&event, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS;
    if (opened) engine->events_.push_back(event);
  }
  opened = opened && engine->video_.cuvidCreateDecoder(&engine->decoder_, &made) == CUDA_SUCCESS;
  return opened ? std::move(engine) : nullptr;
}

NvdecEngine::~NvdecEngine() {
  while (!fetches_.empty()) finish_fetch();
  if (decoder_ != nullptr) video_.cuvidDestroyDecoder(decoder_);
  for (CUevent event : events_) cuda_.cuEventDestroy(event);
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

bool NvdecEngine::start_fetch(int surface, const AVFrame& picture) {
  CUVIDPROCPARAMS mapping{};
  mapping.progressive_frame = 1;
  mapping.output_stream = stream_;
  CUDA_MEMCPY2D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): both types are set below.
  unsigned pitch = 0;
  if (video_.cuvidMapVideoFrame(decoder_, surface, &copy.srcDevice, &pitch, &mapping) != CUDA_SUCCESS)
    return false;
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcPitch = pitch;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = picture.data[0];
  copy.dstPitch = copy.WidthInBytes = row_bytes_;
  copy.Height = picture.height;
  CUevent event = events_[started_++ % events_.size()];
  fetches_.push_back({surface, copy.srcDevice, event,
                      cuda_.cuMemcpy2DAsync(&copy, stream_) == CUDA_SUCCESS &&
                          cuda_.cuEventRecord(event, stream_) == CUDA_SUCCESS});
  return true;
}

NvdecEngine::Fetched NvdecEngine::finish_fetch() {
  const Fetch fetch = fetches_.front();
  fetches_.pop_front();
  CUVIDGETDECODESTATUS report{};
  const bool copied = fetch.is_queued && cuda_.cuEventSynchronize(fetch.copied) == CUDA_SUCCESS &&
                      video_.cuvidGetDecodeStatus(decoder_, fetch.surface, &report) == CUDA_SUCCESS;
  video_.cuvidUnmapVideoFrame(decoder_, fetch.mapped);
  const cuvidDecodeStatus status = report.decodeStatus;
  if (status == cuvidDecodeStatus_Error || status == cuvidDecodeStatus_Error_Concealed)
    return Fetched::damaged;
  return copied && status == cuvidDecodeStatus_Success ? Fetched::whole : Fetched::failed;
}

}  // namespace lktrack::video
