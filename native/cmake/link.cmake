# How each system links the addon: against Node, without unused code, exporting only its entry.
if(MSVC)
  execute_process(COMMAND "${CMAKE_AR}" "/def:${CMAKE_JS_NODELIB_DEF}"
                          "/out:${CMAKE_JS_NODELIB_TARGET}" ${CMAKE_STATIC_LINKER_FLAGS})
  target_link_libraries(residprobe PRIVATE delayimp)
elseif(MINGW)
  # cmake-js makes no import library when it runs on Linux. Node's headers come first in its list.
  list(GET CMAKE_JS_INC 0 node_headers)
  set(node_library "${CMAKE_BINARY_DIR}/libnode.a")
  execute_process(COMMAND "${CMAKE_DLLTOOL}" -d "${node_headers}/../def/node_api.def"
                          -l "${node_library}" WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
  target_link_libraries(residprobe PRIVATE "${node_library}")
  target_link_options(residprobe PRIVATE -static LINKER:--gc-sections,--no-insert-timestamp)
  set_target_properties(residprobe PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
elseif(APPLE)
  target_link_options(residprobe PRIVATE LINKER:-dead_strip)
else()
  target_link_options(residprobe PRIVATE LINKER:--gc-sections
    "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
endif()

if(RESIDPROBE_STANDALONE)
  target_link_options(residprobe PRIVATE -static-libstdc++ -s)
endif()
