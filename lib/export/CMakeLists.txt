lktrack_add_module(export
  SOURCES blender.cpp colmap.cpp exports.cpp level.cpp mp4_writer.cpp nerfstudio.cpp overlay.cpp ply.cpp
          scene.cpp stmap.cpp undistort.cpp used_folder.cpp views.cpp plate.cpp geojson.cpp
          matchmove/after_effects.cpp matchmove/gltf.cpp matchmove/matchmove.cpp matchmove/nuke.cpp
          matchmove/script_text.cpp matchmove/usd.cpp masks/masks.cpp masks/movers.cpp masks/plane_sweep.cpp
          caption.cpp page.cpp chosen/corner_pin.cpp chosen/insert.cpp chosen/marks.cpp chosen/measurer.cpp
          chosen/overlay.cpp chosen/report.cpp
  PUBLIC lktrack_io lktrack_video
  PRIVATE lktrack_geodesy lktrack_world opencv_core opencv_imgproc opencv_imgcodecs PkgConfig::FFmpeg)

include(Embed)
foreach(file blender_scene.py matchmove/after_effects.jsx page.css page.js viewer.js
             chosen/report.html chosen/pictures.js chosen/picker.js chosen/plots.js)
  lktrack_embed_text(lktrack_export ${file})
endforeach()
add_subdirectory(report)
