redtag_folder(config USES protocol formats PRIVATE mqtt)
