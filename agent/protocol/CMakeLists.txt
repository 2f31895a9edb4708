redtag_folder(protocol USES rules crypto platform PRIVATE ext::simdjson ext::xxhash ext::zstd)
