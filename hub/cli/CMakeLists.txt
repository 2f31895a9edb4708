redtag_folder(hub_cli USES hub_console formats loop mqtt terminal)

add_executable(redtag-hub main.cpp)
target_link_libraries(redtag-hub PRIVATE hub_cli)
