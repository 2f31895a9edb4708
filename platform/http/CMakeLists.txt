redtag_folder(http USES loop PRIVATE ext::boost)
