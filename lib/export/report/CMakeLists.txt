target_sources(lktrack_export PRIVATE advice.cpp cameras.cpp held_tracks.cpp reduced_video.cpp report.cpp)
target_link_libraries(lktrack_export PRIVATE PkgConfig::Zlib)
foreach(file report.html summary.js scene_view.js tracks.js lens.js player.js timeline.js marks.js picks.js
             track_table.js report.js)
  lktrack_embed_text(lktrack_export ${file})
endforeach()
