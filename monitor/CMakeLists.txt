# The page's files become string literals, so that the program needs none at run time.
foreach(part index.html page.css page.js board.js charts.js curves.js elements.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
  file(READ page/${part} text)
  file(CONFIGURE OUTPUT page/${part}.inc CONTENT [[R"page(@text@)page"]] @ONLY)
endforeach()

kifumill_library(monitor
  PUBLIC kifumill::base
  PRIVATE Boost::headers glog::glog nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::prometheus)
target_include_directories(kifumill_monitor PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
