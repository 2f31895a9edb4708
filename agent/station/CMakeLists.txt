redtag_folder(station USES config store pages crypto)
