redtag_folder(api USES operations intake http)
