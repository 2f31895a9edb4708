redtag_folder(store USES protocol PRIVATE ext::lmdb ext::xxhash)
