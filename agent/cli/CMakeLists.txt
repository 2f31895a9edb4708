redtag_folder(cli USES doctor salvage service terminal)

add_executable(redtag main.cpp)
target_link_libraries(redtag PRIVATE cli)
