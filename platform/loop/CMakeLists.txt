redtag_folder(loop USES platform PRIVATE ext::boost)
