redtag_folder(service USES api link)
