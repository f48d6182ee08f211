#include "video/convert/tone_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace lktrack::video {
namespace {

/// A function on [0, 1], tabulated.
template <class Value>
class Curve {
 public:
  explicit Curve(double (*function)(double)) {
    for (int i = 0; i <= steps; ++i)
      values_[i] = static_cast<Value>(function(static_cast<double>(i) / steps));
  }
  Value operator()(float x) const {
    return values_[x > 0 ? static_cast<int>(std::lrint(std::min(x, 1.0F) * steps)) : 0];
  }

 private:
  static constexpr int steps = 16383;
  std::array<Value, steps + 1> values_{};
};

const Curve<std::uint8_t>& srgb_curve() {
  static const Curve<std::uint8_t> curve([](double light) {
    return std::round(255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055));
  });
  return curve;
}

// Light is in units of HDR's reference white: 203 cd/m², or 75% of the HLG signal (ITU-R BT.2408).
double pq_light(double signal) {
  const double power = std::pow(signal, 1 / 78.84375);
  const double ratio = std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power);
  return 10000.0 / 203 * std::pow(ratio, 1 / 0.1593017578125);
}

/// As a 1000 cd/m² display shows it, with the system gamma applied to each channel.
double hlg_light(double signal) {
  const double scene =
      signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000.0 / 203 * std::pow(scene, 1.2);
}

/// The identity up to the knee, and from there a hyperbola with the same slope that tends to 1.
float roll_off(float light) {
  constexpr float knee = 0.5F, room = 1 - knee;
  return light <= knee ? light : knee + room * (light - knee) / (light - knee + room);
}

}  // namespace

void tone_map(const cv::Mat& hdr, HdrCurve curve, cv::Mat& bgr) {
  static const Curve<float> pq(pq_light), hlg(hlg_light);
  const Curve<float>& light = curve == HdrCurve::pq ? pq : hlg;
  const Curve<std::uint8_t>& srgb = srgb_curve();
  bgr.create(hdr.size(), CV_8UC3);
  for (int y = 0; y < hdr.rows; ++y) {
    const auto* in = hdr.ptr<std::uint16_t>(y);
    std::uint8_t* out = bgr.ptr(y);
    for (int x = 0; x < hdr.cols; ++x, in += 3, out += 3) {
      constexpr float unit = 1.0F / 65535;
      const float b = light(in[0] * unit), g = light(in[1] * unit), r = light(in[2] * unit);
      // BT.2020's primaries to BT.709's.
      const float red = 1.6605F * r - 0.5876F * g - 0.0728F * b;
      const float green = -0.1246F * r + 1.1329F * g - 0.0083F * b;
      const float blue = -0.0182F * r - 0.1006F * g + 1.1187F * b;
      // One gain for the three channels keeps the hue.
      const float peak = std::max({red, green, blue, 1e-6F}), gain = roll_off(peak) / peak;
      out[0] = srgb(gain * blue);
      out[1] = srgb(gain * green);
      out[2] = srgb(gain * red);
    }
  }
}

void encode_linear(const cv::Mat& blue, const cv::Mat& green, const cv::Mat& red, cv::Mat& bgr) {
  const Curve<std::uint8_t>& srgb = srgb_curve();
  bgr.create(blue.size(), CV_8UC3);
  for (int y = 0; y < bgr.rows; ++y) {
    std::uint8_t* out = bgr.ptr(y);
    for (int x = 0; x < bgr.cols; ++x) {
      for (const cv::Mat* plane : {&blue, &green, &red}) *out++ = srgb(plane->at<float>(y, x));
    }
  }
}

}  // namespace lktrack::video
