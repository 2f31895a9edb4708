redtag_folder(service USES api hotfolder link)
