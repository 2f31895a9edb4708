redtag_folder(platform USES ext::fmt PRIVATE ext::cjson ext::mbedtls ext::simdjson)
target_compile_definitions(platform PUBLIC REDTAG_VERSION="${PROJECT_VERSION}")

redtag_subfolders()
