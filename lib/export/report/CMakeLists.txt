target_sources(lktrack_export PRIVATE report.cpp)
foreach(file report.html report.js)
  lktrack_embed_text(lktrack_export ${file})
endforeach()
