redtag_folder(hub_cli USES hub_service formats terminal)

add_executable(redtag-hub main.cpp)
target_link_libraries(redtag-hub PRIVATE hub_cli)
