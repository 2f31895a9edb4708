redtag_folder(station USES config store crypto)
