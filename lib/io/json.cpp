#include "io/json.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/telemetry.hpp"
#include "core/text.hpp"
#include "io/calibration/calibration.hpp"

namespace lktrack::io {
namespace {

constexpr std::array<std::string_view, 3> known_intrinsics_names = {"none", "focal", "all"};

template <class Enum>
Enum enum_from_json(std::span<const std::string_view> names, const Json& json) {
  if (const auto value = from_name<Enum>(names, json.get<std::string>())) return *value;
  throw std::invalid_argument("unknown value " + dump_json(json));
}

Camera camera_from_json(const Json& json) {
  Camera camera{enum_from_json<CameraModel>(camera_model_names, json.at("model")),
                json.at("width"),
                json.at("height"),
                json.at("fx"),
                json.at("fy"),
                json.at("cx"),
                json.at("cy")};
  const auto distortion = json.at("distortion").get<std::vector<double>>();
  if (std::min(camera.width, camera.height) < 1 || std::min(camera.fx, camera.fy) <= 0 ||
      distortion.size() > std::size(camera.distortion)) {
    throw std::invalid_argument("the camera's size, focal length or distortion is impossible");
  }
  std::ranges::copy(distortion, camera.distortion);
  return camera;
}

Json reasons_json(const std::vector<Reason>& reasons) {
  Json list = Json::array();
  for (const Reason& reason : reasons) {
    list.push_back({{"code", reason.code},
                    {"message", reason.message},
                    {"frames", {reason.first_frame, reason.last_frame}}});
  }
  return list;
}

Json imu_json(const ImuFit& fit) {
  const Quaterniond& q = fit.camera_from_imu;
  return {{"offset", fit.clock.offset},
          {"mounting", {q.x, q.y, q.z, q.w}},
          {"axes", nearest_axes(fit)},
          {"mirrored", fit.is_mirrored},
          {"source",
           {{"offset", name_of(provenance_names, fit.clock.source)},
            {"mounting", name_of(provenance_names, fit.mounting)}}},
          {"mounting_sigma_deg", fit.mounting_sigma_deg},
          {"gyro_bias", std::to_array(fit.gyro_bias.values)},
          {"correlation", fit.correlation},
          {"rate_rmse_deg", fit.rate_rmse_deg},
          {"undoes_stabiliser", fit.undoes_stabiliser},
          {"carried", fit.carried}};
}

Json gps_json(const GpsFit& fit) {
  return {{"origin",
           {{"latitude", fit.origin.latitude},
            {"longitude", fit.origin.longitude},
            {"height", fit.origin.height}}},
          {"heights", name_of(height_datum_names, fit.heights)},
          {"offset", fit.clock.offset},
          {"source", {{"offset", name_of(provenance_names, fit.clock.source)}}},
          {"fixes", fit.fixes},
          {"inliers", fit.inliers},
          {"horizontal_rmse", fit.horizontal_rmse},
          {"vertical_rmse", fit.vertical_rmse},
          {"heading_sigma_deg", fit.heading_sigma_deg}};
}

}  // namespace

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
}

Json camera_json(const Camera& camera) {
  return {{"model", name_of(camera_model_names, camera.model)},
          {"width", camera.width},
          {"height", camera.height},
          {"fx", camera.fx},
          {"fy", camera.fy},
          {"cx", camera.cx},
          {"cy", camera.cy},
          {"distortion", distortion_coefficients(camera)}};
}

Json calibration_json(const CameraEstimate& estimate) {
  Json json = camera_json(estimate.camera);
  json["readout_ms"] = 1000 * estimate.readout_seconds;
  json["source"] = {{"focal", name_of(provenance_names, estimate.focal)},
                    {"distortion", name_of(provenance_names, estimate.distortion)},
                    {"principal_point", name_of(provenance_names, estimate.principal_point)},
                    {"readout", name_of(provenance_names, estimate.readout)}};
  json["sigma"] = {{"focal", estimate.focal_sigma},
                   {"k1", estimate.k1_sigma},
                   {"principal_point", estimate.principal_point_sigma},
                   {"readout_ms", 1000 * estimate.readout_sigma_seconds}};
  return json;
}

Json solution_json(const Solution& solution) {
  Json segments = Json::array(), losses = Json::array(), revisits = Json::array();
  for (const Segment& segment : solution.segments) {
    segments.push_back({{"segment", segments.size()},
                        {"first_frame", segment.first_frame},
                        {"last_frame", segment.last_frame},
                        {"solved_frames", segment.solved_frames},
                        {"keyframes", segment.keyframes},
                        {"motion", name_of(motion_names, segment.motion)},
                        {"rmse", segment.rmse},
                        {"median_parallax_deg", segment.median_parallax_deg},
                        {"camera", calibration_json(segment.calibration)},
                        {"verdict", name_of(verdict_names, segment.verdict)},
                        {"reasons", reasons_json(segment.reasons)},
                        {"units", segment.is_metric ? "metres" : "arbitrary"}});
    if (segment.world) {
      segments.back()["world"] = {{"up", name_of(up_axis_names, segment.world->up)},
                                  {"ground", segment.world->has_ground}};
    }
    if (segment.scale_sigma) segments.back()["scale_sigma"] = *segment.scale_sigma;
    if (segment.up_sigma_deg) segments.back()["up_sigma_deg"] = *segment.up_sigma_deg;
    if (segment.gps) segments.back()["gps"] = gps_json(*segment.gps);
  }
  for (const LostStretch& loss : solution.losses) {
    losses.push_back(
        {{"first_frame", loss.first_frame}, {"last_frame", loss.last_frame}, {"reason", loss.reason}});
  }
  for (const Revisit& revisit : solution.revisits) {
    revisits.push_back({{"kind", revisit.kind == Revisit::Kind::loop ? "loop" : "recovery"},
                        {"frame", revisit.frame},
                        {"earlier_frame", revisit.earlier_frame},
                        {"matches", revisit.matches}});
  }
  Json json = {{"segments", segments},
               {"losses", losses},
               {"revisits", revisits},
               {"verdict", solution.frames.empty() ? Json() : Json(name_of(verdict_names, solution.verdict))},
               {"reasons", reasons_json(solution.reasons)}};
  if (solution.imu) json["imu"] = imu_json(*solution.imu);
  return json;
}

Json setup_json(const CameraSetup& options) {
  return {{"camera", camera_json(options.camera)},
          {"known", name_of(known_intrinsics_names, options.known)},
          {"field_of_view", options.field_of_view ? Json(*options.field_of_view) : Json()},
          {"refine", options.refine},
          {"turntable", options.turntable},
          {"zoom", options.zoom},
          {"readout_seconds", options.readout_seconds ? Json(*options.readout_seconds) : Json()},
          {"readout_along_x", options.readout_along_x},
          {"readout_reversed", options.readout_reversed}};
}

CameraSetup setup_from_json(const Json& json) {
  CameraSetup options;
  options.camera = camera_from_json(json.at("camera"));
  options.known = enum_from_json<KnownIntrinsics>(known_intrinsics_names, json.at("known"));
  options.zoom = json.at("zoom");
  // Version 0.1.0 did not write these.
  options.refine = json.value("refine", false);
  options.turntable = json.value("turntable", false);
  if (const Json degrees = json.value("field_of_view", Json()); !degrees.is_null())
    options.field_of_view = degrees.get<double>();
  if (!json.at("readout_seconds").is_null())
    options.readout_seconds = json.at("readout_seconds").get<double>();
  options.readout_along_x = json.at("readout_along_x");
  options.readout_reversed = json.at("readout_reversed");
  return options;
}

}  // namespace lktrack::io
