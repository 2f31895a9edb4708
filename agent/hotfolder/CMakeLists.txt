redtag_folder(hotfolder USES intake)
