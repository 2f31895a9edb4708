redtag_folder(transfer USES protocol)
