redtag_folder(protocol USES rules platform PRIVATE ext::simdjson ext::xxhash ext::zstd)
