redtag_subfolders()
