redtag_folder(config USES protocol formats lists PRIVATE mqtt)
